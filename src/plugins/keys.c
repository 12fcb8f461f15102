#include "plugins/keys.h"

#include "base/text.h"

#include <string.h>

/* --- One level --- */

static bool is_param(const bl_slot *slot) {
    return slot->field->role & BL_PARAM && !slot->hidden && !bl_field_is_child(slot->field);
}

/* The parameter that stands for the whole member, or NULL. */
static const bl_slot *inline_slot(const bl_object *member) {
    for (uint32_t i = 0; i < member->plugin->field_count; i++)
        if (member->slots[i].name && !*member->slots[i].name) return &member->slots[i];
    return NULL;
}

static bl_status visit_child(const char *name, bl_object *child, bl_entry_fn *visit, void *user) {
    if (!child || !*name) return BL_OK;
    const bl_slot *slot = inline_slot(child);
    return visit(user, &(bl_entry){name, child, slot ? slot->field->name : NULL});
}

bl_status bl_object_entries(bl_object *object, bl_entry_fn *visit, void *user) {
    for (int k = 0; k < BL_ATTACHMENT_COUNT; k++)
        if (k != BL_KIND_texture) /* a spectral response has no keys */
            BL_TRY(visit_child(bl_attachment_name(k), object->attached[k], visit, user));
    const bl_slot *own_shape = bl_object_shape_slot(object);
    for (uint32_t i = 0; i < object->plugin->field_count; i++) {
        const bl_slot *slot = &object->slots[i];
        const char *name = slot->name && *slot->name ? slot->name : slot->field->name;
        if (is_param(slot)) BL_TRY(visit(user, &(bl_entry){name, object, slot->field->name}));
        else if (slot != own_shape && !slot->hidden) BL_TRY(visit_child(name, slot->child, visit, user));
    }
    for (uint32_t i = 0; i < object->member_count; i++)
        BL_TRY(visit_child(object->member_names[i], object->members[i], visit, user));
    return BL_OK;
}

bl_status bl_object_foreigners(bl_object *object, bl_entry_fn *visit, void *user) {
    if (!object->holds_foreign) return BL_OK;
    if (object->foreign) BL_TRY(visit(user, &(bl_entry){object->name, object, NULL}));
    const bl_slot *own_shape = bl_object_shape_slot(object);
    for (const bl_holder *link = object->links; link; link = link->sibling)
        if (!own_shape || link->field != own_shape->field)
            BL_TRY(bl_object_foreigners(link->held, visit, user));
    return BL_OK;
}

/* --- Whole keys --- */

/* Where the name is, or would go. The hash is FNV-1a. */
static const char **place_of(const bl_lister *l, const char *name) {
    size_t hash = 2166136261U;
    for (const char *c = name; *c; c++) hash = (hash ^ (uint8_t)*c) * 16777619U;
    while (l->names[hash % l->room] && strcmp(l->names[hash % l->room], name) != 0) hash++;
    return &l->names[hash % l->room];
}

static void make_room(bl_lister *l) {
    if (2 * l->name_count < l->room) return;
    bl_lister old = *l;
    l->room = BL_MAX(2 * old.room, 32);
    l->names = BL_NEW(l->arena, const char *, l->room);
    for (size_t i = 0; i < old.room; i++)
        if (old.names[i]) *place_of(l, old.names[i]) = old.names[i];
}

const char *bl_lister_claim(bl_lister *l, const char *wanted) {
    const char *name = wanted;
    make_room(l);
    for (uint32_t n = 1; *place_of(l, name); n++) name = bl_arena_format(l->arena, "%s_%u", wanted, n);
    l->name_count++;
    return *place_of(l, name) = name;
}

typedef struct level {
    bl_lister *lister;
    const char *path;
} level;

static bl_status visit_entry(void *user, const bl_entry *entry) {
    const level *at = user;
    bl_lister *l = at->lister;
    if (!entry->field && bl_object_set_find(&l->seen, entry->object) != UINT32_MAX) return BL_OK;
    const char *key = at->path ? bl_arena_format(l->arena, "%s.%s", at->path, entry->name) : entry->name;
    if (entry->field)
        BL_APPEND(l->arena, l->params,
                  (bl_keyed){key, entry->object, (bl_slot *)bl_object_slot(entry->object, entry->field)});
    else bl_lister_visit(l, entry->object, bl_lister_claim(l, key));
    return BL_OK;
}

void bl_lister_visit(bl_lister *l, bl_object *object, const char *path) {
    if (bl_object_set_add(l->arena, &l->seen, object))
        bl_must(bl_object_entries(object, visit_entry, &(level){l, path}));
}

bl_status bl_keyed_find(size_t *out, const bl_keyed *params, size_t count, const char *key) {
    for (size_t i = 0; i < count; i++) {
        if (strcmp(params[i].key, key) != 0) continue;
        *out = i;
        return BL_OK;
    }
    bl_nearest nearest = {.typed = key};
    for (size_t i = 0; i < count; i++) bl_nearest_offer(&nearest, params[i].key);
    if (!nearest.best) return bl_fail(BL_INVALID, "unknown parameter \"%s\": there are none", key);
    return bl_fail(BL_INVALID, "unknown parameter \"%s\"; the nearest is \"%s\"", key, nearest.best);
}

/* --- Of any root --- */

typedef struct search {
    bl_arena scratch;
    bl_object *root;
    bl_entry_fn *visit;
    void *user;
    const char *key; /* if not NULL, only this one is visited */
} search;

static void run_search(void *argument) {
    search *s = argument;
    bl_lister l = {.arena = &s->scratch};
    bl_lister_visit(&l, s->root, NULL);
    size_t first = 0;
    if (s->key) bl_must(bl_keyed_find(&first, l.params.items, l.params.count, s->key));
    for (size_t i = first; i < (s->key ? first + 1 : l.params.count); i++) {
        const bl_keyed *p = &l.params.items[i];
        bl_must(s->visit(s->user, &(bl_entry){p->key, p->object, p->slot->field->name}));
    }
}

static bl_status run(search s) {
    bl_status status = bl_protect(run_search, &s);
    bl_arena_clear(&s.scratch);
    return status;
}

bl_status bl_object_params(bl_object *root, bl_entry_fn *visit, void *user) {
    return run((search){.root = root, .visit = visit, .user = user});
}

static bl_status note(void *user, const bl_entry *entry) {
    *(bl_entry *)user = *entry;
    return BL_OK;
}

bl_status bl_object_find_param(bl_object **owner, const char **field, bl_object *root, const char *key) {
    bl_entry found = {0};
    bl_status status = run((search){.root = root, .visit = note, .user = &found, .key = key});
    *owner = found.object;
    *field = found.field;
    return status;
}
