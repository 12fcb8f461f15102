/* Seeded random programs, against the interpreter. */
#include "judge.h"

#include "support/program.h"

enum { UNCOMPILABLE = TEST_MATH | TEST_CALLS | TEST_LOCAL_VALUES };

static void run_compiled(test_run *run, const bl_program *program, bool is_kernel) {
    for (uint32_t element = 0; element < (is_kernel ? TEST_ELEMENTS : 1); element++) {
        if (is_kernel) run->args[0] = run->launch.origin = element;
        CHECK_OK(bl_program_run(run->results, program, 0, run->args, &run->launch));
    }
}

static void check_program(test_program *p, bool is_kernel) {
    bl_target targets[MOST_TARGETS];
    for (size_t i = 0, count = all_targets(targets); i < count; i++) {
        bl_program *program = NULL;
        if (bl_program_compile(&program, &targets[i], &p->func, 1, (bl_span){0}, NULL) != BL_OK)
            FAIL("seed %lu on %s: %s", p->seed, targets[i].isa, bl_last_error());
        for (uint64_t data = 0; data < 3; data++) {
            test_run want, got;
            test_run_new(&want, p, p->seed + data);
            test_run_new(&got, p, p->seed + data);
            (is_kernel ? test_run_elements : test_run_once)(&want, p->func);
            run_compiled(&got, program, is_kernel);
            test_runs_match(&want, &got);
            test_run_clear(&want);
            test_run_clear(&got);
        }
        bl_program_free(program);
    }
    test_program_clear(p);
}

TEST(random_scalar_kernels_agree_with_the_interpreter) {
    for (uint64_t seed = 0; seed < seed_count(8); seed++) {
        test_program p;
        test_kernel_new(&p, (test_recipe){.seed = seed, .without = UNCOMPILABLE, .faults = seed % 2});
        check_program(&p, true);
    }
}

TEST(random_vector_functions_agree_with_the_interpreter_at_every_width) {
    static const uint32_t widths[] = {1, 4, 8, 16, 2, 4, 8, 16, 32, 4, 8, 16, 64};
    for (uint64_t seed = 0; seed < seed_count(BL_COUNT(widths)); seed++) {
        test_program p;
        test_recipe recipe = {.seed = seed, .without = UNCOMPILABLE, .faults = seed % 3 == 0};
        test_vector_new(&p, recipe, widths[seed % BL_COUNT(widths)]);
        check_program(&p, false);
    }
}
