/* The four texels around a point. */
#pragma once

#include "plugins/kernel.h"

typedef struct bl_quad {
    bl_vec3 top_left, top_right, bottom_left, bottom_right;
} bl_quad;

static inline bl_vec3 bl_texel(const float *at, uint32_t channels) {
    return channels == 1 ? (bl_vec3)at[0] : (bl_vec3){at[0], at[1], at[2]};
}

/* `top` and `bottom` number the first texels of their rows. But for those at a seam, neighbours lie side by
 * side, and one load fetches both. */
static inline bl_quad bl_fetch_quad(const float *data, uint32_t channels, int32_t top, int32_t bottom,
                                    int32_t left, int32_t right) {
    int32_t n = (int32_t)channels;
    const float *a = data + (top + left) * n, *b = data + (bottom + left) * n;
    if (right == left + 1)
        return (bl_quad){bl_texel(a, n), bl_texel(a + n, n), bl_texel(b, n), bl_texel(b + n, n)};
    return (bl_quad){bl_texel(a, n), bl_texel(data + (top + right) * n, n), bl_texel(b, n),
                     bl_texel(data + (bottom + right) * n, n)};
}

static inline bl_vec3 bl_blend_quad(const bl_quad *q, bl_vec2 t) {
    bl_vec2 s = 1 - t;
    return (q->top_left * s.x + q->top_right * t.x) * s.y +
           (q->bottom_left * s.x + q->bottom_right * t.x) * t.y;
}
