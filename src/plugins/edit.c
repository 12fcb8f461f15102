/* Edits as one transaction. The objects and all that depend on them are updated in place, and put back from
 * copies if any objects. The cost follows those objects, not the scenes that have them. */
#include "plugins/edit.h"

#include "array/views.h"
#include "base/text.h"
#include "plugins/factory.h"
#include "plugins/host.h"
#include "plugins/links.h"
#include "plugins/residence.h"

#include <backlight/array_grad.h>
#include <string.h>

typedef struct backup {
    bl_object *object;
    bl_dependents dependents; /* retained */
    uint32_t *record;         /* with the remainders */
    bl_slot *slots;           /* with their arrays and sources retained */
    float mean;
    uint32_t flags, *components, component_count;
    const bl_slot *cause; /* a slot that changed, in it or in what it holds */
    bool touched, versioned;
} backup;

typedef struct transaction {
    const bl_edit *edits;
    size_t count;
    bool wanting; /* the edits have no values, and only mark their slots */
    bl_edit_check *check;
    void *user;
    bl_arena scratch;
    bl_object_set objects;
    BL_LIST(backup) backups;  /* in the same order */
    BL_LIST(uint32_t) order;  /* of those: each comes after its dependents */
    const bl_edit *blamed;    /* what is being stored */
    const bl_object *suspect; /* or else updated */
} transaction;

static backup *backup_of(const transaction *t, const bl_object *object) {
    return &t->backups.items[bl_object_set_find(&t->objects, object)];
}

static void *copy_of(transaction *t, const void *items, size_t count, size_t size) {
    return memcpy(bl_arena_need(&t->scratch, count, size), items, count * size);
}

static void back_up(transaction *t, bl_object *object) {
    if (!bl_object_set_add(&t->scratch, &t->objects, object)) return;
    const bl_plugin *plugin = object->plugin;
    uint32_t number = t->backups.count;
    BL_APPEND(&t->scratch, t->backups,
              (backup){.object = object,
                       .record = copy_of(t, object->record, 2 * (size_t)plugin->words, 4),
                       .slots = copy_of(t, object->slots, plugin->field_count, sizeof(bl_slot)),
                       .mean = object->mean,
                       .flags = object->flags,
                       .components = copy_of(t, object->components, object->component_count, 4),
                       .component_count = object->component_count});
    for (uint32_t i = 0; i < plugin->field_count; i++) {
        bl_array_retain(object->slots[i].array);
        bl_array_retain(object->slots[i].source);
    }
    bl_dependents dependents = t->backups.items[number].dependents =
        bl_object_dependents(&t->scratch, object);
    for (uint32_t i = 0; i < dependents.count; i++) back_up(t, dependents.items[i]);
    BL_APPEND(&t->scratch, t->order, number);
}

static bool words_differ(const backup *b, size_t first, size_t count) {
    return memcmp(b->record + first, (uint32_t *)b->object->record + first, count * 4) != 0;
}

/* Whether the slot's values are other than they were. Those on the card are not compared. */
static bool differs(const backup *b, const bl_slot *slot) {
    const bl_slot *old = &b->slots[slot - b->object->slots];
    const bl_field *field = slot->field;
    if (field->type != BL_FIELD_ARRAY)
        return words_differ(b, field->offset, field->words) ||
               words_differ(b, b->object->plugin->words + field->offset, field->words);
    if (slot->count != old->count || memcmp(slot->shape, old->shape, sizeof old->shape) != 0) return true;
    if (!slot->count || bl_slots_share_memory(slot, old)) return false;
    return !slot->data || !old->data || memcmp(slot->data, old->data, slot->count * 4) != 0;
}

static void store(transaction *t, const bl_edit *edit) {
    t->blamed = edit;
    bl_slot *slot = (bl_slot *)bl_object_slot(edit->object, edit->field);
    if (!slot || bl_field_is_child(slot->field) ||
        (!edit->any_field && (!(slot->field->role & BL_PARAM) || slot->hidden)))
        bl_throw(BL_INVALID, "the %s \"%s\" has no such parameter", bl_kind_name(edit->object->plugin->kind),
                 edit->object->plugin->name);
    if (edit->key) bl_slot_set_key(slot, edit->key);
    backup *b = backup_of(t, edit->object);
    b->touched = true;
    if (t->wanting) slot->wanted = true;
    else slot->given = true, bl_edit_store(edit, slot);
    slot->changed = differs(b, slot);
    slot->edited |= slot->changed;
    /* A lobe that is switched off while its weight is zero has to be on for that weight's gradient. */
    bool toggled = bl_slot_is_fitted(slot) != bl_slot_is_fitted(&b->slots[slot - b->object->slots]);
    bool matters = slot->changed || (toggled && edit->object->plugin->kind != BL_KIND_shape);
    if (matters && !b->cause) b->cause = slot;
    t->blamed = NULL;
}

/* A value that a hook has changed no longer follows from its old source. */
static void drop_stale_sources(const backup *b) {
    for (uint32_t i = 0; i < b->object->plugin->field_count; i++) {
        bl_slot *slot = &b->object->slots[i];
        if (slot->source && !slot->given && slot->source == b->slots[i].source && differs(b, slot))
            bl_slot_set_source(slot, NULL);
    }
}

