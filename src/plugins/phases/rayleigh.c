/* Scattering by particles far smaller than the wavelength, without its polarisation.
 *     f = 3 (1 + μ²) / 16π */
#include "plugins/phases/phase.h"

#define FIELDS(X) X(BL_HOST, uint32_t, unused, 0, "A record cannot be empty")
BL_RECORD(rayleigh, FIELDS);

static float density(float mu) { return 3 * BL_INV_PI / 16 * (1 + mu * mu); }

static bl_phase_value eval(const rayleigh *m, const bl_speck *at, bl_vec3 wo) {
    (void)m;
    float f = density(bl_turn_cosine(at, wo));
    return (bl_phase_value){f, f};
}

/* Cardano's root of μ³ + 3μ = 2q. */
static bl_phase_sample sample(const rayleigh *m, const bl_speck *at, bl_vec3 u) {
    (void)m;
    float q = 4 * u.y - 2, root = expf(logf(q + sqrtf(q * q + 1)) / 3), mu = root - 1 / root;
    return (bl_phase_sample){bl_turned_by(at, mu, u.z), 1, density(mu)};
}

static void configure(bl_object *object, bl_reading *r) {
    (void)r;
    bl_one_component(object, BL_PHASE_ANISOTROPIC);
}

BL_PHASE_METHODS(rayleigh, eval, sample)
BL_PLUGIN(phase, rayleigh, .doc = "Scattering by molecules, as in clear air", .configure = configure);
