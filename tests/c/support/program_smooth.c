/* Random smooth functions. Every float in the pool stays within about [-1.6, 1.6], and each step keeps
 * clear of its operations' poles and kinks there, so finite differences are accurate. */
#include "support/program_maker.h"

enum { CARRIED = 2, LOCAL_COUNT = 4 };

static bl_value number(maker *m, double x) { return bl_float(m->b, BL_F64, x); }
static bl_value scaled(maker *m, bl_value x, double by) { return BL_OP(m->b, mul, x, number(m, by)); }
static bl_value shifted(maker *m, bl_value x, double by) { return BL_OP(m->b, add, x, number(m, by)); }

/* The parameters are always there to be found. */
static bl_value pick(maker *m, bl_type type) {
    if (type == BL_F64 && chance(m, 8)) return number(m, ONE_OF(m, 0, 2, -2, 1, -1, 3) * 0.5);
    bl_value param = m->pool.items[below(m, BL_MIN(m->pool.count, 3))].value;
    if (param->type == type && chance(m, 20)) return param;
    for (;;)
        for (uint32_t i = m->pool.count; i-- > 0;) {
            pooled *p = &m->pool.items[i];
            if (p->value->type != type || !chance(m, 30)) continue;
            p->used = true;
            return p->value;
        }
}

static bl_value pick_below(maker *m, uint32_t limit) {
    bl_builder *b = m->b;
    bl_value mixed = BL_OP(b, imul, BL_OP(b, iadd, pick(m, BL_I32), pick(m, BL_I32)),
                           bl_i32(b, 2 * below(m, 1 << 30) + 1));
    return BL_OP(b, urem, BL_OP(b, lshr, mixed, bl_i32(b, 16)), bl_i32(b, limit));
}

static bl_value condition(maker *m) {
    return BL_OP(m->b, ine, pick_below(m, 2 + below(m, 2)), bl_i32(m->b, 0));
}

/* x / sqrt(1 + x²) */
static bl_value squashed(maker *m, bl_value x) {
    return BL_OP(m->b, div, x, BL_OP(m->b, sqrt, BL_OP(m->b, fma, x, x, number(m, 1))));
}

static bl_value algebra(maker *m) {
    bl_builder *b = m->b;
    bl_value x = pick(m, BL_F64), y = pick(m, BL_F64);
    switch (below(m, 12)) {
    case 0: return scaled(m, BL_OP(b, add, x, y), 0.5);
    case 1: return squashed(m, BL_OP(b, sub, x, y));
    case 2: return shifted(m, scaled(m, BL_OP(b, mul, x, y), 0.4), 0.5);
    case 3: return scaled(m, BL_OP(b, mulz, x, y), 0.6);
    case 4: return BL_OP(b, div, x, BL_OP(b, fma, y, y, number(m, 1)));
    case 5: return squashed(m, BL_OP(b, fma, x, y, pick(m, BL_F64)));
    case 6: return BL_OP(b, neg, x);
    case 7: return shifted(m, BL_OP(b, abs, shifted(m, x, ONE_OF(m, 3, -3))), -3);
    case 8:
        return scaled(m, BL_OP(b, copysign, shifted(m, x, ONE_OF(m, 2, -2)), shifted(m, y, ONE_OF(m, 3, -3))),
                      0.4);
    case 9: {
        bl_op op = ONE_OF(m, BL_OP_floor, BL_OP_ceil, BL_OP_trunc, BL_OP_round);
        return scaled(
            m, BL_OP(b, mul, y, bl_apply(b, op, (bl_value[3]){shifted(m, scaled(m, x, 0.1), 1.25)})), 0.5);
    }
    case 10: return squashed(m, BL_OP(b, mul, x, bl_cast(b, BL_OP_convert, BL_F64, pick_below(m, 3))));
    default: return BL_OP(b, select, condition(m), x, y);
    }
}

static bl_value transcendental(maker *m) {
    bl_builder *b = m->b;
    bl_op op = BL_OP_sin + below(m, BL_OP_tanh - BL_OP_sin + 1);
    bl_value x = pick(m, BL_F64), y = bl_ops[op].arg_count == 2 ? pick(m, BL_F64) : NULL;
    if (op == BL_OP_tan || op == BL_OP_asin || op == BL_OP_acos) x = scaled(m, x, 0.5);
    if (op == BL_OP_log || op == BL_OP_log2 || op == BL_OP_pow) x = shifted(m, x, 2.5);
    if (op == BL_OP_atan2) x = shifted(m, x, ONE_OF(m, 2, -2));
    bl_value r = bl_apply(b, op, (bl_value[3]){x, y});
    return op == BL_OP_sin || op == BL_OP_cos || op == BL_OP_tanh ? r : squashed(m, r);
}

