/* Makes the loops of tile_loops.h for each type. */
#include "array/across/tile.h"

#include <math.h>

enum { LANES = 16 };

/* Inlined, each function sees its combiner as a constant. */
#define INLINE static inline __attribute__((always_inline))
#define EACH_LANE(k) _Pragma("unroll") for (size_t k = 0; k < LANES; k++)
#define SCALAR_LOOP _Pragma("clang loop vectorize(disable) unroll(disable)")

#define INTEGER
#define WIDE T

#define T uint8_t
#define F(name) name##_8
#include "array/across/tile_loops.h"

#define T uint16_t
#define F(name) name##_16
#include "array/across/tile_loops.h"

#define T uint32_t
#define F(name) name##_32
#include "array/across/tile_loops.h"

#define T uint64_t
#define F(name) name##_64
#include "array/across/tile_loops.h"

#undef INTEGER
#undef WIDE
#define WIDE double

#define T _Float16
#define F(name) name##_half
#include "array/across/tile_loops.h"

#define T float
#define F(name) name##_float
#include "array/across/tile_loops.h"

#define T double
#define F(name) name##_double
#include "array/across/tile_loops.h"

void bl_tile_run(const bl_tile *tile) {
    static void (*const runs[])(const bl_tile *) = {
        [BL_BOOL] = run_8, [BL_I8] = run_8,     [BL_I16] = run_16,    [BL_I32] = run_32,
        [BL_I64] = run_64, [BL_F16] = run_half, [BL_F32] = run_float, [BL_F64] = run_double,
    };
    bl_tile t = *tile;
    /* "And" on bytes would start from 255, which is no bool. */
    if (t.element.type == BL_BOOL && t.combiner == BL_COMBINE_AND) t.combiner = BL_COMBINE_MUL;
    runs[t.element.type](&t);
}
