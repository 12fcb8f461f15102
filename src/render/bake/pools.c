#include "render/bake/pools.h"

#include "array/function.h"
#include "plugins/residence.h"
#include "render/bake/baker.h"

#include <backlight/array_grad.h>
#include <string.h>

enum { ALIGNMENT = 8 }; /* of the largest element */

typedef struct piece {
    bl_array *array, *source; /* either may be NULL */
    bl_span data;
    size_t offset; /* in bytes */
} piece;

typedef struct bl_pool_layout {
    uint32_t handle;
    BL_LIST(piece) pieces;
    size_t bytes;
    bool active;
    bl_slot *keeper; /* of the joined pieces, from one call to the next; may be NULL */
} plan;

/* --- Planning --- */

static plan *new_plan(bl_baker *k) {
    plan *p = BL_NEW(k->arena, plan, 1);
    p->handle = bl_baker_add_handle(k, NULL, NULL);
    BL_APPEND(k->arena, k->out->pools, p);
    return p;
}

static piece piece_of(bl_baker *k, const bl_member *member, uint32_t f, size_t offset) {
    const bl_field *field = &member->acting->plugin->fields[f];
    const bl_slot *slot = &member->acting->slots[f];
    bl_array *source =
        member->inputs && member->inputs[f] ? k->out->inputs.items[member->inputs[f] - 1].source : NULL;
    if (field->type == BL_FIELD_ARRAY) {
        bl_array *array = bl_baker_hold(k, slot->array);
        size_t bytes = array ? bl_array_size(array) * bl_array_type_size(bl_array_type_of(array)) : 0;
        return (piece){array, source, {slot->data, bytes}, offset};
    }
    size_t bytes = field->words * sizeof(float);
    void *values = memcpy(BL_NEW(k->arena, char, bytes), member->words + field->offset, bytes);
    return (piece){NULL, source, {values, bytes}, offset};
}

