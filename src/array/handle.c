/* Making arrays, looking at them, and evaluating them. */
#include "array/handle.h"

#include "array/scope.h"
#include "array/trace.h"
#include "base/memory.h"
#include "ir/eval.h"

static const struct {
    const char *name;
    bl_type stored;
} types[BL_ARRAY_TYPE_COUNT] = {
    {"bool", BL_BOOL}, {"i8", BL_I8},   {"u8", BL_I8},   {"i16", BL_I16}, {"u16", BL_I16}, {"i32", BL_I32},
    {"u32", BL_I32},   {"i64", BL_I64}, {"u64", BL_I64}, {"f16", BL_F16}, {"f32", BL_F32}, {"f64", BL_F64},
};

static bool is_type(bl_array_type type) { return (unsigned)type < BL_ARRAY_TYPE_COUNT; }

const char *bl_array_type_name(bl_array_type type) { return is_type(type) ? types[type].name : "unknown"; }
size_t bl_array_type_size(bl_array_type type) { return is_type(type) ? bl_type_size(types[type].stored) : 0; }
bl_type bl_stored_as(bl_array_type type) { return types[type].stored; }
bl_array_type bl_float_array_type(bl_type type) { return (bl_array_type)(BL_ARRAY_F16 + (type - BL_F16)); }

bl_status bl_check_array_type(bl_array_type type) {
    return is_type(type) ? BL_OK : bl_fail(BL_INVALID, "there is no array type %d", (int)type);
}

/* --- In and out of formulas --- */

bl_taped bl_take(bl_maker *m, const bl_array *array) {
    if (!bl_anything_suspended() || !bl_holds_floats(array->type))
        return (bl_taped){array->term, array->node};
    if (!bl_is_suspended(array->node)) return (bl_taped){array->term, array->node};
    return bl_untaped(bl_trace_detach(m, array->term));
}

bl_term *bl_take_index(bl_maker *m, const bl_array *index) {
    if (!bl_holds_integers(index->type))
        BL_MAKER_FAIL(m, BL_INVALID, "an index must hold integers, not %s", types[index->type].name);
    bl_term *term = index->term;
    if (bl_stored_as(index->type) == BL_I64) { /* what does not fit must stay out of range */
        bl_term *most = bl_make_bits(m, BL_I64, UINT32_MAX);
        term = BL_MAKE(m, select, BL_MAKE(m, ult, term, most), term, most);
    }
    return bl_make_cast(m, bl_holds_signed(index->type) ? BL_OP_convert : BL_OP_uconvert, BL_I32, term);
}

bl_term *bl_take_mask(bl_maker *m, const bl_array *mask) {
    if (!mask) return NULL;
    bl_expect_type(m, mask, BL_ARRAY_BOOL, "the mask");
    return mask->term;
}

void bl_expect_type(bl_maker *m, const bl_array *array, bl_array_type type, const char *role) {
    if (array->type != type)
        BL_MAKER_FAIL(m, BL_INVALID, "%s must be of type %s, not %s", role, types[type].name,
                      types[array->type].name);
}

bl_array *bl_wrap(bl_maker *m, bl_array_type type, bl_taped value) {
    bl_array *array = bl_maker_alloc(m, 1, sizeof(bl_array));
    if (array) *array = (bl_array){1, type, bl_term_retain(value.term), bl_node_retain(value.node)};
    return array;
}

bl_status bl_finish_with(bl_maker *m, bl_array **out, bl_array_type type, bl_taped value) {
    *out = bl_wrap(m, type, value);
    return bl_maker_finish(m);
}

bl_status bl_finish_in_place(bl_maker *m, bl_array **array, bl_taped value) {
    bl_array *result;
    BL_TRY(bl_finish_with(m, &result, (*array)->type, value));
    bl_array *old = *array;
    *array = result;
    bl_array_release(old);
    return BL_OK;
}

void bl_drop_if_failed(const bl_maker *m, bl_array **out, size_t count) {
    for (size_t i = 0; m->status != BL_OK && i < count; i++) {
        bl_array_release(out[i]);
        out[i] = NULL;
    }
}

bl_status bl_finish_all(bl_maker *m, bl_array **out, size_t count) {
    bl_drop_if_failed(m, out, count);
    return bl_maker_finish(m);
}

bl_array *bl_array_retain(bl_array *array) {
    if (array) atomic_fetch_add_explicit(&array->references, 1, memory_order_relaxed);
    return array;
}

void bl_array_release(bl_array *array) {
    if (!array || atomic_fetch_sub_explicit(&array->references, 1, memory_order_acq_rel) > 1) return;
    bl_tape_lock();
    bl_term_release(array->term);
    bl_node_release(array->node);
    bl_tape_unlock();
    bl_free(array);
}

/* --- Making arrays --- */

static uint64_t bits_of(bl_array_type type, bl_array_number value) {
    if (type == BL_ARRAY_BOOL) return value.natural != 0;
    bl_type stored = bl_stored_as(type);
    return bl_is_float(stored) ? bl_bits_of_double(stored, value.real) : value.natural & bl_all_ones(stored);
}

bl_term *bl_make_element(bl_maker *m, bl_array_type type, bl_array_number value) {
    return bl_make_bits(m, bl_stored_as(type), bits_of(type, value));
}

