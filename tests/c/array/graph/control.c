/* Traced loops and branches, judged by the same in C and by closed forms. */
#include "support.h"

#include <math.h>

/* The next number of Collatz's sequence. */
static bl_term *collatz(bl_term *n) {
    CHECK_OK(bl_trace_branch(as(BL_BOOL, OP(and, n, I(1))), NULL));
    YIELD(OP(iadd, OP(imul, n, I(3)), I(1)));
    YIELD(OP(lshr, n, I(1)));
    return finish(NULL);
}

GRAPH_TEST(a_loop_holds_a_branch_and_widens_its_state) {
    bl_term *start = OP(iadd, counter(100), I(1)), *spare = random_floats(7, 1), *out[3];
    CHECK_OK(bl_trace_loop(OP(ult, start, I(90))));
    bl_term *n = input(start), *steps = input(I(0)), *unchanged = input(spare);
    CHECK_OK(bl_trace_condition(OP(ine, n, I(1))));
    YIELD(collatz(n), OP(iadd, steps, I(1)), unchanged);
    finish(out);
    for (uint32_t k = 0; k < 100; k++) {
        uint32_t count = 0;
        for (uint32_t m = k + 1; m != 1 && k < 89; count++) m = m % 2 ? 3 * m + 1 : m / 2;
        CHECK(at(out[1], k) == count);
    }
    CHECK(out[2] == spare && bl_term_state_of(out[0]) == BL_TERM_EVALUATED && at(out[0], 95) == 96);
}

GRAPH_TEST(an_arm_gathers_only_in_its_own_lanes) {
    bl_term *lane = counter(40), *table = floats(3, (float[]){5, 6, 7});
    CHECK_OK(bl_trace_branch(OP(udiv, lane, I(3)), OP(ine, lane, I(1))));
    YIELD(gather(table, lane, NULL));
    YIELD(as(BL_F32, lane));
    bl_term *y = finish(NULL);
    for (int k = 0; k < 40; k++) CHECK(at(y, k) == (k == 1 || k >= 6 ? 0 : k < 3 ? 5 + k : k));
}

GRAPH_TEST(nested_loops_add_to_an_outer_array) {
    bl_term *zeros = filled(BL_I32, 8, 0), **counts = own(bl_term_retain(zeros));
    CHECK_OK(bl_trace_loop(NULL));
    bl_term *i = input(I(0));
    CHECK_OK(bl_trace_condition(OP(ult, i, counter(9))));
    CHECK_OK(bl_trace_loop(NULL));
    bl_term *j = input(I(0));
    CHECK_OK(bl_trace_condition(OP(ule, j, i)));
    scatter(counts, BL_WRITE_ADD, I(1), j, NULL);
    YIELD(OP(iadd, j, I(1)));
    finish(NULL);
    CHECK_FAILS(bl_terms_eval(counts, 1), BL_INVALID, "scatters to it");
    YIELD(OP(iadd, i, I(1)));
    bl_term *trips = finish(NULL);
    for (int k = 0; k < 8; k++) CHECK(2 * at(*counts, k) == (8 - k) * (9 - k));
    uint64_t before = launches();
    CHECK(at(trips, 5) == 5 && at(zeros, 0) == 0 && launches() == before);
}

GRAPH_TEST(a_loop_reads_what_its_last_trip_wrote) {
    bl_term *out[2], *start = ints(10, (int32_t[10]){1});
    CHECK_OK(bl_trace_loop(NULL));
    bl_term *i = input(I(0)), **powers = own(bl_term_retain(input(start)));
    CHECK_OK(bl_trace_condition(OP(ult, i, I(9))));
    bl_term *next = OP(iadd, i, I(1));
    scatter(powers, BL_WRITE_STORE, OP(imul, gather(*powers, i, NULL), I(2)), next, NULL);
    YIELD(next, *powers);
    finish(out);
    CHECK(at(out[1], 9) == 512 && at(start, 9) == 0);
}

