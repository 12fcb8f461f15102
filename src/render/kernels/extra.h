/* For the kernels of the passes that run only in a derivative (driver/extra.h). */
#pragma once

#include "render/kernels/channels.h"

uint32_t bl_fetch_add(uint32_t *sum, uint32_t value) BL_NAMED("bl.fetch_add");

/* The place of a new record in the thread's list of that number, BL_WRITE(type, LIST_0) or a later one. */
static inline uint32_t bl_list_add(uint32_t list) {
    return bl_fetch_add(BL_WRITE(uint32_t, LIST_LENGTHS) + list, 1);
}

/* NAME_forward and NAME_backward, from `void NAME(int32_t element, bool forward)`. */
#define BL_DERIVATIVE_KERNELS(name) \
    BL_KERNEL_OF_PATH(name##_forward) { name(path, true); } \
    BL_KERNEL_OF_PATH(name##_backward) { name(path, false); }

/* How many pixels a sensor's positions span. */
static inline bl_vec2 bl_film_pixels(void) {
    const bl_job *job = bl_this_job();
    return (bl_vec2){rintf(1 / job->pixel_size[0]), rintf(1 / job->pixel_size[1])};
}

/* The pixels of the sums that a point of the film reaches. The point is in pixels, and must lie in the
 * sampled rectangle. */
typedef struct bl_spot_on_film {
    bl_reach x, y;
} bl_spot_on_film;

static inline bl_spot_on_film bl_extra_reach(bl_vec2 at) {
    const bl_rectangle *sums = &bl_this_job()->sums;
    bl_vec2 whole = {floorf(at.x), floorf(at.y)};
    return (bl_spot_on_film){bl_reach_of((int32_t)whole.x - sums->x, at.x - whole.x),
                             bl_reach_of((int32_t)whole.y - sums->y, at.y - whole.y)};
}

static inline int32_t bl_extra_pixel(bl_spot_on_film spot, int32_t i, int32_t j) {
    return ((spot.y.first + j) * (int32_t)bl_this_job()->sums.width + spot.x.first + i) * bl_sum_count();
}

/* Whether a point in pixels lies where the picture takes samples. Others add nothing to it. */
static inline bool bl_extra_is_sampled(bl_vec2 at) {
    const bl_job *job = bl_this_job();
    bl_vec2 p = at - (bl_vec2){(float)job->sums.x, (float)job->sums.y} - (float)job->margin;
    return (p.x >= 0) & (p.y >= 0) & (p.x < (float)(job->sums.width - 2 * job->margin)) &
           (p.y < (float)(job->sums.height - 2 * job->margin));
}

/* Adds a part of the tangent of the integral over the film. The first channel, the weight, should be 0. */
static inline void bl_extra_splat(bl_vec2 at, const float *channels) {
    bl_spot_on_film spot = bl_extra_reach(at);
    int32_t footprint = bl_footprint();
    float across[BL_WIDEST_FOOTPRINT], down[BL_WIDEST_FOOTPRINT];
    bl_weigh_row(across, footprint, spot.x), bl_weigh_row(down, footprint, spot.y);
    for (int32_t j = 0; j < footprint; j++)
        for (int32_t i = 0; i < footprint; i++)
            for (int32_t c = 0; c < bl_sum_count(); c++)
                bl_accumulate(&BL_WRITE(float, TILE)[bl_extra_pixel(spot, i, j) + c],
                              across[i] * down[j] * channels[c]);
}

/* The transpose of that: adds the adjoints to `channels`. */
static inline void bl_extra_collect(float *channels, bl_vec2 at) {
    bl_spot_on_film spot = bl_extra_reach(at);
    int32_t footprint = bl_footprint();
    float across[BL_WIDEST_FOOTPRINT], down[BL_WIDEST_FOOTPRINT];
    bl_weigh_row(across, footprint, spot.x), bl_weigh_row(down, footprint, spot.y);
    for (int32_t j = 0; j < footprint; j++)
        for (int32_t i = 0; i < footprint; i++)
            for (int32_t c = 0; c < bl_sum_count(); c++)
                channels[c] += across[i] * down[j] * BL_READ(float, SHADOW)[bl_extra_pixel(spot, i, j) + c];
}
