/* Random numbers. Each function takes a state, and gives the next one before its result. The order of the
 * draws is part of the interface, so that a seed gives the same numbers as in Warp. */
#include "array/launch/builtins/pcg.h"

#include <math.h>

#define TAU 6.28318530717958647692F

double library_lgamma(double x) __asm__("library.lgamma.f64");
float library_cbrt(float x) __asm__("library.cbrt.f32");

#define DRAWN(name, type) \
    typedef struct name { \
        uint32_t state; \
        type value; \
    } name
DRAWN(drawn_integer, uint32_t);
DRAWN(drawn_float, float);
DRAWN(drawn_2d, float2);
DRAWN(drawn_3d, float3);

/* Defines a built-in whose result is an expression that may advance `state`. */
#define SAMPLER(type, name, expression, ...) \
    BUILTIN(type, random, name, uint32_t state, ##__VA_ARGS__) { \
        type drawn = {.value = (expression)}; \
        drawn.state = state; \
        return drawn; \
    }

BUILTIN(uint32_t, random, seed, uint32_t seed) { return pcg(seed); }
BUILTIN(uint32_t, random, seed_at, uint32_t seed, uint32_t offset) { return pcg_stream(seed, offset); }

/* --- Numbers --- */

/* Box and Muller. The small term keeps the logarithm finite. */
HELPER float normal(uint32_t *state) {
    float radius = sqrtf(-2 * logf(next_float(state) + 5.96e-8F));
    return radius * cosf(TAU * next_float(state));
}

/* Knuth's product of uniform numbers. */
HELPER uint32_t small_poisson(uint32_t *state, float mean) {
    float limit = expf(-mean), product = next_float(state);
    uint32_t count = 0;
    for (; product > limit; count++) product *= next_float(state);
    return count;
}

/* Algorithm PTRS of Hörmann, "The transformed rejection method for generating Poisson random variables",
 * 1993. The terms of the log probability nearly cancel, so they are doubles. */
HELPER uint32_t large_poisson(uint32_t *state, float mean) {
    float b = 0.931F + 2.53F * sqrtf(mean), a = 0.02483F * b - 0.059F;
    float inverse_alpha = 1.1239F + 1.1328F / (b - 3.4F), v_r = 0.9277F - 3.6224F / (b - 2);
    for (;;) {
        float u = next_float(state) - 0.5F, v = next_float(state), u_s = 0.5F - fabsf(u);
        float k = floorf((2 * a / u_s + b) * u + mean + 0.43F);
        bool accepted = u_s >= 0.07F && v <= v_r;
        if (!accepted && k >= 0 && (u_s >= 0.013F || v <= u_s))
            accepted = logf(v * inverse_alpha / (a / (u_s * u_s) + b)) <=
                       k * log((double)mean) - mean - library_lgamma(k + 1.0);
        if (accepted) return (uint32_t)k;
    }
}

HELPER uint32_t poisson(uint32_t *state, float mean) {
    return mean >= 10 ? large_poisson(state, mean) : mean == 0 ? 0 : small_poisson(state, mean);
}

SAMPLER(drawn_integer, integer, state = pcg(state))
SAMPLER(drawn_integer, integer_between, low + (state = pcg(state)) % (high - low), uint32_t low,
        uint32_t high)
SAMPLER(drawn_integer, poisson, poisson(&state, mean), float mean)
SAMPLER(drawn_float, uniform, next_float(&state))
SAMPLER(drawn_float, uniform_between, low + (high - low) * next_float(&state), float low, float high)
SAMPLER(drawn_float, normal, normal(&state))

/* --- Points --- */

HELPER float2 in_square(uint32_t *state) {
    float x = next_float(state);
    return (float2){x, next_float(state)} - 0.5F;
}

HELPER float3 in_cube(uint32_t *state) {
    float2 xy = in_square(state);
    return (float3){xy.x, xy.y, next_float(state) - 0.5F};
}

HELPER float2 in_triangle(uint32_t *state) {
    float root = sqrtf(next_float(state));
    return (float2){1 - root, root * next_float(state)};
}

HELPER float2 on_circle(uint32_t *state) {
    float angle = TAU * next_float(state);
    return (float2){cosf(angle), sinf(angle)};
}

HELPER float2 in_disk(uint32_t *state) {
    float radius = sqrtf(next_float(state));
    return radius * on_circle(state);
}

/* On the unit sphere, at most `height` below its pole. */
HELPER float3 on_cap(uint32_t *state, float height) {
    float drop = height * next_float(state);
    float2 xy = sqrtf(drop * (2 - drop)) * on_circle(state);
    return (float3){xy.x, xy.y, 1 - drop};
}

HELPER float3 under_cap(uint32_t *state, float height) {
    float3 direction = on_cap(state, height);
    return direction * library_cbrt(next_float(state));
}

SAMPLER(drawn_2d, triangle, in_triangle(&state))
SAMPLER(drawn_2d, unit_square, in_square(&state))
SAMPLER(drawn_2d, unit_ring, on_circle(&state))
SAMPLER(drawn_2d, unit_disk, in_disk(&state))
SAMPLER(drawn_3d, unit_cube, in_cube(&state))
SAMPLER(drawn_3d, unit_sphere_surface, on_cap(&state, 2))
SAMPLER(drawn_3d, unit_hemisphere_surface, on_cap(&state, 1))
SAMPLER(drawn_3d, unit_sphere, under_cap(&state, 2))
SAMPLER(drawn_3d, unit_hemisphere, under_cap(&state, 1))
