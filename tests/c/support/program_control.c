/* Random branches, loops, calls and tapes, and whole kernels and vector functions. */
#include "support/program_maker.h"

#include "ir/verify.h"

#include <inttypes.h>

enum { MOST_CARRIED = 3 };

/* What to restore when a region closes. */
typedef struct scope {
    uint32_t pool_count, local_count;
} scope;

static void make_steps(maker *m, uint32_t count);

/* A kernel may branch on its element. */
static bool steers_uniformly(maker *m) { return !m->element || chance(m, 30); }

static scope enter(maker *m) {
    m->depth++;
    return (scope){m->pool.count, m->locals.count};
}

/* The last of the yields is left for the checksum. */
static bl_region *leave(maker *m, scope s, bl_value *yields, uint32_t count) {
    maker_settle(m, s.pool_count);
    m->locals.count = s.local_count;
    m->depth--;
    yields[count] = m->checksum;
    return bl_close(m->b, bl_values_at(yields, count + 1));
}

static void keep_results(maker *m, const bl_value *results, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) keep(m, results[i]);
    m->checksum = results[count];
}

static void make_branch(maker *m) {
    bool is_switch = chance(m, 35), uniform = steers_uniformly(m);
    uint32_t arms = is_switch ? 1 + below(m, 4) : 2, count = below(m, MOST_CARRIED + 1);
    bl_value selector = !is_switch      ? maker_pick(m, BL_BOOL, uniform)
                        : chance(m, 80) ? maker_below(m, arms + 1, uniform)
                                        : maker_pick(m, BL_I32, uniform);
    bl_type types[MOST_CARRIED];
    for (uint32_t i = 0; i < count; i++) types[i] = maker_carried_type(m);
    bl_value checksum = m->checksum, yields[MOST_CARRIED + 1];
    bl_region *regions[4];
    for (uint32_t arm = 0; arm < arms; arm++) {
        bl_open(m->b);
        scope s = enter(m);
        m->checksum = checksum;
        make_steps(m, below(m, 5));
        for (uint32_t i = 0; i < count; i++) yields[i] = maker_any(m, types[i]);
        regions[arm] = leave(m, s, yields, count);
    }
    keep_results(m,
                 is_switch ? bl_switch(m->b, selector, regions, arms)
                           : bl_if(m->b, selector, regions[0], regions[1]),
                 count);
}

/* A value that one side leaves undefined, and a select that never takes that side. */
static void make_half_defined(maker *m) {
    bl_builder *b = m->b;
    bl_type type = maker_type(m);
    bl_value condition = maker_pick(m, BL_BOOL, steers_uniformly(m)), x = maker_any(m, type);
    bl_region *then = bl_yielding(b, BL_VALUES(x));
    bl_value half = bl_if(b, condition, then, bl_yielding(b, BL_VALUES(bl_undefined(b, type))))[0];
    keep(m, BL_OP(b, select, condition, half, maker_any(m, type)));
}

/* What a push left for its pop. */
typedef struct record {
    uint64_t bits;
    uint32_t count;
    bl_value values[MOST_CARRIED];
} record;

static record push(maker *m) {
    record r = {.bits = ++m->project->tag * BL_TAPE_COUNT + below(m, 3), .count = 1 + below(m, MOST_CARRIED)};
    for (uint32_t i = 0; i < r.count; i++) r.values[i] = maker_any(m, maker_carried_type(m));
    bl_emit(m->b, &(bl_inst){.op = BL_OP_push, .bits = r.bits, .args = r.values, .arg_count = r.count}, NULL);
    return r;
}

static bl_value *pop(maker *m, record r) {
    bl_value *results = bl_emit(m->b, &(bl_inst){.op = BL_OP_pop, .bits = r.bits, .result_count = r.count},
                                bl_types_of(m->b, bl_values_at(r.values, r.count)));
    for (uint32_t i = 0; i < r.count; i++) results[i]->varying = r.values[i]->varying;
    return results;
}

static void make_push_and_pop(maker *m) {
    record r = push(m);
    make_steps(m, below(m, 4));
    bl_value *results = pop(m, r);
    for (uint32_t i = 0; i < r.count; i++) keep(m, results[i]);
}

static bl_region *open_loop(maker *m, bl_value *initial, uint32_t count) {
    initial[count] = m->checksum;
    bl_region *body = bl_open_loop(m->b, bl_values_at(initial, count + 1));
    m->checksum = body->params[count];
    m->checksum->varying = m->lanes || m->element;
    return body;
}

