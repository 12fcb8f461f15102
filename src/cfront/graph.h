/* A function's control flow as a tree of loops, each of which is acyclic inside. */
#pragma once

#include "cfront/debug.h"

typedef struct bl_c_node bl_c_node;
typedef struct bl_c_loop bl_c_loop;
typedef BL_LIST(bl_c_node *) bl_c_nodes;

/* A value that a jump hands to a node. Inputs of different nodes may share a variable, and then they share
 * one result of a branch or loop. That is always sound, as only one jump is taken. */
typedef struct bl_c_input {
    LLVMValueRef phi; /* NULL for the function's result */
    uint32_t variable;
} bl_c_input;

struct bl_c_node {
    LLVMBasicBlockRef block; /* NULL for the end of the function */
    uint32_t order;          /* a forward edge goes to a later node */
    bl_c_nodes next;         /* one for each successor of the block, in LLVM's order */
    bl_c_nodes previous;     /* without repeats */
    uint32_t entries;        /* how many nodes jump forwards to it */
    bl_c_node *dominator;
    bl_c_loop *loop; /* the innermost that holds it */
    BL_LIST(bl_c_input) inputs;
};

struct bl_c_loop {
    bl_c_node *head;
    bl_c_node *test; /* the head's block again, if its test has moved to the end of the trip */
    bl_c_loop *parent;
    bl_c_nodes exits; /* the nodes outside that it jumps to */
    bl_c_extent extent;
};

typedef struct bl_c_graph {
    bl_c_nodes nodes; /* the first is the entry */
    bl_c_node *end;
    bl_c_map node_of_block;
    uint32_t variable_count;
} bl_c_graph;

static inline bool bl_c_is_head(const bl_c_node *node) { return node->loop && node->loop->head == node; }

/* The loop in whose body the node takes its turn. A head stands for its whole loop. */
static inline bl_c_loop *bl_c_level_of(const bl_c_node *node) {
    return bl_c_is_head(node) ? node->loop->parent : node->loop;
}

/* NULL, which is the whole function, holds everything. */
bool bl_c_loop_holds(const bl_c_loop *loop, const bl_c_node *node);
bool bl_c_loop_defines(const bl_c_graph *graph, const bl_c_loop *loop, LLVMValueRef value);

/* Needs LCSSA. Returns false if a loop has several entries. */
bool bl_c_build_graph(bl_importer *im, bl_c_graph *graph, LLVMValueRef function);

/* Steps of bl_c_build_graph, which only make the result better. */
void bl_c_keep_leavers_inside(bl_importer *im, bl_c_graph *graph);
void bl_c_move_test(bl_importer *im, bl_c_graph *graph, bl_c_loop *loop);
void bl_c_share_variables(bl_importer *im, const bl_c_graph *graph, const bl_c_loop *loop);

/* If a phi of the head only ever moves by a fixed step, the instruction that takes it; else NULL. */
LLVMValueRef bl_c_step_of(const bl_c_graph *graph, const bl_c_loop *loop, LLVMValueRef phi);

/* Whether a pointer phi of the head keeps to the memory that it starts in. */
bool bl_c_keeps_memory(bl_importer *im, const bl_c_graph *graph, const bl_c_loop *loop, LLVMValueRef phi);

void bl_c_add_once(bl_importer *im, bl_c_nodes *nodes, bl_c_node *node);

/* Makes a node with an input for each phi of the block. */
bl_c_node *bl_c_new_node(bl_importer *im, bl_c_graph *graph, LLVMBasicBlockRef block);
