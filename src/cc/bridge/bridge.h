/* Between the host's module and our IR. Importing never fails for want of an operation: whatever the IR lacks
 * becomes a call of a foreign function, which is emitted again as the instruction that it was. */
#pragma once

#include "cc/host/program.h"
#include "cfront/translate.h"

/* One of each, set by cc_open_bridge. */
extern bl_importer cc_importer;
extern bl_module cc_ir;

void cc_open_bridge(LLVMModuleRef module);

/* --- foreign.c --- */

typedef enum cc_role {
    CC_OPAQUE,     /* must not be given anything active */
    CC_UNKNOWN,    /* likewise, but it may never run: the last choice of a call through a pointer */
    CC_INACTIVE,   /* the program says that it has no derivative */
    CC_HARMLESS,   /* changes nothing that the program computes with */
    CC_COUNTER,    /* an atomic or volatile write of an integer */
    CC_SLOPED,     /* of libm */
    CC_RULED,      /* the program has registered its derivative */
    CC_STACK,      /* (size, alignment), which lasts until the function returns */
    CC_STACK_HERE, /* likewise, but fresh each time that it runs */
    CC_ALLOCATE,
    CC_TAKE, /* (size), which lasts as long as the tape */
    CC_RELEASE,
    CC_DEFER,   /* (deallocator, pointer, two more words) */
    CC_MEASURE, /* the size of an allocation */
    CC_COPY,
    CC_MOVE,
    CC_FILL,
    CC_VIEW,
    CC_DETACH,     /* of a pointer */
    CC_FORGET,     /* likewise, where there will be no reverse sweep */
    CC_ITERATIONS, /* (n, more): n, and that many more for each order of derivative */
    CC_DECLARE,    /* (pointer, size): holds `declared` */
    CC_OPEN,       /* gives the tape that what follows uses */
} cc_role;

typedef struct cc_foreign {
    cc_role role;
    LLVMValueRef model;    /* the instruction to repeat, or the function to call */
    LLVMValueRef callee;   /* NULL unless it calls a known function */
    bool takes_tape;       /* before its other arguments */
    bool reads, writes;    /* what its arguments lead to */
    bool writes_elsewhere; /* too */
    const cc_declared *declared;
} cc_foreign;

/* NULL for a function of our own. */
const cc_foreign *cc_foreign_of(const bl_func *func);
const char *cc_describe(const cc_foreign *foreign);

bl_values cc_call_instruction(bl_translator *t, LLVMValueRef inst, bool is_doomed);
bl_values cc_call_function(bl_builder *b, LLVMValueRef function, cc_role role, bl_values args);

/* Whether an operand of a model is an argument of its foreign function, rather than part of it. */
bool cc_is_argument(LLVMValueRef inst, int operand);

/* Calls a function of library/runtime.c, and gives its result if it has one. */
#define CC_RUN(b, name, ...) cc_call_runtime(b, #name, BL_VALUES(__VA_ARGS__))
bl_value cc_call_runtime(bl_builder *b, const char *name, bl_values args);
bl_value cc_stack_memory(bl_builder *b, cc_role role, bl_value size, uint64_t alignment);
bl_value cc_forget(bl_builder *b, bl_value pointer);
void cc_stop(bl_builder *b, const char *why);

/* The address of a global or a function, and back. */
bl_value cc_symbol(bl_builder *b, LLVMValueRef constant);
LLVMValueRef cc_symbol_at(uint64_t number);

static inline bl_value cc_i64(bl_builder *b, uint64_t value) { return bl_constant(b, BL_I64, value); }
static inline bl_value cc_offset(bl_builder *b, bl_value pointer, int64_t bytes) {
    return BL_OP(b, offset, pointer, cc_i64(b, bytes));
}

static inline bl_values cc_concat(bl_values list, bl_values more) {
    bl_values all = {0};
    CC_EACH (v, list) CC_APPEND(all, *v);
    CC_EACH (v, more) CC_APPEND(all, *v);
    return all;
}

/* --- places.c: a place remembers the calls that its instruction was inlined through --- */

bl_place cc_place_of(LLVMValueRef inst);

/* Appends a line for each of those calls, innermost first. */
void cc_print_calls(bl_text *out, bl_place place);

/* --- scalars.c. A scalar of another size than the IR's, such as long double, is some i64, lowest first. ---
 */

typedef struct cc_leaf {
    int64_t offset;
    LLVMTypeRef type;
} cc_leaf;

typedef BL_LIST(cc_leaf) cc_leaves;

cc_leaves cc_leaves_of(LLVMTypeRef type);
bool cc_is_odd(LLVMTypeRef scalar);
bool cc_holds_odd(LLVMTypeRef type);
bool cc_add_types(bl_importer *im, bl_c_types *types, LLVMTypeRef scalar);
static inline bl_c_types cc_types_of(LLVMTypeRef type) { return bl_c_types_of(&cc_importer, type); }

/* The bits of a value of type `from`, starting at `shift`, as a value of type `to`. Missing bits are zero. */
bl_values cc_regroup(bl_builder *b, bl_values scalars, LLVMTypeRef from, int64_t shift, LLVMTypeRef to);

/* No leaf may be an odd float. */
bl_values cc_read_value(bl_builder *b, bl_value pointer, LLVMTypeRef type, uint32_t flags);
void cc_write_value(bl_builder *b, bl_value pointer, LLVMTypeRef type, bl_values scalars, uint32_t flags);

/* --- import.c --- */

bl_func *cc_new_func(const char *name, bl_c_types params, bl_c_types results);
bl_func *cc_new_func_like(const char *name, LLVMTypeRef function_type);

/* Gives every loop of the module a single entry. It must come before the first import. */
void cc_untangle(void);

/* Gives the function, and all that it calls, a body. A stub gets none: see cc_stub_of. */
bl_func *cc_import(LLVMValueRef function);
bl_func *cc_declare(LLVMValueRef function);
LLVMValueRef cc_stub_of(const bl_func *func);

/* instruction.c and call.c */
extern const bl_c_host cc_host;
bl_values cc_translate_call(bl_translator *t, LLVMValueRef call);
bool cc_is_doomed(LLVMValueRef inst); /* the function cannot return once it is there */

/* --- emit.c --- */

/* Gives the stub this body. */
void cc_emit(LLVMValueRef stub, const bl_func *func);
