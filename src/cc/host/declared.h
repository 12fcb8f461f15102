/* What the source declares memory to hold, from debug information. It is the only witness for bytes that are
 * copied or cleared without ever being computed with. */
#pragma once

#include "cc/host/module.h"

typedef struct cc_member {
    int64_t offset;
    bl_type type;            /* a float, ptr, or i8 for any integer */
    LLVMMetadataRef pointee; /* of a ptr */
} cc_member;

typedef struct cc_declared {
    int64_t size;
    BL_LIST(cc_member) members; /* the floats and pointers */
    bool has_integers;
    bool is_whole;   /* nothing is left out: no union, and no bytes that may hold anything */
    bool may_repeat; /* it has no virtual functions or flexible array, so more of it may follow */
} cc_declared;

/* NULL for void. */
const cc_declared *cc_declared_as(LLVMMetadataRef type);

/* What the pointer at this offset points at; NULL if unknown. */
const cc_declared *cc_declared_pointee(const cc_declared *holder, int64_t offset);

/* Whether it certainly leads to no float. The contents of an incomplete type are its library's business. */
static inline bool cc_is_inert(const cc_declared *d) { return d && d->is_whole && d->members.count == 0; }

/* These need a function as the front end left it, with debug information in its older form. */
const cc_declared *cc_parameter_pointee(LLVMValueRef param);

/* Whether the parameter and the one before it are parts of one struct. */
bool cc_continues_struct(LLVMValueRef param);

/* Whether it is an integer in which the ABI has put a float member of a struct. */
bool cc_packs_float(LLVMValueRef param);
