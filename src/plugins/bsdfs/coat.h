/* A matte base under a clear coat. Light passes the coat twice, and in between the coat sends a part Fi of it
 * back to the base, again and again. With T for the part that the coat lets in, the base gives
 *     f = T(θi) T(θo) / η² · ρ / π (1 - Fi ρ),   where the last ρ is 1 unless `nonlinear` */
#pragma once

#include "plugins/bsdfs/bsdf.h"

/* The chances of sampling each layer. The coat is component 0, a lobe of the type `coat`. */
typedef struct bl_layer_chances {
    float coat, base;
} bl_layer_chances;

static inline bl_layer_chances bl_layer_chances_at(const bl_hit *hit, uint32_t coat, float entering,
                                                   float preference) {
    float on_coat = (1 - entering) * preference, on_base = entering * (1 - preference);
    bool base = bl_wants(hit, BL_LOBE_DIFFUSE_REFLECTION, 1);
    float chance = bl_chance_of_first(on_coat / (on_coat + on_base), bl_wants(hit, coat, 0), base);
    return (bl_layer_chances){chance, base ? 1 - chance : 0};
}

#define BL_PLASTIC_FIELDS(X) \
    X(BL_SWITCH, uint32_t, nonlinear, false, "The base's colour deepens with each bounce", BL_BOOLEAN) \
    X(BL_CHILD, bl_texture, diffuse_reflectance, 0.5, "The base's albedo, ρ", BL_UNIT_RANGE) \
    X(BL_CHILD, bl_texture, specular_reflectance, 1, "Tints the coat", BL_UNIT_RANGE, .optional = true) \
    X(BL_DERIVED, float, preference, 0, "For sampling the coat, between 0 and 1")

/* Neither layer may go unsampled: a black one still has a gradient. The tint may be NULL. */
static inline float bl_coat_preference(const bl_object *tint, const bl_object *base) {
    float coat = tint ? tint->mean : 1, both = coat + base->mean;
    return both > 0 ? bl_clamp(coat / both, 0.05F, 0.95F) : 0.5F;
}
