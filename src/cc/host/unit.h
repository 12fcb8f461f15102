/* What is done to one source's module when it is compiled. `prefix` starts the names of the symbols that are
 * made for it. */
#pragma once

#include "cc/host/module.h"

/* Each call of an entry point becomes a call of a function of its own, which the link step defines. The
 * constant of that name with this suffix describes the call: the members below, and then one for each
 * operand, which is a marker, a constant integer, the global that it points into, or else poison. */
#define CC_REQUEST_SUFFIX ".request"
enum { CC_REQUEST_STUB, CC_REQUEST_ENTRY, CC_REQUEST_PLACE, CC_REQUEST_SUBJECT, CC_REQUEST_OPERANDS };

/* requests.c. Says whether there were any. */
bool cc_name_requests(LLVMModuleRef module, const char *prefix);
bool cc_is_request(LLVMValueRef global);
bool cc_is_stub(LLVMValueRef function);

/* Derivatives bring their own copies of functions, but must share the program's variables and the addresses
 * of its functions. This gives the static ones hidden aliases, and keeps the inline ones. */
void cc_share_symbols(LLVMModuleRef module, const char *prefix);

/* Why a function's body is of no use for derivatives, or NULL. */
const char *cc_why_opaque(LLVMValueRef function);

/* Removes what only the link step wants, the hints included. */
void cc_make_native(LLVMModuleRef module);
void cc_drop_type_tests(LLVMModuleRef module);

/* Declared functions that mean something to derivatives, and otherwise give back their first argument. */
typedef enum cc_hint {
    CC_NO_HINT,
    CC_HINT_DETACH,
    CC_HINT_ITERATIONS,
    CC_HINT_FLOAT,
    CC_HINT_DOUBLE,
    CC_HINT_POINTER,
    CC_HINT_INTEGER
} cc_hint;

cc_hint cc_hint_of(LLVMValueRef function);
