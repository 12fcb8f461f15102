/* Choices that give loops the shape that was written, with few values carried and few flags. */
#include "cfront/graph.h"

static bool is_head_phi(const bl_c_loop *loop, LLVMValueRef value) {
    return LLVMIsAPHINode(value) && LLVMGetInstructionParent(value) == loop->head->block;
}

/* --- In `if (miss) { add_sky(); break; }` the sky is no part of the cycle. Put after the loop, it would
 * need a flag, and a result for everything that it reads. --- */

static bl_c_loop *loop_around_entries(const bl_c_node *node) {
    bl_c_loop *loop = NULL;
    for (uint32_t i = 0, seen = 0; i < node->previous.count; i++) {
        const bl_c_node *from = node->previous.items[i];
        if (from->order >= node->order) continue;
        if (!seen++) loop = from->loop;
        while (!bl_c_loop_holds(loop, from)) loop = loop->parent;
    }
    return loop;
}

/* All that the node dominates must move with it, so that values still leave the loop through phis alone. */
static bool is_written_in(const bl_c_graph *graph, const bl_c_loop *loop, const bl_c_node *node,
                          const bl_c_node **under) {
    for (uint32_t i = node->order; i < graph->nodes.count; i++) {
        const bl_c_node *later = graph->nodes.items[i];
        if (later != node && under[later->dominator->order] != node) continue;
        under[i] = node;
        if (!bl_c_extent_holds(loop->extent, later->block)) return false;
    }
    return true;
}

void bl_c_keep_leavers_inside(bl_importer *im, bl_c_graph *graph) {
    const bl_c_node **under = BL_NEW(im->arena, const bl_c_node *, graph->nodes.count);
    bl_c_loop **moved_to = BL_NEW(im->arena, bl_c_loop *, graph->nodes.count);
    for (uint32_t i = 1; i < graph->nodes.count; i++) {
        bl_c_node *node = graph->nodes.items[i];
        bl_c_loop *loop = loop_around_entries(node);
        while (!bl_c_loop_holds(loop, node) && loop != moved_to[node->dominator->order] &&
               !is_written_in(graph, loop, node, under))
            loop = loop->parent;
        if (bl_c_loop_holds(loop, node)) continue;
        moved_to[i] = loop;
        *(bl_c_is_head(node) ? &node->loop->parent : &node->loop) = loop;
    }
}

/* --- The IR tests at the end of a trip, so the body of a `for` has to sit in an `if`, unless the first test
 * is sure to pass. --- */

/* The one value that a phi of the head gets from inside or from outside the loop, or NULL. */
static LLVMValueRef only_incoming(const bl_c_graph *graph, const bl_c_loop *loop, LLVMValueRef phi,
                                  bool inside) {
    LLVMValueRef only = NULL;
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        const bl_c_node *from = bl_c_get(&graph->node_of_block, LLVMGetIncomingBlock(phi, i));
        if (!from || bl_c_loop_holds(loop, from) != inside) continue;
        if (only && only != LLVMGetIncomingValue(phi, i)) return NULL;
        only = LLVMGetIncomingValue(phi, i);
    }
    return only;
}

static LLVMValueRef first_constant(const bl_c_graph *graph, const bl_c_loop *loop, LLVMValueRef value) {
    return LLVMIsAConstantInt(is_head_phi(loop, value) ? only_incoming(graph, loop, value, false) : value);
}

/* If the head does nothing but test a variable, what it finds the first time; else NULL. */
static LLVMValueRef first_outcome(bl_importer *im, const bl_c_graph *graph, const bl_c_loop *loop) {
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(loop->head->block);
    if (!LLVMIsABranchInst(branch) || !LLVMIsConditional(branch)) return NULL;
    LLVMValueRef test = LLVMGetCondition(branch), last = LLVMGetPreviousInstruction(branch);
    if (LLVMIsAPHINode(last)) return first_constant(graph, loop, test);
    if (last != test || !LLVMIsAPHINode(LLVMGetPreviousInstruction(test))) return NULL;
    LLVMValueRef x = LLVMIsAICmpInst(test) || LLVMIsABinaryOperator(test) ? LLVMGetOperand(test, 0) : NULL;
    LLVMValueRef y = x ? first_constant(graph, loop, LLVMGetOperand(test, 1)) : NULL;
    if (!y || !(x = first_constant(graph, loop, x))) return NULL;
    if (LLVMIsAICmpInst(test)) return LLVMBuildICmp(im->builder, LLVMGetICmpPredicate(test), x, y, "");
    return LLVMIsAConstantInt(LLVMBuildBinOp(im->builder, LLVMGetInstructionOpcode(test), x, y, ""));
}

void bl_c_move_test(bl_importer *im, bl_c_graph *graph, bl_c_loop *loop) {
    bl_c_node *head = loop->head;
    LLVMValueRef outcome = first_outcome(im, graph, loop);
    if (!outcome) return;
    uint32_t stay = LLVMIsNull(outcome);
    bl_c_node *body = head->next.items[stay], *out = head->next.items[!stay];
    if (body == head || !bl_c_loop_holds(loop, body) || bl_c_loop_holds(loop, out)) return;
    bl_c_node *test = loop->test = bl_c_new_node(im, graph, head->block);
    test->order = graph->nodes.count + head->order;
    test->loop = loop;
    test->next = head->next;
    test->next.items[stay] = head;
    head->next = (bl_c_nodes){0};
    BL_APPEND(im->arena, head->next, body);
    for (uint32_t i = 0; i < head->previous.count; i++) {
        bl_c_node *from = head->previous.items[i];
        if (!bl_c_loop_holds(loop, from)) continue;
        /* An inner loop that jumps here comes later, so its own test has not moved yet. */
        for (uint32_t k = 0; k < from->next.count; k++)
            if (from->next.items[k] == head) from->next.items[k] = test;
        for (bl_c_loop *inner = from->loop; inner != loop; inner = inner->parent)
            for (uint32_t k = 0; k < inner->exits.count; k++)
                if (inner->exits.items[k] == head) inner->exits.items[k] = test;
        test->entries++;
    }
}