bl_status bl_adopt_term(bl_array **out, bl_array_type type, bl_term *term) {
    *out = BL_ALLOC(bl_array, 1);
    if (*out) **out = (bl_array){.references = 1, .type = type, .term = term};
    else bl_term_release(term);
    return *out ? BL_OK : BL_NO_MEMORY;
}

bl_status bl_array_literal(bl_array **out, bl_array_type type, bl_array_number value, size_t size) {
    bl_term *term;
    *out = NULL;
    BL_TRY(bl_check_array_type(type));
    BL_TRY(bl_term_literal(&term, bl_stored_as(type), size, bits_of(type, value)));
    return bl_adopt_term(out, type, term);
}

bl_status bl_array_opaque(bl_array **out, bl_array_type type, bl_array_number value, size_t size) {
    bl_array *array;
    *out = NULL;
    BL_TRY(bl_array_literal(&array, type, value, size));
    bl_status status = bl_array_make_opaque(&array);
    if (status == BL_OK) *out = array;
    else bl_array_release(array);
    return status;
}

bl_status bl_array_counter(bl_array **out, size_t size) {
    bl_term *term;
    *out = NULL;
    BL_TRY(bl_term_counter(&term, size));
    return bl_adopt_term(out, BL_ARRAY_U32, term);
}

bl_status bl_array_from_memory(bl_array **out, bl_array_type type, const void *data, size_t size) {
    bl_term *term;
    *out = NULL;
    BL_TRY(bl_check_array_type(type));
    BL_TRY(bl_term_from_memory(&term, bl_stored_as(type), size, data));
    return bl_adopt_term(out, type, term);
}

bl_status bl_array_allocate(bl_array **out, void **data, bl_array_type type, size_t size) {
    bl_term *term;
    *out = NULL;
    BL_TRY(bl_check_array_type(type));
    BL_TRY(bl_term_allocate(&term, data, bl_stored_as(type), size));
    return bl_adopt_term(out, type, term);
}

/* --- Looking at them --- */

bl_array_type bl_array_type_of(const bl_array *array) { return array->type; }
size_t bl_array_size(const bl_array *array) { return bl_term_size(array->term); }
uint64_t bl_array_id(const bl_array *array) { return bl_term_id(array->term); }

bl_array_state bl_array_state_of(const bl_array *array) {
    if (bl_trace_wrote(array->term)) return BL_ARRAY_DIRTY;
    switch (bl_term_state_of(array->term)) {
    case BL_TERM_LITERAL: return BL_ARRAY_LITERAL;
    case BL_TERM_EVALUATED: return BL_ARRAY_EVALUATED;
    case BL_TERM_WRITTEN: return BL_ARRAY_DIRTY;
    case BL_TERM_SYMBOLIC: return BL_ARRAY_SYMBOLIC;
    default: return BL_ARRAY_PENDING;
    }
}

/* --- Evaluating them --- */

bl_status bl_array_schedule(bl_array *array, bool *pending) {
    bl_term_state state = bl_term_state_of(array->term);
    bool lazy = state != BL_TERM_LITERAL && state != BL_TERM_EVALUATED;
    if (pending) *pending = lazy;
    return lazy ? bl_term_schedule(array->term) : BL_OK;
}

bl_status bl_array_eval(bl_array *const *arrays, size_t count) {
    bl_term *few[32], **terms = count <= BL_COUNT(few) ? few : BL_ALLOC(bl_term *, count);
    if (!terms) return BL_NO_MEMORY;
    for (size_t i = 0; i < count; i++) terms[i] = arrays[i] ? arrays[i]->term : NULL;
    bl_status status = bl_terms_eval(terms, count);
    if (terms != few) bl_free((void *)terms);
    return status;
}

/* Takes over a term of the same value. */
static bl_status move_to(bl_array **array, bl_term *term) {
    bl_maker m;
    bl_maker_begin(&m);
    return bl_finish_in_place(&m, array, (bl_taped){bl_keep(&m, term), (*array)->node});
}

bl_status bl_array_make_opaque(bl_array **array) {
    bl_term *term = (*array)->term;
    if (bl_is_symbolic(term) || bl_trace_wrote(term)) return BL_OK;
    if (!bl_term_is_literal(term, NULL)) return bl_array_schedule(*array, NULL);
    BL_TRY(bl_term_opaque(&term, term));
    return move_to(array, term);
}

bl_status bl_array_read(bl_array_number *out, bl_array *array, size_t index) {
    uint64_t bits;
    bl_type stored = bl_stored_as(array->type);
    BL_TRY(bl_term_read(&bits, array->term, index));
    if (bl_is_float(stored)) out->real = bl_double_of_bits(stored, bits);
    else if (bl_holds_signed(array->type)) out->integer = bl_signed_of_bits(stored, bits);
    else out->natural = bits;
    return BL_OK;
}

bl_status bl_array_export(bl_array **keeper, const void **data, bl_array *array) {
    *keeper = NULL;
    BL_TRY(bl_term_data(data, array->term));
    return bl_adopt_term(keeper, array->type, bl_term_retain(array->term));
}

bl_status bl_array_unshare(bl_array **array) {
    if (atomic_load(&(*array)->references) > 1) BL_TRY(move_to(array, bl_term_retain((*array)->term)));
    bl_storage *storage;
    void *data;
    BL_TRY(bl_term_export(&storage, &data, &(*array)->term));
    bl_storage_release(storage);
    return BL_OK;
}