/* Pops what a loop pushed, in the way that reverse-mode differentiation does. */
static void make_reverse_loop(maker *m, record r, bl_value trips) {
    bl_builder *b = m->b;
    bl_value initial[2] = {BL_OP(b, lanes_max, trips)}, yields[1];
    bl_region *body = open_loop(m, initial, 1);
    bl_value i = BL_OP(b, isub, body->params[0], bl_i32(b, 1)), *popped = pop(m, r), checksum = m->checksum;
    bl_value on = BL_OP(b, ult, i, trips);
    bl_open(b);
    scope s = enter(m);
    for (uint32_t k = 0; k < r.count; k++) keep(m, popped[k]);
    make_steps(m, below(m, 3));
    bl_region *then = leave(m, s, yields, 0);
    checksum = bl_if(b, on, then, bl_yielding(b, BL_VALUES(checksum)))[0];
    bl_close(b, BL_VALUES(BL_OP(b, ine, i, bl_i32(b, 0)), i, checksum));
    m->checksum = bl_loop(b, bl_values_at(initial, 2), body)[1];
}

static bl_value next_value(maker *m, bl_value param, bl_value initial) {
    if (initial->kind != BL_UNDEFINED && chance(m, 15)) return chance(m, 50) ? param : initial;
    return maker_pick(m, param->type, !param->varying);
}

/* Its first parameter counts the trips, of which there are at most four. */
static void make_loop(maker *m, bool taped) {
    bl_builder *b = m->b;
    bool uniform = steers_uniformly(m);
    uint32_t count = 1 + below(m, MOST_CARRIED + 1);
    bl_value limit = maker_below(m, 4, uniform), initial[MOST_CARRIED + 2] = {bl_i32(b, 0)},
             yields[MOST_CARRIED + 3];
    for (uint32_t i = 1; i < count; i++) {
        bl_type type = maker_carried_type(m);
        initial[i] = has(m, TEST_UNDEFINED) && chance(m, 8) ? bl_undefined(b, type) : maker_any(m, type);
    }
    bl_region *body = open_loop(m, initial, count);
    scope s = enter(m);
    for (uint32_t i = 0; i < count; i++) {
        body->params[i]->varying |= i > 0 && m->checksum->varying && chance(m, 50);
        if (initial[i]->kind != BL_UNDEFINED) keep(m, body->params[i]);
    }
    make_steps(m, 1 + below(m, 6));
    yields[0] = BL_OP(b, ult, body->params[0], limit);
    if (chance(m, 25)) yields[0] = BL_OP(b, and, yields[0], maker_pick(m, BL_BOOL, uniform));
    yields[1] = BL_OP(b, iadd, body->params[0], bl_i32(b, 1));
    for (uint32_t i = 1; i < count; i++) yields[i + 1] = next_value(m, body->params[i], initial[i]);
    record r = taped ? push(m) : (record){0};
    leave(m, s, yields, count + 1);
    bl_value *results = bl_loop(b, bl_values_at(initial, count + 1), body);
    keep_results(m, results, count);
    if (taped) make_reverse_loop(m, r, results[0]);
}

static void make_call(maker *m) {
    callee c = m->project->callees[below(m, m->project->callee_count)];
    bl_signature s = c.func->signature;
    bl_value args[TEST_MAX_VALUES];
    for (uint32_t i = 0; i < s.param_count; i++) {
        if (i == 0 && m->element) args[i] = m->element;
        else if (i + 1 == s.param_count && c.local.count) args[i] = maker_new_local(m, c.local).mem;
        else args[i] = maker_pick(m, s.params[i], steers_uniformly(m));
    }
    bl_value *results = bl_call(m->b, c.func, bl_values_at(args, s.param_count));
    for (uint32_t i = 0; i < s.result_count; i++) keep(m, results[i]);
}

static void make_steps(maker *m, uint32_t count) {
    for (; count > 0 && m->steps > 0; count--) {
        m->steps--;
        next_line(m);
        uint32_t kind = below(m, 100);
        bool nests = m->depth < m->max_depth;
        if (kind < 9 && nests) make_branch(m);
        else if (kind < 16 && nests) make_loop(m, has(m, TEST_TAPES) && chance(m, 25));
        else if (kind < 46) maker_access(m);
        else if (kind < 48 && has(m, TEST_TAPES)) make_push_and_pop(m);
        else if (kind < 49 && has(m, TEST_UNDEFINED)) make_half_defined(m);
        else if (kind < 52 && m->project->callee_count) make_call(m);
        else if (kind < 60 && m->lanes) maker_cross_lanes(m);
        else maker_compute(m);
    }
}

