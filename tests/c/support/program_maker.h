/* What the generators of program.h share. */
#pragma once

#include "ir/build.h"
#include "support/harness.h"
#include "support/program.h"

/* In a kernel's output each size of value has a quarter, and there each element has a row and a column of
 * SLOTS values. In the counters each size has a quarter too, so no carry crosses into another's sum. */
enum { SLOTS = 6, OUTPUT_QUARTER = 2 * SLOTS * TEST_ELEMENTS * 8, COUNTER_QUARTER = 64, INPUT_BYTES = 2048 };

static inline uint32_t test_buffer_bytes(uint32_t handle) {
    if (handle <= TEST_F64S) return INPUT_BYTES;
    if (handle <= TEST_SPARE) return 4 * OUTPUT_QUARTER;
    if (handle == TEST_CHECKSUMS) return 4 * TEST_ELEMENTS;
    return handle == TEST_COUNTERS ? 4 * COUNTER_QUARTER : OUTPUT_QUARTER;
}

typedef struct pooled {
    bl_value value;
    bool used;
} pooled;

/* Memory, and the values it holds. Where `type` is an integer, so may a float of that size that is no NaN. */
typedef struct site {
    bl_value mem;
    bl_type type;
    uint32_t count;
} site;

typedef struct callee {
    bl_func *func;
    site local; /* if it has a count, the last parameter is a local like this */
} callee;

/* What lasts for a whole program. */
typedef struct project {
    test_program *program;
    test_recipe recipe;
    uint64_t state;
    uint32_t width; /* 0 for a scalar program */
    uint32_t line, tag;
    callee callees[2];
    uint32_t callee_count;
} project;

/* What lasts for one function. While a kernel is built its element counts as varying, so that the
 * generator can tell which values depend on it. */
typedef struct maker {
    project *project;
    bl_builder builder, *b;
    BL_LIST(pooled) pool; /* the values in scope. Any mem here is TEST_OUTPUT or TEST_SPARE. */
    BL_LIST(site) locals;
    bl_value element;  /* of a kernel */
    bl_value checksum; /* of the values that nothing else uses */
    bool lanes;        /* vector features are allowed */
    uint32_t steps, depth, max_depth;
} maker;

static inline uint32_t below(maker *m, uint32_t limit) { return test_random(&m->project->state) % limit; }
static inline bool chance(maker *m, uint32_t percent) { return below(m, 100) < percent; }
static inline bool has(const maker *m, test_feature feature) {
    return !(m->project->recipe.without & feature);
}
static inline void keep(maker *m, bl_value v) { BL_APPEND(m->b->scratch, m->pool, (pooled){v, false}); }
static inline void next_line(maker *m) { m->b->place = (bl_place){"random.c", ++m->project->line}; }

#define ONE_OF(m, ...) \
    ((const int[]){__VA_ARGS__})[below(m, sizeof((const int[]){__VA_ARGS__}) / sizeof(int))]

/* program_control.c */
void maker_run(test_program *p, project about, void (*make)(void *project));
bl_value *maker_begin(maker *m, project *about, bl_signature signature, bool is_main);

/* program_values.c */
bl_type maker_type(maker *m); /* any but mem */
bl_type maker_carried_type(maker *m);
bl_value maker_pick(maker *m, bl_type type, bool uniform);
bl_value maker_any(maker *m, bl_type type); /* uniform more often than by luck */
bl_value maker_below(maker *m, uint32_t limit, bool uniform);
bl_value maker_without_nan(maker *m, bl_value v);
void maker_settle(maker *m, uint32_t pool_count); /* drops the later values, checksumming the unused */
void maker_compute(maker *m);
void maker_cross_lanes(maker *m);

/* program_memory.c */
bl_value maker_output(maker *m, bool uniform);
bl_value maker_input(maker *m, bl_type type, bool uniform);
site maker_new_local(maker *m, site like);
site maker_local_shape(maker *m);
void maker_access(maker *m);
