/* Random programs through the text form and the folder, and the generators' own promises. */
#include "effort.h"
#include "ir/copy.h"
#include "ir/eval.h"
#include "ir/text.h"
#include "ir/verify.h"
#include "support/harness.h"
#include "support/program.h"

#include <inttypes.h>
#include <math.h>

/* Seeds take turns at making a kernel and a vector function. */
static bool is_kernel(uint64_t seed) { return seed % 2 == 0; }

static void make(test_program *p, uint64_t seed) {
    test_recipe recipe = {.seed = seed, .faults = seed % 3 == 0};
    if (is_kernel(seed)) test_kernel_new(p, recipe);
    else test_vector_new(p, recipe, 1U << seed % 7);
}

static void start_and_run(test_run *run, const test_program *p, const bl_func *func) {
    test_run_new(run, p, p->seed);
    is_kernel(p->seed) ? test_run_elements(run, func) : test_run_once(run, func);
}

static void match_and_clear(test_run *a, test_run *b) {
    test_runs_match(a, b);
    test_run_clear(a);
    test_run_clear(b);
}

TEST(printed_programs_parse_back_and_run_alike) {
    for (uint64_t seed = 0; seed < test_effort(100); seed++) {
        test_program p;
        make(&p, seed);
        bl_text first = {0}, second = {0};
        bl_module parsed = {0};
        bl_module_print(&first, &p.module);
        CHECK_OK(bl_module_parse(&parsed, "printed", first.data, first.size));
        for (uint32_t i = 0; i < parsed.funcs.count; i++)
            CHECK_OK(bl_func_verify(parsed.funcs.items[i], "parse"));
        bl_module_print(&second, &parsed);
        assert_string_equal(first.data, second.data);
        test_run before, after;
        start_and_run(&before, &p, p.func);
        start_and_run(&after, &p, bl_module_find(&parsed, p.func->name));
        match_and_clear(&before, &after);
        bl_text_clear(&first);
        bl_text_clear(&second);
        bl_module_clear(&parsed);
        test_program_clear(&p);
    }
}

static void fold_module(void *argument) {
    bl_module *module = argument;
    for (uint32_t i = 0; i < module->funcs.count; i++) {
        bl_rewrite(module->funcs.items[i], NULL, NULL);
        bl_must(bl_func_verify(module->funcs.items[i], "folding"));
    }
}

TEST(folding_changes_no_bit) {
    size_t size_before = 0, size_after = 0;
    for (uint64_t seed = 0; seed < test_effort(300); seed++) {
        test_program p;
        make(&p, seed);
        test_run before, after;
        start_and_run(&before, &p, p.func);
        size_before += bl_region_size(p.func->body);
        for (int round = 0; round < 2; round++)
            if (bl_protect(fold_module, &p.module) != BL_OK)
                FAIL("seed %" PRIu64 ": %s", seed, bl_last_error());
        size_after += bl_region_size(p.func->body);
        start_and_run(&after, &p, p.func);
        match_and_clear(&before, &after);
        test_program_clear(&p);
    }
    CHECK(size_after < size_before * 9 / 10);
}

TEST(a_kernels_elements_may_run_in_any_order) {
    for (uint64_t seed = 0; seed < test_effort(100); seed += 2) {
        test_program p;
        make(&p, seed);
        test_run forwards, backwards;
        start_and_run(&forwards, &p, p.func);
        test_run_new(&backwards, &p, seed);
        for (uint32_t element = TEST_ELEMENTS; element-- > 0;) {
            backwards.args[0] = backwards.launch.origin = element;
            test_run_once(&backwards, p.func);
        }
        match_and_clear(&forwards, &backwards);
        test_program_clear(&p);
    }
}

static void note_ops(bool *seen, const bl_region *region) {
    BL_EACH_INST (inst, region) {
        seen[inst->op] = true;
        for (uint32_t i = 0; i < inst->region_count; i++) note_ops(seen, inst->regions[i]);
    }
}

TEST(programs_use_every_operation_and_fault_only_when_asked) {
    bool seen[BL_OP_COUNT] = {0};
    uint32_t faults = 0;
    for (uint64_t seed = 0; seed < test_effort(150); seed++) {
        test_program p;
        make(&p, seed);
        note_ops(seen, p.func->body);
        test_run run;
        start_and_run(&run, &p, p.func);
        if (run.launch.fault.happened && seed % 3) FAIL("seed %" PRIu64 " faults", seed);
        faults += run.launch.fault.happened;
        test_run_clear(&run);
        test_program_clear(&p);
    }
    CHECK(faults > 10);
    for (int op = 0; op < BL_OP_COUNT; op++)
        if (!seen[op] && !bl_op_is(op, BL_IS_RAW)) FAIL("no program uses %s", bl_ops[op].name);
}

static double slope(test_run *run, const bl_func *func, double step) {
    uint64_t centre = run->args[0];
    double ends[2];
    for (int side = 0; side < 2; side++) {
        run->args[0] = bl_bits_of_double(BL_F64, bl_double_of_bits(BL_F64, centre) + (side ? step : -step));
        test_run_once(run, func);
        ends[side] = bl_double_of_bits(BL_F64, run->results[0]);
    }
    run->args[0] = centre;
    return (ends[1] - ends[0]) / (2 * step);
}

TEST(smooth_functions_have_settled_slopes) {
    uint64_t sloped = 0;
    for (uint64_t seed = 0; seed < test_effort(200); seed++) {
        test_program p;
        test_smooth_new(&p, (test_recipe){.seed = seed});
        test_run run;
        test_run_new(&run, &p, seed);
        double coarse = slope(&run, p.func, 1e-5), fine = slope(&run, p.func, 1e-6);
        if (!(fabs(coarse - fine) < 1e-6) || run.launch.fault.happened)
            FAIL("seed %" PRIu64 ": slopes %.9g and %.9g", seed, coarse, fine);
        sloped += fabs(fine) > 1e-4;
        test_run_clear(&run);
        test_program_clear(&p);
    }
    assert_in_range(sloped, test_effort(200) * 3 / 4, test_effort(200));
}
