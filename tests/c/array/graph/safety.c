/* Faults, interruption, exhaustion, threads and forks. */
#include "support.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static bl_status evaluate(bl_term *term) { return bl_terms_eval(&term, 1); }

GRAPH_TEST(a_fault_names_its_own_line_and_the_lowest_element) {
    bl_term *table = random_floats(3, 1), *index = OP(imul, counter(200000), I(1000));
    at_line(10);
    CHECK_FAILS(evaluate(gather(table, index, NULL)), BL_OUT_OF_RANGE,
                "script.py:10: index 1000 is out of range for size 3, in element 1");
    at_line(20);
    CHECK_FAILS(evaluate(gather(table, index, NULL)), BL_OUT_OF_RANGE, "script.py:20:");
    bl_term *pair[2];
    CHECK_OK(bl_term_gather(pair, 2, table, I(INT32_MIN), NULL));
    own(pair[0]), own(pair[1]);
    CHECK_FAILS(evaluate(pair[0]), BL_OUT_OF_RANGE, "size 3");
    CHECK_OK(bl_trace_branch(OP(ult, index, I(5000)), NULL));
    at_line(30);
    YIELD(gather(table, index, NULL));
    at_line(31);
    YIELD(F(0));
    CHECK_FAILS(evaluate(finish(NULL)), BL_OUT_OF_RANGE, "script.py:30:");
}

GRAPH_TEST(a_failed_write_is_reported_once) {
    bl_term **target = own(bl_term_retain(filled(BL_I32, 4, 0))), *other = OP(iadd, counter(9), I(1));
    scatter(target, BL_WRITE_STORE, I(7), OP(imul, counter(9), I(2)), NULL);
    CHECK_FAILS(evaluate(other), BL_OUT_OF_RANGE, "index 4");
    CHECK(at(other, 8) == 9 && at(*target, 2) == 7 && at(*target, 3) == 0);
}

GRAPH_TEST(the_line_that_first_made_a_nan_is_found) {
    bl_graph_set_flag(BL_GRAPH_FIND_NANS, true);
    at_line(1);
    bl_term *x = OP(sub, F(4), as(BL_F32, counter(9)));
    at_line(2);
    bl_term *root = OP(sqrt, x);
    at_line(3);
    CHECK_FAILS(evaluate(OP(log, root)), BL_INVALID, "script.py:2: a NaN was made here, in element 5");
    CHECK(at(OP(exp, x), 4) == 1);
}

static int polls;
static bool on_second_poll(void) { return ++polls >= 2; }

TEST(an_endless_loop_can_be_interrupted) {
    start_graph();
    bl_graph_set_hooks(&(bl_graph_hooks){.interrupted = on_second_poll});
    bl_term **target = own(NULL);
    CHECK_OK(bl_term_from_memory(target, BL_F32, 2, (float[]){1, 2}));
    CHECK_OK(bl_trace_loop(NULL));
    bl_term *x = input(as(BL_F32, counter(100000)));
    CHECK_OK(bl_trace_condition(OP(le, F(0), x)));
    scatter(target, BL_WRITE_ADD, x, I(0), NULL);
    YIELD(OP(add, x, F(1)));
    CHECK_FAILS(evaluate(finish(NULL)), BL_CANCELLED, "interrupted");
    CHECK(at(sum(counter(10)), 0) == 45);
    CHECK_FAILS(evaluate(*target), BL_INVALID, "lost");
    stop_graph();
}

static bl_status branch_and_sum(bl_term **t) {
    BL_TRY(bl_term_counter(&t[0], 10));
    BL_TRY(bl_term_literal(&t[1], BL_I32, 1, 4));
    BL_TRY(bl_term_literal(&t[2], BL_I32, 10, 0));
    BL_TRY(BL_TERM_OP(&t[3], ult, t[0], t[1]));
    BL_TRY(bl_trace_branch(t[3], NULL));
    BL_TRY(bl_term_scatter(&t[2], NULL, &(bl_scatter){BL_WRITE_ADD, t, 1, .index = t[0]}));
    BL_TRY(bl_trace_yield(&t[0], 1));
    BL_TRY(bl_trace_yield(&t[1], 1));
    bl_traced traced;
    BL_TRY(bl_trace_end(&traced));
    bl_status status = bl_traced_run(&t[4], &traced);
    bl_traced_clear(&traced);
    BL_TRY(status);
    BL_TRY(bl_term_scatter(&t[2], NULL, &(bl_scatter){BL_WRITE_ADD, t + 1, 1, .index = t[1]}));
    BL_TRY(bl_term_gather(&t[5], 1, t[2], t[4], NULL));
    BL_TRY(bl_term_sum(&t[6], t[5]));
    status = evaluate(t[6]);
    if (status == BL_OK || status == BL_NO_MEMORY) {
        uint64_t bits = 0;
        CHECK(bl_term_read(&bits, t[6], 0) == BL_OK ? bits == 30 : status != BL_OK);
    }
    return status;
}

static bl_status attempt(void *user) {
    (void)user;
    bl_term *terms[7] = {0};
    bl_status status = branch_and_sum(terms);
    bl_trace_abandon();
    for (size_t i = 0; i < BL_COUNT(terms); i++) bl_term_release(terms[i]);
    bl_graph_stop();
    return status;
}

TEST(any_failed_allocation_is_survived) {
    start_graph();
    CHECK_OK(bl_graph_set_threads(1));
    unsetenv("BACKLIGHT_VERIFY");
    stop_graph();
    test_fail_each_allocation(attempt, NULL, 1);
}

/* Gives NULL if every sum of the shared term, times a number, is right. */
static void *sum_often(void *shared) {
    for (uint64_t k = 2; k < 60; k++) {
        bl_term *t[3] = {0};
        uint64_t bits = 0;
        bool right = bl_term_literal(&t[0], BL_I64, 1, k) == BL_OK &&
                     BL_TERM_OP(&t[1], imul, t[0], shared) == BL_OK && bl_term_sum(&t[2], t[1]) == BL_OK &&
                     bl_term_read(&bits, t[2], 0) == BL_OK && bits == k * 200000 * 399999;
        for (int i = 0; i < 3; i++) bl_term_release(t[i]);
        if (!right) return shared;
    }
    return NULL;
}

TEST(threads_share_terms_while_one_forks) {
    start_graph();
    bl_term *shared = as(BL_I64, counter(400000));
    CHECK(!sum_often(shared));
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) CHECK(pthread_create(&threads[i], NULL, sum_often, shared) == 0);
    pid_t child = fork();
    if (child == 0) _exit(sum_often(shared) != NULL);
    for (int i = 0; i < 4; i++) {
        void *wrong = NULL;
        pthread_join(threads[i], &wrong);
        CHECK(!wrong);
    }
    int status = 1;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    stop_graph();
}