GRAPH_TEST(both_arms_write_to_one_argument) {
    bl_term *lane = counter(20);
    CHECK_OK(bl_trace_branch(OP(ult, lane, I(5)), NULL));
    bl_term *argument = input(filled(BL_I32, 2, 0));
    for (int arm = 0; arm < 2; arm++) {
        bl_term **counts = own(bl_term_retain(argument));
        scatter(counts, BL_WRITE_ADD, I(1), I(arm), NULL);
        YIELD(*counts);
    }
    bl_term *counts = finish(NULL);
    CHECK(at(counts, 0) == 5 && at(counts, 1) == 15);
}

GRAPH_TEST(mistakes_in_a_trace_are_named_and_undone) {
    bl_term **target = own(bl_term_retain(counter(4))), *out = NULL;
    bl_traced traced;
    CHECK_OK(bl_trace_loop(NULL));
    bl_term *i = input(counter(4)), *twice = OP(iadd, i, i);
    CHECK_FAILS(bl_terms_eval(&twice, 1), BL_INVALID, "symbolic");
    CHECK_FAILS(bl_term_sum(&out, twice), BL_INVALID, "symbolic");
    CHECK_FAILS(bl_term_gather(&out, 1, twice, i, NULL), BL_INVALID, "symbolic");
    CHECK_OK(bl_trace_condition(OP(ult, i, I(9))));
    scatter(target, BL_WRITE_STORE, I(7), i, NULL);
    CHECK_FAILS(bl_trace_yield((bl_term *[]){F(1)}, 1), BL_INVALID, "changes type");
    YIELD(OP(iadd, i, *target));
    CHECK_FAILS(bl_trace_end(&traced), BL_INVALID, "only a gather");
    CHECK(bl_trace_depth() == 0 && at(*target, 2) == 2);
    CHECK_FAILS(bl_terms_eval(&twice, 1), BL_INVALID, "symbolic");
}

/* y = x^k table[k], in lane k, whose product the loop builds. */
GRAPH_TEST(a_routine_s_reverse_adds_to_a_shadow) {
    bl_term *x = random_floats(5, 2), *table = random_floats(5, 3), *lane = counter(5), **imports[2];
    CHECK_OK(bl_trace_loop(NULL));
    for (int k = 0; k < 2; k++) CHECK_OK(bl_trace_import(imports[k] = own(NULL), k ? table : x));
    bl_term *i = input(I(0)), *y = input(F(1));
    CHECK_OK(bl_trace_condition(OP(ule, i, lane)));
    bl_term *last = OP(ieq, i, lane);
    YIELD(OP(iadd, i, I(1)), OP(mul, y, OP(select, last, gather(*imports[1], i, NULL), *imports[0])));
    bl_traced traced;
    CHECK_OK(bl_trace_end(&traced));
    bool active[16] = {0};
    bl_term *args[16], *results[3];
    uint32_t count = traced.arg_count;
    for (uint32_t k = 0; k < count; k++) {
        args[k] = traced.args[k];
        active[k] = traced.origins[k] == *imports[0] || traced.origins[k] == *imports[1];
    }
    args[count] = bl_term_retain(filled(BL_F32, 5, 0));
    args[count + 1] = F(1);
    bl_routine *reverse = NULL;
    CHECK_OK(bl_routine_derive(&reverse, traced.routine, true, active, 0));
    CHECK_OK(bl_routine_call(results, reverse, args, traced.size));
    bl_routine_release(reverse);
    bl_traced_clear(&traced);
    own(args[count]), own(results[0]), own(results[1]), own(results[2]);
    for (int k = 0; k < 5; k++) {
        CHECK(fabs(at(args[count], k) - pow(at(x, k), k)) < 1e-6);
        CHECK(fabs(at(results[2], k) - k * pow(at(x, k), k - 1) * at(table, k)) < 1e-6);
    }
}
