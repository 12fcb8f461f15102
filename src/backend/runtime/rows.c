/* Writes to the places in run->rows. The values are transposed, so that each lane's row moves four at a time.
 */
#include "backend/runtime/helpers.h"

typedef uint32_t lanes __attribute__((vector_size(4 * BL_LANES)));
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

/* Gives how many of the values it has transposed. */
INLINE uint64_t transpose_all(lanes *values, uint64_t count, uint64_t stride) {
    uint64_t whole = stride == 1 ? count - count % 4 : 0;
    for (uint64_t k = 0; k < whole; k += 4) transpose(values + k);
    return whole;
}

INLINE quad add_quads(quad a, quad b) { return (quad)((float_quad)a + (float_quad)b); }

/* Where a lane's four values from k on lie, once they are transposed. */
INLINE quad lane_quad(const lanes *values, uint64_t k, uint64_t lane) {
    return ((const quad *)(values + lane % 4) + lane / 4)[k * (BL_LANES / 4)];
}

INLINE uint32_t lane_word(const lanes *values, uint64_t k, uint64_t lane) {
    return ((const uint32_t *)&values[k])[lane];
}

/* The first `whole` values are transposed, and `tail` more follow `stride` apart. Rows may overlap, so each
 * lane finishes before the next. */
INLINE void write_each(bl_run *run, const lanes *values, uint64_t mask, bool adds, uint64_t whole,
                       uint64_t tail, uint64_t stride) {
    EACH_LANE(lane, mask) {
        uint32_t *row = run->rows[lane];
        for (uint64_t k = 0; k < whole; k += 4) {
            quad *place = (quad *)(row + k), value = lane_quad(values, k, lane);
            *place = adds ? add_quads(*place, value) : value;
        }
#pragma unroll 3
        for (uint64_t k = 0; k < tail; k++) {
            uint32_t *place = row + whole + k * stride, value = lane_word(values + whole, k, lane);
            *place = adds ? add_floats(*place, value) : value;
        }
    }
}

/* A copy of the loop for each length of tail, as most rows are short. */
INLINE void write_all(ROWS, uint64_t whole, bool adds) {
    if (stride != 1) write_each(run, values, mask, adds, 0, count, stride);
    else if (count % 4 == 3) write_each(run, values, mask, adds, whole, 3, 1);
    else if (count % 4 == 2) write_each(run, values, mask, adds, whole, 2, 1);
    else if (count % 4 == 1) write_each(run, values, mask, adds, whole, 1, 1);
    else write_each(run, values, mask, adds, whole, 0, 1);
}

/* When all lanes add to one row, the sums need not pass through memory from lane to lane. */
INLINE void add_to_one(uint32_t *row, const lanes *values, uint64_t whole, uint64_t count, uint64_t mask) {
    for (uint64_t k = 0; k < whole; k += 4) {
        quad sum = *(quad *)(row + k);
        EACH_LANE(lane, mask) sum = add_quads(sum, lane_quad(values, k, lane));
        *(quad *)(row + k) = sum;
    }
    for (uint64_t k = whole; k < count; k++) {
        uint32_t sum = row[k];
        EACH_LANE(lane, mask) sum = add_floats(sum, lane_word(values, k, lane));
        row[k] = sum;
    }
}

INLINE bool all_have_row(const bl_run *run, const uint32_t *row, uint64_t mask) {
    EACH_LANE(lane, mask)
    if (run->rows[lane] != row) return false;
    return true;
}

BL_HELPER void bl_help_store_rows(ROWS) {
    write_all(run, values, count, stride, mask, transpose_all(values, count, stride), false);
}

BL_HELPER void bl_help_add_rows(ROWS) {
    if (!mask) return;
    uint64_t whole = transpose_all(values, count, stride);
    uint32_t *row = run->rows[__builtin_ctzll(mask)];
    if (stride == 1 && all_have_row(run, row, mask)) add_to_one(row, values, whole, count, mask);
    else write_all(run, values, count, stride, mask, whole, true);
}
