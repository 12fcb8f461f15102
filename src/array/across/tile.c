/* Makes the loops of tile_loops.h for each type. */
#include "array/across/tile.h"

#include <math.h>
#include <string.h>

enum { LANES = 16 };

/* Inlined, each function sees its combiner as a constant. */
#define INLINE static inline __attribute__((always_inline))
#define EACH_LANE(k) _Pragma("unroll") for (size_t k = 0; k < LANES; k++)
#define SCALAR_LOOP _Pragma("clang loop vectorize(disable) unroll(disable)")

/* The baseline of x86-64 has narrow vectors, and converts halves by a call. The loader chooses a clone
 * before ThreadSanitizer is ready, which would crash. */
#if defined(__x86_64__) && defined(__GLIBC__) && !__has_feature(thread_sanitizer)
#define FOR_EACH_ISA __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define FOR_EACH_ISA
#endif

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

/* The first false settles "and", and the first true "or". */
static void search_bools(const bl_tile *t) {
    bool decisive = t->combiner == BL_COMBINE_OR;
    uint8_t *out = t->partial ? t->partial : t->out;
    for (size_t first = 0; first < t->rows; first += t->block) {
        bool found = memchr((const uint8_t *)t->in + first, decisive, BL_MIN(t->block, t->rows - first));
        *out++ = found == decisive;
    }
}

void bl_tile_run(const bl_tile *tile) {
    static void (*const runs[])(const bl_tile *) = {
        [BL_BOOL] = run_8, [BL_I8] = run_8,     [BL_I16] = run_16,    [BL_I32] = run_32,
        [BL_I64] = run_64, [BL_F16] = run_half, [BL_F32] = run_float, [BL_F64] = run_double,
    };
    bl_tile t = *tile;
    /* "And" on bytes would start from 255, which is no bool. */
    if (t.element.type == BL_BOOL && t.combiner == BL_COMBINE_AND) t.combiner = BL_COMBINE_MUL;
    if (t.element.type == BL_BOOL && !t.scan && t.stride == 1) search_bools(&t);
    else runs[t.element.type](&t);
}
