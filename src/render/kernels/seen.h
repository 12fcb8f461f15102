/* What the kernels of seen.h's chains share. */
#pragma once

#include "render/kernels/extra.h"
#include "render/seen.h"

/* The dimensions before this one are left to the kernel that lists a probe. */
enum { BL_PROBE_DIMENSION = 6 };

static inline bl_projection bl_projection_at(bl_vec2 at, bl_vec2 aperture) {
    return bl_sensor_projection(bl_sensor_of(BL_GIVEN), at.x / bl_film_pixels().x, aperture);
}

static inline bl_ray bl_ray_at(bl_vec2 at, bl_vec2 aperture) {
    return bl_sensor_ray(bl_sensor_of(BL_GIVEN), at / bl_film_pixels(), aperture).ray;
}

static inline bl_vec2 bl_pixels_of(bl_vec3 image) { return image.xy * bl_film_pixels() * (1 / image.z); }

/* In pixels: far enough from a pixel's side that no rounding takes a point across. */
static inline float bl_inset(void) {
    return 0x1p-21f * bl_max(bl_max(bl_film_pixels().x, bl_film_pixels().y), 512);
}

/* Parallel rays that miss all lead the same way, which has no place on the film. Such an anchor does not
 * drift. */
static inline bool bl_is_pinned(const bl_projection *camera, bl_anchor anchor) {
    return (camera->finite == 0) & (anchor.finite == 0);
}

static inline bl_vec3 bl_anchor_image(const bl_projection *camera, bl_anchor anchor) {
    return bl_is_pinned(camera, anchor) ? (bl_vec3){0, 0, 1} : bl_project(camera, anchor.p, anchor.finite);
}

static inline uint32_t bl_add_probes(uint32_t count) {
    return bl_fetch_add(BL_WRITE(uint32_t, LIST_LENGTHS) + BL_LIST_PROBES, count);
}

static inline void bl_set_probe(uint32_t probe, bl_ray ray, bl_random random) {
    BL_WRITE(bl_probe, LIST_1)
    [probe] = (bl_probe){bl_float3_of(ray.origin), bl_float3_of(ray.direction), ray.limit, random.pixel,
                         random.number};
}

/* One of the film's channels, of which the first is 1. */
static inline float bl_probed(uint32_t probe, int32_t channel) {
    return BL_WRITE(float, LIST_2)[(int32_t)probe * bl_sum_count() + channel];
}
