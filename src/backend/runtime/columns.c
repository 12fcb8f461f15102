/* Contiguous and packed accesses, for the targets that have no mask registers. */
#include "backend/runtime/helpers.h"

#if defined(__x86_64__)
#include <immintrin.h>
#else
#include <arm_neon.h>
#endif

/* Whether whole vectors may be touched, whatever the mask. */
INLINE bool fits(const bl_site *site, uint64_t size, uint64_t index) {
    return index + site->reach + BL_LANES <= size;
}

BL_HELPER void bl_help_load_columns(ACCESS(uint64_t)) {
    const bl_site *site = &run->sites[number];
    if (!fits(site, size, index)) {
        bl_help_general(run, number, base, size, mask, index);
        return;
    }
    lanes *values = in_frame(run, site->values), on = lanes_of_bits(mask);
    const uint32_t *first = (uint32_t *)base + index;
    for (uint64_t k = 0, count = site->count, stride = site->stride; k < count; k++)
        values[k] = *(const unaligned_lanes *)(first + k * stride) & on;
}

/* For each place of a packed vector, the lane that goes there. */
INLINE lanes packing(uint64_t mask) {
    lanes order = {0}, place;
    for (uint32_t i = 0; i < BL_LANES; i++) place[i] = i;
    uint32_t rank = 0;
#pragma unroll
    for (uint32_t lane = 0; lane < BL_LANES - 1; lane++) {
        rank += mask >> lane & 1;
        order -= (lanes)(place >= rank);
    }
    return order;
}

INLINE lanes permute(lanes value, lanes order) {
#if BL_LANES > 4
    return __builtin_shufflevector(value, order);
#elif defined(__x86_64__)
    return (lanes)_mm_shuffle_epi8((__m128i)value, (__m128i)(order * 0x04040404 + 0x03020100));
#else
    return (lanes)vqtbl1q_u8((uint8x16_t)value, (uint8x16_t)(order * 0x04040404 + 0x03020100));
#endif
}

INLINE void store_some(uint32_t *place, lanes value, uint64_t mask) {
#if BL_LANES == 8
    _mm256_maskstore_epi32((int *)place, (__m256i)lanes_of_bits(mask), (__m256i)value);
#else
#pragma unroll
    for (int lane = 0; lane < BL_LANES; lane++)
        if (mask >> lane & 1) place[lane] = value[lane];
#endif
}

BL_HELPER void bl_help_store_columns(ACCESS(uint64_t)) {
    const bl_site *site = &run->sites[number];
    if (!fits(site, size, index)) {
        bl_help_general(run, number, base, size, mask, index);
        return;
    }
    bool packed = site->flags & BL_PACKED;
    lanes order = packing(packed ? mask : ALL_LANES);
    if (packed) mask = (1U << __builtin_popcountll(mask)) - 1;
    lanes *values = in_frame(run, site->values), on = lanes_of_bits(mask);
    uint32_t *first = (uint32_t *)base + index;
    uint64_t count = site->count, stride = site->stride;
    /* Rewriting what was there is much faster than a masked store, but would undo another thread's write. */
    if (mask == ALL_LANES || site->flags & BL_PRIVATE) {
        for (uint64_t k = 0; k < count; k++) {
            unaligned_lanes *place = (unaligned_lanes *)(first + k * stride);
            *place = blend(on, permute(values[k], order), *place);
        }
    } else {
        for (uint64_t k = 0; k < count; k++) store_some(first + k * stride, permute(values[k], order), mask);
    }
}