static void derive(transaction *t, backup *b) {
    bl_object *object = b->object;
    if (!b->touched) return;
    t->suspect = object;
    object->changed = b->cause != NULL;
    if (b->cause && object->plugin->update) object->plugin->update(object, b->cause);
    drop_stale_sources(b);
    if (object->plugin->attach) object->plugin->attach(object);
    for (uint32_t i = 0; i < b->dependents.count; i++) {
        backup *next = backup_of(t, b->dependents.items[i]);
        next->touched = true;
        if (!next->cause) next->cause = b->cause;
    }
}

static void raise_version(backup *b) {
    b->versioned = b->cause != NULL;
    for (uint32_t i = 0; !b->versioned && i < b->object->plugin->field_count; i++)
        b->versioned = differs(b, &b->object->slots[i]);
    if (b->versioned) b->object->version = bl_next_version();
}

static void evaluate(transaction *t) {
    BL_LIST(bl_array *) arrays = {0};
    for (size_t i = 0; i < t->count; i++)
        for (size_t j = 0; t->edits[i].arrays && j < t->edits[i].count; j++)
            if (bl_array_state_of(t->edits[i].arrays[j]) > BL_ARRAY_LITERAL &&
                bl_array_state_of(t->edits[i].arrays[j]) != BL_ARRAY_EVALUATED)
                BL_APPEND(&t->scratch, arrays, t->edits[i].arrays[j]);
    if (arrays.count) bl_must(bl_array_eval(arrays.items, arrays.count));
}

static void apply(void *argument) {
    transaction *t = argument;
    evaluate(t);
    for (size_t i = 0; i < t->count; i++) back_up(t, t->edits[i].object);
    for (size_t i = 0; i < t->count; i++) store(t, &t->edits[i]);
    for (uint32_t i = t->order.count; i--;) derive(t, &t->backups.items[t->order.items[i]]);
    t->suspect = NULL;
    for (uint32_t i = 0; i < t->backups.count; i++) raise_version(&t->backups.items[i]);
    if (t->check) bl_must(t->check(t->user));
}

static void keep(const backup *b) {
    for (uint32_t i = 0; i < b->object->plugin->field_count; i++) {
        bl_slot *slot = &b->object->slots[i];
        const bl_slot *old = &b->slots[i];
        bool renewed = slot->field->type == BL_FIELD_ARRAY ? slot->array != old->array : differs(b, slot);
        if (renewed || slot->source != old->source) slot->stamp = bl_next_version();
        slot->given = slot->changed = false;
        bl_array_release(old->array);
        bl_array_release(old->source);
    }
}

/* The version rises once more, as a scene may have seen the rejected values. */
static void undo(const backup *b) {
    bl_object *object = b->object;
    for (uint32_t i = 0; i < object->plugin->field_count; i++) {
        bl_slot *slot = &object->slots[i], old = b->slots[i];
        bl_slot_clear(slot);
        old.pool = NULL;
        old.key = slot->key;
        old.child = slot->child;
        *slot = old;
    }
    memcpy(object->record, b->record, (size_t)object->plugin->words * 2 * 4);
    object->mean = b->mean;
    object->flags = b->flags;
    object->component_count = b->component_count;
    memcpy(object->components, b->components, (size_t)b->component_count * 4);
    if (b->versioned) object->version = bl_next_version();
}

/* Names the edit that was refused, or those of the object that refused them, or else all. */
static bl_status explain(const transaction *t, bl_status status) {
    enum { MOST_NAMED = 4 };
    if (status == BL_NO_MEMORY || status == BL_CANCELLED) return status;
    bool own = false;
    for (size_t i = 0; i < t->count; i++) own |= t->edits[i].object == t->suspect;
    char message[BL_MESSAGE_SIZE];
    strcpy(message, bl_last_error()); // NOLINT: the two have one size
    bl_text keys = {0};
    for (size_t i = 0, named = 0; i < t->count && named <= MOST_NAMED; i++) {
        const bl_edit *e = &t->edits[i];
        if (t->blamed ? e != t->blamed : own && e->object != t->suspect) continue;
        if (named == MOST_NAMED) bl_text_printf(&keys, " and others");
        else bl_text_printf(&keys, "%s\"%s\"", named ? ", " : "", e->key ? e->key : e->field);
        named++;
    }
    bl_set_error("cannot set %s: %s", keys.status == BL_OK && keys.data ? keys.data : "that", message);
    bl_text_clear(&keys);
    return status == BL_UNSUPPORTED ? BL_INVALID : status;
}

static bl_status run(transaction t) {
    /* The sources outlast any scope in which gradients are suspended. */
    BL_TRY(bl_grad_enter(BL_GRAD_RESUME, NULL, 0));
    bl_status status = bl_protect_as_views(apply, &t);
    bl_grad_leave(true);
    if (status != BL_OK) status = explain(&t, status);
    for (uint32_t i = 0; i < t.backups.count; i++) {
        const backup *b = &t.backups.items[i];
        b->object->changed = false;
        if (status == BL_OK) keep(b);
        else undo(b);
    }
    for (uint32_t i = 0; i < t.backups.count; i++)
        for (uint32_t j = 0; j < t.backups.items[i].dependents.count; j++)
            bl_object_release(t.backups.items[i].dependents.items[j]);
    bl_arena_clear(&t.scratch);
    return status;
}

bl_status bl_edit_apply(const bl_edit *edits, size_t count, bl_edit_check *check, void *user) {
    return run((transaction){.edits = edits, .count = count, .check = check, .user = user});
}

bl_status bl_edit_want(bl_object *object, const bl_slot *slot) {
    bl_edit edit = {.object = object, .field = slot->field->name};
    return run((transaction){.edits = &edit, .count = 1, .wanting = true});
}