bl_value *maker_begin(maker *m, project *about, bl_signature signature, bool is_main) {
    bl_module *module = &about->program->module;
    const char *name = is_main ? "random" : bl_arena_format(&module->arena, "random.%u", about->callee_count);
    uint32_t steps = about->recipe.steps ? about->recipe.steps : 40;
    *m = (maker){.project = about,
                 .b = &m->builder,
                 .steps = is_main ? steps : 1 + steps / 6,
                 .max_depth = is_main ? 3 : 1};
    about->program->func = bl_func_new(module, name, signature);
    bl_value *params = bl_begin(m->b, about->program->func);
    m->b->verbatim = true;
    next_line(m);
    return params;
}

static void forget_varying(const bl_region *region) {
    for (uint32_t i = 0; i < region->param_count; i++) region->params[i]->varying = false;
    BL_EACH_INST (inst, region) {
        for (uint32_t i = 0; i < inst->result_count; i++) inst->results[i]->varying = false;
        for (uint32_t i = 0; i < inst->region_count; i++) forget_varying(inst->regions[i]);
    }
}

/* The checksum is the last result, and a kernel or a vector function stores it too. */
static void finish(maker *m, bool is_main) {
    bl_builder *b = m->b;
    bl_signature s = b->func->signature;
    bl_value results[TEST_MAX_VALUES];
    for (uint32_t i = 0; i + 1 < s.result_count; i++)
        results[i] = maker_without_nan(m, maker_pick(m, s.results[i], !m->element));
    maker_settle(m, 0);
    bl_value lane = m->lanes ? BL_OP(b, lane, NULL) : m->element, sum = m->checksum;
    if (is_main) bl_write(b, BL_OP_store, bl_buffer(b, bl_i32(b, TEST_CHECKSUMS), 0), lane, sum);
    if (m->lanes) sum = BL_OP(b, lanes_sum, BL_OP(b, xor, sum, BL_OP(b, imul, lane, bl_i32(b, 0x9e3779b1))));
    if (s.result_count) results[s.result_count - 1] = sum;
    bl_finish(b, bl_values_at(results, s.result_count));
    if (m->element) forget_varying(b->func->body);
}

static callee make_func(project *about, bool is_main) {
    maker function = {.project = about}, *m = &function;
    bool kernel = !about->width;
    bl_type params[8] = {BL_I32}, results[4];
    uint32_t param_count = 1 + below(m, 6), result_count = is_main && kernel ? 0 : 1 + below(m, 3);
    for (uint32_t i = 1; i < param_count; i++) params[i] = is_main ? maker_type(m) : maker_carried_type(m);
    for (uint32_t i = 0; i < result_count; i++) results[i] = i + 1 == result_count ? BL_I32 : maker_type(m);
    bool takes_local = !is_main && has(m, TEST_LOCALS) && has(m, TEST_LOCAL_VALUES) && chance(m, 40);
    params[param_count] = BL_MEM;
    bl_value *args = maker_begin(
        m, about, (bl_signature){params, results, param_count + takes_local, result_count}, is_main);
    m->lanes = !kernel && (is_main || chance(m, 50));
    m->b->width = m->lanes ? about->width : 1;
    m->checksum = bl_i32(m->b, 1);
    if (kernel) (m->element = args[0])->varying = true;
    for (uint32_t i = 0; i < param_count; i++) keep(m, args[i]);
    if (kernel || m->lanes) keep(m, maker_input(m, BL_I32, false));
    callee made = {.func = m->b->func};
    if (takes_local) {
        made.local = maker_local_shape(m);
        BL_APPEND(m->b->scratch, m->locals, (site){args[param_count], made.local.type, made.local.count});
    }
    make_steps(m, UINT32_MAX);
    finish(m, is_main);
    return made;
}

static void make_program(void *argument) {
    project *about = argument;
    uint32_t count = about->recipe.without & TEST_CALLS ? 0 : test_random(&about->state) % 3;
    for (; about->callee_count < count; about->callee_count++)
        about->callees[about->callee_count] = make_func(about, false);
    make_func(about, true);
}

void maker_run(test_program *p, project about, void (*make)(void *project)) {
    *p = (test_program){.seed = about.recipe.seed};
    about.program = p;
    about.state = p->seed;
    bl_status status = bl_protect(make, &about);
    for (uint32_t i = 0; status == BL_OK && i < p->module.funcs.count; i++)
        status = bl_func_verify(p->module.funcs.items[i], "the generator");
    if (status != BL_OK) FAIL("seed %" PRIu64 ": %s", p->seed, bl_last_error());
}

void test_kernel_new(test_program *p, test_recipe recipe) {
    maker_run(p, (project){.recipe = recipe}, make_program);
}

void test_vector_new(test_program *p, test_recipe recipe, uint32_t width) {
    CHECK(width > 0);
    maker_run(p, (project){.recipe = recipe, .width = width}, make_program);
}
