/* The shadow and indirect edge term: Zhang, Roussel and Jakob, "Projective Sampling for Differentiable
 * Rendering of Geometry", SIGGRAPH Asia 2023. A chain of kernels hands each segment on:
 *
 *     shadow_lines.c    draws a line that grazes a shape
 *     shadow_sensor.c   joins one of its ends to the sensor
 *     shadow_light.c    finds the light that comes along it
 *     shadow_motion.c   finds how fast the edge cuts that off, or scores it for the guide */
#pragma once

#include "plugins/integrators/vertex.h"
#include "plugins/interfaces/edge.h"
#include "render/kernels/extra.h"
#include "render/shadow_tables.h"

#define BL_SHADOW_READ(type, name) ((const type *)bl_table(BL_HANDLE_EXTRA_0 + BL_SHADOW_##name, 1))
#define BL_SHADOW_WRITE(type, name) ((type *)bl_table(BL_HANDLE_EXTRA_0 + BL_SHADOW_##name, 2))

static inline const bl_shadow_plan *bl_plan(void) { return BL_SHADOW_READ(bl_shadow_plan, PLAN); }

/* A line that grazes a shape, as a part of a path. */
typedef struct bl_segment {
    uint32_t sample;
    bl_placed of;
    bl_edge edge; /* its direction is towards the light */
    bl_vec3 u;    /* which drew it */
    uint32_t aim; /* of an aimed line: the id of its light */
    float range;  /* and how far beyond the edge that lies */

    bl_contact receiver; /* the end on the sensor's side */
    bl_vec3 slide;       /* the ray on which that stays as it moves, or zero if it is glued */
    uint32_t mirrored;   /* the path leaves it by a delta lobe */
    uint32_t depth;      /* of the path's vertices up to it */
    bl_vec2 position;    /* as the sensor's */

    bl_ray ray;        /* from the path's first vertex to the sensor, and later on to the light */
    float lead;        /* along that, to the edge */
    bl_contact source; /* which that meets */

    bl_spectrum weight; /* what the picture gains as the edge moves against its normal */
} bl_segment;

_Static_assert(sizeof(bl_segment) <= BL_SEGMENT_BYTES, "the lists have too little room");

#define BL_SEGMENTS(which) ((bl_segment *)bl_table(BL_HANDLE_LIST_0 + (which), 2))

static inline void bl_put_segment(uint32_t list, const bl_segment *s) {
    BL_SEGMENTS(list)[bl_list_add(list)] = *s;
}

/* Each kernel has its own random numbers, but for the wavelengths. */
enum bl_shadow_stream { BL_FOR_WAVELENGTHS, BL_FOR_SENSOR, BL_FOR_LIGHT, BL_FOR_SEEDS, BL_FOR_AIM };

/* Those of any sample of a pixel of its own, since the cells are what is stratified here. */
static inline bl_random bl_shadow_random(uint32_t sample, uint32_t stream) {
    const bl_shadow_plan *plan = bl_plan();
    uint32_t number = (uint32_t)((uint64_t)bl_hash(sample, plan->seed.y) * plan->sampler_count >> 32);
    return bl_random_begin(bl_sampler_of(BL_GIVEN), plan->seed, (bl_uint2){sample, stream},
                           plan->sampler_count, number);
}

static inline bl_spectrum bl_shadow_wavelengths(uint32_t sample) {
    return bl_begin_wavelengths(bl_shadow_random(sample, BL_FOR_WAVELENGTHS));
}

/* The first cell that ends after `at`. */
static inline uint32_t bl_find_cell(double at) {
    const double *ends = BL_SHADOW_READ(double, ENDS);
    uint32_t first = 0;
    for (uint32_t count = bl_plan()->cell_count; count > 1; count -= count / 2)
        first += ends[first + count / 2 - 1] <= at ? count / 2 : 0;
    return first;
}

static inline double bl_cell_start(uint32_t cell) {
    double before = BL_SHADOW_READ(double, ENDS)[cell ? cell - 1 : 0];
    return cell ? before : 0;
}

static inline bl_viewpoint bl_viewpoint_of(const bl_light *light) {
    bool far = light->distance == INFINITY;
    return (bl_viewpoint){far ? light->direction : light->p, far ? 0 : 1};
}

static inline bl_viewpoint bl_lamp_viewpoint(void) {
    bl_light_sample s = bl_emitter_draw(bl_plan()->lamp, 0, 0.5f);
    return bl_viewpoint_of(&s.light);
}

static inline bl_shadow_body bl_shadow_body_of(uint32_t body, uint32_t instance) {
    return BL_SHADOW_READ(bl_shadow_body, BODIES)[instance != BL_NONE ? instance : body];
}

/* Lines past a shape are aimed at the points of lights that its centre would sample. */
static inline bl_vec3 bl_centre_of(bl_placed of) {
    return bl_vec3_of(bl_shadow_body_of(of.body, of.instance).centre);
}

/* From the density of such a point per solid angle at the centre, to that at p. */
static inline float bl_aimed_density(float pdf, const bl_light *light, bl_vec3 p) {
    if (light->distance == INFINITY) return pdf;
    bl_vec3 offset = light->p - p;
    float square = bl_dot(offset, offset), facing = -bl_dot(offset, light->n);
    float per_area = pdf * fabsf(bl_dot(light->direction, light->n)) / bl_square(light->distance);
    return facing > 0 ? per_area * square * sqrtf(square) / facing : 0;
}

/* The part of a light that aimed lines bring; free ones bring the rest. Those do better until it is sampled a
 * few times more densely than an even sky. */
static inline float bl_aimed_share(float density) {
    return density < INFINITY ? bl_clamp(density - 0.25f, 0, 1) : 0;
}

/* Along the line, just clear of the shape. */
static inline bl_ray bl_ray_past(const bl_edge *edge, float way) {
    return (bl_ray){edge->p + edge->n * edge->clearance, edge->direction * way, INFINITY};
}
