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
#define bl_help_store_rows FOR_ISA(bl_help_store_rows, BL_ISA)
#define bl_help_add_rows FOR_ISA(bl_help_add_rows, BL_ISA)

/* An ordinary call would make a helper save every register. */
#define INLINE static inline __attribute__((always_inline))

#define EACH_LANE(lane, mask) \
    for (uint64_t rest = (mask), lane; rest && (lane = __builtin_ctzll(rest), true); rest &= rest - 1)

INLINE uint32_t add_floats(uint32_t a, uint32_t b) {
    return __builtin_bit_cast(uint32_t, __builtin_bit_cast(float, a) + __builtin_bit_cast(float, b));
}

INLINE void *in_frame(bl_run *run, uint32_t offset) { return (char *)run + offset; }

BL_HELPER void bl_help_fault(bl_run *run, const bl_site *site, uint64_t lane, uint64_t index, uint64_t size);
BL_HELPER uint64_t bl_help_grow(bl_tape *tape, uint64_t bytes);

#define ACCESS bl_run *run, uint64_t number, char *base, uint64_t size, uint64_t mask, uint64_t index
BL_HELPER uint64_t bl_help_check(ACCESS);
BL_HELPER void bl_help_general(ACCESS);

#define ROWS bl_run *run, void *values, uint64_t count, uint64_t stride, uint64_t mask
BL_HELPER void bl_help_store_rows(ROWS);
BL_HELPER void bl_help_add_rows(ROWS);
