/* What BSDFs share: pieces of their methods, and what their hooks call (plugins/material.c). */
#pragma once

#include "plugins/interfaces/polarisation.h"
#include "plugins/plugin.h"
#include "plugins/warp.h"

/* --- Methods --- */

/* Unlike bl_clamp, it passes a gradient at the bounds, where fits begin and end. */
static inline float bl_within(float x, float low, float high) { return bl_min(high, bl_max(low, x)); }

/* v, mirrored in the surface if wi is below it. */
static inline bl_vec3 bl_on_side_of(bl_vec3 v, bl_vec3 wi) {
    return (bl_vec3){v.x, v.y, wi.z < 0 ? -v.z : v.z};
}

/* The density of bl_cosine_direction, where both directions are above the surface. */
static inline float bl_lambert(bl_vec3 wi, bl_vec3 wo) {
    return bl_min(wi.z, wo.z) > 0 ? wo.z * BL_INV_PI : 0;
}

/* Radiance that enters a medium of relative index η scales by 1 / η², and importance does not: Veach,
 * "Non-symmetric Scattering in Light Transport Algorithms", EGWR 1996. */
static inline float bl_crossing_scale(const bl_hit *hit, float inverse_eta) {
    return hit->lobes.from_light ? 1 : inverse_eta * inverse_eta;
}

/* The chance of the first of two lobes, of which the caller may want only one. */
static inline float bl_chance_of_first(float chance, bool first, bool second) {
    return first && second ? chance : first ? 1 : 0;
}

static inline bool bl_picks(float u, float chance) { return (u < chance) | (chance >= 1); }

/* Completes a sample of lobes that are not deltas, from what `eval` gives along it. */
static inline bl_bsdf_sample bl_weighed(bl_bsdf_sample s, bl_bsdf_value along, bool valid) {
    s.pdf = valid ? along.pdf : 0;
    s.weight = along.value * (1 / along.pdf);
    return s;
}

/* Completes a sample of a delta lobe. The gradient stays in the weight, as a choice has none. */
static inline bl_bsdf_sample bl_delta(bl_bsdf_sample s, bl_spectrum tint, float part, float chance) {
    s.pdf = bl_detach(chance);
    s.weight = tint * (part / s.pdf);
    s.delta = true;
    return s;
}

/* The sample of a BSDF whose one lobe is null. */
static inline bl_bsdf_sample bl_straight_on(const bl_hit *hit, bl_spectrum weight) {
    return (bl_bsdf_sample){.wo = -hit->wi,
                            .weight = weight,
                            .pdf = bl_wants(hit, BL_LOBE_NULL, 0) ? 1 : 0,
                            .eta = 1,
                            .delta = true,
                            .lobe = BL_LOBE_NULL};
}

/* The sample of a nested BSDF that is this part of the whole, and was chosen with this chance. */
static inline bl_bsdf_sample bl_part_of(bl_bsdf_sample s, float part, float chance) {
    s.weight *= part / bl_detach(chance);
    s.pdf *= bl_detach(chance);
    return s;
}

/* What is asked of a nested BSDF whose components are numbered from `first`. */
static inline bl_lobes bl_lobes_from(bl_lobes lobes, uint32_t first) {
    if (lobes.only) lobes.only = lobes.only > first ? lobes.only - first : BL_NONE;
    return lobes;
}

/* --- Hooks --- */

static inline void bl_clear_components(bl_object *object) { object->flags = object->component_count = 0; }

/* Sets the flags of its components, and the object's as their union. */
#define BL_SET_COMPONENTS(object, ...) bl_set_components(object, (const uint32_t[]){__VA_ARGS__, 0})
void bl_set_components(bl_object *object, const uint32_t *flags);
/* Appends a child's. Unless `side` is 0 they are only on that side. */
void bl_inherit_components(bl_object *object, const bl_object *child, uint32_t side);
void bl_add_component(bl_object *object, uint32_t flags);

/* Whether a parameter of the texture needs a gradient, or may. */
bool bl_is_fitted(const bl_object *texture);

/* A lobe whose amount is 0 still has a gradient, so while that amount is fitted it keeps this chance. */
static inline float bl_least_chance(bool fitted) { return fitted ? 0.05f : 0; }

/* Adopts the next BSDF within the object, which must be there. */
void bl_ask_nested(bl_reading *r, bl_object *object, bl_slot *slot);

/* Fills those of `eta` and `k` that are empty, from the "material". In plugins/metals.c. */
void bl_ask_metal(bl_reading *r, bl_slot *eta, bl_slot *k);

/* --- Rows that several tables have --- */

#define BL_ETA_FIELD(X, ...) \
    X(BL_PARAM, float, eta, 0, "int_ior / ext_ior", .low = BL_LEAST_ETA, .high = BL_GREATEST_ETA, __VA_ARGS__)

#define BL_METAL_FIELDS(X) \
    X(BL_CHILD, bl_texture, eta, 0, "The real part of the index of refraction; else the `material`'s, or 0", \
      BL_NOT_NEGATIVE, .optional = true) \
    X(BL_CHILD, bl_texture, k, 1, "Its imaginary part; else the `material`'s, or 1", BL_NOT_NEGATIVE, \
      .optional = true)

#define BL_GLASS_FIELDS(X) \
    X(BL_CHILD, bl_texture, specular_reflectance, 1, "Tints reflections", BL_UNIT_RANGE, .optional = true) \
    X(BL_CHILD, bl_texture, specular_transmittance, 1, "Tints what passes", BL_UNIT_RANGE, .optional = true)

/* The `save` hook of a record with BL_ETA_FIELD. */
void bl_save_eta(const bl_object *object, bl_writing *w);
/* Throws unless an edited η is still in its range. */
void bl_check_eta(float eta);
