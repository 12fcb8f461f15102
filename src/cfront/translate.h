/* Translating one prepared function. An LLVM value becomes a list of scalars: a pointer is its memory and a
 * byte offset, and a vector or a struct is its parts in order. */
#pragma once

#include "cfront/graph.h"
#include "ir/build.h"

typedef struct bl_translator {
    bl_importer *im;
    bl_builder *b;
    LLVMValueRef function;
    bl_c_map values;
    const bl_c_loop *loop; /* that the cursor is in */
} bl_translator;

enum { BL_C_MEM, BL_C_OFFSET }; /* the scalars of a pointer */

typedef BL_LIST(bl_type) bl_c_types;

/* How `backlight cc` translates the host's own code, in which a pointer is one ptr. Each function returns
 * false for what it leaves to be done as in kernel C. */
typedef struct bl_c_host {
    bool (*add_types)(bl_importer *im, bl_c_types *types, LLVMTypeRef scalar);
    bool (*constant)(bl_translator *t, LLVMValueRef constant, bl_values *scalars);
    bool (*emit)(bl_translator *t, LLVMValueRef inst, bl_values *results);
} bl_c_host;

/* --- values.c --- */

bl_c_types bl_c_types_of(bl_importer *im, LLVMTypeRef type);
uint32_t bl_c_count_scalars(bl_importer *im, LLVMTypeRef type);
bl_values bl_c_new_values(bl_translator *t, uint32_t count);
bl_values bl_c_undefined(bl_translator *t, LLVMTypeRef type);
void bl_c_bind(bl_translator *t, LLVMValueRef value, bl_values scalars);
bl_values bl_c_value(bl_translator *t, LLVMValueRef value);

static inline bl_values bl_c_operand(bl_translator *t, LLVMValueRef inst, unsigned index) {
    return bl_c_value(t, LLVMGetOperand(inst, index));
}

/* Gives this place to the instructions that follow. */
static inline void bl_c_move_to(bl_translator *t, LLVMValueRef value) {
    bl_c_visit(t->im, value);
    t->b->place = t->im->place;
}

/* --- structure.c: emits the whole graph, and gives the scalars of what it returns. --- */

bl_values bl_c_emit_graph(bl_translator *t, const bl_c_graph *graph);

/* --- choice.c: where a node's terminator goes --- */

typedef struct bl_c_choice {
    bl_c_nodes targets; /* without repeats */
    bl_value selector;  /* among two targets a bool, as for `if`; among more an i32, as for `switch` */
} bl_c_choice;

bl_c_choice bl_c_emit_choice(bl_translator *t, const bl_c_node *node);

/* --- instruction.c: any instruction but a phi or a terminator. --- */

void bl_c_emit_instruction(bl_translator *t, LLVMValueRef inst);

/* An arithmetic operation, also on the halves and bools that the IR does not compute with. */
bl_value bl_c_compute(bl_builder *b, bl_op op, const bl_value args[3]);

/* --- memory.c --- */

bl_values bl_c_emit_alloca(bl_translator *t, LLVMValueRef inst);
bl_values bl_c_emit_gep(bl_translator *t, LLVMValueRef gep);
bl_values bl_c_emit_load(bl_translator *t, LLVMValueRef inst);
void bl_c_emit_store(bl_translator *t, LLVMValueRef inst);
bl_values bl_c_emit_atomic(bl_translator *t, LLVMValueRef inst);
bl_values bl_c_emit_address(bl_translator *t, LLVMValueRef ptrtoint);
bool bl_c_is_difference(LLVMValueRef inst); /* of two pointers */
bl_values bl_c_emit_difference(bl_translator *t, LLVMValueRef inst);
bl_value bl_c_same_pointer(bl_builder *b, bl_values x, bl_values y);

/* `op` is accumulate, or fetch_add, which gives what was there. */
bl_values bl_c_emit_add(bl_translator *t, bl_op op, bl_values pointer, bl_values addends);

/* --- table.c: constant globals --- */

/* Copies those that the function uses into locals. Those that are only looked up go unused. */
void bl_c_emit_tables(bl_translator *t);

/* A load from a short table as a choice among constants, or NULL. */
bl_value bl_c_look_up(bl_translator *t, LLVMValueRef load);

/* --- call.c --- */

/* Finds or declares the IR function. */
bl_func *bl_c_declare(bl_importer *im, LLVMValueRef function);
bl_values bl_c_emit_call(bl_translator *t, LLVMValueRef call);

/* Builds the body of `func`. */
void bl_c_define(bl_importer *im, bl_func *func, LLVMValueRef function, const bl_c_graph *graph);
