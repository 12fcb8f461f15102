/* The interpreter's state, and its instructions that touch memory. They throw on failure. */
#pragma once

#include "ir/launch.h"

typedef struct bl_machine {
    bl_launch *launch;
    /* A stack of the live allocations, each a local or a frame's slots. The mem that stands for a local is
     * one more than its place here, times 2^32: that is no handle, and its low half is the null one. */
    bl_span *blocks;
    size_t block_count, block_capacity;
    uint32_t depth;
} bl_machine;

/* One call. A value's slots start at id × width; a uniform one uses only the first. */
typedef struct bl_frame {
    bl_machine *machine;
    uint64_t *slots;
    uint32_t width;
} bl_frame;

static inline uint32_t bl_lane_count(const bl_frame *f, bl_value v) { return v->varying ? f->width : 1; }
static inline uint64_t *bl_slots(const bl_frame *f, bl_value v) {
    return f->slots + (size_t)v->id * f->width;
}

static inline uint64_t bl_lane_bits(const bl_frame *f, bl_value v, uint32_t lane) {
    return v->region ? bl_slots(f, v)[v->varying ? lane : 0] : v->bits;
}

/* Zeroed, and good until bl_machine_release drops the stack below it. */
void *bl_machine_allocate(bl_machine *m, size_t count, size_t size);
void bl_machine_release(bl_machine *m, size_t block_count);

uint64_t bl_machine_local(bl_machine *m, uint64_t bytes);
uint32_t bl_machine_size(const bl_machine *m, uint64_t mem, uint64_t element_size);

void bl_run_access(const bl_frame *f, const bl_inst *inst);
void bl_run_push(const bl_frame *f, const bl_inst *inst);
void bl_run_pop(const bl_frame *f, const bl_inst *inst);
