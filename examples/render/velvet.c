/* Cloth: a matte base under a sheen of upright fibres. Unit wi and wo leave the surface, and h is their half
 * vector. D is that of Estevez and Kulla, "Production Friendly Microfacet Sheen BRDF", 2017, and the
 * denominator that of Neubelt and Pettineo, "Crafting a Next-Gen Material Pipeline for The Order: 1886",
 * 2013. f = ρ / π + s D / 4 (cos θi + cos θo - cos θi cos θo),   D = (2 + 1 / r) sin(θh)^(1 / r) / 2π */
#include "plugins/bsdfs/bsdf.h"

#define FIELDS(X) \
    X(BL_CHILD, bl_texture, base, 0.2, "The base's albedo, ρ", BL_UNIT_RANGE) \
    X(BL_CHILD, bl_texture, sheen, 1, "The fibres' colour, s", BL_UNIT_RANGE) \
    X(BL_VALUE, float, roughness, 0.3, "How far they lean, r", .low = 0.05f, .high = 1)
BL_RECORD(velvet, FIELDS);

typedef struct colours {
    bl_spectrum base, sheen;
} colours;

static colours look_up(const velvet *m, const bl_hit *hit) {
    return (colours){bl_texture_eval(m->base, *hit), bl_texture_eval(m->sheen, *hit)};
}

static bl_bsdf_value eval(const velvet *m, const bl_hit *hit, colours c, bl_vec3 wo) {
    bl_vec3 wi = hit->wi;
    float pdf = bl_wants(hit, BL_LOBE_DIFFUSE_REFLECTION, 0) ? bl_lambert(wi, wo) : 0;
    if (pdf == 0) return (bl_bsdf_value){0};
    float sin2_h = bl_max(1 - bl_square(bl_normalise(wi + wo).z), 1e-7f), power = 1 / m->roughness;
    float d = (2 + power) * powf(sin2_h, power / 2) * (BL_INV_PI / 2);
    return (bl_bsdf_value){(c.base * BL_INV_PI + c.sheen * (d / 4 / (wi.z + wo.z - wi.z * wo.z))) * wo.z,
                           pdf};
}

static bl_bsdf_sample sample(const velvet *m, const bl_hit *hit, colours c, bl_vec3 u) {
    bl_bsdf_sample s = {.wo = bl_cosine_direction(u.yz), .eta = 1, .lobe = BL_LOBE_DIFFUSE_REFLECTION};
    return bl_weighed(s, eval(m, hit, c, s.wo), true);
}

static void configure(bl_object *object, bl_reading *r) {
    (void)r;
    BL_SET_COMPONENTS(object, BL_LOBE_DIFFUSE_REFLECTION | BL_LOBE_FRONT);
}

BL_BSDF_METHODS(velvet, look_up, eval, sample)
BL_PLUGIN(bsdf, velvet, .doc = "Cloth with a sheen", .any_colours = true, .configure = configure);
