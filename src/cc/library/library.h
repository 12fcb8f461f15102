/* The C files of this folder, as bitcode that is linked into the program's module. */
#pragma once

#include <stdint.h>

typedef struct cc_bitcode {
    const char *start, *end;
} cc_bitcode;

extern const cc_bitcode cc_library[]; /* ends with NULL */

/* --- What runtime.c shares with the code that calls it --- */

enum { CC_MAX_ORDER = 8, CC_FIRST_BYTES = 4096 };

typedef struct cc_stack {
    char *next, *end, *start;
} cc_stack;

/* All that one call of a derivative holds. It lives on that thread's stack, or in split mode on the heap. */
typedef struct cc_tape {
    cc_stack stacks[CC_MAX_ORDER]; /* one for each order of derivative */
    struct cc_block *blocks;       /* of shadows, and of the two lists */
    char *unused, *unused_end;
    struct cc_release *releases; /* that wait until the reverse sweep is done */
    struct cc_change *changes;   /* to the caller's memory, which the reverse sweep has undone */
    char *recorded;              /* in split mode, where the forward sweep left the first stack */
    uint64_t fingerprint;        /* and what it was given */
    char first[CC_FIRST_BYTES];  /* so that a short tape needs no heap */
} cc_tape;
