/* The picture of the integrator within it, and the Stokes vector of that light. Its axis is level in the
 * picture, so a positive S1 is horizontal. */
#include "plugins/integrators/aovs.h"
#include "plugins/integrators/integrator.h"
#include "plugins/interfaces/polarisation.h"

#define FIELDS(X) \
    BL_POLARISES(X) \
    BL_HIDE_EMITTERS(X) \
    BL_AOVS_FIELD(X) \
    X(BL_DERIVED, bl_integrator, integrator, 0, "The integrator within it")
BL_RECORD(stokes, FIELDS);

enum { CHANNELS = 4 * 3 };

/* The y axis is up for a sensor that has no pose, and for none. */
static bl_vec3 level_axis(bl_vec3 direction) {
    bl_vec3 up = bl_sensor_up(bl_film_sensor());
    bl_vec3 level = bl_cross(direction, bl_dot(up, up) > 0 ? up : (bl_vec3){0, 1, 0});
    return bl_dot(level, level) > 0 ? level : bl_stokes_axis(-direction);
}

BL_METHOD(bl_estimate, sample, stokes m, bl_ray ray, bl_random random) {
    bl_stokes_estimate found = bl_stokes_along(m.integrator, ray, random, level_axis(ray.direction));
    bl_estimate e = {.radiance = found.light.s[0], .alpha = found.alpha};
    for (int i = 0; i < 4; i++) {
        bl_vec3 rgb = bl_rgb_of(found.light.s[i] * bl_wavelength_weights());
        e.extras[3 * i] = rgb.x, e.extras[3 * i + 1] = rgb.y, e.extras[3 * i + 2] = rgb.z;
    }
    return e;
}

static void configure(bl_object *object, bl_reading *r) {
    bl_integrator_configure(object, r);
    if (!object->variant.polarised)
        bl_throw_at(BL_INVALID, object->place, "\"stokes\" needs a polarized variant, such as rgb_polarized");
    const char *name;
    bl_object *inner = bl_ask_integrator(r, &name);
    if (!inner) bl_throw_at(BL_INVALID, object->place, "\"stokes\" needs an integrator within it");
    if (inner->flags & (BL_INTEGRATOR_SPREADS | BL_INTEGRATOR_GATHERS) || bl_aovs_of(inner).count)
        bl_throw_at(BL_UNSUPPORTED, inner->place, "\"%s\" cannot be within \"stokes\"", inner->plugin->name);
    bl_adopt_child(r, BL_SLOT(object, integrator), inner);
    bl_aov *out = bl_aovs_make(BL_SLOT(object, named), CHANNELS);
    for (uint32_t k = 0; k < CHANNELS; k++)
        bl_aov_set(&out[k], 0, BL_VALUE_EXTRAS + k, (char[]){'S', "0123"[k / 3], 0}, -1,
                   (char[]){"RGB"[k % 3], 0});
}

BL_PLUGIN(integrator, stokes, .doc = "Adds the channels S0.R to S3.B, the Stokes vector of the light",
          .also = "One integrator, other than `aov`, `moment` and `ptracer`; " BL_INTEGRATOR_ALSO,
          .motion = BL_MOTION_WHOLE, .configure = configure);
