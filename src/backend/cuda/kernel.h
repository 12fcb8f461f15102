/* What the host and a kernel on the card agree on. Addresses here are the card's. */
#pragma once

#include "ir/launch.h"

enum {
    BL_CUDA_BLOCK = 128,             /* the most threads in a block */
    BL_CUDA_PARAMETER_BYTES = 4096,  /* what every driver passes to a kernel */
    BL_CUDA_LOCAL_BYTES = 64 * 1024, /* the driver sets this aside for every thread that the card can hold */
};

/* A buffer, as the host has measured it. */
typedef struct bl_cuda_entry {
    uint64_t base, bytes;
    uint32_t counts[4]; /* of elements of 1, 2, 4 and 8 bytes; 0 where they would be misaligned */
} bl_cuda_entry;

/* The threads' words interleave: word k of thread t is number k × threads + t. */
typedef struct bl_cuda_tape {
    uint64_t base;
    uint32_t room, pitch; /* words for each thread, and the bytes from one of them to the next */
} bl_cuda_tape;

/* A kernel's one parameter is this, then 8 bytes for each argument, its tapes, and an entry for each slot.
 * What lies beyond BL_CUDA_PARAMETER_BYTES is in the annex instead. */
typedef struct bl_cuda_header {
    uint32_t first, end;
    uint64_t limit;
    uint64_t annex;
    uint64_t table, table_count; /* an empty entry follows those counted */
    uint64_t report, serial;     /* a later launch has a greater serial */
    uint64_t cancel, cancel_key; /* the kernel ends when it finds that key at that address */
} bl_cuda_header;

/* It starts as all ones, and kernels only lower it. Three of its words have the element in their upper half,
 * so their minima all come from one thread, without a lock. */
typedef struct bl_cuda_report {
    uint64_t serial;
    uint64_t site, index, size; /* the site counts from 1, and the index is that of the first value */
    uint32_t tape_fits[BL_TAPE_COUNT];
} bl_cuda_report;

/* A buffer whose handle is known at the launch. Its entry rides in the parameter, and costs no load. */
typedef struct bl_cuda_slot {
    uint32_t handle; /* or which argument has it */
    bool is_argument, written;
} bl_cuda_slot;

/* An access that may fault. */
typedef struct bl_cuda_site {
    uint32_t stride;
    uint32_t file, line; /* the file is an offset into the program, or 0 */
} bl_cuda_site;

typedef struct bl_cuda_kernel {
    uint32_t name, slots, sites; /* offsets into the program */
    uint32_t arg_count, tape_count, slot_count, site_count;
    uint32_t pushed[BL_TAPE_COUNT]; /* the words of all the pushes to each tape, each counted once */
    bool pushes_in_loop;
    bool reads_table, writes_through_table;
} bl_cuda_kernel;

static inline size_t bl_cuda_arg_offset(size_t arg) {
    return sizeof(bl_cuda_header) + arg * sizeof(uint64_t);
}

static inline size_t bl_cuda_tape_offset(const bl_cuda_kernel *k, size_t tape) {
    return bl_cuda_arg_offset(k->arg_count) + tape * sizeof(bl_cuda_tape);
}

static inline size_t bl_cuda_slot_offset(const bl_cuda_kernel *k, size_t slot) {
    return bl_cuda_tape_offset(k, k->tape_count) + slot * sizeof(bl_cuda_entry);
}

static inline size_t bl_cuda_parameter_size(const bl_cuda_kernel *k) {
    return bl_cuda_slot_offset(k, k->slot_count);
}
