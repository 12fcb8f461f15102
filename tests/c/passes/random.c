/* Random kernels, run element by element in the interpreter, are the judge of every pass. */
#include "support.h"

#include "backend/backend.h"
#include "ir/interpret.h"
#include "passes/passes.h"
#include "support/program.h"

#include <stdlib.h>

static const uint32_t widths[] = {1, 4, 8, 16};

/* $SEEDS multiplies the number of programs, for a longer hunt. */
static uint64_t seeds(uint64_t usual) {
    const char *factor = getenv("SEEDS");
    return usual * (factor ? strtoull(factor, NULL, 10) : 1);
}

static void promote(bl_func *func) { bl_pass_promote(func); }

TEST(each_pass_keeps_every_bit) {
    void (*const passes[])(bl_func *) = {bl_pass_inline, bl_pass_fold,     promote,
                                         bl_pass_dce,    bl_pass_coalesce, bl_optimise};
    for (uint64_t seed = 0; seed < seeds(120); seed++) {
        test_program p;
        test_run before;
        test_kernel_new(&p, (test_recipe){.seed = seed});
        test_run_new(&before, &p, seed);
        test_run_elements(&before, p.func);
        for (size_t i = 0; i < BL_COUNT(passes); i++) {
            test_run after;
            test_run_new(&after, &p, seed);
            CHECK_OK(run_pass(passes[(i + seed) % BL_COUNT(passes)], p.func));
            test_run_elements(&after, p.func);
            test_runs_match(&before, &after);
            test_run_clear(&after);
        }
        test_run_clear(&before);
        test_program_clear(&p);
    }
}

/* With a NULL target, in the interpreter. */
static void run_vector(test_run *run, bl_func *func, const bl_target *target) {
    uint64_t args[TEST_MAX_VALUES + 1] = {0, TEST_ELEMENTS};
    for (int i = 1; i < TEST_MAX_VALUES; i++) args[i + 1] = run->args[i];
    if (!target) {
        CHECK_OK(bl_interpret(NULL, func, args, &run->launch));
        return;
    }
    bl_program *program;
    CHECK_OK(bl_program_compile(&program, target, &func, 1, (bl_span){0}, NULL));
    CHECK_OK(bl_program_run(NULL, program, 0, args, &run->launch));
    bl_program_free(program);
}

/* Gives whether it was `twice` and got a loop for whole vectors. Only short kernels are straight enough. */
static bool check_vectorised(uint64_t seed, uint32_t width, const bl_target *target, bool twice) {
    test_program p;
    test_run scalar, vector;
    test_recipe recipe = {.seed = seed, .without = TEST_LOCAL_VALUES};
    if (twice) recipe.steps = 12, recipe.without |= TEST_LOCALS | TEST_TAPES;
    test_kernel_new(&p, recipe);
    test_run_new(&scalar, &p, seed), test_run_new(&vector, &p, seed);
    test_run_elements(&scalar, p.func);
    bl_func *wide;
    CHECK_OK(legalise(p.func));
    CHECK_OK((twice ? vectorise_twice : vectorise)(&wide, p.func, width));
    bool is_doubled = count_ops(wide, BL_OP_origin, 0) == 2;
    run_vector(&vector, wide, target);
    test_runs_match(&scalar, &vector);
    test_run_clear(&scalar), test_run_clear(&vector);
    test_program_clear(&p);
    return is_doubled;
}

TEST(vectorising_keeps_every_bit) {
    for (uint64_t seed = 0; seed < seeds(200); seed++) check_vectorised(seed, widths[seed % 4], NULL, false);
}

TEST(a_loop_for_whole_vectors_keeps_every_bit) {
    bl_target target;
    CHECK_OK(bl_target_find(&target, NULL));
    uint32_t doubled = 0;
    for (uint64_t seed = 0; seed < seeds(150); seed++)
        doubled += check_vectorised(seed, 4U << seed % 4, seed % 5 ? NULL : &target, true);
    CHECK(doubled > 20);
}

TEST(vectorised_machine_code_keeps_every_bit) {
    static const char *const isas[] = {"avx512", "avx2", "sse4", "neon"};
    uint64_t seed = 1000;
    for (size_t i = 0; i < BL_COUNT(isas); i++) {
        bl_target target;
        if (bl_target_find(&target, isas[i]) != BL_OK) continue;
        for (uint64_t n = 0; n < seeds(12); n++, seed++)
            check_vectorised(seed, widths[seed % 4], &target, false);
    }
    CHECK(seed > 1000);
}