static bl_value *load_some(maker *m, bl_value mem, uint32_t size, uint32_t count) {
    bl_value args[] = {mem, pick_below(m, size - count + 1),
                       chance(m, 25) ? condition(m) : bl_bool(m->b, true)};
    bl_inst form = {.op = BL_OP_load, .bits = 1, .args = args, .arg_count = 3, .result_count = count};
    return bl_emit(m->b, &form, (bl_type[]){BL_F64, BL_F64});
}

static void read_buffer(maker *m) {
    uint32_t count = 1 + below(m, 2);
    bl_value *loaded = load_some(m, bl_buffer(m->b, bl_i32(m->b, TEST_F64S), BL_READ_ONLY), 16, count);
    for (uint32_t k = 0; k < count; k++) keep(m, loaded[k]);
}

static bl_value local(maker *m) {
    if (m->locals.count && chance(m, 90)) return m->locals.items[below(m, m->locals.count)].mem;
    bl_value mem = bl_local(m->b, LOCAL_COUNT * sizeof(double), 0);
    BL_APPEND(m->b->scratch, m->locals, (site){mem, BL_F64, LOCAL_COUNT});
    return mem;
}

static void use_local(maker *m) {
    bl_value mem = local(m);
    uint32_t count = ONE_OF(m, 1, 1, 2);
    if (chance(m, 35)) {
        bl_value *loaded = load_some(m, mem, LOCAL_COUNT, count);
        for (uint32_t k = 0; k < count; k++) keep(m, squashed(m, loaded[k]));
        return;
    }
    bl_value index = chance(m, 25) ? bl_i32(m->b, below(m, 3)) : pick_below(m, LOCAL_COUNT - count + 1);
    bl_value args[] = {mem, index, chance(m, 25) ? condition(m) : bl_bool(m->b, true), pick(m, BL_F64),
                       count == 2 ? pick(m, BL_F64) : NULL};
    bl_op op = ONE_OF(m, BL_OP_store, BL_OP_accumulate);
    bl_emit(m->b, &(bl_inst){.op = op, .bits = 1, .args = args, .arg_count = BL_ARG_VALUES + count}, NULL);
}

/* Ends the scope of the later values and locals, and blends `x` with those of them that would go unseen. */
static bl_value blend(maker *m, bl_value x, uint32_t pool_count, uint32_t local_count) {
    bl_value sum = x;
    double terms = 1;
    for (; m->locals.count > local_count; m->locals.count--)
        for (uint32_t i = 0; i < LOCAL_COUNT; i++)
            keep(m, squashed(
                        m, bl_load(m->b, BL_F64, m->locals.items[m->locals.count - 1].mem, bl_i32(m->b, i))));
    for (; m->pool.count > pool_count; m->pool.count--) {
        pooled p = m->pool.items[m->pool.count - 1];
        if (p.used || p.value->type != BL_F64 || chance(m, 10)) continue;
        sum = BL_OP(m->b, fma, p.value, number(m, test_uniform(&m->project->state, -1, 1)), sum);
        terms++;
    }
    return terms == 1 ? x : scaled(m, sum, 1 / terms);
}

static void make_steps(maker *m, uint32_t count);

/* Fills the open region, and gives CARRIED floats to yield. */
static void make_block(maker *m, bl_value *yields, uint32_t pool_count) {
    uint32_t local_count = m->locals.count;
    m->depth++;
    make_steps(m, below(m, 7));
    for (uint32_t i = 0; i < CARRIED; i++) yields[i] = pick(m, BL_F64);
    yields[0] = blend(m, yields[0], pool_count, local_count);
    m->depth--;
}

static void make_branch(maker *m) {
    bool is_switch = chance(m, 40);
    uint32_t arms = is_switch ? 2 + below(m, 3) : 2;
    bl_value selector = is_switch ? pick_below(m, arms + 1) : condition(m), yields[CARRIED];
    bl_region *regions[4];
    for (uint32_t arm = 0; arm < arms; arm++) {
        bl_open(m->b);
        make_block(m, yields, m->pool.count);
        regions[arm] = bl_close(m->b, bl_values_at(yields, CARRIED));
    }
    bl_value *results =
        is_switch ? bl_switch(m->b, selector, regions, arms) : bl_if(m->b, selector, regions[0], regions[1]);
    for (uint32_t i = 0; i < CARRIED; i++) keep(m, results[i]);
}

