/* The memory of evaluated terms. Everything here needs the graph's lock, unless it says otherwise. */
#pragma once

#include "array/graph/graph.h"

struct bl_storage {
    void *data, *card; /* the host's copy and the card's; one may be NULL */
    size_t bytes;
    uint32_t references; /* one term, and any exports */
    bool foreign;
    bool lent; /* another library's streams may be using the card's copy */
    void (*release)(void *user);
    void *user;
    bl_place place;
    bl_storage *previous, *next;
};

/* The memory is not zeroed. */
bl_status bl_storage_new(bl_storage **out, size_t bytes, bl_place place, bl_device device);
bl_status bl_storage_adopt(bl_storage **out, bl_span memory, bl_place place);

static inline void *bl_storage_at(const bl_storage *s, bl_device device) {
    return device == BL_DEVICE_CUDA ? s->card : s->data;
}
static inline bool bl_storage_is_on_host(const bl_storage *s) { return s->data || !s->card; }

/* The copy on that device, which is made if need be and then kept. */
bl_status bl_storage_find(void **data, bl_storage *s, bl_device device);

/* Drops the other copy, as this one is about to change. */
void bl_storage_keep_only(bl_storage *s, bl_device device);

/* Copies all of it to memory on that device. */
bl_status bl_storage_copy(void *to, bl_device device, const bl_storage *s);

/* Whether another library can see it. */
static inline bool bl_storage_is_exposed(const bl_storage *s) { return s->foreign || s->references > 1; }

/* Foreign memory that is no longer used. Its owner's code may do anything, so it is given back unlocked. */
bl_storage *bl_storage_take_foreign(void);
void bl_storage_give_back(bl_storage *list);

void bl_storage_count(bl_graph_counts *counts);

/* Needs no lock. */
bl_status bl_fill_on(void *data, bl_device device, bl_type type, size_t count, uint64_t bits);
