/* Seeded random programs: branches, loops, calls, locals and buffers, nested in every way. */
#include "subject.h"

#include "ir/copy.h"
#include "ir/eval.h"
#include "ir/verify.h"
#include "passes/passes.h"
#include "support/program.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { SHADOW = TEST_F64S + 4, OUTPUT = 16 };

/* $AD_SEEDS multiplies the number of programs, for a longer hunt. */
static uint64_t seeds(uint64_t count) {
    const char *factor = getenv("AD_SEEDS");
    return factor ? count * strtoull(factor, NULL, 10) : count;
}

/* It also cuts floats and pointers from the kernels' checksums, for which they would all be refused. */
static bool give_shadow(bl_copier *c, const bl_inst *inst) {
    if (inst->op == BL_OP_bitcast || inst->op == BL_OP_handle) {
        c->map[inst->results[0]->id] = bl_zero(c->b, inst->results[0]->type);
        return true;
    }
    if (inst->op != BL_OP_buffer) return false;
    bl_copy_inst(c, inst);
    bl_value *mem = &c->map[inst->results[0]->id];
    *mem = BL_OP(c->b, dual, *mem, bl_buffer(c->b, bl_i32(c->b, SHADOW), BL_PRIVATE));
    return true;
}

static void give_shadows(void *argument) {
    const bl_module *module = argument;
    for (uint32_t i = 0; i < module->funcs.count; i++) bl_rewrite(module->funcs.items[i], give_shadow, NULL);
}

/* Some have an active buffer, and some an inactive parameter. */
static subject random_subject(test_program *p, uint64_t seed, uint32_t steps) {
    test_smooth_new(p, (test_recipe){.seed = seed, .steps = steps});
    subject s = subject_new(&p->module, p->func, seed);
    if (seed % 2) {
        CHECK_OK(bl_protect(give_shadows, &p->module));
        s.duals = 1 << TEST_F64S;
    }
    if (seed % 3 == 0) s.active[0] = false;
    return s;
}

static void check_programs(uint64_t first, uint64_t count, uint32_t steps, int order) {
    uint64_t flat = 0;
    for (uint64_t seed = first; seed < first + count; seed++) {
        test_program p;
        subject s = random_subject(&p, seed, steps);
        flat += fabs(check_derivatives(&s, order)) < 1e-5;
        test_program_clear(&p);
    }
    CHECK(flat < count / 2);
}

TEST(random_programs_match_finite_differences) { check_programs(0, seeds(200), 40, 1); }
TEST(long_random_programs_match_finite_differences) { check_programs(1000000, seeds(15), 200, 1); }
TEST(second_derivatives_of_random_programs_match) { check_programs(2000000, seeds(50), 40, 2); }
TEST(third_derivatives_of_random_programs_match) { check_programs(3000000, seeds(8), 20, 3); }

/* These use every operation and type, and are not smooth. */
TEST(any_program_gets_a_valid_derivative_or_a_refusal) {
    uint64_t accepted = 0, count = seeds(80);
    for (uint64_t seed = 0; seed < count; seed++) {
        test_program p;
        test_kernel_new(&p,
                        (test_recipe){.seed = seed, .steps = 25, .without = seed % 4 ? TEST_MEM_VALUES : 0});
        CHECK_OK(bl_protect(give_shadows, &p.module));
        bool active[MAX_VALUES] = {0};
        for (uint32_t i = 0; i < p.func->signature.param_count; i++)
            active[i] = bl_is_float(p.func->signature.params[i]);
        for (mode m = FORWARD; m <= REVERSE; m++) {
            bl_func *d;
            bl_status status = try_derive(&d, &p.module, m, p.func, active);
            if (status == BL_OK) CHECK_OK(bl_func_verify(d, "differentiation"));
            else CHECK_FAILS(status, BL_UNSUPPORTED, "cannot differentiate");
            accepted += status == BL_OK;
        }
        test_program_clear(&p);
    }
    CHECK(accepted > count);
}

/* Gives each element integers of its own, and so its own trips and branches, and stores every result. */
static void build_kernel(void *argument) {
    subject *s = argument;
    bl_signature signature = s->func->signature;
    bl_func *kernel = bl_func_new(s->module, "kernel", (bl_signature){(bl_type[]){BL_I32}, NULL, 1, 0});
    bl_builder b;
    bl_value element = bl_begin(&b, kernel)[0], args[MAX_VALUES];
    for (uint32_t i = 0; i < signature.param_count; i++) {
        args[i] = bl_constant(&b, signature.params[i], s->args[i]);
        if (signature.params[i] == BL_I32) args[i] = BL_OP(&b, iadd, element, args[i]);
    }
    bl_values results = bl_inline(&b, s->func, bl_values_at(args, signature.param_count), NULL, NULL);
    for (uint32_t i = 0; i < results.count; i++)
        bl_write(&b, BL_OP_store, bl_buffer(&b, bl_i32(&b, OUTPUT + i % 16), 0), element, results.items[i]);
    bl_finish(&b, BL_NO_VALUES);
    bl_optimise(kernel);
    s->func = kernel;
}

static void vectorise(void *argument) {
    subject *s = argument;
    s->func = bl_vectorise(s->module, "vector", s->func, 8);
}

static void check_lanes(subject s) {
    enum { ELEMENTS = 13 };
    outcome scalar = {0};
    for (uint32_t i = 0; i < BUFFER_LENGTH; i++) scalar.buffers[TEST_F64S][i] = sin(i);
    outcome vector = scalar;
    CHECK_OK(bl_protect(build_kernel, &s));
    for (uint64_t element = 0; element < ELEMENTS; element++) run(&scalar, s.func, &element);
    CHECK_OK(bl_protect(vectorise, &s));
    CHECK_OK(bl_func_verify(s.func, "vectorise"));
    run(&vector, s.func, (uint64_t[]){0, ELEMENTS});
    for (uint32_t h = 0; h < BUFFER_COUNT; h++)
        for (uint32_t i = 0; i < BUFFER_LENGTH; i++) {
            double x = vector.buffers[h][i], y = scalar.buffers[h][i];
            if (!(fabs(x - y) <= (h == SHADOW ? 1e-12 : 0))) /* lanes add to the shadow in another order */
                FAIL("seed %" PRIu64 ": buffer %u has %.17g at %u, not %.17g", s.seed, h, x, i, y);
        }
}

TEST(lanes_that_diverge_share_the_tapes) {
    size_t pushes = 0;
    for (uint64_t seed = 0; seed < seeds(100); seed++) {
        test_program p;
        subject s = random_subject(&p, 4000000 + seed, 60), d = derived(&s, REVERSE);
        pushes += count_ops(d.func->body, BL_OP_push);
        check_lanes(d);
        if (seed % 4 == 0) check_lanes(derived(&d, REVERSE));
        test_program_clear(&p);
    }
    CHECK(pushes > seeds(100));
}

TEST(lanes_that_loop_in_different_branches_share_the_tapes) {
    bl_module module = {0};
    subject s = subject_new(&module, parse_file(&module, "divergent"), 0), d = derived(&s, REVERSE);
    CHECK(fabs(check_derivatives(&s, 2)) > 1e-5);
    check_lanes(d);
    check_lanes(derived(&d, FORWARD));
    check_lanes(derived(&d, REVERSE));
    bl_module_clear(&module);
}
