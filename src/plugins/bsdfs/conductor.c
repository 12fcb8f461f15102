/* A polished metal, on the normal's side only. With η = 0 it reflects everything. */
#include "plugins/fresnel.h"
#include "plugins/plugin.h"

#include <string.h>

#define FIELDS(X) \
    X(BL_CHILD, bl_texture, eta, 0, "The real part of the index of refraction", BL_NOT_NEGATIVE) \
    X(BL_CHILD, bl_texture, k, 1, "Its imaginary part", BL_NOT_NEGATIVE) \
    X(BL_CHILD, bl_texture, specular_reflectance, 1, "A tint", BL_UNIT_RANGE)
BL_RECORD(conductor, FIELDS);

static bl_bsdf_sample sample(const conductor *m, const bl_hit *hit, bl_vec3 u) {
    (void)u;
    bl_spectrum eta = bl_texture_eval(m->eta, *hit), k = bl_texture_eval(m->k, *hit);
    float c = fabsf(hit->wi.z);
    bl_spectrum fresnel = {bl_fresnel_conductor(c, eta.x, k.x), bl_fresnel_conductor(c, eta.y, k.y),
                           bl_fresnel_conductor(c, eta.z, k.z)};
    return (bl_bsdf_sample){.wo = bl_reflect(hit->wi),
                            .weight = fresnel * bl_texture_eval(m->specular_reflectance, *hit),
                            .pdf = hit->wi.z > 0 ? 1 : 0,
                            .eta = 1,
                            .delta = true};
}

static void configure(bl_object *object, bl_reading *r) {
    (void)object;
    const char *material = bl_ask_string(r, "material", "none");
    if (strcmp(material, "none") != 0)
        bl_throw_at(BL_UNSUPPORTED, bl_place_of(r, "material"),
                    "named metals such as \"%s\" are not supported; give \"eta\" and \"k\"", material);
}

BL_DELTA_BSDF_METHODS(conductor, sample)
BL_PLUGIN(bsdf, conductor, .doc = "A mirror or a polished metal", .configure = configure);
