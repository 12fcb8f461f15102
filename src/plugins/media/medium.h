/* What the built-in media share: σt = scale × sigma_t × the phase function's projected area, and
 * σs = albedo × σt. */
#pragma once

#include "plugins/interfaces/medium.h"
#include "plugins/plugin.h"
#include "plugins/voxels.h"

#define BL_MEDIUM_FIELDS(X) \
    X(BL_VALUE, float, scale, 1, "Multiplies the extinction", BL_NOT_NEGATIVE) \
    X(BL_CHILD, bl_volume, albedo, 0.75, "The part of the extinction that scatters", BL_UNIT_RANGE) \
    X(BL_CHILD, bl_volume, sigma_t, 1, "The extinction, per unit of length", BL_NOT_NEGATIVE) \
    X(BL_CHILD, bl_phase, phase_function, 0, "Where scattered light goes; `isotropic` if there is none", \
      .optional = true) \
    X(BL_SWITCH, uint32_t, sample_emitters, true, "Take samples of the lights from within it", BL_BOOLEAN)

#define BL_MEDIUM_ALSO "`has_spectral_extinction` changes no picture"

/* The file has its own `majorant` and `stretch`. */
#define BL_MEDIUM_METHODS(record) \
    static bl_spectrum extinction(const record *m, bl_speck at) { \
        return bl_volume_eval(m->sigma_t, at.p) * \
               (m->scale * bl_phase_projected_area(m->phase_function, at)); \
    } \
    BL_METHOD(bl_spectrum, extinction, record m, bl_speck at) { return extinction(&m, at); } \
    BL_METHOD(bl_spectrum, scattering, record m, bl_speck at) { \
        return extinction(&m, at) * bl_volume_eval(m.albedo, at.p); \
    } \
    BL_METHOD(bl_phase_value, eval_phase, record m, bl_speck at, bl_vec3 wo) { \
        return bl_phase_eval(m.phase_function, at, wo); \
    } \
    BL_METHOD(bl_phase_sample, sample_phase, record m, bl_speck at, bl_vec3 u) { \
        return bl_phase_draw(m.phase_function, at, u); \
    } \
    BL_METHOD(bool, samples_lights, record m) { return m.sample_emitters; }

static inline void bl_medium_configure(bl_object *medium, bl_reading *r) {
    bl_slot *phase = (bl_slot *)bl_object_slot(medium, "phase_function");
    if (!phase->child) bl_adopt_child(r, phase, bl_imply_object(r, BL_KIND_phase, "isotropic", NULL, 0));
    const bl_object *second = bl_ask_object(r, BL_KIND_phase);
    if (second) bl_throw_at(BL_INVALID, second->place, "a medium can have only one phase function");
    if (bl_ask_boolean(r, "has_spectral_extinction", true)) medium->flags |= BL_MEDIUM_SPECTRAL;
    if (*(const uint32_t *)bl_object_words(medium, "sample_emitters"))
        medium->flags |= BL_MEDIUM_SAMPLES_LIGHTS;
}

/* For `update`. */
static inline void bl_medium_check(const bl_object *medium) {
    static const char *const names[] = {"albedo", "sigma_t"};
    for (size_t i = 0; i < BL_COUNT(names); i++) {
        const bl_slot *voxels = bl_voxels_of(bl_object_child(medium, names[i]));
        if (voxels && voxels->shape[3] != 1 && voxels->shape[3] != 3)
            bl_throw(BL_INVALID, "a medium's \"%s\" has 1 or 3 channels, not %u", names[i], voxels->shape[3]);
    }
}
