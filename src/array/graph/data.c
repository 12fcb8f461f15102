/* Moving values into and out of terms, and between devices. */
#include "array/graph/term.h"

#include <string.h>

/* Up to here a copy for the card waits on the host until a kernel wants it, so reading it costs no wait. */
enum { SMALL_BYTES = 256 };

static bl_status new_data(bl_term **out, bl_type type, size_t size, bl_device device) {
    *out = NULL;
    if (type >= BL_MEM) return bl_fail(BL_INVALID, "an array cannot have type number %d", type);
    return bl_term_new(out, &(bl_term_form){BL_DATA_TERM, type, device, .size = size});
}

static bl_status keep_if(bl_status status, bl_term **out) {
    if (status == BL_OK) return BL_OK;
    bl_term_release(*out);
    *out = NULL;
    return status;
}

bl_status bl_term_allocate_on(bl_term **out, void **data, bl_type type, size_t size, bl_device device) {
    BL_LOCKED;
    BL_TRY(new_data(out, type, size, device));
    bl_term *t = *out;
    BL_TRY(keep_if(bl_storage_new(&t->storage, bl_term_bytes(t), t->place, device), out));
    *data = bl_storage_at(t->storage, device);
    return BL_OK;
}

bl_status bl_term_allocate(bl_term **out, void **data, bl_type type, size_t size) {
    return bl_term_allocate_on(out, data, type, size, BL_DEVICE_CPU);
}

bl_status bl_term_from_memory(bl_term **out, bl_type type, size_t size, const void *data) {
    void *copy = NULL;
    BL_TRY(bl_term_allocate(out, &copy, type, size));
    if (size) memcpy(copy, data, size * bl_type_size(type));
    return BL_OK;
}

bl_status bl_term_adopt(bl_term **out, bl_type type, size_t size, void *data, void (*release)(void *user),
                        void *user) {
    BL_LOCKED;
    BL_TRY(new_data(out, type, size, BL_DEVICE_CPU));
    bl_term *t = *out;
    if ((uintptr_t)data % bl_type_size(type) || (!data && size))
        return keep_if(bl_fail(BL_INVALID, "memory at %p cannot hold %s", data, bl_type_name(type)), out);
    BL_TRY(keep_if(bl_storage_adopt(&t->storage, (bl_span){data, bl_term_bytes(t)}, t->place), out));
    t->storage->release = release;
    t->storage->user = user;
    return BL_OK;
}

/* --- Copies of terms that are not lazy --- */

static bl_status new_storage(bl_storage **out, const bl_term *term, bl_place place, bl_device device) {
    BL_TRY(bl_storage_new(out, bl_term_bytes(term), place, device));
    void *data = bl_storage_at(*out, device);
    bl_status status = term->kind == BL_DATA_TERM
                           ? bl_storage_copy(data, device, term->storage)
                           : bl_fill_on(data, device, term->type, term->size, term->bits);
    if (status == BL_OK) return BL_OK;
    bl_storage_release(*out);
    *out = NULL;
    return status;
}

static bl_status copy_of(bl_term **out, const bl_term *term, bl_device device) {
    BL_TRY(new_data(out, term->type, term->size, device));
    bool on_host = term->kind == BL_LITERAL_TERM || bl_storage_is_on_host(term->storage);
    if (on_host && bl_term_bytes(term) <= SMALL_BYTES) device = BL_DEVICE_CPU;
    return keep_if(new_storage(&(*out)->storage, term, (*out)->place, device), out);
}

bl_status bl_term_hold(bl_term **out, bl_term *term) {
    BL_LOCKED;
    if (term->kind == BL_DATA_TERM && bl_storage_is_exposed(term->storage))
        return copy_of(out, term, term->device);
    term->references++;
    *out = term;
    return BL_OK;
}

/* --- Reading --- */

/* Reading what is at hand leaves the pending writes for later. */
static bl_status compute(bl_term *term) { return bl_is_lazy(term) ? bl_terms_eval(&term, 1) : BL_OK; }

/* A download would wait for the card's queue with every lock held. */
static bl_status wait_to_read(const bl_term *term) {
    if (term->kind != BL_DATA_TERM || bl_storage_is_on_host(term->storage)) return BL_OK;
    bl_pause pause = bl_pause_begin();
    bl_status status = bl_cuda_synchronise();
    bl_pause_end(pause);
    return status;
}

