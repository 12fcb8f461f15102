/* Moving values into and out of terms. */
#include "array/graph/term.h"

#include <string.h>

static bl_status new_data(bl_term **out, bl_type type, size_t size) {
    *out = NULL;
    if (type >= BL_MEM) return bl_fail(BL_INVALID, "an array cannot have type number %d", type);
    return bl_term_new(out, &(bl_term_form){BL_DATA_TERM, type, .size = size});
}

static bl_status keep_if(bl_status status, bl_term **out) {
    if (status == BL_OK) return BL_OK;
    bl_term_release(*out);
    *out = NULL;
    return status;
}

bl_status bl_term_allocate(bl_term **out, void **data, bl_type type, size_t size) {
    BL_LOCKED;
    BL_TRY(new_data(out, type, size));
    bl_term *t = *out;
    BL_TRY(keep_if(bl_storage_new(&t->storage, bl_term_bytes(t), t->place), out));
    *data = t->storage->data;
    return BL_OK;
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
    BL_TRY(new_data(out, type, size));
    bl_term *t = *out;
    if ((uintptr_t)data % bl_type_size(type) || (!data && size))
        return keep_if(bl_fail(BL_INVALID, "memory at %p cannot hold %s", data, bl_type_name(type)), out);
    BL_TRY(keep_if(bl_storage_adopt(&t->storage, (bl_span){data, bl_term_bytes(t)}, t->place), out));
    t->storage->release = release;
    t->storage->user = user;
    return BL_OK;
}

bl_status bl_term_hold(bl_term **out, bl_term *term) {
    BL_LOCKED;
    if (term->kind == BL_DATA_TERM && bl_storage_is_exposed(term->storage))
        return bl_term_from_memory(out, term->type, term->size, term->storage->data);
    term->references++;
    *out = term;
    return BL_OK;
}

/* Reading what is at hand leaves the pending writes for later. */
static bl_status compute(bl_term *term) { return bl_is_lazy(term) ? bl_terms_eval(&term, 1) : BL_OK; }

bl_status bl_term_data(const void **data, bl_term *term) {
    BL_LOCKED;
    *data = NULL;
    BL_TRY(compute(term));
    if (term->kind == BL_LITERAL_TERM) {
        bl_storage *storage = NULL;
        BL_TRY(bl_storage_new(&storage, bl_term_bytes(term), term->place));
        bl_fill(storage->data, term->type, term->size, term->bits);
        bl_term_settle(term, storage);
    }
    *data = term->storage->data;
    return BL_OK;
}

bl_status bl_term_read(uint64_t *bits, bl_term *term, size_t index) {
    BL_LOCKED;
    *bits = 0;
    if (index >= term->size)
        return bl_fail(BL_OUT_OF_RANGE, "index %zu is out of range for size %u", index, term->size);
    BL_TRY(compute(term));
    size_t unit = bl_type_size(term->type);
    if (term->kind == BL_LITERAL_TERM) *bits = term->bits;
    else memcpy(bits, (const char *)term->storage->data + index * unit, unit);
    if (term->type == BL_BOOL) *bits = *bits != 0;
    return BL_OK;
}

/* Of a term that is not lazy. */
static bl_status copy_of(bl_term **out, const bl_term *term) {
    if (term->kind == BL_DATA_TERM)
        return bl_term_from_memory(out, term->type, term->size, term->storage->data);
    void *data = NULL;
    BL_TRY(bl_term_allocate(out, &data, term->type, term->size));
    bl_fill(data, term->type, term->size, term->bits);
    return BL_OK;
}

bl_status bl_term_opaque(bl_term **out, bl_term *term) {
    BL_LOCKED;
    *out = NULL;
    BL_TRY(compute(term));
    return term->kind == BL_LITERAL_TERM ? copy_of(out, term) : bl_term_hold(out, term);
}

bl_status bl_term_export(bl_storage **out, void **data, bl_term **term) {
    BL_LOCKED;
    *out = NULL;
    BL_TRY(compute(*term));
    bl_term *t = *term;
    if (t->kind == BL_LITERAL_TERM || (t->references > 1 && !bl_storage_is_exposed(t->storage))) {
        BL_TRY(copy_of(&t, *term));
        bl_term_release(*term);
        *term = t;
    }
    t->storage->references++;
    *out = t->storage;
    *data = t->storage->data;
    return BL_OK;
}