static void make_loop(maker *m) {
    bl_builder *b = m->b;
    bl_value limit = pick_below(m, 4), initial[1 + CARRIED] = {bl_i32(b, 0)}, yields[2 + CARRIED];
    for (uint32_t i = 1; i <= CARRIED; i++) initial[i] = pick(m, BL_F64);
    uint32_t pool_count = m->pool.count;
    bl_region *body = bl_open_loop(b, bl_values_at(initial, 1 + CARRIED));
    for (uint32_t i = 0; i <= CARRIED; i++) keep(m, body->params[i]);
    yields[0] = BL_OP(b, ult, body->params[0], limit);
    if (chance(m, 25)) yields[0] = BL_OP(b, and, yields[0], condition(m));
    yields[1] = BL_OP(b, iadd, body->params[0], bl_i32(b, 1));
    make_block(m, yields + 2, pool_count);
    bl_close(b, bl_values_at(yields, 2 + CARRIED));
    bl_value *results = bl_loop(b, bl_values_at(initial, 1 + CARRIED), body);
    for (uint32_t i = 0; i <= CARRIED; i++) keep(m, results[i]);
}

static void make_call(maker *m) {
    bl_func *f = m->project->callees[below(m, m->project->callee_count)].func;
    bl_value args[TEST_MAX_VALUES];
    for (uint32_t i = 0; i < f->signature.param_count; i++)
        args[i] = f->signature.params[i] == BL_MEM ? local(m) : pick(m, f->signature.params[i]);
    bl_value *results = bl_call(m->b, f, bl_values_at(args, f->signature.param_count));
    for (uint32_t i = 0; i < f->signature.result_count; i++) keep(m, results[i]);
}

static void make_steps(maker *m, uint32_t count) {
    for (; count > 0 && m->steps > 0; count--) {
        m->steps--;
        next_line(m);
        uint32_t kind = below(m, 100);
        bool nests = m->depth < m->max_depth;
        if (kind < 10 && nests) make_branch(m);
        else if (kind < 22 && nests) make_loop(m);
        else if (kind < 44 && has(m, TEST_LOCALS)) use_local(m);
        else if (kind < 50) read_buffer(m);
        else if (kind < 55 && m->project->callee_count) make_call(m);
        else if (kind < 70 && has(m, TEST_MATH)) keep(m, transcendental(m));
        else keep(m, algebra(m));
    }
}

static bl_func *make_func(project *about, bool is_main) {
    maker function = {.project = about}, *m = &function;
    uint32_t floats = 1 + below(m, 3), count = floats + 1 + below(m, 2), result_count = 1 + below(m, 2);
    bool takes_local = !is_main && has(m, TEST_LOCALS) && has(m, TEST_LOCAL_VALUES) && chance(m, 50);
    bl_type params[6];
    for (uint32_t i = 0; i <= count; i++) params[i] = i < floats ? BL_F64 : i < count ? BL_I32 : BL_MEM;
    bl_signature signature = {params, (bl_type[]){BL_F64, BL_F64}, count + takes_local, result_count};
    bl_value *args = maker_begin(m, about, signature, is_main);
    for (uint32_t i = 0; i < count; i++) keep(m, args[i]);
    if (takes_local) BL_APPEND(m->b->scratch, m->locals, (site){args[count], BL_F64, LOCAL_COUNT});
    make_steps(m, UINT32_MAX);
    bl_value results[] = {pick(m, BL_F64), result_count == 2 ? pick(m, BL_F64) : NULL};
    results[0] = blend(m, results[0], 0, takes_local);
    bl_finish(m->b, bl_values_at(results, result_count));
    return m->b->func;
}

static void make_program(void *argument) {
    project *about = argument;
    uint32_t count = about->recipe.without & TEST_CALLS ? 0 : test_random(&about->state) % 3;
    for (; about->callee_count < count; about->callee_count++)
        about->callees[about->callee_count].func = make_func(about, false);
    make_func(about, true);
}

void test_smooth_new(test_program *p, test_recipe recipe) {
    maker_run(p, (project){.recipe = recipe}, make_program);
    p->smooth = true;
}
