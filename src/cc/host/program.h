/* The linked program, made ready to be imported. Nothing here is emitted as it stands: the objects hold the
 * program's own code, and only derivatives are added to this module. */
#pragma once

#include "cc/host/declared.h"

/* What is known about a function or a global, beyond its code. */
typedef struct cc_notes {
    bool inactive;
    const char *why_opaque;         /* its body has been dropped for this reason */
    LLVMValueRef instead;           /* the library's version, which can be differentiated */
    LLVMValueRef augment, gradient; /* registered for reverse mode */
    LLVMValueRef derivative;        /* and for forward mode */
    uint32_t size_arguments;        /* of an allocator: a bit for each factor of the size */
    bool releases;                  /* the memory of its first argument */
    LLVMValueRef method;      /* it gives back an object that this virtual method is about to be called on, */
    const cc_declared *class; /* which is therefore of this class */
} cc_notes;

cc_notes *cc_notes_of(LLVMValueRef symbol);

/* notes.c: reads what the program registers and annotates, and what is known of the C and C++ libraries. */
void cc_take_notes(LLVMModuleRef module);

/* The library's partial derivative for a function of libm, or an intrinsic like it, of this type; or NULL. */
LLVMValueRef cc_slope_of(LLVMModuleRef module, const char *function, LLVMTypeRef type, uint32_t argument);
bool cc_is_harmless(LLVMValueRef function);

/* dispatch.c: calls through pointers become choices among direct calls, and a last one with this attribute
 * for any other function. */
#define CC_UNFORESEEN "bl.unforeseen"

bool cc_is_indirect(LLVMValueRef inst);
void cc_find_targets(LLVMModuleRef module);
bool cc_table_holds(LLVMValueRef vtable, LLVMValueRef method);
bool cc_is_virtual(LLVMValueRef call);
bl_c_values cc_targets_of(LLVMValueRef call);
void cc_dispatch(LLVMValueRef call);

/* eigen.c: a new function to call instead of one of Eigen's, or NULL. */
LLVMValueRef cc_instead_of_eigen(LLVMValueRef function);

/* threads.c: OpenMP's parallel regions run on the calling thread. */
void cc_serialise(LLVMValueRef function);

/* program.c. cc_open_program links the library in, and cc_optimise_program keeps only the bodies that `roots`
 * reach. cc_close_program leaves only what has been emitted. */
void cc_open_program(LLVMModuleRef module);
void cc_optimise_program(LLVMModuleRef module, bl_c_values roots);
void cc_close_program(LLVMModuleRef module);

#define CC_EQUAL "bl.equal."  /* stands for == on floats */
#define CC_EMITTED "bl.made." /* the functions that come from our IR */
#define CC_RUNTIME "bl.run."  /* library/runtime.c */
