/* Derivatives through loops and branches, from outside and from inside. */
#include "formula.h"

static array trips(void) { return INDICES(3, 0, 1, 4, 2); }

/* The second entry is attached only from the second trip on, and the third from the third. */
static void pass_along(array *vars, array x) {
    vars[2] = OP(ADD, OP(SIN, vars[2]), vars[1]);
    vars[1] = OP(MUL, OP(COS, vars[1]), x);
}

static array late(array x) {
    array vars[] = {trips(), number(1), number(0)};
    loop(vars, 3, pass_along, x);
    return vars[2];
}

static void look_up(array *vars, array x) { vars[1] = OP(MUL, vars[1], gather(x, vars[0], NULL)); }

static array gathers(array x) {
    array vars[] = {trips(), x};
    loop(vars, 2, look_up, OP(ERF, x));
    return vars[1];
}

static array target;

static void add_in(array *vars, array x) {
    vars[1] = OP(MUL, vars[1], x);
    target = scattered(target, BL_REDUCE_ADD, vars[1], vars[0], NULL);
}

static array scatters(array x) {
    array vars[] = {trips(), number(1)};
    target = OP(SIN, x);
    loop(vars, 2, add_in, x);
    return OP(MUL, target, vars[1]);
}

static array store_squares(array x) {
    target = scattered(target, BL_REDUCE_NONE, OP(MUL, x, x), INDICES(1, 1, 1, 3, 3), NULL);
    return x;
}

static array stores_meet(array x) {
    target = OP(SIN, x);
    branch(OP(GT, x, number(0.3)), store_squares, detached, x);
    return target;
}

static array square(array x) { return OP(MUL, x, x); }
static array same(array x) { return x; }
static array two_ways(array x) { return branch(OP(LT, x, number(0.5)), gathers, same, x); }

static void branch_inside(array *vars, array x) {
    vars[1] = OP(ADD, OP(SIN, vars[1]), branch(OP(GT, vars[0], whole(1)), square, late, x));
}

static array nested(array x) {
    array vars[] = {trips(), x};
    loop(vars, 2, branch_inside, x);
    return vars[1];
}

TEST(loops_and_branches_match_differences) {
    CHECK_DERIVATIVES(late);
    CHECK_DERIVATIVES(gathers);
    CHECK_DERIVATIVES(scatters);
    CHECK_DERIVATIVES(stores_meet);
    CHECK_DERIVATIVES(two_ways);
    CHECK_DERIVATIVES(nested);
}

TEST(halves_that_a_loop_gathers_get_their_gradient) {
    array x = attached(cast(FLOATS(1, 2, 3), BL_ARRAY_F16));
    array vars[] = {INDICES(2, 1), cast(number(1), BL_ARRAY_F16)};
    loop(vars, 2, look_up, x);
    backward(vars[1]);
    EXPECT(gradient(x), 0, 3 + 1, 2);
    CHECK_OK(tidy());
}

static void partly_detached(array *vars, array x) {
    vars[1] = OP(ADD, vars[1], OP(MUL, x, detached(x)));
    vars[2] = OP(ADD, vars[2], detached(vars[1]));
    CHECK_OK(bl_grad_enter(BL_GRAD_SUSPEND, NULL, 0));
    vars[3] = OP(ADD, vars[3], vars[1]);
    CHECK_OK(bl_grad_leave(true));
}

TEST(detaching_and_suspending_hold_in_a_loop) {
    array x = attached(FLOATS(3, 5)), vars[] = {INDICES(2, 1), number(0), number(0), number(0)};
    loop(vars, 4, partly_detached, x);
    CHECK(healthy() && !bl_grad_enabled(vars[2]) && !bl_grad_enabled(vars[3]));
    backward(vars[1]);
    EXPECT(gradient(x), 6, 5);
    CHECK_OK(tidy());
}

static void go_back(array *vars, array table) {
    backward(OP(MUL, gather(table, vars[0], NULL), cast(vars[0], BL_ARRAY_F64)));
}

static void go_back_from_outer(array *vars, array table) {
    (void)vars;
    backward(OP(MUL, table, number(10)));
}

TEST(going_backward_inside_a_loop_reaches_the_leaves) {
    array x = attached(FLOATS(1, 2, 3)), vars[] = {INDICES(2, 0, 1, 2)};
    loop(vars, 1, go_back, square(x));
    EXPECT(gradient(x), 0, 3 * 1 * 4, 2 * 2 * 6);
    bl_grad_clear(x);
    vars[0] = INDICES(2, 0, 1);
    loop(vars, 1, go_back_from_outer, square(x));
    EXPECT(gradient(x), 2 * 10 * 2, 0, 10 * 6);
    CHECK_OK(tidy());
}

static void go_forward(array *vars, array table) {
    array y = square(gather(table, vars[0], NULL));
    if (DO(bl_grad_enqueue(BL_GRAD_BACKWARD, y))) ok(bl_grad_traverse(BL_GRAD_FORWARD, BL_GRAD_CLEAR_ALL));
    vars[1] = OP(ADD, vars[1], gradient(y));
}

TEST(going_forward_inside_a_loop_starts_from_the_leaves) {
    array x = attached(FLOATS(1, 2, 3)), vars[] = {INDICES(2, 1), number(0)};
    CHECK_OK(bl_grad_set(x, FLOATS(1, 10, 100)));
    loop(vars, 2, go_forward, scattered(FLOATS(0, 0, 0), BL_REDUCE_ADD, x, INDICES(2, 1, 0), NULL));
    EXPECT(vars[1], 2 * 1 * 1 + 2 * 2 * 10, 2 * 2 * 10);
    CHECK_OK(tidy());
}

static void go_back_through_state(array *vars, array x) {
    vars[1] = OP(MUL, vars[1], x);
    backward(vars[1]);
}

TEST(going_backward_to_an_earlier_trip_is_refused) {
    array x = attached(FLOATS(1, 2)), vars[] = {INDICES(2, 1), x};
    loop(vars, 2, go_back_through_state, x);
    CHECK_FAILS(tidy(), BL_UNSUPPORTED, "from inside a loop");
    CHECK(!bl_flow_tracing());
}

static void keep_most(array *vars, array x) { target = scattered(target, BL_REDUCE_MAX, x, vars[0], NULL); }

TEST(going_backward_through_a_traced_maximum_is_refused) {
    array vars[] = {INDICES(2, 1)};
    target = FLOATS(0, 0, 0);
    loop(vars, 1, keep_most, attached(FLOATS(1, 2)));
    backward(target);
    CHECK_FAILS(tidy(), BL_UNSUPPORTED, "only stores, or only adds");
}

TEST(an_abandoned_trace_leaves_no_gradient) {
    array x = attached(FLOATS(1, 2));
    bl_flow *flow;
    CHECK_OK(bl_flow_begin_branch(&flow, OP(GT, x, number(0)), NULL, 2));
    backward(gather(x, INDICES(1, 0), NULL));
    array written = scattered(x, BL_REDUCE_NONE, number(9), whole(0), NULL);
    bl_flow_release(flow);
    EXPECT(gradient(x), 0, 0);
    EXPECT(written, 1, 2);
    CHECK(bl_grad_id(written) == bl_grad_id(x));
    CHECK_OK(tidy());
}
