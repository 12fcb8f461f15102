/* Signatures, places and builtins: what the importer promises those who call kernel C. */
#include "ir/eval.h"
#include "support.h"

#include <math.h>
#include <string.h>

static bl_module imported(void) {
    bl_module module = {0};
    CHECK_OK(import_kernel(&module, "interface"));
    return module;
}

static void check_types(const bl_type *types, uint32_t count, const char *wanted) {
    bl_text text = {0};
    for (uint32_t i = 0; i < count; i++) bl_text_printf(&text, "%s%s", i ? " " : "", bl_type_name(types[i]));
    assert_string_equal(text.data, wanted);
    bl_text_clear(&text);
}

static void check_signature(const bl_func *func, const char *params, const char *results) {
    CHECK(func);
    check_types(func->signature.params, func->signature.param_count, params);
    check_types(func->signature.results, func->signature.result_count, results);
}

#define RECORD "f32 f32 f32 i8 i16 f64 i16 f64 mem i32"

TEST(signatures_are_scalars_in_order_without_padding) {
    bl_module module = imported();
    check_signature(defined(&module, "record.pass_on"), "bool " RECORD " f32 f32 f32", RECORD);
    check_signature(bl_module_find(&module, "other.half"), RECORD " bool", RECORD);
    check_signature(bl_module_find(&module, "respace"), "i8 i8 f32", "i8 i8 f32");
    bl_module_clear(&module);
}

TEST(a_declaration_is_defined_by_another_file) {
    bl_module module = imported();
    CHECK(!bl_module_find(&module, "other.half")->body);
    CHECK_OK(import_kernel(&module, "other_half"));
    float data[] = {0, 0, 10};
    uint64_t one = bits_of(1), two = bits_of(2), weight = bl_bits_of_double(BL_F64, 0.1), got[10];
    uint64_t args[] = {false, one, one, two, 0, 7, weight, 8, 0, 1, 4, one, two, 0};
    CHECK_OK(run(got, defined(&module, "record.pass_on"), args, &(bl_span){data, sizeof data}, 1));
    uint64_t want[] = {bits_of(11), bits_of(21), two, 1, 7, weight, 7, weight, 1, 8};
    assert_memory_equal(got, want, sizeof want);
    bl_module_clear(&module);
}

TEST(a_label_may_be_the_name_of_a_static_function) {
    bl_module module = imported();
    uint64_t got = 0;
    CHECK_OK(run(&got, defined(&module, "twice"), (uint64_t[]){bits_of(3)}, NULL, 0));
    CHECK(got == bits_of(6));
    bl_module_clear(&module);
}

static int count_ops(const bl_func *func, bl_op op, bl_type type) {
    int count = 0;
    BL_EACH_INST (inst, func->body)
        if (inst->op == op)
            count += (bl_op_is(op, BL_IS_ACCESS) ? bl_access_type(inst) : inst->results[0]->type) == type;
    return count;
}

TEST(floats_are_moved_as_floats) {
    bl_module module = imported();
    CHECK(count_ops(defined(&module, "copy_row"), BL_OP_store, BL_F32) == 3);
    CHECK(count_ops(defined(&module, "move_row"), BL_OP_store, BL_F32) == 3);
    CHECK(count_ops(defined(&module, "clear_row"), BL_OP_store, BL_F32) == 3);
    CHECK(count_ops(defined(&module, "set_component"), BL_OP_store, BL_F32) == 1);
    bl_module_clear(&module);
}

TEST(an_index_is_the_pointers_own_plus_the_subscript) {
    bl_module module = imported();
    const bl_region *body = defined(&module, "element")->body;
    bl_value index = body->last->args[BL_ARG_INDEX];
    CHECK(bl_is_result_of(index, BL_OP_iadd) && index->inst->args[1] == body->params[2]);
    CHECK(bl_region_size(body) == 3);
    bl_module_clear(&module);
}

static void check_places(const bl_region *region) {
    BL_EACH_INST (inst, region) {
        CHECK(inst->place.line > 0);
        assert_string_equal(inst->place.file, "tests/c/cfront/kernels/interface.c");
        for (uint32_t i = 0; i < inst->region_count; i++) check_places(inst->regions[i]);
    }
}

TEST(instructions_and_faults_have_places) {
    bl_module module = imported();
    for (uint32_t i = 0; i < module.funcs.count; i++)
        if (module.funcs.items[i]->body) check_places(module.funcs.items[i]->body);
    float data[2] = {0};
    uint64_t got = 0;
    bl_span span = {data, sizeof data};
    CHECK_FAILS(run(&got, defined(&module, "element"), (uint64_t[]){1, 4, 1}, &span, 1), BL_OUT_OF_RANGE,
                "kernels/interface.c:");
    CHECK_FAILS(run(&got, defined(&module, "through_null"), (uint64_t[]){false, 1, 0}, &span, 1),
                BL_OUT_OF_RANGE, "kernels/interface.c:");
    bl_module_clear(&module);
}

TEST(builtins_are_operations) {
    bl_module module = imported();
    const bl_func *func = defined(&module, "use_builtins");
    float rows[] = {9, 9, 9, 0, 2, 3, 9, 9, 9, 9}, sums[] = {1, 1, 1, 1};
    int32_t counter = 5;
    uint64_t got = 0;
    bl_span buffers[] = {{rows, sizeof rows}, {sums, sizeof sums}, {&counter, sizeof counter}};
    CHECK_OK(run(&got, func, (uint64_t[]){1, 2, 3}, buffers, 3));
    CHECK(got == 325 && counter == 7 && sums[0] == 1 && sums[1] == 1 && sums[2] == 3 && sums[3] == 4);
    CHECK(count_ops(func, BL_OP_detach, BL_F32) == 3 && count_ops(func, BL_OP_lanes_max, BL_I32) == 1);
    BL_EACH_INST (inst, func->body) {
        if (inst->op == BL_OP_load) CHECK(bl_mem_flags(inst->args[BL_ARG_MEM]) == BL_READ_ONLY);
        if (inst->op == BL_OP_accumulate) CHECK(bl_mem_flags(inst->args[BL_ARG_MEM]) == BL_PRIVATE);
    }
    bl_module_clear(&module);
}

TEST(libm_calls_are_operations) {
    bl_module module = imported();
    const bl_func *func = defined(&module, "use_libm");
    for (bl_op op = 0; op < BL_OP_COUNT; op++)
        if (bl_op_is(op, BL_IS_MATH))
            CHECK(count_ops(func, op, BL_F32) == 1 && count_ops(func, op, BL_F64) == 1);
    bl_module_clear(&module);
}
