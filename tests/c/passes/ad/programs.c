/* The programs in programs/, which do what random ones do not, against finite differences. */
#include "subject.h"

#include "ir/text.h"

#include <math.h>
#include <string.h>

static void check_program(const char *name, uint32_t duals, int order) {
    double total = 0;
    for (uint64_t seed = 0; seed < 8; seed++) {
        bl_module module = {0};
        subject s = subject_new(&module, parse_file(&module, name), seed);
        s.duals = duals;
        total += fabs(check_derivatives(&s, seed < 4 ? order : 1));
        bl_module_clear(&module);
    }
    CHECK(total > 0.1);
}

TEST(memory_can_be_overwritten_and_added_to) { check_program("overwrite", 0, 3); }
TEST(duals_can_be_read_and_written) { check_program("duals", 1 << 1 | 1 << 2, 1); }
TEST(counters_run_backwards) { check_program("counters", 0, 2); }
TEST(values_can_pass_through_a_tape) { check_program("stack", 0, 3); }
TEST(functions_can_be_recursive) { check_program("recursion", 0, 2); }
TEST(a_local_can_be_cleared_as_integers) { check_program("cleared", 0, 2); }

TEST(a_derivative_uses_up_one_dual) {
    for (mode m = FORWARD; m <= REVERSE; m++) {
        bl_module module = {0};
        subject s = subject_new(&module, parse_file(&module, "nested_duals"), 1);
        s.duals = 1 << 1;
        check_derivatives(&s, 1);
        subject d = derived(&s, m);
        d.duals = 1 << 1 | 1 << 5;
        CHECK(fabs(check_derivatives(&d, 1)) > 0.01);
        bl_module_clear(&module);
    }
}

TEST(the_function_itself_is_left_alone) {
    bl_module module = {0};
    subject s = subject_new(&module, parse_file(&module, "recursion"), 1);
    bl_text before = {0}, after = {0};
    bl_module_print(&before, &module);
    derived(&s, FORWARD);
    derived(&s, REVERSE);
    bl_module_print(&after, &module);
    CHECK(after.size > before.size && memcmp(before.data, after.data, before.size) == 0);
    bl_text_clear(&before);
    bl_text_clear(&after);
    bl_module_clear(&module);
}

typedef struct attempt {
    const subject *s;
    mode mode;
} attempt;

static bl_status derive_and_release(void *user) {
    const attempt *a = user;
    bl_module module = {0};
    bl_func *d;
    bl_status status = try_derive(&d, &module, a->mode, a->s->func, a->s->active);
    CHECK((status == BL_OK) == (module.funcs.count > 0));
    bl_module_clear(&module);
    return status;
}

TEST(differentiating_survives_any_failed_allocation) {
    const char *names[] = {"stack", "overwrite", "recursion"};
    const size_t strides[] = {1, 7, 101};
    for (size_t i = 0; i < BL_COUNT(names); i++) {
        bl_module module = {0};
        subject s = subject_new(&module, parse_file(&module, names[i]), 0);
        for (mode m = FORWARD; m <= REVERSE; m++)
            test_fail_each_allocation(derive_and_release, &(attempt){&s, m}, strides[i]);
        bl_module_clear(&module);
    }
}
