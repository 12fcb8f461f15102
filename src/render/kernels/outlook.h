/* Choosing among the pieces of the lines that a camera sees from one outlook. */
#pragma once

#include "render/kernels/seen.h"

/* Such a piece may still curve into view, so it keeps a chance. */
#define BL_OUT_OF_VIEW 0x1p-8f

static inline const bl_outlook *bl_this_outlook(void) { return BL_READ(bl_outlook, EXTRA_0); }

static inline bl_projection bl_camera_of_outlook(void) {
    return bl_projection_at((bl_this_outlook()->low + bl_this_outlook()->high) * 0.5f,
                            bl_this_outlook()->aperture);
}

static inline bl_viewpoint bl_viewpoint_of(const bl_projection *camera) {
    return (bl_viewpoint){camera->finite != 0 ? camera->origin : -camera->axis, camera->finite};
}

/* How many pixels a radian takes up on the axis, or for parallel rays a unit of length. */
static inline float bl_magnification(const bl_projection *camera) {
    bl_vec3 ahead = camera->finite != 0 ? camera->rows.n : camera->axis;
    bl_vec2 rates = {bl_length(bl_cross(camera->rows.s, ahead)), bl_length(bl_cross(camera->rows.t, ahead))};
    rates *= bl_film_pixels() / bl_dot(ahead, ahead);
    return bl_max(rates.x, rates.y);
}

/* The first row of EXTRA_1 whose first word is above `number`. Owners and choices have rows of one size. */
static inline uint32_t bl_find_row(uint32_t number) {
    const bl_piece_choice *rows = BL_READ(bl_piece_choice, EXTRA_1);
    uint32_t first = 0;
    for (uint32_t count = bl_size(rows, sizeof *rows); count > 1; count -= count / 2)
        first += rows[first + count / 2 - 1].end <= number ? count / 2 : 0;
    return first;
}

/* A bit for each side of the view that the point lies beyond. */
static inline uint32_t bl_sides_passed(bl_vec3 image) {
    bl_vec2 p = image.xy * bl_film_pixels(), low = bl_this_outlook()->low * image.z,
            high = bl_this_outlook()->high * image.z;
    return (p.x < low.x ? 1 : 0) | (p.x > high.x ? 2 : 0) | (p.y < low.y ? 4 : 0) | (p.y > high.y ? 8 : 0) |
           (image.z < 0 ? 16 : 0);
}

/* In pixels, how far the image of a point goes if that goes by `step`. */
static inline bl_vec2 bl_image_step(const bl_projection *camera, bl_vec3 image, bl_vec3 step) {
    bl_vec3 change = bl_project(camera, step, 0);
    return (change.xy - image.xy * (change.z / image.z)) * bl_film_pixels() / image.z;
}

static inline bool bl_is_in_view(bl_vec2 at) {
    bl_vec2 low = bl_this_outlook()->low, high = bl_this_outlook()->high;
    return (at.x >= low.x) & (at.y >= low.y) & (at.x < high.x) & (at.y < high.y);
}

typedef struct bl_moving_number {
    float value, tangent;
} bl_moving_number;

typedef struct bl_chosen_piece {
    bl_placed placed;
    uint32_t piece;
    float chance, u; /* u is again uniform */
} bl_chosen_piece;

/* Each path has a stratum of its own, so they lie evenly along all the pieces. */
static inline bl_chosen_piece bl_choose_piece(bl_random random) {
    double cell = (int32_t)(random.pixel.y * BL_TILE_SIZE + random.pixel.x),
           total = (int32_t)bl_this_outlook()->total;
    double within = (int32_t)random.number;
    within = (within + (double)bl_next(&random)) / (int32_t)random.count;
    double number = (cell + within) * (total / (int32_t)bl_this_outlook()->cells);
    bl_piece_choice choice = BL_READ(bl_piece_choice, EXTRA_1)[bl_find_row((uint32_t)(int32_t)number)];
    float width = (float)(int32_t)(choice.end - choice.first);
    return (bl_chosen_piece){choice.placed, choice.piece, width / (float)total,
                             bl_min((float)(number - (int32_t)choice.first) / width, 0x1.fffffep-1f)};
}

static inline bl_ray bl_ray_beside(bl_ray ray, bl_vec3 by) {
    return (bl_ray){ray.origin + by, ray.direction, ray.limit};
}

static inline bool bl_is_on(bl_contact contact, bl_placed placed) {
    return (contact.body == placed.body) & (contact.instance == placed.instance);
}

/* Whether the ray met a lamp well before that distance. The integrator may look through it. */
static inline bool bl_is_behind_lamp(bl_contact contact, float distance) {
    return contact.body != BL_NONE && contact.crossing.t < 0.99f * distance &&
           BL_HAS(bl_scene_body(contact.body).light.emitter);
}