/* --- Counters and pointers --- */

LLVMValueRef bl_c_step_of(const bl_c_graph *graph, const bl_c_loop *loop, LLVMValueRef phi) {
    LLVMValueRef step = only_incoming(graph, loop, phi, true);
    LLVMOpcode op = step ? LLVMGetInstructionOpcode(step) : 0;
    if ((op != LLVMAdd && op != LLVMSub && op != LLVMGetElementPtr) || LLVMGetOperand(step, 0) != phi)
        return NULL;
    for (int i = 1; i < LLVMGetNumOperands(step); i++)
        if (bl_c_loop_defines(graph, loop, LLVMGetOperand(step, i))) return NULL;
    return step;
}

/* A set of values that is also the queue of those yet to be looked at. */
typedef struct search {
    bl_c_values found;
    bl_c_map seen;
} search;

static void reach(bl_importer *im, search *s, LLVMValueRef value) {
    if (bl_c_get(&s->seen, value)) return;
    bl_c_put(im->arena, &s->seen, value, value);
    BL_APPEND(im->arena, s->found, value);
}

static search next_values(bl_importer *im, const bl_c_graph *graph, const bl_c_loop *loop, LLVMValueRef phi) {
    search s = {0};
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
        if (bl_c_loop_defines(graph, loop, LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(phi, i))))
            reach(im, &s, LLVMGetIncomingValue(phi, i));
    return s;
}

bool bl_c_keeps_memory(bl_importer *im, const bl_c_graph *graph, const bl_c_loop *loop, LLVMValueRef phi) {
    search s = next_values(im, graph, loop, phi);
    for (uint32_t i = 0; i < s.found.count; i++) {
        LLVMValueRef v = s.found.items[i];
        if (v == phi) continue;
        if (!bl_c_loop_defines(graph, loop, v) || is_head_phi(loop, v)) return false;
        if (!LLVMIsAPHINode(v) && !LLVMIsASelectInst(v) && !bl_c_is_gep(v)) return false;
        for (int k = 0; k < LLVMGetNumOperands(v); k++)
            if (bl_c_is_pointer(LLVMTypeOf(LLVMGetOperand(v, k)))) reach(im, &s, LLVMGetOperand(v, k));
    }
    return true;
}

/* --- A variable that is updated in a loop and read after it should be one carried value, not two. --- */

/* The values on the way from a phi of the head to its own next value. */
static bl_c_map recurrence(bl_importer *im, const bl_c_graph *graph, const bl_c_loop *loop,
                           LLVMValueRef phi) {
    search before = next_values(im, graph, loop, phi), after = {0};
    for (uint32_t i = 0; i < before.found.count; i++) {
        LLVMValueRef v = before.found.items[i];
        if (!bl_c_loop_defines(graph, loop, v) || is_head_phi(loop, v)) continue;
        for (int k = 0; k < LLVMGetNumOperands(v); k++) reach(im, &before, LLVMGetOperand(v, k));
    }
    reach(im, &after, phi);
    for (uint32_t i = 0; i < after.found.count; i++)
        for (LLVMUseRef use = LLVMGetFirstUse(after.found.items[i]); use; use = LLVMGetNextUse(use))
            if (bl_c_get(&before.seen, LLVMGetUser(use)) && !is_head_phi(loop, LLVMGetUser(use)))
                reach(im, &after, LLVMGetUser(use));
    return after.seen;
}

static bool receives_any(LLVMValueRef phi, const bl_c_map *values) {
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMValueRef v = LLVMGetIncomingValue(phi, i);
        while (LLVMIsAPHINode(v) && LLVMCountIncoming(v) == 1) v = LLVMGetIncomingValue(v, 0);
        if (bl_c_get(values, v)) return true;
    }
    return false;
}

static void share(bl_importer *im, bl_c_map *shared, bl_c_node *exit, bl_c_input carried,
                  const bl_c_map *values) {
    for (uint32_t i = 0; i < exit->inputs.count; i++)
        if (exit->inputs.items[i].variable == carried.variable) return;
    for (uint32_t i = 0; i < exit->inputs.count; i++) {
        bl_c_input *input = &exit->inputs.items[i];
        if (!input->phi || bl_c_get(shared, input) || LLVMTypeOf(input->phi) != LLVMTypeOf(carried.phi) ||
            !receives_any(input->phi, values))
            continue;
        input->variable = carried.variable;
        bl_c_put(im->arena, shared, input, input);
        return;
    }
}

void bl_c_share_variables(bl_importer *im, const bl_c_graph *graph, const bl_c_loop *loop) {
    bl_c_map shared = {0};
    for (uint32_t i = 0; i < loop->head->inputs.count; i++) {
        bl_c_input carried = loop->head->inputs.items[i];
        /* A counter stays the same in all lanes, though they leave with different counts. */
        if (bl_c_step_of(graph, loop, carried.phi)) continue;
        bl_c_map values = recurrence(im, graph, loop, carried.phi);
        for (uint32_t k = 0; k < loop->exits.count; k++)
            if (loop->exits.items[k]->order > loop->head->order)
                share(im, &shared, loop->exits.items[k], carried, &values);
    }
}