bl_status bl_term_data_on(const void **data, bl_term *term, bl_device device) {
    BL_LOCKED;
    *data = NULL;
    BL_TRY(compute(term));
    if (term->kind == BL_LITERAL_TERM) {
        bl_storage *storage = NULL;
        BL_TRY(new_storage(&storage, term, term->place, device));
        bl_term_settle(term, storage);
    }
    if (device == BL_DEVICE_CPU) BL_TRY(wait_to_read(term));
    return bl_storage_find((void **)data, term->storage, device);
}

bl_status bl_term_data(const void **data, bl_term *term) {
    return bl_term_data_on(data, term, BL_DEVICE_CPU);
}

bl_status bl_term_lend(const void **data, bl_term *term) {
    BL_LOCKED;
    BL_TRY(bl_term_data_on(data, term, BL_DEVICE_CUDA));
    term->storage->lent = true;
    return BL_OK;
}

bl_status bl_term_peek(uint64_t *bits, const bl_term *term, size_t index) {
    size_t unit = bl_type_size(term->type);
    *bits = 0;
    if (term->kind == BL_LITERAL_TERM) *bits = term->bits;
    else if (term->storage->data) memcpy(bits, (const char *)term->storage->data + index * unit, unit);
    else BL_TRY(bl_cuda_download(bits, (const char *)term->storage->card + index * unit, unit));
    if (term->type == BL_BOOL) *bits = *bits != 0;
    return BL_OK;
}

bl_status bl_term_read(uint64_t *bits, bl_term *term, size_t index) {
    BL_LOCKED;
    *bits = 0;
    if (index >= term->size)
        return bl_fail(BL_OUT_OF_RANGE, "index %zu is out of range for size %u", index, term->size);
    BL_TRY(compute(term));
    BL_TRY(wait_to_read(term));
    return bl_term_peek(bits, term, index);
}

bl_status bl_term_opaque(bl_term **out, bl_term *term) {
    BL_LOCKED;
    *out = NULL;
    BL_TRY(compute(term));
    return term->kind == BL_LITERAL_TERM ? copy_of(out, term, term->device) : bl_term_hold(out, term);
}

static bool is_read_by_others(const bl_term *t) {
    return t->storage->lent || (t->references > 1 && !bl_storage_is_exposed(t->storage));
}

bl_status bl_term_export(bl_storage **out, void **data, bl_term **term) {
    BL_LOCKED;
    *out = NULL;
    BL_TRY(compute(*term));
    bl_term *t = *term;
    if (t->kind == BL_LITERAL_TERM || is_read_by_others(t)) {
        BL_TRY(copy_of(&t, *term, t->device));
        bl_term_release(*term);
        *term = t;
    }
    BL_TRY(bl_storage_find(data, t->storage, t->device));
    bl_storage_keep_only(t->storage, t->device);
    t->storage->references++;
    *out = t->storage;
    return BL_OK;
}

/* --- Between devices --- */

bl_status bl_term_move(bl_term **out, bl_term *term, bl_device device) {
    BL_LOCKED;
    *out = NULL;
    if (term->device == device || term->waits || bl_term_is_traced(term)) {
        *out = bl_term_retain(term);
        return BL_OK;
    }
    if (term->kind == BL_LITERAL_TERM) return bl_literal_on(out, term->type, term->size, term->bits, device);
    if (term->kind == BL_COUNTER_TERM)
        return bl_term_share(out, &(bl_term_form){BL_COUNTER_TERM, BL_I32, device, .size = term->size});
    if (term->kind == BL_DATA_TERM) {
        if (device == BL_DEVICE_CPU) BL_TRY(wait_to_read(term));
        return copy_of(out, term, device);
    }
    BL_TRY(bl_term_new(out, &(bl_term_form){BL_COPY_TERM, term->type, 0, term->size, 0, &term, 1, 0}));
    (*out)->device = device;
    return BL_OK;
}

bl_status bl_term_send(bl_term **term, bl_device device) {
    if (device == BL_DEVICE_CPU || (*term)->device == device) return BL_OK;
    bl_term *here = *term;
    bl_status status = bl_term_move(term, here, device);
    bl_term_release(here);
    return status;
}
