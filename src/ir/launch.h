/* What a running function sees of the world. The interpreter and machine code share it. */
#pragma once

#include "ir/ir.h"

#include <stdatomic.h>

/* `data` is aligned for whatever is read from it. Elements past the first 2^31 cannot be reached. */
typedef struct bl_span {
    void *data;
    size_t size; /* in bytes */
} bl_span;

/* The failed check of the lowest element; among that element's, the first. */
typedef struct bl_fault {
    bool happened;
    uint32_t element; /* the latest `origin`, plus the lane */
    uint32_t index;   /* of the first value that lies outside */
    uint32_t size;    /* of the memory, in the same units */
    bl_place place;
} bl_fault;

typedef struct bl_tape {
    char *start, *next, *end;
} bl_tape;

/* One thread's. Zero it, set the first three fields, run any number of functions, and clear it. */
typedef struct bl_launch {
    const bl_span *buffers; /* a handle is a place here. By custom entry 0 is empty, and is C's NULL. */
    uint32_t buffer_count;
    const atomic_bool *cancel; /* may be NULL. Once it is set, each loop ends its run with BL_CANCELLED. */
    uint32_t origin;
    bl_fault fault;
    bl_tape tapes[BL_TAPE_COUNT];
} bl_launch;

/* Releases the tapes. */
void bl_launch_clear(bl_launch *launch);

/* Makes room for `bytes` more after tape->next. */
bl_status bl_tape_grow(bl_tape *tape, size_t bytes);

/* Notes a fault in `lane`, unless one in an element as low is known. */
void bl_launch_fault(bl_launch *launch, uint32_t lane, uint32_t index, uint32_t size, bl_place place);

/* BL_OK, or BL_OUT_OF_RANGE with a sentence about the fault, which is then forgotten. */
bl_status bl_launch_check(bl_launch *launch);
