/* From our IR back into the host's module. A function gets the tape as a first, hidden parameter. */
#pragma once

#include "cc/bridge/bridge.h"
#include "cc/library/library.h"

typedef struct cc_emitter {
    LLVMValueRef function;
    LLVMBuilderRef b;
    LLVMValueRef *values; /* by id; a mem is its pointer */
    LLVMValueRef tape;
    bool owns_tape;
    bool may_vectorise; /* the loop that the cursor is in */
    /* Variables that stand in for each stack that the function uses, so that they can stay in registers. */
    LLVMValueRef next[CC_MAX_ORDER], end[CC_MAX_ORDER];
} cc_emitter;

#define BUILD(name, ...) LLVMBuild##name(e->b, __VA_ARGS__, "")

/* emit.c */
LLVMTypeRef cc_llvm_type(bl_type type);
LLVMValueRef cc_value(cc_emitter *e, bl_value v);
bl_c_values cc_values(cc_emitter *e, const bl_value *values, uint32_t count);
LLVMBasicBlockRef cc_block(cc_emitter *e);
LLVMValueRef cc_variable(cc_emitter *e, LLVMTypeRef type);
LLVMValueRef cc_at(cc_emitter *e, LLVMValueRef pointer, uint64_t bytes);
void cc_branch_rarely(cc_emitter *e, LLVMValueRef condition, LLVMBasicBlockRef rare, LLVMBasicBlockRef usual);

/* emit_arithmetic.c: any instruction that only computes a value. */
LLVMValueRef cc_emit_plain(cc_emitter *e, const bl_inst *inst);

/* emit_memory.c */
void cc_emit_access(cc_emitter *e, const bl_inst *inst);
void cc_emit_push(cc_emitter *e, const bl_inst *inst);
void cc_emit_pop(cc_emitter *e, const bl_inst *inst);
void cc_find_stacks(cc_emitter *e, const bl_region *region);
void cc_load_stacks(cc_emitter *e);
void cc_store_stacks(cc_emitter *e);
LLVMValueRef cc_runtime_function(const char *name);

/* emit_foreign.c. cc_assemble uses up scalars from the front. */
void cc_emit_foreign(cc_emitter *e, const bl_inst *call);
void cc_disassemble(cc_emitter *e, bl_c_values *scalars, LLVMValueRef value);
LLVMValueRef cc_assemble(cc_emitter *e, LLVMTypeRef type, LLVMValueRef **scalars);
void cc_bind_results(cc_emitter *e, const bl_inst *inst, LLVMValueRef value);
