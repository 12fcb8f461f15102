/* A sensor's samples: how they are divided into jobs, and where their sums lie. */
#pragma once

#include "render/scene/scene.h"
#include "render/tables.h"

/* All that a render needs of the sensor's film, filter and sampler. Rectangles are in the film's pixels. */
typedef struct bl_film {
    bl_uint2 size;
    bl_rectangle crop;
    bl_rectangle sampled; /* the crop window, and perhaps a border */
    bl_rectangle sums;    /* that, and a margin that no filter reaches past */
    uint32_t margin, footprint;
    float filter_radius;
    bl_colours colours;
    uint32_t bands; /* of a `specfilm`, which has those in place of colours */
    bool alpha, half;
    uint32_t samples;
    uint64_t seed;
} bl_film;

/* With `samples` 0, as many as the sampler asks for. */
bl_status bl_film_read(bl_film *out, bl_object *sensor, uint32_t samples, uint64_t seed);

/* For paths from the lights: as many as if the whole film were sampled, with other random numbers. */
bl_film bl_film_for_spreading(const bl_film *film);

static inline size_t bl_area(bl_rectangle r) { return (size_t)r.width * r.height; }

/* The place in the sums of the first pixel of a row of the crop window. */
static inline size_t bl_film_row(const bl_film *film, size_t y) {
    return (y + (size_t)(film->crop.y - film->sums.y)) * film->sums.width +
           (size_t)(film->crop.x - film->sums.x);
}

static inline size_t bl_film_tile_side(const bl_film *film) {
    return BL_TILE_SIZE + 2 * (size_t)film->margin;
}

/* Each round of jobs covers the sampled rectangle, so that any prefix of them makes a picture. How the work
 * is divided does not depend on the threads. bl_film_job gives the number of the job's paths. */
size_t bl_film_job_count(const bl_film *film);
uint32_t bl_film_job(bl_job *job, const bl_film *film, size_t number);

/* For a card: those samples of the whole sampled rectangle. Gives the number of its paths, too. */
uint32_t bl_film_whole_job(bl_job *job, const bl_film *film, uint32_t first_sample, uint32_t samples);

/* The part of the sums to which that job's tile adds. */
bl_rectangle bl_film_tile(const bl_film *film, size_t number);
