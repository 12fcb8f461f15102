/* What derivatives cost: no code for what is inactive, and no tape that is not needed. */
#include "subject.h"

#include "ir/eval.h"

#include <math.h>

TEST(an_inactive_computation_costs_nothing) {
    const char *names[] = {"overwrite", "counters", "stack", "recursion"};
    for (size_t i = 0; i < BL_COUNT(names); i++)
        for (mode m = FORWARD; m <= REVERSE; m++) {
            bl_module module = {0};
            bl_func *f = parse_file(&module, names[i]);
            uint32_t count = module.funcs.count;
            bl_func *d = derive(&module, m, f, NULL);
            optimise(f);
            CHECK(module.funcs.count == count + 1);
            CHECK(bl_region_size(d->body) == bl_region_size(f->body));
            bl_module_clear(&module);
        }
}

TEST(what_only_steers_costs_nothing) {
    for (mode m = FORWARD; m <= REVERSE; m++) {
        bl_module module = {0};
        bl_func *f = parse(&module, "func @f(%x: f32) -> f32 {\n"
                                    "  %big: f32 = loop (%a: f32 = %x) {\n"
                                    "    %b: f32 = exp %a\n"
                                    "    %again: bool = lt %b, 100.0\n"
                                    "    yield %again, %b\n"
                                    "  }\n"
                                    "  %step: f32 = floor %big\n"
                                    "  %r: f32 = add %x, %step\n"
                                    "  return %r\n}\n");
        CHECK(bl_region_size(derive(&module, m, f, (bool[]){true})->body) == bl_region_size(f->body));
        bl_module_clear(&module);
    }
}

TEST(shading_needs_no_tape_and_one_accumulate) {
    bl_module module = {0};
    bl_func *f = parse_file(&module, "shading"), *d = derive(&module, REVERSE, f, NULL);
    optimise(d);
    CHECK(count_ops(d->body, BL_OP_push) + count_ops(d->body, BL_OP_local) == 0);
    CHECK(count_ops(d->body, BL_OP_dual) == 0);
    CHECK(count_ops(d->body, BL_OP_loop) == 1 && count_ops(d->body, BL_OP_cos) == 1);
    CHECK(count_ops(d->body, BL_OP_mulz) == 1 && count_ops(d->body, BL_OP_accumulate) == 1);
    CHECK(bl_access_count(find_op(d->body, BL_OP_accumulate)) == 3);
    CHECK(find_op(d->body, BL_OP_switch)->result_count == 3);

    union {
        outcome out;
        struct {
            uint64_t results[MAX_VALUES];
            float buffers[BUFFER_COUNT][2 * BUFFER_LENGTH];
        };
    } memory = {0};
    memory.buffers[1][0] = 0.75F;
    run(&memory.out, d, (uint64_t[]){0, 8, bl_bits_of_double(BL_F32, 0.5), bl_bits_of_double(BL_F32, 2), 0});
    for (uint32_t i = 0; i < 2 * BUFFER_LENGTH; i++)
        CHECK(fabs(memory.buffers[5][i] - (i == 9 || i == 11 ? 2 * cos(0.75) : 0)) < 1e-6);
    bl_module_clear(&module);
}

TEST(a_sum_over_read_only_memory_needs_no_tape) {
    bl_module module = {0};
    bl_func *f = parse(&module, "func @f(%n: i32) -> f64 {\n"
                                "  %plain: mem = buffer read_only 1\n"
                                "  %shadow: mem = buffer private 5\n"
                                "  %data: mem = dual %plain, %shadow\n"
                                "  %end: i32, %r: f64 = loop (%i: i32 = 0, %sum: f64 = 0.0:f64) {\n"
                                "    %at: i32 = imul %i, 2\n"
                                "    %a: f64, %b: f64 = load %data[%at]\n"
                                "    %more: f64 = fma %a, %b, %sum\n"
                                "    %next: i32 = iadd %i, 1\n"
                                "    %again: bool = ult %i, %n\n"
                                "    yield %again, %next, %more\n"
                                "  }\n"
                                "  return %r\n}\n");
    CHECK(count_ops(derive(&module, REVERSE, f, NULL)->body, BL_OP_push) == 0);
    subject s = subject_new(&module, f, 0);
    s.args[0] = 5;
    s.duals = 1 << 1;
    check_derivatives(&s, 1);
    bl_module_clear(&module);
}

TEST(each_level_of_loops_pushes_last_on_a_tape_of_its_own) {
    bl_module module = {0};
    subject s = subject_new(&module, parse_file(&module, "counters"), 0);
    const bl_region *outer = find_op(derived(&s, REVERSE).func->body, BL_OP_loop)->regions[0];
    const bl_region *inner = find_op(outer, BL_OP_loop)->regions[0];
    CHECK(count_ops(outer, BL_OP_push) == 2 && outer->last->op == BL_OP_push &&
          inner->last->op == BL_OP_push);
    CHECK(outer->last->bits % BL_TAPE_COUNT != inner->last->bits % BL_TAPE_COUNT);
    bl_module_clear(&module);
}
