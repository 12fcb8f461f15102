/* Spectra that are linear between the values at a list of wavelengths, and 0 beyond them. Other modes keep
 * only their colours. */
#pragma once

#include "plugins/plugin.h"

#define BL_SAMPLED_FIELDS(X) \
    X(BL_PARAM, bl_block, wavelengths, 0, \
      "In spectral variants: rising, in nm. Of `regular` just the two ends, as `range`", .resizable = true, \
      .refusal = "they move the spectrum's ends") \
    X(BL_PARAM, bl_block, values, 0, "In spectral variants: one for each wavelength", BL_NOT_NEGATIVE, \
      .resizable = true) \
    X(BL_DERIVED, bl_block, densities, 0, "A bl_density for each value") \
    X(BL_DERIVED, int32_t, steps, 0, "One less than the values") \
    X(BL_DERIVED, float, first, 0, "Of the wavelengths") \
    X(BL_DERIVED, float, last, 0, "Of the wavelengths") \
    X(BL_FIXED, uint32_t, even, 0, "The steps are all alike") \
    X(BL_DERIVED, bl_float3, colour, 0, "As light, or in daylight, as its holder needs")
BL_RECORD(bl_sampled, BL_SAMPLED_FIELDS);

typedef struct bl_density {
    float nm, density, below; /* the last is the chance of a shorter wavelength */
} bl_density;

static inline const bl_density *bl_densities(const bl_sampled *m) { return bl_block_data(m->densities); }

/* The last step that starts at or before `x`, which is a wavelength or a chance. */
static inline int32_t bl_find_step(const bl_sampled *m, float x, bool is_chance) {
    int32_t low = 0;
    for (int32_t left = m->steps; left > 1; left -= left / 2) {
        const bl_density *middle = &bl_densities(m)[low + left / 2];
        low += (is_chance ? middle->below : middle->nm) <= x ? left / 2 : 0;
    }
    return low;
}

/* A step, and the weights of its two ends. */
typedef struct bl_sampled_place {
    int32_t step;
    float start, end;
} bl_sampled_place;

static inline bl_sampled_place bl_sampled_place_of(const bl_sampled *m, float nm) {
    bool inside = (nm >= m->first) & (nm <= m->last);
    nm = bl_detach(inside ? nm : m->first);
    float place = (nm - m->first) * ((float)m->steps / (m->last - m->first));
    int32_t step = m->even ? (int32_t)bl_min(place, (float)(m->steps - 1)) : bl_find_step(m, nm, false);
    const bl_density *ends = &bl_densities(m)[step];
    float t = m->even ? place - (float)step : (nm - ends[0].nm) / (ends[1].nm - ends[0].nm);
    return (bl_sampled_place){step, inside ? 1 - t : 0, t};
}

static inline float bl_sampled_value(const bl_sampled *m, float nm) {
    bl_sampled_place at = bl_sampled_place_of(m, nm);
    const float *values = (const float *)bl_block_data(m->values) + at.step;
    return values[0] * at.start + values[1] * at.end;
}

static inline float bl_sampled_density(const bl_sampled *m, float nm) {
    bl_sampled_place at = bl_sampled_place_of(m, nm);
    const bl_density *ends = &bl_densities(m)[at.step];
    return ends[0].density * at.start + ends[1].density * at.end;
}

/* Solves the quadratic that is the integral over its step, in the form that holds for a flat one too. */
static inline float bl_sampled_wavelength(const bl_sampled *m, float u) {
    const bl_density *ends = &bl_densities(m)[bl_find_step(m, u, true)];
    float width = ends[1].nm - ends[0].nm, rest = u - ends[0].below, start = ends[0].density;
    float there = bl_safe_sqrt(start * start + 2 * rest * (ends[1].density - start) / width);
    return bl_min(ends[0].nm + (start + there > 0 ? 2 * rest / (start + there) : 0), ends[1].nm);
}

/* Over its own range. */
static inline float bl_sampled_mean(const bl_sampled *m) {
    const float *values = bl_block_data(m->values);
    const bl_density *at = bl_densities(m);
    float sum = 0;
    for (int32_t i = 0; i < m->steps; i++) sum += (values[i] + values[i + 1]) * (at[i + 1].nm - at[i].nm);
    return sum / (2 * (m->last - m->first));
}

#define BL_SAMPLED_AT(f, m, s) ((bl_spectrum){f(m, (s).x), f(m, (s).y), f(m, (s).z), f(m, (s).w)})

BL_METHOD(bl_spectrum, eval, bl_sampled m, bl_hit hit) {
    (void)hit;
    if (!bl_is_spectral()) return bl_spectrum_of(bl_vec3_of(m.colour), BL_AS_AMOUNT);
    return BL_SAMPLED_AT(bl_sampled_value, &m, bl_wavelengths());
}

BL_METHOD(bl_vec3, vector, bl_sampled m, bl_hit hit) {
    (void)hit;
    return bl_is_spectral() ? (bl_vec3)bl_sampled_mean(&m) : bl_vec3_of(m.colour);
}

BL_METHOD(bl_spectrum, wavelengths, bl_sampled m, bl_spectrum u) {
    return BL_SAMPLED_AT(bl_sampled_wavelength, &m, u);
}
BL_METHOD(bl_spectrum, density, bl_sampled m, bl_spectrum nm) {
    return BL_SAMPLED_AT(bl_sampled_density, &m, nm);
}

/* In plugins/sampled.c. They read a <spectrum> "value", or else "values" and their wavelengths. */
void bl_configure_regular(bl_object *object, bl_reading *r);
void bl_configure_irregular(bl_object *object, bl_reading *r);
void bl_update_sampled(bl_object *object, const bl_slot *edited);
void bl_save_sampled(const bl_object *object, bl_writing *w);
