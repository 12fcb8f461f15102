/* The selector of a branch. The IR's switch has a region for each of 0, 1, 2 ..., so where C's cases have
 * gaps or share code, comparisons number the targets first. */
#include "cfront/translate.h"

static LLVMValueRef case_label(LLVMValueRef inst, uint32_t successor) {
    return LLVMGetOperand(inst, 2 * successor);
}

static bl_value goes_to(bl_translator *t, const bl_c_node *node, const bl_c_node *target) {
    LLVMValueRef inst = LLVMGetBasicBlockTerminator(node->block);
    bl_value x = bl_c_operand(t, inst, 0).items[0], any = bl_bool(t->b, false);
    for (uint32_t i = 1; i < node->next.count; i++)
        if (node->next.items[i] == target)
            any = BL_OP(t->b, or, any, BL_OP(t->b, ieq, x, bl_c_value(t, case_label(inst, i)).items[0]));
    return any;
}

/* If the labels are a run of numbers with a target each, sorts the targets and gives the selector. */
static bl_value dense_selector(bl_translator *t, const bl_c_node *node, bl_c_nodes targets) {
    LLVMValueRef inst = LLVMGetBasicBlockTerminator(node->block);
    bl_value x = bl_c_operand(t, inst, 0).items[0];
    uint32_t count = node->next.count - 1;
    if (x->type != BL_I32 || targets.count != count + 1) return NULL;
    int64_t low = INT64_MAX, high = INT64_MIN;
    for (uint32_t i = 1; i <= count; i++) {
        low = BL_MIN(low, LLVMConstIntGetSExtValue(case_label(inst, i)));
        high = BL_MAX(high, LLVMConstIntGetSExtValue(case_label(inst, i)));
    }
    if (high - low >= count) return NULL;
    for (uint32_t i = 1; i <= count; i++)
        targets.items[LLVMConstIntGetSExtValue(case_label(inst, i)) - low] = node->next.items[i];
    return BL_OP(t->b, isub, x, bl_i32(t->b, (uint32_t)low));
}

static bl_c_choice choose_case(bl_translator *t, const bl_c_node *node) {
    bl_c_choice c = {0};
    bl_c_node *otherwise = node->next.items[0];
    for (uint32_t i = 1; i < node->next.count; i++)
        if (node->next.items[i] != otherwise) bl_c_add_once(t->im, &c.targets, node->next.items[i]);
    bl_c_add_once(t->im, &c.targets, otherwise);
    c.selector =
        c.targets.count == 2 ? goes_to(t, node, c.targets.items[0]) : dense_selector(t, node, c.targets);
    if (c.selector) return c;
    c.selector = bl_i32(t->b, c.targets.count - 1);
    for (uint32_t i = 0; i + 1 < c.targets.count; i++)
        c.selector = BL_OP(t->b, select, goes_to(t, node, c.targets.items[i]), bl_i32(t->b, i), c.selector);
    return c;
}

bl_c_choice bl_c_emit_choice(bl_translator *t, const bl_c_node *node) {
    LLVMValueRef inst = LLVMGetBasicBlockTerminator(node->block);
    if (LLVMIsASwitchInst(inst)) return choose_case(t, node);
    if (!LLVMIsABranchInst(inst) && !LLVMIsAReturnInst(inst) && !LLVMIsAUnreachableInst(inst))
        bl_c_refuse(t->im, "computed gotos and exceptions are not supported");
    bl_c_choice c = {0};
    for (uint32_t i = 0; i < node->next.count; i++) bl_c_add_once(t->im, &c.targets, node->next.items[i]);
    if (c.targets.count == 2) c.selector = bl_c_value(t, LLVMGetCondition(inst)).items[0];
    return c;
}
