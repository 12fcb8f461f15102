/* From our IR to LLVM's. Everything here throws on failure.
 *
 * A half is held as its 16 bits, and a mem as its handle. A varying bool is a vector of bits where the target
 * has mask registers. Elsewhere each lane is 32 equal bits, as comparisons leave it: LLVM would narrow and
 * widen a vector of bits at the edge of every block. */
#pragma once

#include "backend/target.h"

#include <llvm-c/Core.h>

/* A site before the program is laid out. */
typedef struct bl_draft_site {
    bl_site site;
    const char *file;
} bl_draft_site;

typedef struct bl_lowered {
    BL_LIST(bl_draft_site) sites;
    uint32_t run_size; /* of the bl_run and the frame after it */
} bl_lowered;

/* Adds one bl_machine_fn to the empty module. */
void bl_lower_to_llvm(bl_lowered *out, const bl_func *func, const bl_isa *isa, LLVMModuleRef module,
                      LLVMBuilderRef builder, bl_arena *arena);

/* --- The rest is shared by the files of this folder. --- */

typedef struct bl_view_size {
    uint64_t unit;
    LLVMValueRef count;
} bl_view_size;

/* Memory that has been looked up. */
typedef struct bl_view {
    LLVMBasicBlockRef home; /* where its parts are computed, which is as early as they can be */
    LLVMValueRef base, bytes;
    BL_LIST(bl_view_size) sizes;
    LLVMValueRef words; /* varying memory has only this size, and bases that are integers */
} bl_view;

/* What a value of ours has become. */
typedef struct bl_binding {
    LLVMValueRef value, splat;
    LLVMBasicBlockRef home, value_block, splat_block;
    LLVMValueRef address; /* if set, each block that wants the value loads it from here */
    LLVMValueRef on;      /* with this mask, if set */
    bl_view *view;        /* of a local, or of the buffer with this handle */
} bl_binding;

typedef struct bl_lowering {
    const bl_func *func;
    const bl_isa *isa;
    uint32_t width;
    bl_lowered *out;
    bl_arena *arena;
    bl_binding *bindings; /* by id */
    uint32_t frame_top;   /* a region releases what it took */
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef b;
    LLVMValueRef function, run, launch, zeros;
    LLVMBasicBlockRef entry, cancelled;
    LLVMTypeRef i1, i8, i32, i64, pointer;
} bl_lowering;

#define LL(name, ...) LLVMBuild##name(l->b, __VA_ARGS__, "")
#define LL_LIST(...) \
    (LLVMValueRef[]){__VA_ARGS__}, sizeof((LLVMValueRef[]){__VA_ARGS__}) / sizeof(LLVMValueRef)

/* values.c: types, constants and operands. At width 1 nothing is a vector. */
static inline bool ll_varies(const bl_lowering *l, bl_value v) { return v->varying && l->width > 1; }
LLVMTypeRef ll_scalar_type(bl_lowering *l, bl_type type);
LLVMTypeRef ll_type(bl_lowering *l, bl_type type, bool varies);
LLVMTypeRef ll_type_of(bl_lowering *l, bl_value v);
LLVMTypeRef ll_shaped_like(LLVMTypeRef element, LLVMValueRef like);
LLVMValueRef ll_i32(bl_lowering *l, uint32_t value);
LLVMValueRef ll_i64(bl_lowering *l, uint64_t value);
LLVMValueRef ll_int(LLVMTypeRef type, uint64_t value); /* of a scalar or vector type */
LLVMValueRef ll_real(LLVMTypeRef type, double value);
LLVMValueRef ll_counting(bl_lowering *l, uint32_t first, uint32_t count); /* first, first + 1 ... */
void ll_bind(bl_lowering *l, bl_value v, LLVMValueRef value);
void ll_bind_address(bl_lowering *l, bl_value v, LLVMValueRef address, LLVMValueRef on);
LLVMValueRef ll_value(bl_lowering *l, bl_value v);
LLVMValueRef ll_broadcast(bl_lowering *l, LLVMValueRef value);
LLVMValueRef ll_operand(bl_lowering *l, bl_value v, bool varies); /* broadcast if need be */
LLVMValueRef ll_condition(bl_lowering *l, bl_value v, bool varies);
LLVMValueRef ll_keep(bl_lowering *l, LLVMValueRef on, LLVMValueRef value); /* zeros the other lanes */
LLVMValueRef ll_bits(bl_lowering *l, LLVMValueRef on);        /* from one of our bools to a condition */
LLVMValueRef ll_bool(bl_lowering *l, LLVMValueRef condition); /* and back */
LLVMValueRef ll_mask_bits(bl_lowering *l, bl_value mask, bool varies); /* as an i64 */

