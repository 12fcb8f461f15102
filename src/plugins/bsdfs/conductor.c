/* A polished metal, on the normal's side only. With η = 0 it reflects everything. */
#include "plugins/bsdfs/bsdf.h"

#define FIELDS(X) \
    BL_POLARISES(X) \
    BL_METAL_FIELDS(X) \
    X(BL_CHILD, bl_texture, specular_reflectance, 1, "A tint", BL_UNIT_RANGE)
BL_RECORD(conductor, FIELDS);

BL_METHOD(bl_bsdf_sample, sample, conductor m, bl_hit hit, bl_vec3 u) {
    (void)u;
    bl_spectrum fresnel =
        bl_fresnel_metal(fabsf(hit.wi.z), bl_texture_eval(m.eta, hit), bl_texture_eval(m.k, hit));
    return (bl_bsdf_sample){.wo = bl_reflect(hit.wi),
                            .weight = fresnel * bl_texture_eval(m.specular_reflectance, hit),
                            .pdf = hit.wi.z > 0 && bl_wants(&hit, BL_LOBE_DELTA_REFLECTION, 0) ? 1 : 0,
                            .eta = 1,
                            .delta = true,
                            .lobe = BL_LOBE_DELTA_REFLECTION};
}

BL_METHOD(bl_mueller, mueller_delta, conductor m, bl_hit hit, bl_vec3 u) {
    (void)u;
    return bl_reflection_at((bl_vec3){0, 0, 1}, bl_route_to(&hit, bl_reflect(hit.wi)),
                            bl_texture_eval(m.eta, hit), bl_texture_eval(m.k, hit),
                            bl_texture_eval(m.specular_reflectance, hit));
}

static void configure(bl_object *object, bl_reading *r) {
    bl_ask_metal(r, BL_SLOT(object, eta), BL_SLOT(object, k));
    BL_SET_COMPONENTS(object, BL_LOBE_DELTA_REFLECTION | BL_LOBE_FRONT);
}

BL_PLUGIN(bsdf, conductor, .doc = "A mirror or a polished metal",
          .also = "`material` (\"none\") names a metal", .configure = configure);
