/* The picture's samples: how they are divided into jobs, and how their sums become pixels. */
#pragma once

#include "render/scene/scene.h"
#include "render/tables.h"

/* The sampled rectangle, and around it a margin that no filter reaches past. Sums cover both. */
typedef struct bl_film {
    const bl_view *view;
    uint32_t width, height, border, margin; /* the rectangle is the crop window and a border */
    uint32_t samples;
    uint64_t seed;
} bl_film;

bl_film bl_film_of(const bl_view *view, const bl_render_options *options);
uint32_t bl_view_channels(const bl_view *view);

static inline size_t bl_film_stride(const bl_film *film) { return film->width + 2 * (size_t)film->margin; }

static inline size_t bl_film_area(const bl_film *film) {
    return bl_film_stride(film) * (film->height + 2 * (size_t)film->margin);
}

static inline size_t bl_film_tile_side(const bl_film *film) {
    return BL_TILE_SIZE + 2 * (size_t)film->margin;
}

/* Each pass of jobs covers the whole rectangle, so that any prefix of them makes a picture. How the work is
 * divided does not depend on the threads. bl_film_job gives the number of the job's paths. */
size_t bl_film_job_count(const bl_film *film);
uint32_t bl_film_job(bl_job *job, const bl_film *film, size_t number);

/* Adds the tile of that job to the sums, and clears it. */
void bl_film_merge(float *sums, const bl_film *film, size_t number, float *tile, uint32_t channels);

/* From sums of the weight, the colour and any alpha. */
void bl_film_develop(bl_image *image, const bl_film *film, const float *sums);

/* The transpose of that, given the sums of the weights alone. Leaves the border and the margin as they are.
 */
void bl_film_develop_backward(bl_float3 *out, const bl_film *film, const bl_image *adjoint,
                              const float *weights);
