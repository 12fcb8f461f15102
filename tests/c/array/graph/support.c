#include "support.h"

#include "ir/eval.h"

#include <stdlib.h>

static bl_term *owned[4096];
static size_t owned_count;

bl_term **own(bl_term *term) {
    CHECK(owned_count < BL_COUNT(owned));
    owned[owned_count] = term;
    return &owned[owned_count++];
}

void drop_all_but(bl_term *survivor) {
    bl_term_retain(survivor);
    while (owned_count) bl_term_release(owned[--owned_count]);
    if (survivor) own(survivor);
}

void start_graph(void) {
    setenv("BACKLIGHT_CACHE", test_path("cache"), 1);
    setenv("BACKLIGHT_VERIFY", "1", 1);
    while (bl_trace_depth()) bl_trace_abandon();
    drop_all_but(NULL);
    for (int flag = 0; flag < BL_GRAPH_FLAG_COUNT; flag++) bl_graph_set_flag(flag, false);
    bl_graph_set_hooks(NULL);
    bl_graph_set_place((bl_place){0});
    CHECK_OK(bl_graph_set_threads(2));
}

void stop_graph(void) {
    drop_all_but(NULL);
    bl_graph_stop();
    bl_graph_counts left = bl_graph_count();
    if (left.terms || left.buffer_bytes)
        FAIL("%zu terms and %zu bytes are left", left.terms, left.buffer_bytes);
}

void run_both_ways(void (*body)(void)) {
    for (int compiled = 0; compiled < 2; compiled++) {
        start_graph();
        bl_graph_set_flag(BL_GRAPH_ALWAYS_COMPILE, compiled);
        body();
        stop_graph();
    }
}

#define MAKE(function, ...) \
    bl_term **out = own(NULL); \
    CHECK_OK(function(out, __VA_ARGS__)); \
    return *out

bl_term *filled(bl_type type, size_t size, double value) {
    MAKE(bl_term_literal, type, size,
         bl_is_float(type) ? bl_bits_of_double(type, value) : (uint64_t)(int64_t)value);
}

bl_term *number(bl_type type, double value) { return filled(type, 1, value); }
bl_term *counter(size_t size) { MAKE(bl_term_counter, size); }
bl_term *floats(size_t size, const float *values) { MAKE(bl_term_from_memory, BL_F32, size, values); }
bl_term *ints(size_t size, const int32_t *values) { MAKE(bl_term_from_memory, BL_I32, size, values); }
bl_term *apply(bl_op op, bl_term *const args[3]) { MAKE(bl_term_apply, op, args); }
bl_term *as(bl_type type, bl_term *term) { MAKE(bl_term_cast, BL_OP_convert, type, term); }
bl_term *gather(bl_term *source, bl_term *index, bl_term *mask) {
    MAKE(bl_term_gather, 1, source, index, mask);
}
bl_term *sum(bl_term *term) { MAKE(bl_term_sum, term); }
bl_term *input(bl_term *outer) { MAKE(bl_trace_input, outer); }

bl_term *random_floats(size_t size, uint64_t seed) {
    bl_term **out = own(NULL);
    void *data = NULL;
    CHECK_OK(bl_term_allocate(out, &data, BL_F32, size));
    for (size_t i = 0; i < size; i++) ((float *)data)[i] = (float)test_uniform(&seed, 0, 1);
    return *out;
}

bl_term *random_ints(size_t size, uint32_t limit, uint64_t seed) {
    bl_term **out = own(NULL);
    void *data = NULL;
    CHECK_OK(bl_term_allocate(out, &data, BL_I32, size));
    for (size_t i = 0; i < size; i++) ((uint32_t *)data)[i] = (uint32_t)(test_random(&seed) % limit);
    return *out;
}

void scatter(bl_term **target, bl_write_kind kind, bl_term *value, bl_term *index, bl_term *mask) {
    CHECK_OK(bl_term_scatter(target, NULL, &(bl_scatter){kind, &value, 1, index, .mask = mask}));
}

bl_term *finish(bl_term **outputs) {
    bl_term *few[4] = {0};
    if (!outputs) outputs = few;
    bl_traced traced;
    CHECK_OK(bl_trace_end(&traced));
    CHECK_OK(bl_traced_run(outputs, &traced));
    for (uint32_t i = 0; i < traced.output_count; i++) own(outputs[i]);
    bl_traced_clear(&traced);
    return outputs[0];
}

double at(bl_term *term, size_t index) {
    uint64_t bits = 0;
    bl_type type = bl_term_type(term);
    CHECK_OK(bl_term_read(&bits, term, index));
    if (type == BL_BOOL) return (double)bits;
    return bl_is_float(type) ? bl_double_of_bits(type, bits) : (double)bl_signed_of_bits(type, bits);
}

const void *data_of(bl_term *term) {
    const void *data = NULL;
    CHECK_OK(bl_term_data(&data, term));
    return data;
}

void at_line(uint32_t line) { bl_graph_set_place((bl_place){"script.py", line}); }
uint64_t launches(void) { return bl_graph_count().launches; }
