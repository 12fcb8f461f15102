/* Seeded random programs, for judging passes and back ends by the interpreter. Link bl_test_programs.
 *
 *     test_program p;
 *     test_kernel_new(&p, (test_recipe){.seed = seed});
 *     test_run before, after;
 *     test_run_new(&before, &p, seed), test_run_new(&after, &p, seed);
 *     test_run_elements(&before, p.func);
 *     ... transform p.func, and run it on `after` ...
 *     test_runs_match(&before, &after);
 *
 * Programs are built verbatim, pass the verifier, end quickly, and never let the bits of a NaN show.
 * Everything here fails the test if something goes wrong. */
#pragma once

#include "ir/launch.h"

enum { TEST_ELEMENTS = 75, TEST_MAX_VALUES = 12 };

/* The handles that programs use. Those up to TEST_F64S are only read; the floats there lie in [-1, 1]. */
enum {
    TEST_NULL,
    TEST_BYTES,
    TEST_F32S,
    TEST_F64S,
    TEST_OUTPUT,
    TEST_SPARE,
    TEST_COUNTERS,
    TEST_F32_SUMS,
    TEST_F64_SUMS,
    TEST_CHECKSUMS,
    TEST_BUFFER_COUNT
};

typedef enum test_feature {
    TEST_MATH = 1 << 0, /* what the `expand` pass removes: sin, exp and the like, detach and dual */
    TEST_CALLS = 1 << 1,
    TEST_TAPES = 1 << 2,
    TEST_LOCALS = 1 << 3,
    TEST_HALF = 1 << 4,
    TEST_MEM_VALUES = 1 << 5,   /* buffers chosen at run time, by selects, branches, loops and handles */
    TEST_LOCAL_VALUES = 1 << 6, /* locals chosen by selects, and passed to calls */
    TEST_UNDEFINED = 1 << 7,    /* undefined values, where they cannot show */
} test_feature;

typedef struct test_recipe {
    uint64_t seed;
    uint32_t steps;   /* each makes a few instructions; 0 means 40 */
    uint32_t without; /* test_features to leave out */
    bool faults;      /* some accesses go out of range */
} test_recipe;

typedef struct test_program {
    bl_module module; /* callees come before their callers */
    bl_func *func;
    uint64_t seed;
    bool smooth;
} test_program;

/* A scalar function (i32 element, scalars...) with no results, for elements below TEST_ELEMENTS. Elements
 * write to places of their own or add to shared integers, so they may run in any order, or side by side. */
void test_kernel_new(test_program *p, test_recipe recipe);

/* A function (scalars...) -> scalars... of this width. Its lanes meet in memory, so their order shows. */
void test_vector_new(test_program *p, test_recipe recipe, uint32_t width);

/* A scalar function (f64..., i32...) -> f64... that is smooth in its f64 parameters, within [-1.1, 1.1], and
 * in the buffer TEST_F64S. Only integers steer it, and it writes only to locals. It ignores `faults`. */
void test_smooth_new(test_program *p, test_recipe recipe);

void test_program_clear(test_program *p);

/* All that a run reads and leaves. It points into itself, so it cannot be moved. */
typedef struct test_run {
    uint64_t args[TEST_MAX_VALUES], results[TEST_MAX_VALUES];
    bl_launch launch;
    bl_span buffers[TEST_BUFFER_COUNT];
    bl_type result_types[TEST_MAX_VALUES];
    uint32_t result_count;
    uint64_t program_seed;
} test_run;

/* Fills the arguments and the buffers from `seed`. */
void test_run_new(test_run *run, const test_program *p, uint64_t seed);
void test_run_clear(test_run *run);

/* Interprets `func` once; or, for a kernel, once for each element, with that as the origin. */
void test_run_once(test_run *run, const bl_func *func);
void test_run_elements(test_run *run, const bl_func *func);

/* Checks that the results, the buffers and the faults are the same bit for bit, taking NaNs as equal. */
void test_runs_match(const test_run *a, const test_run *b);

/* Whether two values of this type have the same bits, or are both NaN. */
bool test_same_bits(bl_type type, uint64_t a, uint64_t b);

/* Bits of a value of this type: mostly a modest one, and now and then an extreme. */
uint64_t test_random_bits(uint64_t *state, bl_type type);
