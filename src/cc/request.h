/* A call of __enzyme_autodiff or its kin. */
#pragma once

#include "cc/flow/flow.h"
#include "passes/ad/ad.h"

/* A function that derivatives are asked of, as it was before it was optimised. */
typedef struct cc_subject {
    LLVMValueRef function;
    LLVMValueRef root;            /* calls it, and so may have it inlined, or take a rule for it */
    const cc_declared **pointees; /* these go by its parameters */
    bool *continues_struct, *packs_float;
} cc_subject;

typedef struct cc_request {
    LLVMValueRef stub;
    const char *entry, *place;
    const cc_subject *subject;
    bl_c_values operands; /* as host/unit.h describes them */
    bl_func *body;
    bool in_progress;
} cc_request;

/* derive.c. Equal tasks share one derivative, of the function that cc_add_shadows makes. */
bl_derivative cc_derivative_for(const cc_subject *subject, cc_task task);

/* request.c: builds the body of the stub. A nested one works on its caller's tape. */
void cc_build_stub(bl_func *func, const cc_request *request, bool nested);

/* --- arguments.c: reads the call's operands by Enzyme's conventions --- */

typedef struct cc_operand {
    const char *marker; /* or else: */
    bl_values scalars;
    LLVMTypeRef by_value;          /* it points at a copy of this struct */
    LLVMValueRef constant, global; /* NULL unless it is that integer, or points into that variable */
} cc_operand;

/* A gradient that is returned: the adjoint of a parameter, or floats in the shadow of a struct. */
typedef struct cc_output {
    LLVMTypeRef in_memory;
    bl_value *shadows;
} cc_output;

typedef struct cc_call {
    const cc_request *request;
    bl_builder *b;
    cc_task task;
    BL_LIST(cc_operand) operands;
    uint32_t next; /* operand */
    bl_value tape, result_place;
    bool is_allocated, keeps_tape, wants_primal;
    BL_LIST(cc_input) inputs;
    bl_values primals, shadows, tangents;
    BL_LIST(cc_output) outputs;
} cc_call;

#define CC_REJECT(call, format, ...) \
    cc_fail("%s: %s: " format, (call)->request->place, (call)->request->entry __VA_OPT__(, ) __VA_ARGS__)

void cc_read_options(cc_call *call, bl_value *params);
void cc_read_arguments(cc_call *call);

/* Takes the next operand, converted as an argument of a prototype would have been. */
bl_value cc_take(cc_call *call, bl_type type, const char *what);
