/* The memory of evaluated terms. Everything here needs the graph's lock, unless it says otherwise. */
#pragma once

#include "array/graph/graph.h"

struct bl_storage {
    void *data;
    size_t bytes;
    uint32_t references; /* one term, and any exports */
    bool foreign;
    void (*release)(void *user);
    void *user;
    bl_place place;
    bl_storage *previous, *next;
};

/* The memory is not zeroed. */
bl_status bl_storage_new(bl_storage **out, size_t bytes, bl_place place);
bl_status bl_storage_adopt(bl_storage **out, bl_span memory, bl_place place);

/* Whether another library can see it. */
static inline bool bl_storage_is_exposed(const bl_storage *s) { return s->foreign || s->references > 1; }

/* Foreign memory that is no longer used. Its owner's code may do anything, so it is given back unlocked. */
bl_storage *bl_storage_take_foreign(void);
void bl_storage_give_back(bl_storage *list);

void bl_storage_count(bl_graph_counts *counts);

/* Needs no lock. */
void bl_fill(void *data, bl_type type, size_t count, uint64_t bits);
