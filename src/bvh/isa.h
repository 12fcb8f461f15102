/* All that differs between instruction sets. */
#pragma once

#include "bvh/trace.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

#define PASTE(a, b) a##_##b
#define EXPAND_AND_PASTE(a, b) PASTE(a, b)
#define FOR_THIS_ISA(name) EXPAND_AND_PASTE(name, BL_BVH_ISA)

#if defined(__AVX512F__)
#define NATIVE_LANES 16
#elif defined(__AVX2__)
#define NATIVE_LANES 8
#else
#define NATIVE_LANES 4
#endif

#if defined(__FMA__) || defined(__aarch64__)
#define MULTIPLY_ADD(a, b, c) __builtin_elementwise_fma(a, b, c)
#else
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#endif

INLINE uint8 unpack_order(uint32_t order) { return (uint8)order >> (uint8){0, 4, 8, 12, 16, 20, 24, 28}; }

/* The `push` functions append the links for which near <= far to a stack and return its new top.
 * They may write eight entries, however few they keep. */
#ifdef __AVX2__

INLINE uint8 permute(uint8 values, uint8 lanes) {
    return (uint8)_mm256_permutevar8x32_epi32((__m256i)values, (__m256i)lanes);
}

#ifdef __AVX512F__
INLINE uint8 compress(uint8 values, uint32_t keep) {
    return (uint8)_mm256_mask_compress_epi32((__m256i)values, (__mmask8)keep, (__m256i)values);
}
#else
/* Entry m lists the set bits of m, as an order. Each macro doubles the table by one lower bit. */
#define LANES1(rest) rest, (rest) << 4
#define LANES2(rest) LANES1(rest), LANES1((rest) << 4 | 1)
#define LANES3(rest) LANES2(rest), LANES2((rest) << 4 | 2)
#define LANES4(rest) LANES3(rest), LANES3((rest) << 4 | 3)
#define LANES5(rest) LANES4(rest), LANES4((rest) << 4 | 4)
#define LANES6(rest) LANES5(rest), LANES5((rest) << 4 | 5)
#define LANES7(rest) LANES6(rest), LANES6((rest) << 4 | 6)

INLINE uint8 compress(uint8 values, uint32_t keep) {
    static const uint32_t orders[256] = {LANES7(0U), LANES7(7U)};
    return permute(values, unpack_order(orders[keep]));
}
#endif

INLINE uint32_t *push_links(uint32_t *top, uint8 links, float8 near, float8 far) {
    uint32_t keep = BITS(near <= far);
    STORE(uint8, top, compress(links, keep));
    return top + __builtin_popcount(keep);
}

/* Also keeps each link's `near`. */
INLINE uint32_t *push(uint32_t *top, uint8 links, float8 near, float8 far) {
    STORE(uint8, top + BL_BVH_NEARS, compress((uint8)near, BITS(near <= far)));
    return push_links(top, links, near, far);
}

INLINE uint32_t *push_in_order(uint32_t *top, uint8 links, float8 near, float8 far, uint32_t order) {
    uint8 lanes = unpack_order(order);
    return push(top, permute(links, lanes), (float8)permute((uint8)near, lanes),
                (float8)permute((uint8)far, lanes));
}

#else

INLINE uint32_t *push_in_order(uint32_t *top, uint8 links, float8 near, float8 far, uint32_t order) {
    uint32_t lanes[3][BL_BVH_WIDTH];
    STORE(uint8, lanes[0], links);
    STORE(uint8, lanes[1], (uint8)near);
    STORE(uint8, lanes[2], (uint8)(near <= far) & 1);
    UNROLLED(i, BL_BVH_WIDTH) {
        uint32_t lane = order >> 4 * i & 7;
        top[0] = lanes[0][lane];
        top[BL_BVH_NEARS] = lanes[1][lane];
        top += lanes[2][lane];
    }
    return top;
}

INLINE uint32_t *push(uint32_t *top, uint8 links, float8 near, float8 far) {
    return push_in_order(top, links, near, far, 0x76543210);
}

INLINE uint32_t *push_links(uint32_t *top, uint8 links, float8 near, float8 far) {
    uint32_t keep = BITS(near <= far);
    UNROLLED(i, BL_BVH_WIDTH) {
        *top = links[i];
        top += keep >> i & 1;
    }
    return top;
}

#endif
