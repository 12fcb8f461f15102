/* Distributions of normals, once for each type and way of sampling. */
#include "plugins/microfacet.h"
#include "render/entries/entry.h"

#define FACETS(name, type, visible) \
    static bl_facets name(bl_vec2 alpha) { return bl_facets_of(type, visible, alpha.x, alpha.y); } \
    BL_ENTRY(float, name##_eval, bl_vec2 alpha, bl_vec3 m) { return bl_facets_density(name(alpha), m); } \
    BL_ENTRY(float, name##_pdf, bl_vec2 alpha, bl_vec3 wi, bl_vec3 m) { \
        return bl_facets_pdf(name(alpha), wi, m); \
    } \
    BL_ENTRY(bl_vec3, name##_sample, bl_vec2 alpha, bl_vec3 wi, bl_vec2 u) { \
        return bl_facets_sample(name(alpha), wi, u); \
    } \
    BL_ENTRY(float, name##_masking, bl_vec2 alpha, bl_vec3 v, bl_vec3 m) { \
        return bl_facets_masking(name(alpha), v, m); \
    }

FACETS(beckmann_all, BL_BECKMANN, false)
FACETS(beckmann_visible, BL_BECKMANN, true)
FACETS(ggx_all, BL_GGX, false)
FACETS(ggx_visible, BL_GGX, true)
