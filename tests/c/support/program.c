/* The inputs of random programs, and comparing their runs. */
#include "support/program_maker.h"

#include "ir/eval.h"
#include "ir/interpret.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static uint64_t random_float(uint64_t *state, bl_type type) {
    static const double plain[] = {0, -0.0, 1, -1, 2, 0.5, -0.25, 2.5, -1.5, 100};
    static const double extreme[] = {INFINITY, -INFINITY, NAN,  0x1p31, -0x1p31, 0x1p32,    0x1p63,
                                     0x1p64,   0x1p-140,  3e38, 65504,  255.5,   0x1p-1060, -128.5};
    uint64_t kind = test_random(state) % 32, which = test_random(state);
    if (kind == 0) return bl_bits_of_double(type, extreme[which % BL_COUNT(extreme)]);
    if (kind < 10) return bl_bits_of_double(type, plain[which % BL_COUNT(plain)]);
    return bl_bits_of_double(type, test_uniform(state, -4, 4));
}

uint64_t test_random_bits(uint64_t *state, bl_type type) {
    if (bl_is_float(type)) return random_float(state, type);
    uint64_t bits = test_random(state), ones = bl_all_ones(type);
    uint64_t kinds[] = {
        bits % 2, bits % 9, bits % 9, bits % 100, -(bits % 4), 1ULL << bits % 7, ones / 2 + bits % 2, bits};
    return (type == BL_BOOL ? bits : kinds[test_random(state) % BL_COUNT(kinds)]) & ones;
}

bool test_same_bits(bl_type type, uint64_t a, uint64_t b) {
    return a == b ||
           (bl_is_float(type) && isnan(bl_double_of_bits(type, a)) && isnan(bl_double_of_bits(type, b)));
}

static bl_type buffer_type(uint32_t handle) {
    if (handle == TEST_F32S || handle == TEST_F32_SUMS) return BL_F32;
    return handle == TEST_F64S || handle == TEST_F64_SUMS ? BL_F64 : BL_I32;
}

static bl_span new_buffer(uint64_t *state, uint32_t handle) {
    bl_type type = buffer_type(handle);
    size_t size = test_buffer_bytes(handle);
    char *data = malloc(size);
    CHECK(data);
    for (size_t at = 0; at < size; at += bl_type_size(type)) {
        uint64_t bits =
            type == BL_I32 ? test_random(state) : bl_bits_of_double(type, test_uniform(state, -1, 1));
        memcpy(data + at, &bits, bl_type_size(type));
    }
    return (bl_span){data, size};
}

void test_run_new(test_run *run, const test_program *p, uint64_t seed) {
    bl_signature s = p->func->signature;
    CHECK(s.param_count <= TEST_MAX_VALUES && s.result_count <= TEST_MAX_VALUES);
    *run = (test_run){.launch = {.buffers = run->buffers, .buffer_count = TEST_BUFFER_COUNT},
                      .result_count = s.result_count,
                      .program_seed = p->seed};
    uint64_t state = ~seed;
    for (uint32_t i = 0; i < s.param_count; i++) {
        if (!p->smooth) run->args[i] = test_random_bits(&state, s.params[i]);
        else if (s.params[i] == BL_F64) run->args[i] = bl_bits_of_double(BL_F64, test_uniform(&state, -1, 1));
        else run->args[i] = test_random(&state) % 1000;
    }
    for (uint32_t i = 0; i < s.result_count; i++) run->result_types[i] = s.results[i];
    for (uint32_t handle = 1; handle < TEST_BUFFER_COUNT; handle++)
        if (!p->smooth || handle == TEST_F64S) run->buffers[handle] = new_buffer(&state, handle);
}

void test_run_clear(test_run *run) {
    bl_launch_clear(&run->launch);
    for (uint32_t handle = 0; handle < TEST_BUFFER_COUNT; handle++) free(run->buffers[handle].data);
    *run = (test_run){0};
}

void test_run_once(test_run *run, const bl_func *func) {
    if (bl_interpret(run->results, func, run->args, &run->launch) != BL_OK)
        FAIL("seed %" PRIu64 ": %s", run->program_seed, bl_last_error());
}

void test_run_elements(test_run *run, const bl_func *func) {
    for (uint32_t element = 0; element < TEST_ELEMENTS; element++) {
        run->args[0] = run->launch.origin = element;
        test_run_once(run, func);
    }
}

static void match_buffer(const test_run *a, const test_run *b, uint32_t handle) {
    bl_span left = a->buffers[handle], right = b->buffers[handle];
    if (!left.size || memcmp(left.data, right.data, left.size) == 0) return;
    uint32_t unit = bl_type_size(buffer_type(handle));
    for (size_t at = 0; at < left.size; at += unit) {
        uint64_t x = 0, y = 0;
        memcpy(&x, (char *)left.data + at, unit);
        memcpy(&y, (char *)right.data + at, unit);
        if (!test_same_bits(buffer_type(handle), x, y))
            FAIL("seed %" PRIu64 ": buffer %u has %#" PRIx64 " and %#" PRIx64 " at byte %zu", a->program_seed,
                 handle, x, y, at);
    }
}

void test_runs_match(const test_run *a, const test_run *b) {
    for (uint32_t i = 0; i < a->result_count; i++)
        if (!test_same_bits(a->result_types[i], a->results[i], b->results[i]))
            FAIL("seed %" PRIu64 ": result %u is %#" PRIx64 " and %#" PRIx64, a->program_seed, i,
                 a->results[i], b->results[i]);
    for (uint32_t handle = 0; handle < TEST_BUFFER_COUNT; handle++) match_buffer(a, b, handle);
    bl_fault x = a->launch.fault, y = b->launch.fault;
    if (x.happened != y.happened || x.element != y.element || x.index != y.index || x.size != y.size ||
        x.place.line != y.place.line)
        FAIL("seed %" PRIu64
             ": the faults (happened, element, index, size, line) are (%d, %u, %u, %u, %u) and "
             "(%d, %u, %u, %u, %u)",
             a->program_seed, x.happened, x.element, x.index, x.size, x.place.line, y.happened, y.element,
             y.index, y.size, y.place.line);
}

void test_program_clear(test_program *p) {
    bl_module_clear(&p->module);
    *p = (test_program){0};
}
