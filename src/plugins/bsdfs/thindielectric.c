/* A pane so thin that what passes goes straight on. Over all the bounces between its two faces it reflects
 *     R = F + (1 - F)² (F + F³ + ...) = 2 F / (1 + F) */
#include "plugins/bsdfs/bsdf.h"

#define FIELDS(X) \
    BL_GLASS_FIELDS(X) \
    BL_ETA_FIELD(X)
BL_RECORD(thindielectric, FIELDS);

static float reflected(const thindielectric *m, const bl_hit *hit) {
    float fresnel = bl_fresnel(fabsf(hit->wi.z), m->eta);
    return 2 * fresnel / (1 + fresnel);
}

BL_METHOD(bl_bsdf_sample, sample, thindielectric m, bl_hit hit, bl_vec3 u) {
    bl_spectrum reflectance = bl_texture_or_white(m.specular_reflectance, &hit);
    bl_spectrum transmittance = bl_texture_or_white(m.specular_transmittance, &hit);
    bool passing = bl_wants(&hit, BL_LOBE_NULL, 1);
    float r = reflected(&m, &hit);
    float chance = bl_chance_of_first(r, bl_wants(&hit, BL_LOBE_DELTA_REFLECTION, 0), passing);
    bool reflects = bl_picks(u.x, chance);
    bl_bsdf_sample s = {.wo = reflects ? bl_reflect(hit.wi) : -hit.wi,
                        .eta = 1,
                        .lobe = reflects ? BL_LOBE_DELTA_REFLECTION : BL_LOBE_NULL,
                        .component = !reflects};
    return bl_delta(s, reflects ? reflectance : transmittance, reflects ? r : 1 - r,
                    reflects  ? chance
                    : passing ? 1 - chance
                              : 0);
}

BL_METHOD(bl_spectrum, transparency, thindielectric m, bl_hit hit) {
    return bl_texture_or_white(m.specular_transmittance, &hit) * (1 - reflected(&m, &hit));
}

static void configure(bl_object *object, bl_reading *r) {
    ((thindielectric *)object->record)->eta = bl_ask_eta(r, 1.5046F); /* BK7 */
    BL_SET_COMPONENTS(object, BL_LOBE_DELTA_REFLECTION | BL_LOBE_BOTH_SIDES,
                      BL_LOBE_NULL | BL_LOBE_BOTH_SIDES);
}

BL_PLUGIN(bsdf, thindielectric, .doc = "A window pane",
          .also = "`int_ior` (\"bk7\") and `ext_ior` (\"air\"), each a number or a name, give `eta`",
          .configure = configure, .save = bl_save_eta);