static void add_piece(bl_baker *k, plan *p, const bl_member *member, uint32_t f) {
    const bl_field *field = &member->acting->plugin->fields[f];
    piece added = piece_of(k, member, f, p->bytes);
    if (!p->pieces.count && field->type == BL_FIELD_ARRAY && !member->object->foreign)
        p->keeper = &member->acting->slots[f];
    BL_APPEND(k->arena, p->pieces, added);
    p->active |= added.source != NULL;
    p->bytes += (added.data.size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (p->bytes > INT32_MAX)
        bl_throw(BL_UNSUPPORTED, "arrays cannot use more than 2 GiB of %s", field->name);
    if (field->type == BL_FIELD_ARRAY) member->words[field->offset] = (uint32_t)added.offset;
    else
        for (uint32_t i = 0; i < field->words; i++)
            member->words[field->offset + i] = (uint32_t)added.offset / 4 + i;
}

static void point_at_pool(bl_word *words, const bl_field *field, const plan *p) {
    bool alone = p->pieces.count == 1;
    if (field->type == BL_FIELD_ARRAY) {
        if (alone) words[0] = (bl_word){.source = BL_WORD_CONSTANT};
        words[1].value |= p->handle << BL_FORM_POOL_SHIFT;
        return;
    }
    for (uint32_t i = 0; i < field->words; i++)
        words[i] = (bl_word){alone ? BL_WORD_POOLED : BL_WORD_INDIRECT, i, p->handle};
}

void bl_plan_pools(bl_baker *k) {
    const bl_classes *classes = &k->out->classes;
    plan ***plans = BL_NEW(k->arena, plan **, classes->list.count);
    for (uint32_t i = 0; i < k->classified.count; i++) {
        const bl_member *member = k->classified.items[i];
        const bl_plugin *plugin = member->acting->plugin;
        plan ***own = &plans[member->class - 1];
        if (!*own) *own = BL_NEW(k->arena, plan *, plugin->field_count);
        for (uint32_t f = 0; f < plugin->field_count; f++) {
            if (plugin->fields[f].type != BL_FIELD_ARRAY && !(member->inputs && member->inputs[f])) continue;
            if (!(*own)[f]) (*own)[f] = new_plan(k);
            add_piece(k, (*own)[f], member, f);
        }
    }
    for (uint32_t c = 0; c < classes->list.count; c++) {
        const bl_class *of = &classes->list.items[c];
        for (uint32_t f = 0; f < of->plugin->field_count; f++) {
            const bl_field *field = &of->plugin->fields[f];
            if (plans[c][f]) point_at_pool(of->words + field->offset, field, plans[c][f]);
        }
    }
}

/* --- Filling --- */

static bl_status join(bl_array **out, const plan *p) {
    *out = NULL;
    for (piece *one = p->pieces.items; one < p->pieces.items + p->pieces.count; one++)
        BL_TRY(bl_fetch_to_host(&one->data.data, one->array));
    char *data;
    size_t bytes = p->pieces.count == 1 ? p->pieces.items[0].data.size : p->bytes;
    BL_TRY(bl_array_allocate(out, (void **)&data, BL_ARRAY_F32, bytes / 4));
    memset(data, 0, bytes);
    for (uint32_t i = 0; i < p->pieces.count; i++) {
        const piece *one = &p->pieces.items[i];
        if (one->data.size) memcpy(data + one->offset, one->data.data, one->data.size);
    }
    return BL_OK;
}

/* Arrays never change, so their ids stand for their contents. */
static uint64_t key_of(const plan *p) {
    uint64_t key = 0;
    for (uint32_t i = 0; i < p->pieces.count; i++) {
        const bl_array *array = p->pieces.items[i].array;
        key = (key ^ key >> 29 ^ (array ? bl_array_id(array) : UINT64_MAX)) * 0x9e3779b97f4a7c15U;
    }
    return key;
}

static bl_status values_of(bl_array **out, const plan *p) {
    if (p->pieces.count == 1 && p->pieces.items[0].array) {
        *out = bl_array_retain(p->pieces.items[0].array);
        return BL_OK;
    }
    if (!p->keeper) return join(out, p);
    bl_graph_lock();
    bl_status status = BL_OK;
    if (!p->keeper->pool || p->keeper->pool_key != key_of(p)) {
        bl_array_release(p->keeper->pool);
        status = join(&p->keeper->pool, p);
        p->keeper->pool_key = key_of(p);
    }
    *out = status == BL_OK ? bl_array_retain(p->keeper->pool) : NULL;
    bl_graph_unlock();
    return status;
}

static bl_status place_source(bl_array **pool, const piece *one) {
    bl_array *operands[2] = {0}, *index = NULL;
    bl_status status = bl_array_counter(&operands[0], one->data.size / 4);
    if (status == BL_OK)
        status =
            bl_array_literal(&operands[1], BL_ARRAY_U32, (bl_array_number){.natural = one->offset / 4}, 1);
    if (status == BL_OK) status = bl_array_apply(&index, BL_ARRAY_ADD, operands);
    if (status == BL_OK) status = bl_array_scatter(pool, BL_REDUCE_ADD, one->source, index, NULL);
    bl_array_release(index), bl_array_release(operands[1]), bl_array_release(operands[0]);
    return status;
}

static bl_status attach(bl_array **out, bl_array *values, const plan *p) {
    if (p->pieces.count == 1) return bl_grad_replace(out, values, p->pieces.items[0].source);
    bl_array *sources;
    bl_status status = bl_array_literal(&sources, BL_ARRAY_F32, (bl_array_number){0}, p->bytes / 4);
    for (uint32_t i = 0; status == BL_OK && i < p->pieces.count; i++)
        status = place_source(&sources, &p->pieces.items[i]);
    if (status == BL_OK) status = bl_grad_replace(out, values, sources);
    bl_array_release(sources);
    return status;
}

static bl_status fill(bl_array **out, const plan *p) {
    if (!p->active) return values_of(out, p);
    bl_array *values;
    BL_TRY(values_of(&values, p));
    bl_status status = attach(out, values, p);
    bl_array_release(values);
    return status;
}

bl_status bl_baked_array(bl_array **out, const bl_baked *baked, uint32_t handle) {
    *out = NULL;
    if (handle >= BL_HANDLE_ARRAYS) {
        const plan *p = baked->pools.items[handle - BL_HANDLE_ARRAYS];
        return p->bytes ? fill(out, p) : BL_OK;
    }
    bl_span table = baked->table.items[handle];
    if (baked->arrays.items[handle]) *out = bl_array_retain(baked->arrays.items[handle]);
    return *out || !table.size ? BL_OK : bl_array_from_memory(out, BL_ARRAY_U32, table.data, table.size / 4);
}
