/* Dominators are found as in Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm". Forward edges
 * decide them in a reducible graph, so one sweep is enough. */
#include "cfront/graph.h"

bool bl_c_loop_holds(const bl_c_loop *loop, const bl_c_node *node) {
    const bl_c_loop *around = node->loop;
    while (around && around != loop) around = around->parent;
    return around == loop;
}

bool bl_c_loop_defines(const bl_c_graph *graph, const bl_c_loop *loop, LLVMValueRef value) {
    if (!LLVMIsAInstruction(value)) return false;
    const bl_c_node *node = bl_c_get(&graph->node_of_block, LLVMGetInstructionParent(value));
    return node && bl_c_loop_holds(loop, node);
}

void bl_c_add_once(bl_importer *im, bl_c_nodes *nodes, bl_c_node *node) {
    for (uint32_t i = 0; i < nodes->count; i++)
        if (nodes->items[i] == node) return;
    BL_APPEND(im->arena, *nodes, node);
}

bl_c_node *bl_c_new_node(bl_importer *im, bl_c_graph *graph, LLVMBasicBlockRef block) {
    bl_c_node *node = BL_NEW(im->arena, bl_c_node, 1);
    node->block = block;
    for (LLVMValueRef phi = LLVMGetFirstInstruction(block); LLVMIsAPHINode(phi);
         phi = LLVMGetNextInstruction(phi))
        BL_APPEND(im->arena, node->inputs, (bl_c_input){phi, graph->variable_count++});
    return node;
}

/* Until the search ends, a node's `order` counts the successors that it has yet to visit. */
static bl_c_node *discover(bl_importer *im, bl_c_graph *graph, LLVMBasicBlockRef block) {
    bl_c_node *node = bl_c_new_node(im, graph, block);
    node->order = LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(block));
    bl_c_put(im->arena, &graph->node_of_block, block, node);
    return node;
}

/* Depth first, taking the last successor first so that the order comes out like the source's. */
static void order_nodes(bl_importer *im, bl_c_graph *graph, LLVMValueRef function) {
    bl_c_nodes stack = {0}, done = {0};
    BL_APPEND(im->arena, stack, discover(im, graph, LLVMGetEntryBasicBlock(function)));
    while (stack.count) {
        bl_c_node *top = stack.items[stack.count - 1];
        if (top->order == 0) {
            BL_APPEND(im->arena, done, stack.items[--stack.count]);
            continue;
        }
        LLVMBasicBlockRef next = LLVMGetSuccessor(LLVMGetBasicBlockTerminator(top->block), --top->order);
        if (!bl_c_get(&graph->node_of_block, next)) BL_APPEND(im->arena, stack, discover(im, graph, next));
    }
    while (done.count) {
        bl_c_node *node = done.items[--done.count];
        node->order = graph->nodes.count;
        BL_APPEND(im->arena, graph->nodes, node);
    }
}

static void link_node(bl_importer *im, bl_c_graph *graph, bl_c_node *node) {
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(node->block);
    if (LLVMIsAReturnInst(branch)) BL_APPEND(im->arena, node->next, graph->end);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++) {
        bl_c_node *next = bl_c_get(&graph->node_of_block, LLVMGetSuccessor(branch, i));
        BL_APPEND(im->arena, node->next, next);
        bl_c_add_once(im, &next->previous, node);
    }
}

static bl_c_node *common_dominator(bl_c_node *a, bl_c_node *b) {
    while (a != b)
        if (a->order > b->order) a = a->dominator;
        else b = b->dominator;
    return a;
}

static void find_dominator(bl_c_node *node) {
    for (uint32_t i = 0; i < node->previous.count; i++) {
        bl_c_node *from = node->previous.items[i];
        if (from->order >= node->order) continue;
        node->dominator = node->entries++ ? common_dominator(node->dominator, from) : from;
    }
}

/* The loops of earlier heads are known, so the head's present loop is the parent. */
static bool find_loop(bl_importer *im, bl_c_node *head) {
    if (head->entries == head->previous.count) return true;
    bl_c_loop *loop = BL_NEW(im->arena, bl_c_loop, 1);
    *loop = (bl_c_loop){.head = head, .parent = head->loop};
    head->loop = loop;
    bl_c_nodes work = {0};
    for (uint32_t i = 0; i < head->previous.count; i++) {
        bl_c_node *from = head->previous.items[i];
        if (from->order < head->order) continue;
        if (common_dominator(from, head) != head) return false;
        if (!loop->extent.first)
            loop->extent = bl_c_loop_extent(im, LLVMGetBasicBlockTerminator(from->block));
        BL_APPEND(im->arena, work, from);
    }
    while (work.count) {
        bl_c_node *node = work.items[--work.count];
        if (node->loop == loop) continue;
        node->loop = loop;
        for (uint32_t i = 0; i < node->previous.count; i++)
            BL_APPEND(im->arena, work, node->previous.items[i]);
    }
    return true;
}

static void note_exits(bl_importer *im, const bl_c_node *node) {
    for (uint32_t i = 0; i < node->next.count; i++)
        for (bl_c_loop *loop = node->loop; !bl_c_loop_holds(loop, node->next.items[i]); loop = loop->parent)
            bl_c_add_once(im, &loop->exits, node->next.items[i]);
}

bool bl_c_build_graph(bl_importer *im, bl_c_graph *graph, LLVMValueRef function) {
    *graph = (bl_c_graph){.end = BL_NEW(im->arena, bl_c_node, 1)};
    *graph->end = (bl_c_node){.order = UINT32_MAX, .entries = UINT32_MAX};
    BL_APPEND(im->arena, graph->end->inputs, (bl_c_input){NULL, graph->variable_count++});
    order_nodes(im, graph, function);
    bl_c_nodes nodes = graph->nodes;
    for (uint32_t i = 0; i < nodes.count; i++) link_node(im, graph, nodes.items[i]);
    for (uint32_t i = 0; i < nodes.count; i++) find_dominator(nodes.items[i]);
    for (uint32_t i = 0; i < nodes.count; i++)
        if (!find_loop(im, nodes.items[i])) return false;
    if (!im->host) bl_c_keep_leavers_inside(im, graph);
    for (uint32_t i = 0; i < nodes.count; i++) note_exits(im, nodes.items[i]);
    for (uint32_t i = 0; i < nodes.count; i++) {
        if (!bl_c_is_head(nodes.items[i])) continue;
        bl_c_share_variables(im, graph, nodes.items[i]->loop);
        bl_c_move_test(im, graph, nodes.items[i]->loop);
    }
    return true;
}
