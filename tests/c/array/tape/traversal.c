/* Flags, scopes, callbacks, threads and memory. */
#include "array/graph/graph.h"
#include "formula.h"

#include <backlight/array_runtime.h>
#include <pthread.h>

TEST(two_losses_that_share_a_value_both_reach_the_leaf) {
    array x = attached(FLOATS(3)), shared = OP(MUL, x, x), first = OP(MUL, shared, number(2));
    backward(first);
    backward(OP(MUL, shared, number(5)));
    EXPECT(gradient(x), 7 * 6);
    backward(first);
    CHECK_FAILS(tidy(), BL_INVALID, "cleared its edges");
}

TEST(two_inputs_that_share_a_path_both_reach_the_end) {
    array a = attached(FLOATS(3)), b = attached(FLOATS(5)), y = OP(MUL, OP(MUL, a, b), number(2));
    traverse(BL_GRAD_FORWARD, a, number(1), BL_GRAD_CLEAR_ALL);
    traverse(BL_GRAD_FORWARD, b, number(1), BL_GRAD_CLEAR_ALL);
    EXPECT(gradient(y), 10 + 6);
    CHECK_OK(tidy());
}

TEST(a_loss_that_is_kept_does_not_keep_its_tape) {
    array x = attached(FLOATS(1, 2)), y = bl_array_retain(x);
    size_t before = bl_graph_count().terms;
    for (int i = 0; i < 100; i++) {
        array last = y;
        CHECK_OK(bl_array_apply(&y, BL_ARRAY_SIN, &last));
        bl_array_release(last);
    }
    backward(kept(y));
    CHECK_OK(bl_array_eval((array[]){y, gradient(x)}, 2));
    CHECK(bl_graph_count().terms < before + 10);
    CHECK_OK(tidy());
}

TEST(an_isolation_holds_gradients_back_until_it_ends) {
    array x = attached(FLOATS(1)), older = OP(MUL, x, number(2));
    CHECK_OK(bl_grad_enter(BL_GRAD_ISOLATE, NULL, 0));
    backward(OP(MUL, older, number(3)));
    EXPECT(gradient(older), 3);
    EXPECT(gradient(x), 0);
    CHECK_OK(bl_grad_leave(true));
    EXPECT(gradient(x), 6);
    CHECK_FAILS(bl_grad_leave(true), BL_INVALID, "no gradient scope");
    CHECK_OK(tidy());
}

TEST(resuming_one_array_covers_what_is_made_from_it) {
    array a = attached(FLOATS(3)), b = attached(FLOATS(5));
    CHECK_OK(bl_grad_enter(BL_GRAD_SUSPEND, NULL, 0));
    CHECK_OK(bl_grad_enter(BL_GRAD_RESUME, &a, 1));
    array y = OP(MUL, OP(MUL, a, b), a);
    CHECK_OK(bl_grad_leave(true));
    CHECK(!bl_grad_enabled(y));
    CHECK_OK(bl_grad_leave(true));
    backward(y);
    EXPECT(gradient(a), 30);
    EXPECT(gradient(b), 0);
    CHECK_OK(tidy());
}

typedef struct cube {
    array x;
    int releases;
} cube;

/* Finds its slope by a traversal of its own. */
static bl_status differentiate_cube(void *user, bl_grad_mode mode, const array *inputs,
                                    const array *outputs) {
    array x = attached(((cube *)user)->x);
    backward(OP(MUL, x, OP(MUL, x, x)));
    bool forward = mode == BL_GRAD_FORWARD;
    array change = OP(MUL, gradient(x), gradient(forward ? inputs[0] : outputs[0]));
    return healthy() ? bl_grad_add(forward ? outputs[0] : inputs[0], change) : BL_NO_MEMORY;
}

static void release_cube(void *user) { ((cube *)user)->releases++; }

static cube the_cube;

static array custom_cube(array x) {
    array input = OP(SIN, x);
    the_cube.x = detached(input);
    array y = bl_array_retain(OP(POW, the_cube.x, number(3)));
    (void)DO(bl_grad_attach_custom(&y, 1, &input, 1,
                                   &(bl_grad_custom){differentiate_cube, release_cube, &the_cube}));
    return OP(EXP, kept(y));
}

TEST(a_callback_may_traverse_and_is_released_once) {
    CHECK_DERIVATIVES(custom_cube);
    the_cube.releases = 0;
    custom_cube(attached(FLOATS(1)));
    CHECK(the_cube.releases == 0);
    CHECK_OK(tidy());
    CHECK(the_cube.releases == 1);
}

static array maybe_cube(array x) { return branch(OP(GT, x, number(1)), custom_cube, detached, x); }

TEST(a_callback_in_a_trace_is_refused_from_outside) {
    backward(maybe_cube(attached(FLOATS(1, 2))));
    CHECK_FAILS(tidy(), BL_UNSUPPORTED, "custom operation");
    array x = attached(FLOATS(1, 2));
    backward(branch(OP(GT, x, number(0)), maybe_cube, detached, x));
    CHECK_FAILS(tidy(), BL_UNSUPPORTED, "custom operation");
}

TEST(a_long_chain_needs_no_stack) {
    array x = attached(FLOATS(1, 2)), y = bl_array_retain(x);
    enum { STEPS = 50000 };
    for (int i = 0; i < STEPS; i++) {
        array last = y;
        CHECK_OK(bl_array_apply(&y, BL_ARRAY_ADD, (array[]){last, x}));
        bl_array_release(last);
    }
    backward(kept(y));
    EXPECT(gradient(x), STEPS + 1, STEPS + 1);
    CHECK_OK(tidy());
}

static void *work(void *shared) {
    bl_status status = BL_OK;
    for (int i = 0; i < 200 && status == BL_OK; i++) {
        backward(reduce(BL_REDUCE_ADD, OP(MUL, shared, shared), NULL));
        status = tidy();
    }
    return status == BL_OK ? shared : NULL;
}

TEST(threads_add_into_one_gradient) {
    array x = attached(FLOATS(1, 2)), shared = OP(MUL, x, number(3));
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) CHECK(pthread_create(&threads[i], NULL, work, shared) == 0);
    for (int i = 0; i < 4; i++) {
        void *result;
        CHECK(pthread_join(threads[i], &result) == 0 && result);
    }
    EXPECT(gradient(x), 800 * 18, 800 * 36);
    CHECK_OK(tidy());
}

static array stored;

static void step(array *vars, array x) {
    vars[1] = OP(MUL, vars[1], x);
    stored = scattered(stored, BL_REDUCE_NONE, vars[1], vars[0], NULL);
    backward(gather(x, vars[0], NULL));
}

static void start_afresh(void) {
    bl_array_trim(true);
    bl_graph_stop();
}

static bl_status attempt(void *user) {
    (void)user;
    array x = attached(FLOATS(1, 2, 3)), vars[] = {INDICES(1, 2, 0), x};
    stored = x;
    loop(vars, 2, step, OP(SIN, x));
    array y = scattered(OP(ADD, vars[1], stored), BL_REDUCE_NONE, custom_cube(x), INDICES(0, 0, 1), NULL);
    backward(reduce(BL_REDUCE_MAX, y, NULL));
    bl_status status = tidy();
    start_afresh();
    return status;
}

TEST(any_allocation_may_fail) {
    start_afresh();
    test_fail_each_allocation(attempt, NULL, 1);
}
