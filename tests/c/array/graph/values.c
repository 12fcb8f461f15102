/* Lazy values, and the kernels that they become. The judge is plain C. */
#include "base/memory.h"
#include "support.h"

#include <math.h>

GRAPH_TEST(terms_of_one_size_share_a_kernel) {
    bl_term *x = random_floats(37, 1), *i = as(BL_F32, counter(37));
    bl_term *wanted[] = {OP(add, OP(mul, x, F(3)), i), OP(lt, x, F(0.5)), OP(sin, x), counter(37)};
    uint64_t before = launches();
    CHECK_OK(bl_terms_eval(wanted, BL_COUNT(wanted)));
    CHECK(launches() == before + 1);
    for (int k = 0; k < 37; k++) {
        float value = (float)at(x, k);
        CHECK(at(wanted[0], k) == value * 3 + (float)k);
        CHECK(at(wanted[1], k) == (value < 0.5F));
        CHECK(fabs(at(wanted[2], k) - sin((double)value)) < 1e-6);
        CHECK(at(wanted[3], k) == k);
    }
}

GRAPH_TEST(literals_fold_and_equal_terms_are_one) {
    bl_term *x = random_floats(5, 1);
    CHECK(OP(mul, F(2), filled(BL_F32, 9, 4)) == filled(BL_F32, 9, 8));
    CHECK(OP(mul, x, F(1)) == x && OP(add, F(0), x) == x);
    CHECK(OP(mul, x, F(0)) == filled(BL_F32, 5, 0));
    CHECK(OP(exp, x) == OP(exp, x));
    CHECK(sum(filled(BL_I32, 7, 3)) == I(21));
    CHECK(bl_term_size(OP(add, filled(BL_F32, 0, 0), F(1))) == 0);
}

GRAPH_TEST(bad_operands_are_refused) {
    bl_term *out = NULL;
    CHECK_FAILS(BL_TERM_OP(&out, iadd, counter(3), counter(5)), BL_INVALID, "3 and 5");
    CHECK_FAILS(BL_TERM_OP(&out, add, F(1), I(1)), BL_INVALID, "type i32");
    CHECK_FAILS(bl_term_cast(&out, BL_OP_bitcast, BL_F64, F(1)), BL_INVALID, "another size");
    CHECK_FAILS(bl_term_counter(&out, 4000000000), BL_NO_MEMORY, "4000000000");
}

GRAPH_TEST(halves_are_rounded_after_each_operation) {
    bl_term *x = random_floats(40, 2), *h = as(BL_F16, x);
    bl_term *y = OP(add, OP(mul, h, h), as(BL_F16, counter(40)));
    bl_term *chosen = OP(select, OP(lt, h, number(BL_F16, 0.5)), y, h);
    for (int k = 0; k < 40; k++) {
        _Float16 half = (_Float16)at(x, k), square = (_Float16)((float)half * (float)half);
        CHECK(at(y, k) == (_Float16)((float)square + (float)k));
        CHECK(at(chosen, k) == (half < 0.5 ? at(y, k) : half));
    }
}

GRAPH_TEST(gathers_read_packets_and_bools_under_a_mask) {
    bl_term *table = as(BL_F32, counter(30)), *index = counter(20), *inside = OP(ult, index, I(10)), *xyz[3];
    CHECK_OK(bl_term_gather(xyz, 3, table, index, inside));
    for (int c = 0; c < 3; c++) own(xyz[c]);
    bl_term *flags = gather(inside, OP(isub, I(19), index), NULL);
    for (int k = 0; k < 20; k++) {
        for (int c = 0; c < 3; c++) CHECK(at(xyz[c], k) == (k < 10 ? 3 * k + c : 0));
        CHECK(at(flags, k) == (k >= 10));
    }
    CHECK(at(gather(OP(neg, random_floats(1, 1)), index, inside), 5) == -at(random_floats(1, 1), 0));
}

GRAPH_TEST(sums_feed_later_kernels) {
    bl_term *x = random_floats(1000, 3), *centred = x;
    double total = 0;
    for (int k = 0; k < 1000; k++) total += at(x, k);
    for (int round = 0; round < 20; round++) centred = OP(sub, centred, OP(div, sum(centred), F(2000)));
    CHECK(fabs(at(centred, 7) - (at(x, 7) - total / 1000)) < 1e-5);
    CHECK(at(sum(as(BL_I8, counter(20))), 0) == 190 - 256);
    CHECK(at(sum(as(BL_I64, counter(300000))), 0) == 300000.0 * 299999 / 2);
}

static bl_status reverse_floats(bl_span out, const bl_span *operands, const void *settings, bl_pool *pool) {
    (void)pool;
    size_t count = out.size / sizeof(float);
    for (size_t i = 0; i < count; i++)
        ((float *)out.data)[i] = ((const float *)operands[0].data)[count - 1 - i] +
                                 ((const float *)operands[1].data)[i] + *(const float *)settings;
    return BL_OK;
}

GRAPH_TEST(a_host_term_waits_for_its_operands) {
    bl_term **y = own(NULL), *operands[] = {as(BL_F32, counter(8)), filled(BL_F32, 8, 100)};
    CHECK_OK(bl_term_host(y, BL_F32, 8,
                          &(bl_host_job){"reverse", reverse_floats, operands, 2, &(float){10}, 4, NULL}));
    CHECK(at(OP(neg, *y), 2) == -115);
}

