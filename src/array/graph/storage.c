/* Fresh pages cost more than most kernels, so freed buffers are kept for reuse, by class of size. The
 * card has a pool of its own. */
#include "array/graph/storage.h"

#include "array/graph/process.h"
#include "array/graph/vector.h"

#include <stdlib.h>
#include <string.h>

enum { SMALLEST = 64, STEPS = 8, CLASSES = 64 * STEPS, MOST_SPARE_BYTES = 512 << 20, MOST_SPARES = 4096 };

static bl_storage *live, *unused_foreign, *spares[CLASSES];
static size_t live_bytes, spare_bytes, spare_count;

/* Each doubling has STEPS classes. */
static uint32_t class_of(size_t bytes, size_t *capacity) {
    size_t last = BL_MAX(bytes, SMALLEST) - 1;
    uint32_t shift = 63 - __builtin_clzll(last) - __builtin_ctz(STEPS);
    *capacity = ((last >> shift) + 1) << shift;
    return shift * STEPS + (uint32_t)(last >> shift) % STEPS;
}

static void enlist(bl_storage *s) {
    s->previous = NULL;
    s->next = live;
    if (live) live->previous = s;
    live = s;
    live_bytes += s->bytes;
}

static void delist(const bl_storage *s) {
    *(s->previous ? &s->previous->next : &live) = s->next;
    if (s->next) s->next->previous = s->previous;
    live_bytes -= s->bytes;
}

static void destroy(bl_storage *s) {
    bl_free(s->data);
    bl_free(s);
}

void bl_graph_flush_buffers(void) {
    BL_LOCKED;
    for (uint32_t i = 0; i < CLASSES; i++)
        for (bl_storage *s; (s = spares[i]);) {
            spares[i] = s->next;
            destroy(s);
        }
    spare_bytes = spare_count = 0;
}

static bl_storage *allocate(size_t capacity) {
    void *data = bl_alloc(capacity, 1);
    if (!data && spare_count) {
        bl_graph_flush_buffers();
        data = bl_alloc(capacity, 1);
    }
    bl_storage *s = data ? BL_ALLOC(bl_storage, 1) : NULL;
    if (s) s->data = data;
    else bl_free(data);
    return s;
}

static bl_status new_on_card(bl_storage **out, size_t bytes, bl_place place) {
    void *card = NULL;
    *out = NULL;
    BL_TRY(bl_cuda_allocate(&card, BL_MAX(bytes, 1)));
    bl_storage *s = *out = BL_ALLOC(bl_storage, 1);
    if (!s) {
        bl_cuda_free(card, false);
        return BL_NO_MEMORY;
    }
    *s = (bl_storage){.card = card, .bytes = bytes, .references = 1, .place = place};
    enlist(s);
    return BL_OK;
}

bl_status bl_storage_new(bl_storage **out, size_t bytes, bl_place place, bl_device device) {
    if (device == BL_DEVICE_CUDA) return new_on_card(out, bytes, place);
    size_t capacity = 0;
    bl_storage **spare = &spares[class_of(bytes, &capacity)], *s = *spare;
    if (s) {
        *spare = s->next;
        spare_bytes -= capacity;
        spare_count--;
    } else s = allocate(capacity);
    *out = s;
    if (!s) return BL_NO_MEMORY;
    *s = (bl_storage){.data = s->data, .bytes = bytes, .references = 1, .place = place};
    enlist(s);
    return BL_OK;
}

bl_status bl_storage_adopt(bl_storage **out, bl_span memory, bl_place place) {
    bl_storage *s = *out = BL_ALLOC(bl_storage, 1);
    if (!s) return BL_NO_MEMORY;
    *s = (bl_storage){memory.data, .bytes = memory.size, .references = 1, .foreign = true, .place = place};
    enlist(s);
    return BL_OK;
}

static void keep_spare(bl_storage *s) {
    size_t capacity = 0;
    bl_storage **spare = &spares[class_of(s->bytes, &capacity)];
    if (!s->data || capacity > MOST_SPARE_BYTES) {
        destroy(s);
        return;
    }
    if (spare_bytes + capacity > MOST_SPARE_BYTES || spare_count == MOST_SPARES) bl_graph_flush_buffers();
    s->next = *spare;
    *spare = s;
    spare_bytes += capacity;
    spare_count++;
}

void bl_storage_release(bl_storage *s) {
    if (!s) return;
    BL_LOCKED;
    if (--s->references) return;
    delist(s);
    if (s->card) bl_cuda_free(s->card, s->lent);
    if (s->foreign) {
        s->next = unused_foreign;
        unused_foreign = s;
    } else keep_spare(s);
}

bl_storage *bl_storage_take_foreign(void) {
    bl_storage *list = unused_foreign;
    unused_foreign = NULL;
    return list;
}