/* values.c: instructions and blocks. An intrinsic is overloaded on the type of its first operand. */
LLVMValueRef ll_intrinsic(bl_lowering *l, const char *name, LLVMValueRef *args, uint32_t count);
LLVMValueRef ll_overloaded(bl_lowering *l, const char *name, LLVMTypeRef *types, uint32_t type_count,
                           LLVMValueRef *args, uint32_t count);
LLVMValueRef ll_offset(bl_lowering *l, LLVMValueRef pointer, uint64_t bytes);
LLVMValueRef ll_load(bl_lowering *l, LLVMTypeRef type, LLVMValueRef address);
LLVMValueRef ll_load_masked(bl_lowering *l, LLVMTypeRef type, LLVMValueRef address, LLVMValueRef on);
LLVMValueRef ll_load_invariant(bl_lowering *l, LLVMTypeRef type, LLVMValueRef pointer, uint64_t offset);
void ll_store(bl_lowering *l, LLVMValueRef value, LLVMValueRef address);
LLVMBasicBlockRef ll_block(bl_lowering *l);
LLVMBasicBlockRef ll_here(bl_lowering *l);
void ll_enter(bl_lowering *l, LLVMBasicBlockRef block);
void ll_expect(bl_lowering *l, LLVMValueRef condition, LLVMBasicBlockRef likely, LLVMBasicBlockRef rare);
LLVMValueRef ll_merge(bl_lowering *l, LLVMValueRef a, LLVMBasicBlockRef from_a, LLVMValueRef b,
                      LLVMBasicBlockRef from_b);

/* memory.c */
uint32_t ll_take_frame(bl_lowering *l, uint64_t bytes); /* gives an offset from the start of the run */

typedef struct bl_access {
    const bl_inst *inst;
    bl_value mem, index, mask;
    bl_value *values; /* those written, or else the results */
    bl_type type;
    uint32_t count, bytes, flags, reach;
    uint32_t types;          /* a bit for the type of each value */
    bool varies;             /* or else it happens once */
    LLVMValueRef base, size; /* null and zero if the mem varies */
} bl_access;

bl_access ll_access(bl_lowering *l, const bl_inst *inst);
static inline bool ll_fills_register(const bl_lowering *l, const bl_access *a) {
    return a->varies && a->bytes == 4 && l->width == l->isa->target.width;
}
static inline bool ll_zeros_cover(const bl_access *a) { return a->reach < BL_ZEROS_SIZE / a->bytes; }
/* Whether `lanes` consecutive places from the uniform index on are all inside the memory. */
LLVMValueRef ll_fits(bl_lowering *l, const bl_access *a, uint32_t lanes);
LLVMValueRef ll_first_address(bl_lowering *l, const bl_access *a);
LLVMValueRef ll_value_address(bl_lowering *l, const bl_access *a, LLVMValueRef first, uint32_t k);
LLVMValueRef ll_add(bl_lowering *l, bl_type type, LLVMValueRef a, LLVMValueRef b);
LLVMValueRef ll_call(bl_lowering *l, bl_helper helper, LLVMValueRef *args, uint32_t count);
LLVMValueRef ll_check(bl_lowering *l, const bl_access *a); /* calls BL_HELP_CHECK */
/* These give where in the frame the values are, until the region ends. The second has a helper do the access.
 */
uint32_t ll_put_values(bl_lowering *l, const bl_access *a);
uint32_t ll_delegate(bl_lowering *l, const bl_access *a);
LLVMValueRef ll_result_address(bl_lowering *l, const bl_access *a, uint32_t values, uint32_t k);

/* Instructions, by family. */
LLVMValueRef ll_arithmetic(bl_lowering *l, const bl_inst *inst);
LLVMValueRef ll_conversion(bl_lowering *l, const bl_inst *inst);
LLVMValueRef ll_across_lanes(bl_lowering *l, const bl_inst *inst);
LLVMValueRef ll_size(bl_lowering *l, const bl_inst *inst);
void ll_local(bl_lowering *l, const bl_inst *inst);
void ll_any_access(bl_lowering *l, const bl_inst *inst);
bool ll_columns(bl_lowering *l, const bl_access *a); /* false: it is best left to a helper */
bool ll_rows(bl_lowering *l, const bl_access *a);    /* likewise */
void ll_push(bl_lowering *l, const bl_inst *inst);
void ll_pop(bl_lowering *l, const bl_inst *inst);