static bl_term *formula(bl_term *x) { return sum(OP(add, OP(mul, OP(sin, x), OP(exp, x)), OP(pow, x, x))); }

TEST(interpreted_and_compiled_kernels_give_the_same_bits) {
    double results[2];
    for (int compiled = 0; compiled < 2; compiled++) {
        start_graph();
        bl_graph_set_flag(BL_GRAPH_ALWAYS_COMPILE, compiled);
        bl_graph_set_flag(BL_GRAPH_HISTORY, true);
        results[compiled] = at(formula(random_floats(999, 4)), 0);
        bl_launch_record *history = NULL;
        size_t count = 0;
        bl_graph_take_history(&history, &count);
        CHECK(count == 1 && history[0].interpreted == !compiled && history[0].size == 999);
        bl_free(history);
        stop_graph();
    }
    CHECK(results[0] == results[1]);
}

TEST(changing_numbers_and_sizes_do_not_compile_again) {
    start_graph();
    uint64_t before = bl_graph_count().compiles;
    for (int k = 3; k < 40; k++) {
        bl_term *y = OP(mul, as(BL_F32, OP(udiv, counter(100000 + k), I(k))), F(k + 0.5));
        int quotient = 1000 / k;
        CHECK(at(y, 1000) == quotient * (k + 0.5));
        drop_all_but(NULL);
    }
    CHECK(bl_graph_count().compiles == before + 2); /* the first divisor, and any other */
    stop_graph();
}

TEST(a_long_chain_is_cut_into_pieces_that_repeat) {
    start_graph();
    bl_term *x = random_floats(64, 5), *y = x, *step = OP(neg, random_floats(1, 1));
    double first = at(x, 9), shift = -at(random_floats(1, 1), 0);
    bl_term_retain(x);
    uint64_t before = bl_graph_count().compiles;
    for (int i = 0; i < 100000; i++) {
        step = OP(neg, OP(neg, step));
        y = bl_term_retain(OP(add, OP(mul, y, F(0.5)), OP(add, x, i ? F(0) : step)));
        drop_all_but(step);
        own(y);
    }
    bl_term *last = OP(add, y, step);
    CHECK(fabs(at(last, 9) - (2 * first + shift)) < 1e-5);
    CHECK(bl_graph_count().compiles <= before + 4);
    bl_term_release(x);
    stop_graph();
}

GRAPH_TEST(a_value_that_keeps_being_recomputed_is_stored) {
    bl_term *x = random_floats(10, 6);
    for (int i = 0; i < 12; i++) {
        x = OP(sqrt, x);
        CHECK(at(sum(x), 0) <= 10);
    }
    bl_graph_set_flag(BL_GRAPH_HISTORY, true);
    CHECK(at(x, 0) > 0.99);
    bl_launch_record *history = NULL;
    size_t count = 0;
    bl_graph_take_history(&history, &count);
    CHECK(count == 1 && history[0].operations <= 4);
    bl_free(history);
}

GRAPH_TEST(the_report_lists_buffers_by_place) {
    at_line(3);
    bl_term *small = random_floats(10, 1);
    random_floats(10, 2);
    at_line(8);
    bl_term *large = OP(add, as(BL_F32, counter(1000)), sum(small));
    at_line(20);
    data_of(large);
    drop_all_but(large);
    random_floats(2, 1), random_floats(3, 1);
    bl_memory_use *uses = NULL;
    size_t count = 0;
    CHECK_OK(bl_graph_memory(&uses, &count));
    CHECK(count == 2 && uses[0].place.line == 8 && uses[0].bytes == 4000);
    CHECK(uses[1].place.line == 20 && uses[1].buffers == 2 && uses[1].bytes == 20);
    bl_free(uses);
}

/* Large formulas run several vectors at a time, in blocks, on both threads. */
TEST(a_large_formula_is_right_in_every_type_up_to_its_last_element) {
    enum { SIZE = (1 << 18) + 45 };
    start_graph();
    bl_term *small = random_ints(SIZE, 100, 7), *inputs[BL_MEM], *outputs[BL_MEM + 1];
    for (bl_type type = 0; type < BL_MEM; type++) inputs[type] = as(type, small);
    CHECK_OK(bl_terms_eval(inputs, BL_MEM));
    for (bl_type type = 0; type < BL_MEM; type++)
        outputs[type] = as(type, inputs[type ? type % BL_F64 + 1 : 1]);
    outputs[BL_MEM] = sum(OP(select, inputs[BL_BOOL], inputs[BL_F64], number(BL_F64, 1)));
    CHECK_OK(bl_terms_eval(outputs, BL_COUNT(outputs)));
    const int32_t *values = data_of(small);
    double total = 0;
    for (int k = 0; k < SIZE; k++) {
        total += BL_MAX(values[k], 1);
        for (bl_type type = 0; type < BL_MEM && (k % 61 == 0 || k > SIZE - 99); type++)
            CHECK(at(outputs[type], k) == (type ? values[k] : values[k] != 0));
    }
    CHECK(at(outputs[BL_MEM], 0) == total);
    stop_graph();
}
