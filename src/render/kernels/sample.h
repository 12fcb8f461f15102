/* Where a job's samples lie, and which pixels the filter gives them to. */
#pragma once

#include "plugins/wavelengths.h"
#include "render/tables.h"

void bl_accumulate(float *sum, float value) BL_NAMED("bl.accumulate");

static inline const bl_job *bl_this_job(void) { return BL_READ(bl_job, JOB); }

/* Vectors have no integer division, and the numbers of the CPU's jobs are small enough for this to be exact.
 */
static inline int32_t bl_small_quotient(int32_t a, uint32_t b) {
    if (bl_scene_facts().on_card) return (int32_t)((uint32_t)a / b);
    return (int32_t)(((float)a + 0.5f) * (1 / (float)b));
}

/* The random numbers depend only on the seed, the pixel and the sample's number. */
static inline bl_random bl_random_of_path(int32_t path) {
    const bl_job *job = bl_this_job();
    int32_t pixel = bl_small_quotient(path, job->samples), y = bl_small_quotient(pixel, job->width);
    bl_uint2 on_film = {(uint32_t)(job->x + pixel - y * (int32_t)job->width), (uint32_t)(job->y + y)};
    uint32_t number = job->first_sample + (uint32_t)(path - pixel * (int32_t)job->samples);
    return bl_random_begin(bl_sampler_of(BL_GIVEN), job->seed, on_film, job->all_samples, number);
}

/* A pixel's samples share out the spectrum whatever the sampler. From a random start, van der Corput's
 * sequence fills the quarter that lies between a path's wavelengths, and the golden ratio says which comes
 * first, for plugins that follow only that. No dimension of the sampler is taken, so a seed gives a path the
 * same numbers in every mode. */
static inline float bl_wavelength_sample(bl_random random) {
    uint32_t quarter = random.number * 0x9e3779b9U & 0xc0000000U;
    uint32_t bits = bl_hash(random.stream, 0) + quarter + (__builtin_bitreverse32(random.number) >> 2);
    return (float)(int32_t)(bits >> 8) * 0x1p-24f;
}

/* Sets the path's wavelengths, and gives the factor for its radiance. A kernel calls it once, outside any
 * branch, before it meets a colour. */
static inline bl_spectrum bl_begin_wavelengths(bl_random random) {
    bl_set_wavelengths(bl_is_spectral() ? bl_film_wavelengths(bl_wavelength_sample(random)) : (bl_spectrum)0);
    return bl_wavelength_weights();
}

/* The pixels that a sample reaches along one axis: the first of them, and how far past that one's centre the
 * sample lies. */
typedef struct bl_reach {
    int32_t first;
    float distance;
} bl_reach;

static inline bl_reach bl_reach_of(int32_t pixel, float inside) {
    float first = floorf(inside + (0.5f - bl_this_job()->filter_radius));
    return (bl_reach){pixel + (int32_t)first, inside - 0.5f - first};
}

/* A constant for a narrow filter, whose loops are then unrolled. */
static inline int32_t bl_footprint(void) {
    return (int32_t)(bl_scene_facts().footprint ? bl_scene_facts().footprint : bl_this_job()->footprint);
}

static inline float bl_weight_at(bl_reach reach, int32_t k) {
    return bl_filter_eval(bl_filter_of(BL_GIVEN), reach.distance - (float)k);
}

/* The filter is separable, so one row of weights serves for all. Gives their sum. */
static inline float bl_weigh_row(float weights[BL_WIDEST_FOOTPRINT], int32_t footprint, bl_reach reach) {
    float sum = 0;
    for (int32_t k = 0; k < footprint; k++) sum += weights[k] = bl_weight_at(reach, k);
    return sum;
}

#define BL_KERNEL_OF_PATH(name) \
    void name(int32_t path) BL_NAMED(#name); \
    void name(int32_t path)
