/* Shared by the helpers' sources, which are compiled with BL_ISA and BL_LANES set for each target. */
#pragma once

#include "backend/runtime/runtime.h"

#define JOIN(name, isa) name##_##isa
#define FOR_ISA(name, isa) JOIN(name, isa)
#define bl_helpers_here FOR_ISA(bl_helpers, BL_ISA)
#define bl_help_fault FOR_ISA(bl_help_fault, BL_ISA)
#define bl_help_check FOR_ISA(bl_help_check, BL_ISA)
#define bl_help_general FOR_ISA(bl_help_general, BL_ISA)
#define bl_help_grow FOR_ISA(bl_help_grow, BL_ISA)
#define bl_help_write_rows FOR_ISA(bl_help_write_rows, BL_ISA)

/* An ordinary call would make a helper save every register. */
#define INLINE static inline __attribute__((always_inline))

#define EACH_LANE(lane, mask) \
    for (uint64_t rest = (mask), lane; rest && (lane = __builtin_ctzll(rest), true); rest &= rest - 1)

typedef uint32_t lanes __attribute__((vector_size(4 * BL_LANES)));
typedef bool lane_bits __attribute__((ext_vector_type(BL_LANES)));

enum { ALL_LANES = (1 << BL_LANES) - 1 };

typedef union {
    lane_bits lanes;
    uint16_t bits;
} lane_mask;

INLINE uint64_t bits_of_lanes(lanes on) {
    lane_mask mask = {.bits = 0};
    mask.lanes = __builtin_convertvector(on, lane_bits);
    return mask.bits & ALL_LANES;
}

INLINE void *in_frame(bl_run *run, uint32_t offset) { return (char *)run + offset; }

BL_HELPER void bl_help_fault(bl_run *run, const bl_site *site, uint64_t lane, uint64_t index, uint64_t size);
BL_HELPER uint64_t bl_help_grow(bl_tape *tape, uint64_t bytes);

#define ACCESS(index_type) \
    bl_run *run, uint64_t number, char *base, uint64_t size, uint64_t mask, index_type index

BL_HELPER uint64_t bl_help_check(ACCESS(uint64_t));
BL_HELPER void bl_help_general(ACCESS(uint64_t));
BL_HELPER void bl_help_write_rows(ACCESS(lanes));
