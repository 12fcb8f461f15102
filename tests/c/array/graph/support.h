/* Terms for tests, made by expressions. Each lives until the test's end, which checks that nothing leaked. */
#pragma once

#include "array/graph/graph.h"
#include "support/harness.h"

/* Runs with kernels interpreted where they would be, and again with all of them compiled. */
#define GRAPH_TEST(name) \
    static void body_##name(void); \
    TEST(name) { run_both_ways(body_##name); } \
    static void body_##name(void)

void run_both_ways(void (*body)(void));
void start_graph(void);
void stop_graph(void);

/* Gives a variable that holds the term. Dropping lets go of all of them but `survivor`, which may be NULL. */
bl_term **own(bl_term *term);
void drop_all_but(bl_term *survivor);

bl_term *number(bl_type type, double value);
bl_term *filled(bl_type type, size_t size, double value);
bl_term *counter(size_t size);
bl_term *floats(size_t size, const float *values);
bl_term *ints(size_t size, const int32_t *values);
bl_term *random_floats(size_t size, uint64_t seed);
bl_term *random_ints(size_t size, uint32_t limit, uint64_t seed);

#define F(value) number(BL_F32, value)
#define I(value) number(BL_I32, value)
#define OP(name, ...) apply(BL_OP_##name, (bl_term *[3]){__VA_ARGS__})

bl_term *apply(bl_op op, bl_term *const args[3]);
bl_term *as(bl_type type, bl_term *term);
bl_term *gather(bl_term *source, bl_term *index, bl_term *mask);
bl_term *sum(bl_term *term);
bl_term *input(bl_term *outer);
void scatter(bl_term **target, bl_write_kind kind, bl_term *value, bl_term *index, bl_term *mask);

/* Ends the trace, runs it, and gives its first output. */
bl_term *finish(bl_term **outputs);
#define YIELD(...) \
    CHECK_OK(bl_trace_yield((bl_term *[]){__VA_ARGS__}, BL_COUNT(((bl_term *[]){__VA_ARGS__}))))

double at(bl_term *term, size_t index);
const void *data_of(bl_term *term);
void at_line(uint32_t line);
uint64_t launches(void);
