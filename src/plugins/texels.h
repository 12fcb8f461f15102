/* The texels around a point. Their centres lie half a texel inside the unit interval. */
#pragma once

#include "plugins/interfaces/texture.h"

#include <stddef.h>

enum { BL_LINEAR, BL_NEAREST };
enum { BL_REPEAT, BL_MIRROR, BL_CLAMP };

#define BL_WRAP_FIELD(X, initial) \
    X(BL_SWITCH, uint32_t, wrap_mode, initial, "Beyond the edges", \
      .choices = BL_NAMES("repeat", "mirror", "clamp"))

/* The two texels along one axis. */
typedef struct bl_span {
    int32_t first, second;
    float between, rate; /* the latter is the former's derivative in u */
} bl_span;

/* Wrapping in floats spares an integer division; the clamp catches NaN too. */
static inline bl_span bl_span_at(float u, int32_t size, uint32_t filter, uint32_t wrap) {
    float n = (float)size, rate = n;
    if (wrap == BL_REPEAT) u -= floorf(u);
    if (wrap == BL_MIRROR) u -= 2 * floorf(0.5f * u + 0.5f), rate = copysignf(n, u), u = fabsf(u);
    float x = bl_min(u >= 0 ? u : 0, 1) * n;
    if (filter == BL_NEAREST) return (bl_span){.first = (int32_t)bl_min(x, n - 1)};
    x -= 0.5f;
    if (wrap == BL_REPEAT) {
        int32_t first = (int32_t)floorf(x);
        return (bl_span){first < 0 ? size - 1 : first, first == size - 1 ? 0 : first + 1, x - floorf(x),
                         rate};
    }
    float inside = bl_clamp(x, 0, n - 1), first = bl_max(bl_min(floorf(inside), n - 2), 0);
    return (bl_span){(int32_t)first, (int32_t)first + (size > 1), inside - first, inside == x ? rate : 0};
}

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

/* Methods reach them by 32-bit offsets in bytes. */
enum { BL_MOST_TEXEL_VALUES = (1 << 29) - 1 };

/* A texture's `mean` only steers sampling, and a fit updates it at every step, so of many texels some
 * thousands serve. They are a prime number apart, which follows no row or column. */
enum { BL_FEW_TEXELS = 4096 };

static inline size_t bl_few_texels(size_t texels) { return texels < BL_FEW_TEXELS ? texels : BL_FEW_TEXELS; }

static inline size_t bl_one_of_few_texels(size_t i, size_t texels) {
    enum { STRIDE = 1000003 };
    return texels <= BL_FEW_TEXELS ? i : i * STRIDE % texels;
}

static inline float bl_estimate_mean(const float *data, size_t texels, uint32_t channels) {
    size_t count = bl_few_texels(texels);
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        const float *at = data + bl_one_of_few_texels(i, texels) * channels;
        sum += channels == 3 ? bl_luminance(bl_texel(at, 3)) : at[0];
    }
    return (float)(sum / (double)count);
}
