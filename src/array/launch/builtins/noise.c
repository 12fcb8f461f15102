/* Gradient noise in one to four dimensions (Perlin, "Improving Noise", SIGGRAPH 2002), and its curl (Bridson,
 * Hourihan and Nordenstam, "Curl-Noise for Procedural Fluid Flow", SIGGRAPH 2007).
 *
 * The noise is a weighted sum of linear functions, one for each corner of the cell. `dimension` is a constant
 * wherever these are called, so the unused axes fold away. The hash's constants give Warp's fields. */
#include "array/launch/builtins/pcg.h"

#include <math.h>

typedef int32_t int4 __attribute__((ext_vector_type(4)));

typedef struct query {
    uint32_t seed;
    int32_t dimension;
    float4 point;
    int4 periods; /* 0 for none */
} query;

/* What one axis contributes to a corner. */
typedef struct side {
    uint32_t hash;
    float offset;
    float weight, slope;
} side;

HELPER int32_t wrapped(int32_t cell, int32_t period) { return period ? cell % period : cell; }

HELPER side side_of(query q, int32_t corner, int32_t axis, uint32_t prime) {
    if (axis >= q.dimension) return (side){.weight = 1};
    int32_t upper = corner >> axis & 1, period = q.periods[axis];
    float below = floorf(q.point[axis]), t = q.point[axis] - below;
    int32_t cell = wrapped(wrapped((int32_t)below, period) + upper, period);
    uint32_t hash = (uint32_t)cell * prime + (axis == q.dimension - 1 ? q.seed : 0);
    float fade = t * t * t * (10 + t * (6 * t - 15)), bump = t * (1 - t), slope = 30 * bump * bump;
    return upper ? (side){hash, t - 1, fade, slope} : (side){hash, t, 1 - fade, -slope};
}

HELPER float dot4(float4 a, float4 b) { return DOT(a, b) + a.w * b.w; }

HELPER float4 corner_gradient(uint32_t hash, int32_t dimension) {
    float4 g = {next_float(&hash) - 0.5F};
    if (dimension == 1) return 2 * g;
    g.y = next_float(&hash) - 0.5F;
    if (dimension > 2) g.z = next_float(&hash) - 0.5F;
    if (dimension > 3) g.w = next_float(&hash) - 0.5F;
    float length = sqrtf(dot4(g, g));
    return length > 0 ? g / length : g;
}

typedef struct field {
    float value;
    float4 gradient; /* of which the curl is made */
} field;

HELPER field field_at(query q) {
    field sum = {0};
    int32_t corner = 0;
    do {
        side x = side_of(q, corner, 0, 73856093), y = side_of(q, corner, 1, 19349663);
        side z = side_of(q, corner, 2, 53471161), w = side_of(q, corner, 3, 10000019);
        float4 g = corner_gradient(x.hash ^ y.hash ^ z.hash ^ w.hash, q.dimension);
        float height = dot4(g, (float4){x.offset, y.offset, z.offset, w.offset});
        float xy = x.weight * y.weight, zw = z.weight * w.weight;
        float4 slopes = {x.slope * y.weight * zw, y.slope * x.weight * zw, z.slope * w.weight * xy,
                         w.slope * z.weight * xy};
        sum.value += xy * zw * height;
        sum.gradient += xy * zw * g + slopes * height;
    } while (++corner < 1 << q.dimension);
    return sum;
}

BUILTIN(float, noise, perlin, uint32_t seed, int32_t dimension, float4 point, int4 periods) {
    return field_at((query){seed, dimension, point, periods}).value;
}

/* In the plane the potential is one field. In space it is three, and the seed moves on between them. */
HELPER float3 curl_at(query *q) {
    float4 a = field_at(*q).gradient;
    if (q->dimension == 2) return (float3){-a.y, a.x, 0};
    q->seed = pcg_stream(q->seed, 10019689);
    float4 b = field_at(*q).gradient;
    q->seed = pcg_stream(q->seed, 13112221);
    float4 c = field_at(*q).gradient;
    return (float3){c.y - b.z, a.z - c.x, b.x - a.y};
}

BUILTIN(float3, noise, curl, uint32_t seed, int32_t dimension, float4 point, uint32_t octaves,
        float lacunarity, float gain) {
    query q = {.seed = seed, .dimension = dimension, .point = point};
    float3 sum = 0;
    float amplitude = 1;
    for (uint32_t i = 0; i < octaves; i++) {
        sum += amplitude * curl_at(&q);
        amplitude *= gain;
        q.point *= lacunarity;
    }
    return sum;
}
