/* A picture held at depth 1 before a camera or a projector. These look along z, with y up and x to the
 * picture's left. A position runs from 0 to 1 across the picture, from its top left. */
#pragma once

#include "plugins/host.h"

typedef struct bl_screen {
    bl_vec2 size;
    bl_vec2 shift; /* from the axis, as a part of the size */
} bl_screen;

static inline bl_vec3 bl_screen_point(bl_screen s, bl_vec2 position) {
    bl_vec2 xy = (0.5f - s.shift - position) * s.size;
    return (bl_vec3){xy.x, xy.y, 1};
}

/* Where the line along `v` crosses it. */
static inline bl_vec2 bl_screen_position(bl_screen s, bl_vec3 v) {
    return 0.5f - s.shift - v.xy / (s.size * v.z);
}

static inline bool bl_is_on_screen(bl_vec2 position) {
    return (position.x >= 0) & (position.x <= 1) & (position.y >= 0) & (position.y <= 1);
}

/* The density of the direction of `v` per solid angle, if positions are even: 1 / (A cos³ θ). */
static inline float bl_screen_density(bl_screen s, bl_vec3 v) {
    float secant = bl_length(v) / v.z;
    return secant * secant * secant / (s.size.x * s.size.y);
}

/* --- screen.c --- */

enum bl_fov_axis { BL_FOV_X, BL_FOV_Y, BL_FOV_DIAGONAL, BL_FOV_SMALLER, BL_FOV_LARGER };

typedef struct bl_fov {
    double extent; /* of the screen, along the axis */
    uint32_t axis;
} bl_fov;

#define BL_FOV_PROPERTIES \
    "`fov` with `fov_axis` (x, y, diagonal, smaller or larger), or `focal_length` (\"50mm\")"

bl_fov bl_ask_fov(bl_reading *r);
/* `aspect` is width over height. */
double bl_fov_width(bl_fov fov, double aspect);
