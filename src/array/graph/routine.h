/* Inside a routine. It never changes once it is sealed. */
#pragma once

#include "array/graph/graph.h"

struct bl_routine {
    atomic_uint references;
    bl_module module;
    bl_func *func;
    uint8_t *uses;       /* for each parameter, as bl_operand_use says */
    bl_type *sum_types;  /* likewise: that of all that is added to it, or BL_MEM if there is no one type */
    uint32_t other_uses; /* of memory that is no parameter, which only a launch can give it */
    bool writes, loops, has_memory, accesses;
    uint32_t weight; /* in instructions */
    uint64_t hash[2];
};

/* Makes a routine of the function that `build` adds to the module, or throws. */
bl_status bl_routine_new(bl_routine **out, bl_func *(*build)(bl_module *module, void *user), void *user);

/* Its faults are then blamed on the place of each call. */
void bl_forget_places(const bl_region *region);

/* Copies the names of their files into the module, so that they outlast what it was inlined from. Throws. */
void bl_intern_places(bl_module *module, const bl_region *region);

void bl_derivatives_clear(void);

void bl_hash(uint64_t hash[2], const void *bytes, size_t size);
