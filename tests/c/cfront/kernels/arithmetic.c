#include "kernel.h"

#include <stdatomic.h>
#include <stdlib.h>

/* One input in four is a value at an edge. */
static float edgy(const float *x, const int32_t *n, int32_t i) {
    static const float edges[] = {NAN, INFINITY, -INFINITY, 1e-40f, 0, 0.49999997f, -2.5f, 8388609};
    return n[i] < 4 ? edges[n[i + 1] % 8] : x[i];
}

KERNEL(comparisons) {
    float a = edgy(x, n, 0), b = edgy(x, n, 2);
    int32_t i = n[4] - 8, j = n[5] - 8;
    uint32_t u = (uint32_t)i, v = (uint32_t)j;
    const bool tests[] = {a<b, a <= b, a> b,
                          a >= b,
                          a == b,
                          a != b,
                          !(a < b),
                          isnan(a),
                          isinf(a),
                          isfinite(a),
                          isnormal(a),
                          isunordered(a, b),
                          i<j, i <= j, i>
                              j,
                          i >= j,
                          signbit(x[0]),
                          islessgreater(a, b),
                          u<v, u <= v, u>
                              v,
                          u >= v,
                          i == j,
                          i != j};
    for (size_t k = 0; k < sizeof tests; k++) bits[k] = tests[k];
}

KERNEL(rounding) {
    float a = edgy(x, n, 0), b = edgy(x, n, 2);
    double d = x[4] * 1.1;
    const float results[] = {
        floorf(a),
        ceilf(a),
        truncf(a),
        rintf(a),
        nearbyintf(a),
        roundf(a),
        fabsf(a),
        copysignf(a, x[5]),
        fminf(a, b),
        fmaxf(a, b),
        fmaxf(a, 1),
        fminf(-1, a),
        sqrtf(fabsf(a)),
        fmaf(x[0], x[1], x[2]),
        (float)(round(d) + floor(d) + fmin(d, x[6]) + sqrt(fabs(d)) + fma(d, d, -1)),
    };
    memcpy(out, results, sizeof results);
}

KERNEL(integers) {
    uint32_t u = (uint32_t)(int32_t)(x[0] * 5e8f) | 256, k = (uint32_t)n[0] * 2;
    int32_t i = (int32_t)(x[1] * 1000), j = n[1] + 1;
    uint64_t wide = u * 0x9e3779b97f4a7c15;
    const uint32_t results[] = {
        i / j,
        i % j,
        u / j,
        u % j,
        u << k,
        u >> k,
        i >> k,
        abs(i),
        (int8_t)i,
        (uint16_t)i,
        __builtin_popcount(u),
        __builtin_clz(u),
        __builtin_ctzll(wide),
        __builtin_bswap32(u),
        __builtin_bitreverse32(u),
        __builtin_rotateleft32(u, k),
        __builtin_rotateright64(wide, k) >> 7,
        __builtin_elementwise_min(i, j),
        __builtin_elementwise_max(i, j),
        __builtin_elementwise_min(u, k << 27),
        __builtin_elementwise_max(u, k << 27),
        (uint32_t)fabsf(x[2] * 1e9f),
        __builtin_expect(i > 0, 1),
    };
    memcpy(bits, results, sizeof results);
    out[0] = (float)u, out[1] = (float)i, out[2] = (float)wide, out[3] = (float)((double)wide / 3);
}

KERNEL(halves) {
    _Float16 a = (_Float16)x[0], b = (_Float16)n[0];
    _Float16 product = a * b;
    out[0] = product;
    bits[0] = (uint32_t)(int32_t)product + (a < b);
}

KERNEL(atomics) {
    for (int32_t i = 0; i < 8; i++) {
        __atomic_fetch_add(&out[n[i]], x[i], __ATOMIC_RELAXED);
        out[20 + i] = __atomic_fetch_sub(&out[n[i + 8]], 0.5f, __ATOMIC_RELAXED);
        bits[20 + i] = atomic_fetch_add((_Atomic uint32_t *)&bits[n[i]], 3);
        atomic_fetch_sub((_Atomic uint32_t *)&bits[0], 1);
    }
}
