/* The regions that come out: what later passes rely on, and what would cost time in every lane. */
#include "support.h"

#include <string.h>

static bl_module imported(void) {
    bl_module module = {0};
    CHECK_OK(import_kernel(&module, "shapes"));
    return module;
}

static int count_inside(const bl_region *region, bl_op op) {
    int count = 0;
    BL_EACH_INST (inst, region) {
        count += inst->op == op;
        for (uint32_t i = 0; i < inst->region_count; i++) count += count_inside(inst->regions[i], op);
    }
    return count;
}

static const bl_inst *top_level(const bl_region *region, bl_op op) {
    BL_EACH_INST (inst, region)
        if (inst->op == op) return inst;
    FAIL("no %s at this level", bl_ops[op].name);
}

static const bl_inst *loop_of(const bl_module *module, const char *name) {
    return top_level(defined(module, name)->body, BL_OP_loop);
}

static bool traces_on_every_trip(const bl_inst *loop) {
    BL_EACH_INST (inst, loop->regions[0])
        if (inst->op == BL_OP_call && strcmp(inst->callee->name, "trace") == 0) return true;
    return false;
}

TEST(a_call_on_every_trip_is_at_the_top_of_its_loop) {
    bl_module module = imported();
    CHECK(traces_on_every_trip(loop_of(&module, "walk")));
    CHECK(traces_on_every_trip(loop_of(&module, "counted")));
    CHECK(traces_on_every_trip(loop_of(&module, "flagged")));
    CHECK(traces_on_every_trip(loop_of(&module, "declared_inside")));
    bl_module_clear(&module);
}

TEST(a_loop_carries_only_its_variables) {
    bl_module module = imported();
    const bl_inst *walk = loop_of(&module, "walk");
    CHECK(walk->arg_count == 7 && !walk->next);
    CHECK(loop_of(&module, "counted")->arg_count == 1);
    CHECK(loop_of(&module, "declared_inside")->arg_count == 0);
    CHECK(loop_of(&module, "summed")->arg_count == 2);
    const bl_inst *found = loop_of(&module, "found_inside");
    CHECK(found->arg_count == 1 && found->args[0]->kind == BL_UNDEFINED);
    bl_module_clear(&module);
}

TEST(no_call_is_duplicated_and_breaks_need_no_second_test) {
    bl_module module = imported();
    const bl_region *walk = defined(&module, "walk")->body, *tail = defined(&module, "shared_tail")->body;
    CHECK(count_inside(walk, BL_OP_call) == 8 && count_inside(walk, BL_OP_if) == 3);
    CHECK(count_inside(tail, BL_OP_call) == 5);
    bl_module_clear(&module);
}

TEST(flags_stay_bool) {
    bl_module module = imported();
    const bl_region *body = defined(&module, "flagged")->body;
    CHECK(count_inside(body, BL_OP_convert) + count_inside(body, BL_OP_uconvert) == 0);
    bl_module_clear(&module);
}

TEST(a_switch_stays_a_switch) {
    bl_module module = imported();
    const bl_region *body = defined(&module, "dispatch")->body;
    CHECK(body->first == body->last && body->first->op == BL_OP_switch && body->first->region_count == 4);
    bl_module_clear(&module);
}
