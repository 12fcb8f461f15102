/* A function at a point, and the judge of its derivatives there: central differences in the interpreter. */
#pragma once

#include "ir/launch.h"
#include "passes/ad/ad.h"
#include "support/harness.h"

enum { MAX_VALUES = 64, BUFFER_COUNT = 32, BUFFER_LENGTH = 64 };

typedef enum mode { FORWARD, REVERSE } mode;

/* Programs use the handles 1 to 3, and for `dual` the shadows 5 to 7. */
typedef struct subject {
    bl_module *module;
    bl_func *func;
    uint64_t seed;
    uint64_t args[MAX_VALUES];
    bool active[MAX_VALUES];
    uint32_t duals;  /* a bit for each handle that `dual` makes active */
    uint32_t offset; /* from a handle to its shadow's */
} subject;

/* What a run leaves. */
typedef struct outcome {
    uint64_t results[MAX_VALUES];
    double buffers[BUFFER_COUNT][BUFFER_LENGTH];
} outcome;

/* Parses and verifies the text, or programs/<name>.blir, and gives its function @f. */
bl_func *parse(bl_module *module, const char *text);
bl_func *parse_file(bl_module *module, const char *name);

/* Floats are random, an i32 is below 7, and mems are the handles 1, 2 and 3. Floats and mems are active. */
subject subject_new(bl_module *module, bl_func *func, uint64_t seed);

bl_status try_derive(bl_func **out, bl_module *module, mode m, const bl_func *func, const bool *active);
bl_func *derive(bl_module *module, mode m, const bl_func *func, const bool *active);

/* The derivative as a subject in its turn, with random tangents or adjoints. */
subject derived(const subject *s, mode m);

void optimise(bl_func *func);

/* Runs on `out->buffers`. No access may fault, and no tape may be left with anything on it. */
void run(outcome *out, const bl_func *func, const uint64_t *args);

/* Checks both modes, before and after optimising, along a random direction with random weights on the
 * outputs; and then their own derivatives, up to `order`. Gives the first derivative's value. */
double check_derivatives(const subject *s, int order);

size_t count_ops(const bl_region *region, bl_op op);
const bl_inst *find_op(const bl_region *region, bl_op op);
