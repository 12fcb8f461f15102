/* Formulas over arrays without the bookkeeping: all that these make lives until `tidy`. After a failure they
 * give NULL, and `tidy` returns it. */
#pragma once

#include "support/harness.h"

#include <backlight/array_flow.h>
#include <backlight/array_grad.h>

typedef bl_array *array;

bool ok(bl_status status);
bool healthy(void);
#define DO(call) (healthy() && ok(call))
array kept(array a);
bl_status tidy(void);

array floats(const double *values, size_t count);
#define FLOATS(...) floats((double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double))
array indices(const uint32_t *values, size_t count);
#define INDICES(...) indices((uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))
array number(double value);
array whole(uint32_t value);
array attached(array a);
array detached(array a);

array apply(bl_array_op op, const array operands[3]);
#define OP(NAME, ...) apply(BL_ARRAY_##NAME, (array[3]){__VA_ARGS__})
array cast(array a, bl_array_type type);
array gather(array source, array index, array mask);
array scattered(array target, bl_reduce_op op, array value, array index, array mask);
array reduce(bl_reduce_op op, array a, const bl_array_blocks *blocks);
array scan(bl_reduce_op op, array a, const bl_array_blocks *blocks, uint32_t flags);

/* Runs `body` on the state, whose entry 0 is a u32 that counts down to zero. */
void loop(array *state, size_t count, void (*body)(array *state, array outer), array outer);
array branch(array condition, array (*yes)(array), array (*no)(array), array outer);

void traverse(bl_grad_mode mode, array start, array seed, uint32_t flags);
void backward(array a);
array gradient(array a);

double at(array a, size_t index);
void expect_values(array a, const double *expected, size_t count, int line);
#define EXPECT(a, ...) \
    expect_values(a, (double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double), __LINE__)

/* Judges both modes by central differences, at five points between 0.2 and 0.9. */
void check_derivatives(array (*function)(array), const char *name);
#define CHECK_DERIVATIVES(function) check_derivatives(function, #function)