void bl_storage_give_back(bl_storage *list) {
    for (bl_storage *s; (s = list);) {
        list = s->next;
        if (s->release) s->release(s->user);
        bl_free(s);
    }
}

void bl_storage_count(bl_graph_counts *counts) {
    counts->buffer_bytes = live_bytes;
    counts->spare_bytes = spare_bytes;
}

static void fill(void *data, bl_type type, size_t count, uint64_t bits) {
    size_t unit = bl_type_size(type), bytes = count * unit;
    if (bits == 0 || unit == 1 || count == 0) {
        memset(data, (int)bits, bytes);
        return;
    }
    memcpy(data, &bits, unit);
    for (size_t done = unit, step = 0; done < bytes; done += step) {
        step = BL_MIN(BL_MIN(done, bytes - done), 8192); /* the source stays in the cache */
        memcpy((char *)data + done, data, step);
    }
}

bl_status bl_fill_on(void *data, bl_device device, bl_type type, size_t count, uint64_t bits) {
    if (device == BL_DEVICE_CUDA) return count ? bl_cuda_fill(data, bits, bl_type_size(type), count) : BL_OK;
    fill(data, type, count, bits);
    return BL_OK;
}

/* --- The two copies --- */

bl_status bl_storage_copy(void *to, bl_device device, const bl_storage *s) {
    if (!s->bytes) return BL_OK;
    if (device == BL_DEVICE_CUDA)
        return s->card ? bl_cuda_copy(to, s->card, s->bytes) : bl_cuda_upload(to, s->data, s->bytes);
    if (!s->data) return bl_cuda_download(to, s->card, s->bytes);
    memcpy(to, s->data, s->bytes);
    return BL_OK;
}

/* Moves the memory of a new storage into this one. */
static bl_status add_copy(bl_storage *s, bl_device device) {
    bl_storage *copy = NULL;
    BL_TRY(bl_storage_new(&copy, s->bytes, s->place, device));
    bl_status status = bl_storage_copy(bl_storage_at(copy, device), device, s);
    if (status == BL_OK) {
        *(device == BL_DEVICE_CUDA ? &s->card : &s->data) = bl_storage_at(copy, device);
        copy->data = copy->card = NULL;
    }
    bl_storage_release(copy);
    return status;
}

bl_status bl_storage_find(void **data, bl_storage *s, bl_device device) {
    if (device == BL_DEVICE_CUDA ? !s->card : !bl_storage_is_on_host(s)) BL_TRY(add_copy(s, device));
    *data = bl_storage_at(s, device);
    return BL_OK;
}

void bl_storage_keep_only(bl_storage *s, bl_device device) {
    if (device == BL_DEVICE_CUDA) {
        bl_free(s->data);
        s->data = NULL;
    } else if (s->card) {
        bl_cuda_free(s->card, s->lent);
        s->card = NULL;
        s->lent = false;
    }
}

/* --- The report --- */

static bl_memory_use use_of(const bl_storage *s) {
    size_t on_host = s->data ? s->bytes : 0, on_card = s->card ? s->bytes : 0;
    return (bl_memory_use){s->place, 1, on_host + on_card, on_card};
}

static int by_place(const void *left, const void *right) {
    bl_place a = ((const bl_memory_use *)left)->place, b = ((const bl_memory_use *)right)->place;
    int order = strcmp(a.file ? a.file : "", b.file ? b.file : "");
    return order ? order : (a.line > b.line) - (a.line < b.line);
}

static int by_bytes(const void *left, const void *right) {
    size_t a = ((const bl_memory_use *)left)->bytes, b = ((const bl_memory_use *)right)->bytes;
    return a == b ? by_place(left, right) : (a < b) - (a > b);
}

bl_status bl_graph_memory(bl_memory_use **out, size_t *count) {
    BL_LOCKED;
    size_t buffers = 0, places = 0;
    for (const bl_storage *s = live; s; s = s->next) buffers++;
    bl_memory_use *uses = *out = BL_ALLOC(bl_memory_use, buffers), *next = uses;
    *count = 0;
    if (!uses) return BL_NO_MEMORY;
    for (const bl_storage *s = live; s; s = s->next) *next++ = use_of(s);
    qsort(uses, buffers, sizeof *uses, by_place);
    for (size_t i = 0; i < buffers; i++) {
        if (places && by_place(&uses[places - 1], &uses[i]) == 0) {
            uses[places - 1].buffers++;
            uses[places - 1].bytes += uses[i].bytes;
            uses[places - 1].card_bytes += uses[i].card_bytes;
        } else uses[places++] = uses[i];
    }
    qsort(uses, places, sizeof *uses, by_bytes);
    *count = places;
    return BL_OK;
}
