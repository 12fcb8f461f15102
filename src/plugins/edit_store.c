/* Puts the values of one edit in their slot. */
#include "plugins/edit.h"

#include "plugins/factory.h"
#include "plugins/host.h"
#include "plugins/links.h"
#include "plugins/remainders.h"
#include "plugins/residence.h"

#include <backlight/array_grad.h>
#include <string.h>

enum { MOST_WORDS = 16 };

static void expect_count(size_t given, size_t wanted) {
    if (given != wanted) bl_throw(BL_INVALID, "it has %zu values, not %zu", wanted, given);
}

/* --- Arrays --- */

static void reshape(bl_slot *slot, const bl_edit *edit, const bl_slot *old) {
    size_t shape[BL_MAX_RANK] = {1, 1, 1, 1}; /* a last axis of one channel may be left out */
    if (!edit->rank) {
        expect_count(slot->count, old->count);
        return;
    }
    if (edit->rank > old->rank || edit->rank + 1 < old->rank)
        bl_throw(BL_INVALID, "its shape has %u axes, not %u", old->rank, edit->rank);
    memcpy(shape, edit->shape, edit->rank * sizeof *shape);
    bl_slot_set_shape(slot, old->rank, shape);
    if (!slot->count) bl_throw(BL_INVALID, "the tensor is empty");
    for (uint32_t i = 0; !slot->field->resizable && i < old->rank; i++)
        if (slot->shape[i] != old->shape[i])
            bl_throw(BL_INVALID, "its axis %u has length %u, not %u", i, old->shape[i], slot->shape[i]);
}

static void store_array(const bl_edit *edit, bl_slot *slot) {
    bl_slot old = *slot;
    if (edit->arrays && edit->count != 1) bl_throw(BL_INVALID, "it takes one array, not %zu", edit->count);
    if (edit->arrays) bl_slot_share(slot, edit->arrays[0]);
    else bl_slot_fill(slot, edit->values, edit->count), bl_slot_set_source(slot, NULL);
    if (old.rank) reshape(slot, edit, &old);
    else if (!slot->field->resizable && !edit->any_field) expect_count(slot->count, old.count);
    else if (!slot->count) bl_slot_clear(slot);
    if (slot->field->integers || bl_slots_share_memory(slot, &old) || bl_slot_is_finite(slot)) return;
    const float *values = bl_slot_floats(slot);
    size_t i = bl_first_not_finite(values, slot->count);
    bl_throw(BL_INVALID, "value %zu is %g, which is not finite", i, values[i]);
}

/* --- Words of the record --- */

static double read_number(bl_array *array, size_t index) {
    bl_array_number number;
    bl_must(bl_array_read(&number, array, index));
    return bl_array_type_of(array) >= BL_ARRAY_F16 ? number.real : (double)number.integer;
}

static uint32_t word_of(double value, bool integer) {
    if (integer && !(value == floor(value) && value >= INT32_MIN && value <= UINT32_MAX))
        bl_throw(BL_INVALID, "%g is no integer of 32 bits", value);
    union {
        float real;
        uint32_t bits;
    } word = {(float)value};
    return integer ? (uint32_t)(int64_t)value : word.bits;
}

static bl_array *source_of(const bl_edit *edit, const void *words) {
    bool attached = false;
    bl_array *source = NULL;
    for (size_t i = 0; edit->arrays && i < edit->count; i++) attached |= bl_grad_id(edit->arrays[i]) != 0;
    if (!attached) return NULL;
    if (edit->count > 1) bl_must(bl_join_components(&source, edit->arrays, words, edit->count));
    else if (bl_array_type_of(*edit->arrays) == BL_ARRAY_F32) source = bl_array_retain(*edit->arrays);
    else bl_must(bl_array_cast(&source, *edit->arrays, BL_ARRAY_F32));
    return source;
}

static void read_words(uint32_t *words, float *remainders, const bl_edit *edit, const bl_field *field) {
    bool whole = edit->count == 1;
    expect_count(whole ? bl_array_size(edit->arrays[0]) : edit->count, field->words);
    for (size_t i = 0; i < field->words; i++) {
        bl_array *array = edit->arrays[whole ? 0 : i];
        if (!whole && bl_array_size(array) != 1)
            bl_throw(BL_INVALID, "each component is one value, not %zu", bl_array_size(array));
        double value = read_number(array, whole ? i : 0);
        words[i] = word_of(value, field->type == BL_FIELD_INTEGER);
        if (edit->object->variant.wide && field->type != BL_FIELD_INTEGER)
            remainders[i] = bl_remainder(value);
    }
}

static void store_words(const bl_edit *edit, bl_slot *slot) {
    const bl_field *field = slot->field;
    uint32_t words[MOST_WORDS];
    float remainders[MOST_WORDS] = {0};
    if (edit->arrays) {
        read_words(words, remainders, edit, field);
    } else {
        expect_count(edit->count, field->words);
        memcpy(words, edit->values, edit->count * 4);
    }
    bl_field_check(field, words);
    bl_slot_set_source(slot, field->type == BL_FIELD_INTEGER ? NULL : source_of(edit, words));
    memcpy((uint32_t *)edit->object->record + field->offset, words, (size_t)field->words * 4);
    memcpy(bl_remainders(edit->object) + field->offset, remainders, (size_t)field->words * 4);
}

void bl_edit_store(const bl_edit *edit, bl_slot *slot) {
    if (!edit->arrays && !edit->values) bl_throw(BL_INVALID, "it is given no values");
    (slot->field->type == BL_FIELD_ARRAY ? store_array : store_words)(edit, slot);
}
