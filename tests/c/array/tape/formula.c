#include "formula.h"

#include <math.h>

static _Thread_local array live[4096];
static _Thread_local size_t live_count;
static _Thread_local bl_status failure;

bool healthy(void) { return failure == BL_OK; }

bool ok(bl_status status) {
    if (failure == BL_OK) failure = status;
    return healthy();
}

array kept(array a) {
    CHECK(live_count < BL_COUNT(live));
    return live[live_count++] = a;
}

bl_status tidy(void) {
    while (live_count) bl_array_release(live[--live_count]);
    bl_status status = failure;
    failure = BL_OK;
    return status;
}

#define RETURN_MADE(call) \
    array made; \
    return DO(call) ? kept(made) : NULL

array floats(const double *values, size_t count) {
    RETURN_MADE(bl_array_from_memory(&made, BL_ARRAY_F64, values, count));
}

array indices(const uint32_t *values, size_t count) {
    RETURN_MADE(bl_array_from_memory(&made, BL_ARRAY_U32, values, count));
}

array number(double value) {
    RETURN_MADE(bl_array_literal(&made, BL_ARRAY_F64, (bl_array_number){.real = value}, 1));
}

array whole(uint32_t value) {
    RETURN_MADE(bl_array_literal(&made, BL_ARRAY_U32, (bl_array_number){.natural = value}, 1));
}

array attached(array a) {
    array copy = bl_array_retain(a);
    (void)DO(bl_grad_enable(&copy));
    return kept(copy);
}

array detached(array a) { RETURN_MADE(bl_grad_detach(&made, a)); }
array apply(bl_array_op op, const array operands[3]) { RETURN_MADE(bl_array_apply(&made, op, operands)); }
array cast(array a, bl_array_type type) { RETURN_MADE(bl_array_cast(&made, a, type)); }
array gradient(array a) { RETURN_MADE(bl_grad_get(&made, a)); }

array gather(array source, array index, array mask) {
    RETURN_MADE(bl_array_gather(&made, source, index, mask));
}

array scattered(array target, bl_reduce_op op, array value, array index, array mask) {
    array copy = bl_array_retain(target);
    (void)DO(bl_array_scatter(&copy, op, value, index, mask));
    return kept(copy);
}

array reduce(bl_reduce_op op, array a, const bl_array_blocks *blocks) {
    RETURN_MADE(bl_array_reduce(&made, op, a, blocks));
}

array scan(bl_reduce_op op, array a, const bl_array_blocks *blocks, uint32_t flags) {
    RETURN_MADE(bl_array_scan(&made, op, a, blocks, flags));
}

void loop(array *state, size_t count, void (*body)(array *state, array outer), array outer) {
    bl_flow *flow;
    array inner[8];
    if (!DO(bl_flow_begin_loop(&flow, inner, state, count))) return;
    for (size_t i = 0; i < count; i++) kept(inner[i]);
    array running = OP(GT, inner[0], whole(0));
    if (DO(bl_flow_test(flow, running))) body(inner, outer);
    inner[0] = OP(SUB, inner[0], whole(1));
    if (DO(bl_flow_end_loop(flow, state, inner)))
        for (size_t i = 0; i < count; i++) kept(state[i]);
    bl_flow_release(flow);
}

array branch(array condition, array (*yes)(array), array (*no)(array), array outer) {
    bl_flow *flow;
    if (!DO(bl_flow_begin_branch(&flow, condition, NULL, 2))) return NULL;
    for (int arm = 0; arm < 2 && healthy(); arm++) {
        array result = (arm == 0 ? yes : no)(outer);
        (void)DO(bl_flow_end_arm(flow, &result, 1));
    }
    array joined = NULL;
    (void)DO(bl_flow_end_branch(flow, &joined));
    bl_flow_release(flow);
    return kept(joined);
}

void traverse(bl_grad_mode mode, array start, array seed, uint32_t flags) {
    if (DO(bl_grad_set(start, seed)) && DO(bl_grad_enqueue(mode, start))) ok(bl_grad_traverse(mode, flags));
}

void backward(array a) { traverse(BL_GRAD_BACKWARD, a, number(1), BL_GRAD_CLEAR_ALL); }

double at(array a, size_t index) {
    bl_array_number value;
    array wide = cast(a, BL_ARRAY_F64);
    return DO(bl_array_read(&value, wide, index)) ? value.real : NAN;
}

void expect_values(array a, const double *expected, size_t count, int line) {
    if (!healthy()) FAIL("before line %d: %s", line, bl_last_error());
    if (bl_array_size(a) != count) FAIL("line %d: size %zu, not %zu", line, bl_array_size(a), count);
    for (size_t i = 0; i < count; i++) {
        double found = at(a, i);
        if (!(fabs(found - expected[i]) <= 1e-9 * (1 + fabs(expected[i]))))
            FAIL("line %d: entry %zu is %g, not %g. %s", line, i, found, expected[i], bl_last_error());
    }
}

enum { POINTS = 5 };

static double weighted(array y, uint64_t seed) {
    double total = 0;
    for (size_t i = 0; healthy() && i < bl_array_size(y); i++) total += test_uniform(&seed, -1, 1) * at(y, i);
    return total;
}

static array weights(size_t count, uint64_t seed) {
    double values[64];
    for (size_t i = 0; i < count; i++) values[i] = test_uniform(&seed, -1, 1);
    return floats(values, count);
}

void check_derivatives(array (*function)(array), const char *name) {
    const uint64_t seed = 7;
    const double step = 1e-6;
    for (size_t k = 0; k < POINTS; k++) {
        double point[POINTS] = {0.31, 0.87, 0.22, 0.64, 0.45}, unit[POINTS] = {0};
        unit[k] = 1;
        array x = attached(floats(point, POINTS)), y = function(x);
        traverse(BL_GRAD_FORWARD, x, floats(unit, POINTS), BL_GRAD_CLEAR_INPUT | BL_GRAD_CLEAR_INTERIOR);
        double ahead = weighted(gradient(y), seed);
        x = attached(floats(point, POINTS));
        y = function(x);
        if (healthy()) traverse(BL_GRAD_BACKWARD, y, weights(bl_array_size(y), seed), BL_GRAD_CLEAR_ALL);
        double back = at(gradient(x), k);
        point[k] += step;
        double above = weighted(function(floats(point, POINTS)), seed);
        point[k] -= 2 * step;
        double expected = (above - weighted(function(floats(point, POINTS)), seed)) / (2 * step);
        if (tidy() != BL_OK) FAIL("%s: %s", name, bl_last_error());
        if (!(fabs(ahead - expected) + fabs(back - expected) < 1e-6 * (1 + fabs(expected))))
            FAIL("%s, entry %zu: forward %.9g, backward %.9g, differences %.9g", name, k, ahead, back,
                 expected);
    }
}
