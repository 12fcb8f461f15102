/* The life of an object, and its links to others. */
#include "plugins/host.h"

#include "base/memory.h"
#include "plugins/directory.h"
#include "plugins/links.h"

#include <backlight/array_call.h>
#include <pthread.h>
#include <string.h>

/* Threads that each make or release a holder of one object meet here. */
static pthread_mutex_t links_lock = PTHREAD_MUTEX_INITIALIZER;

uint64_t bl_next_version(void) {
    static atomic_uint_fast64_t latest;
    return atomic_fetch_add(&latest, 1) + 1;
}

const bl_slot *bl_object_slot(const bl_object *object, const char *field) {
    for (uint32_t i = 0; i < object->plugin->field_count; i++)
        if (!strcmp(object->plugin->fields[i].name, field)) return &object->slots[i];
    return NULL;
}

const void *bl_object_words(const bl_object *object, const char *field) {
    const bl_slot *slot = bl_object_slot(object, field);
    return slot ? (const uint32_t *)object->record + slot->field->offset : NULL;
}

static bool is_endpoint(const bl_object *object) {
    return object->plugin->kind == BL_KIND_emitter || object->plugin->kind == BL_KIND_sensor;
}

bl_slot *bl_object_shape_slot(const bl_object *object) {
    return is_endpoint(object) ? (bl_slot *)bl_object_slot(object, "shape") : NULL;
}

bool bl_is_environment(const bl_object *emitter) {
    enum { DELTA_DIRECTION = 2, INFINITE = 4 }; /* of Mitsuba's EmitterFlags */
    if (!emitter->foreign) return emitter->plugin->environment;
    return (emitter->flags & (INFINITE | DELTA_DIRECTION)) == INFINITE;
}

/* --- Life --- */

static void start_slot(bl_object *object, bl_slot *slot, const bl_field *field) {
    uint32_t *words = (uint32_t *)object->record + field->offset;
    slot->field = field;
    if (field->type == BL_FIELD_FLOAT) *(float *)words = (float)field->initial;
    if (field->type == BL_FIELD_INTEGER) *words = (uint32_t)(int64_t)field->initial;
}

/* One allocation holds the object, its slots, its record with the remainders, and the name of its place. */
bl_status bl_object_new(bl_object **out, const bl_plugin *plugin, bl_place place) {
    size_t slots = plugin->field_count * sizeof(bl_slot), record = (size_t)plugin->words * 2 * 4;
    size_t file = place.file ? strlen(place.file) + 1 : 0;
    bl_object *object = *out = bl_alloc(sizeof(bl_object) + slots + record + file, 1);
    if (!object) return BL_NO_MEMORY;
    char *rest = (char *)(object + 1);
    if (file) place.file = memcpy(rest + slots + record, place.file, file);
    *object = (bl_object){.plugin = plugin,
                          .place = place,
                          .references = 1,
                          .version = bl_next_version(),
                          .slots = (bl_slot *)rest,
                          .record = rest + slots,
                          .extent = 1};
    for (uint32_t i = 0; i < plugin->field_count; i++)
        start_slot(object, &object->slots[i], &plugin->fields[i]);
    bl_status status = bl_directory_add(object);
    if (status == BL_OK) return BL_OK;
    bl_free(object);
    *out = NULL;
    return status;
}

bl_object *bl_object_retain(bl_object *object) {
    if (object) atomic_fetch_add_explicit(&object->references, 1, memory_order_relaxed);
    return object;
}

bool bl_object_try_retain(bl_object *object) {
    unsigned count = atomic_load(&object->references);
    while (count && !atomic_compare_exchange_weak(&object->references, &count, count + 1)) {
    }
    return count;
}

static bool is_weak(const bl_holder *link) {
    return link->field && is_endpoint(link->object) && !strcmp(link->field->name, "shape");
}

static void leave_holders(const bl_holder *link) {
    *link->place = link->next;
    if (link->next) link->next->place = link->place;
}

/* Only the emitter and the sensor of a shape still point to it when it dies. */
static void cut_links(bl_object *object) {
    pthread_mutex_lock(&links_lock);
    for (bl_holder *link = object->holders; link; link = link->next) {
        bl_object_shape_slot(link->object)->child = NULL;
        link->object->extent -= object->extent;
        link->held = NULL;
    }
    for (const bl_holder *link = object->links; link; link = link->sibling)
        if (link->held) leave_holders(link);
    pthread_mutex_unlock(&links_lock);
}

void bl_object_release(bl_object *object) {
    if (!object || atomic_fetch_sub_explicit(&object->references, 1, memory_order_acq_rel) > 1) return;
    bl_directory_remove(object);
    cut_links(object);
    for (bl_holder *link; (link = object->links);) {
        object->links = link->sibling;
        if (!is_weak(link)) bl_object_release(link->held);
        bl_free(link);
    }
    for (uint32_t i = 0; i < object->plugin->field_count; i++) {
        bl_slot_clear(&object->slots[i]);
        bl_free(object->slots[i].key);
    }
    for (uint32_t i = 0; i < object->member_count; i++) bl_free(object->member_names[i]);
    if (object->foreign && object->foreign->release) object->foreign->release(object->foreign->user);
    bl_free(object->foreign);
    bl_free((void *)object->members);
    bl_free((void *)object->member_names);
    bl_free(object->name);
    bl_free(object->path);
    bl_free(object);
}

