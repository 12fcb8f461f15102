/* Writes with a varying index. The values are transposed, so that each lane's row moves four at a time. */
#include "backend/runtime/helpers.h"

typedef uint32_t quad __attribute__((vector_size(16), aligned(4)));
typedef float float_quad __attribute__((vector_size(16)));

/* A vector is made of quads. This names each one's first lane. */
#if BL_LANES == 16
#define EACH_QUAD(f) f(0), f(4), f(8), f(12)
#elif BL_LANES == 8
#define EACH_QUAD(f) f(0), f(4)
#else
#define EACH_QUAD(f) f(0)
#endif

#define LOW_WORDS(i) i, BL_LANES + i, i + 1, BL_LANES + i + 1
#define HIGH_WORDS(i) LOW_WORDS(i + 2)
#define LOW_PAIRS(i) i, i + 1, BL_LANES + i, BL_LANES + i + 1
#define HIGH_PAIRS(i) LOW_PAIRS(i + 2)
#define MIX(a, b, pattern) __builtin_shufflevector(a, b, EACH_QUAD(pattern))

/* Swaps word j of a quad of v[i] with word i of that quad of v[j]. */
INLINE void transpose(lanes v[4]) {
    lanes low01 = MIX(v[0], v[1], LOW_WORDS), high01 = MIX(v[0], v[1], HIGH_WORDS);
    lanes low23 = MIX(v[2], v[3], LOW_WORDS), high23 = MIX(v[2], v[3], HIGH_WORDS);
    v[0] = MIX(low01, low23, LOW_PAIRS);
    v[1] = MIX(low01, low23, HIGH_PAIRS);
    v[2] = MIX(high01, high23, LOW_PAIRS);
    v[3] = MIX(high01, high23, HIGH_PAIRS);
}

/* The lanes whose row, out to `reach`, lies inside the memory. */
INLINE uint64_t inside(lanes index, uint64_t reach, uint64_t size) {
    return bits_of_lanes((lanes)(index < (uint32_t)(size > reach ? size - reach : 0)));
}

/* Leaves the indices in the frame, where single ones are cheap to read. Gives the lanes that may go on. */
INLINE uint64_t check(bl_run *run, const bl_site *site, uint64_t size, uint64_t mask, lanes index) {
    uint32_t *indices = run->indices;
    *(lanes *)indices = index;
    uint64_t bad = mask & ~inside(index, site->reach, size);
    if (__builtin_expect(bad != 0, 0)) EACH_LANE (lane, bad) bl_help_fault(run, site, lane, indices[lane], size);
    return mask & ~bad;
}

/* Volatile, or the compiler would keep the indices in registers, which a helper must first save. */
typedef const volatile uint32_t *row_starts;

INLINE quad add_quads(quad a, quad b) { return (quad)((float_quad)a + (float_quad)b); }

INLINE uint32_t add_words(uint32_t a, uint32_t b) {
    return __builtin_bit_cast(uint32_t, __builtin_bit_cast(float, a) + __builtin_bit_cast(float, b));
}

/* Where a lane's four values from k on lie, once they are transposed. */
INLINE quad lane_quad(const lanes *values, uint64_t k, uint64_t lane) {
    return ((const quad *)&values[k + lane % 4])[lane / 4];
}

INLINE uint32_t lane_word(const lanes *values, uint64_t k, uint64_t lane) {
    return ((const uint32_t *)&values[k])[lane];
}

/* The first `whole` values are transposed, and `tail` more follow `stride` apart. Rows may overlap, so each
 * lane finishes before the next. */
INLINE void write_each(uint32_t *memory, row_starts rows, const lanes *values, uint64_t mask, bool adds,
                       uint64_t whole, uint64_t tail, uint64_t stride) {
    EACH_LANE (lane, mask) {
        uint32_t *row = memory + rows[lane];
        for (uint64_t k = 0; k < whole; k += 4) {
            quad *place = (quad *)(row + k), value = lane_quad(values, k, lane);
            *place = adds ? add_quads(*place, value) : value;
        }
#pragma unroll 3
        for (uint64_t k = 0; k < tail; k++) {
            uint32_t *place = row + whole + k * stride, value = lane_word(values + whole, k, lane);
            *place = adds ? add_words(*place, value) : value;
        }
    }
}

/* A copy of the loop for each length of tail, as most rows are short. */
INLINE void write_all(const bl_site *site, uint32_t *memory, row_starts rows, const lanes *values, uint64_t mask,
                      bool adds) {
    uint64_t count = site->count, whole = count & ~(uint64_t)3;
    if (site->stride != 1) write_each(memory, rows, values, mask, adds, 0, count, site->stride);
    else if (count % 4 == 3) write_each(memory, rows, values, mask, adds, whole, 3, 1);
    else if (count % 4 == 2) write_each(memory, rows, values, mask, adds, whole, 2, 1);
    else if (count % 4 == 1) write_each(memory, rows, values, mask, adds, whole, 1, 1);
    else write_each(memory, rows, values, mask, adds, whole, 0, 1);
}

/* When all lanes add to one row, the sums need not pass through memory from lane to lane. */
INLINE void add_to_one(uint32_t *row, const lanes *values, uint64_t whole, uint64_t count, uint64_t mask) {
    for (uint64_t k = 0; k < whole; k += 4) {
        quad sum = *(quad *)(row + k);
        EACH_LANE (lane, mask) sum = add_quads(sum, lane_quad(values, k, lane));
        *(quad *)(row + k) = sum;
    }
    for (uint64_t k = whole; k < count; k++) {
        uint32_t sum = row[k];
        EACH_LANE (lane, mask) sum = add_words(sum, lane_word(values, k, lane));
        row[k] = sum;
    }
}

/* A store, or an accumulate of floats into private memory. */
BL_HELPER void bl_help_write_rows(ACCESS(lanes)) {
    const bl_site *site = &run->sites[number];
    mask = check(run, site, size, mask, index);
    if (!mask) return;
    lanes *values = in_frame(run, site->values);
    uint32_t *rows = run->indices, *memory = (uint32_t *)base;
    uint32_t first = rows[__builtin_ctzll(mask)];
    bool one_row = site->stride == 1 && !(mask & bits_of_lanes((lanes)(index != first)));
    uint64_t whole = site->stride == 1 ? site->count & ~3U : 0;
    for (uint64_t k = 0; k < whole; k += 4) transpose(values + k);
    if (site->op == BL_OP_store) write_all(site, memory, rows, values, mask, false);
    else if (one_row) add_to_one(memory + first, values, whole, site->count, mask);
    else write_all(site, memory, rows, values, mask, true);
}
