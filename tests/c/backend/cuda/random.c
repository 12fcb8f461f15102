/* Seeded random kernels, against the interpreter. */
#include "card.h"

#include "cfront/math_ir.h"
#include "passes/passes.h"
#include "support/program.h"

static void check_program(test_program *p) {
    bl_program *program = compile_func(p->func);
    for (uint64_t data = 0; data < 2; data++) {
        test_run want, got;
        test_run_new(&want, p, p->seed + data);
        test_run_new(&got, p, p->seed + data);
        test_run_elements(&want, p->func);
        card_trial t = {got.buffers,
                        TEST_BUFFER_COUNT,
                        {.end = TEST_ELEMENTS, .in_order = data},
                        .args = got.args + 1,
                        .skew = 8 * (p->seed % 3)};
        if (run_on_card(program, &t) != BL_OK) FAIL("seed %lu: %s", p->seed, bl_last_error());
        got.launch.fault = t.fault;
        test_runs_match(&want, &got);
        test_run_clear(&want);
        test_run_clear(&got);
    }
    bl_program_free(program);
    test_program_clear(p);
}

TEST(random_kernels_agree_with_the_interpreter) {
    for (uint64_t seed = 0; seed < seed_count(100); seed++) {
        test_program p;
        uint32_t without = TEST_MATH | TEST_CALLS | TEST_LOCAL_VALUES;
        test_kernel_new(&p, (test_recipe){.seed = seed, .without = without, .faults = seed % 2});
        check_program(&p);
    }
}

static bl_module math;

static void legalise(void *func) { bl_legalise(func, &math, true); }

TEST(random_legalised_kernels_agree_with_the_interpreter) {
    parse(&math, bl_math_ir);
    for (uint64_t seed = 0; seed < seed_count(40); seed++) {
        test_program p;
        test_kernel_new(&p, (test_recipe){.seed = seed, .without = TEST_LOCAL_VALUES, .faults = seed % 2});
        CHECK_OK(bl_protect(legalise, p.func));
        check_program(&p);
    }
    bl_module_clear(&math);
}