/* --- Links --- */

static void hold(bl_object *holder, const bl_field *field, bl_object *held) {
    bl_holder *link = BL_ALLOC(bl_holder, 1);
    if (!link) bl_rethrow(BL_NO_MEMORY);
    pthread_mutex_lock(&links_lock);
    *link = (bl_holder){holder, held, field, held->holders, &held->holders, holder->links};
    if (link->next) link->next->place = &link->next;
    held->holders = holder->links = link;
    pthread_mutex_unlock(&links_lock);
    if (is_weak(link)) return;
    bl_object_retain(held);
    holder->holds_foreign |= held->holds_foreign;
}

void bl_object_set_child(bl_object *holder, bl_slot *slot, bl_object *child) {
    if (holder->extent + child->extent > BL_MAX_EXTENT)
        bl_throw_at(BL_UNSUPPORTED, holder->place, "the %s \"%s\" is a tree of more than %d objects",
                    bl_kind_name(holder->plugin->kind), holder->plugin->name, BL_MAX_EXTENT);
    hold(holder, slot->field, child);
    slot->child = child;
    holder->extent += child->extent;
}

void bl_object_attach_as(bl_object *holder, int attachment, bl_object *attached) {
    hold(holder, NULL, attached);
    holder->attached[attachment] = attached;
}

void bl_object_attach(bl_object *holder, bl_object *attached) {
    bl_object_attach_as(holder, attached->plugin->kind, attached);
}

/* The holders of a shape are groups and instances, so this ends within three levels. */
static void mark_holders_foreign(const bl_object *object) {
    for (const bl_holder *link = object->holders; link; link = link->next) {
        if (is_weak(link)) continue;
        link->object->holds_foreign = true;
        mark_holders_foreign(link->object);
    }
}

void bl_object_reattach(bl_object *holder, bl_object *attached) {
    bl_object *old = holder->attached[attached->plugin->kind];
    bl_object_attach(holder, attached);
    pthread_mutex_lock(&links_lock);
    bl_holder **place = &holder->links;
    while ((*place)->field || (*place)->held != old) place = &(*place)->sibling;
    bl_holder *link = *place;
    *place = link->sibling;
    leave_holders(link);
    if (attached->holds_foreign) mark_holders_foreign(holder);
    pthread_mutex_unlock(&links_lock);
    bl_free(link);
    bl_object_release(old);
}

/* The list has room up to the next power of two. */
static void make_room(void ***list, uint32_t count) {
    if (count & (count - 1)) return;
    void **larger = BL_ALLOC(void *, BL_MAX(2 * (size_t)count, 1));
    if (!larger) bl_rethrow(BL_NO_MEMORY);
    if (count) memcpy((void *)larger, (void *)*list, count * sizeof *larger);
    bl_free((void *)*list);
    *list = larger;
}

void bl_adopt_member(bl_object *holder, bl_object *member, const char *name) {
    uint32_t count = holder->member_count;
    make_room((void ***)&holder->members, count);
    make_room((void ***)&holder->member_names, count);
    hold(holder, NULL, member);
    holder->members[count] = member;
    if (!(holder->member_names[count] = bl_strdup(name))) bl_rethrow(BL_NO_MEMORY);
    holder->member_count++;
}

typedef struct adoption {
    bl_object *holder, *member;
    const char *name;
} adoption;

static void adopt(void *argument) {
    const adoption *a = argument;
    bl_adopt_member(a->holder, a->member, a->name);
}

bl_object *bl_new_member(bl_object *holder, const bl_plugin *plugin, const char *name) {
    bl_object *member = NULL;
    bl_must(bl_object_new(&member, plugin, holder->place));
    member->variant = holder->variant;
    member->loaded = true;
    bl_status status = bl_protect(adopt, &(adoption){holder, member, name});
    bl_object_release(member);
    bl_must(status);
    return holder->members[holder->member_count - 1];
}

const bl_holder *bl_object_first_holder(const bl_object *object) {
    pthread_mutex_lock(&links_lock);
    const bl_holder *link = object->holders;
    while (link && link->next) link = link->next;
    pthread_mutex_unlock(&links_lock);
    return link;
}

/* A shape derives nothing from its attachments, however many shapes share one, nor anything from the medium
 * that it is in. */
static bool is_dependent(const bl_holder *link) {
    const bl_object *holder = link->object;
    if (link->held->plugin->kind == BL_KIND_medium) return false;
    return holder->plugin->kind != BL_KIND_shape || holder->attached[link->held->plugin->kind] != link->held;
}

bl_dependents bl_object_dependents(bl_arena *arena, const bl_object *object) {
    bl_dependents found = {0};
    size_t most = 0;
    pthread_mutex_lock(&links_lock);
    for (const bl_holder *link = object->holders; link; link = link->next) most += is_dependent(link);
    found.items = most ? BL_ARENA_ARRAY(arena, bl_object *, most) : NULL;
    for (const bl_holder *link = object->holders; found.items && link; link = link->next)
        if (is_dependent(link) && link->object->loaded && bl_object_try_retain(link->object))
            found.items[found.count++] = link->object;
    pthread_mutex_unlock(&links_lock);
    if (most && !found.items) bl_rethrow(BL_NO_MEMORY);
    return found;
}
