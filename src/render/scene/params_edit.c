/* Editing a parameter. The object and all that depend on it are updated in place, and put back from copies
 * if any of them objects. The cost follows those objects, not the scene, unless a shape moves. */
#include "base/memory.h"
#include "plugins/host.h"
#include "render/scene/geometry.h"

#include <stdlib.h>
#include <string.h>

typedef struct backup {
    bl_object *object;
    void *record;
    bl_slot *slots;
    float mean;
} backup;

typedef struct edit {
    bl_scene *scene;
    const bl_scene_param_at *at;
    const void *values;
    bl_arena scratch;
    BL_LIST(backup) backups;
} edit;

static void *copy_of(edit *e, const void *items, size_t count, size_t size) {
    return memcpy(bl_arena_need(&e->scratch, count, size), items, count * size);
}

/* Nothing is derived from a BSDF or an emitter, however many shapes share it. */
static void back_up(edit *e, bl_object *object) {
    if (object->in_edit) return;
    const bl_plugin *plugin = object->plugin;
    BL_APPEND(&e->scratch, e->backups,
              (backup){object, copy_of(e, object->record, plugin->words, 4),
                       copy_of(e, object->slots, plugin->field_count, sizeof(bl_slot)), object->mean});
    object->in_edit = true;
    if (plugin->kind == BL_KIND_bsdf || plugin->kind == BL_KIND_emitter) return;
    for (const bl_holder *h = object->holders; h; h = h->next) back_up(e, h->object);
}

static int by_number(const void *a, const void *b) {
    uint32_t x = ((const backup *)a)->object->number, y = ((const backup *)b)->object->number;
    return (x > y) - (x < y);
}

static void check_finite(const float *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!isfinite(values[i])) bl_throw(BL_INVALID, "value %zu is %g, which is not finite", i, values[i]);
}

static void store(edit *e, const bl_field *field, bl_slot *slot) {
    size_t count = e->at->about.count;
    if (field->type == BL_FIELD_ARRAY) {
        if (!field->integers) check_finite(e->values, count);
        memcpy(bl_slot_renew(slot, count, 4), e->values, count * 4);
    } else {
        bl_field_check(field, e->values);
        memmove((uint32_t *)e->at->object->record + field->offset, e->values, count * 4);
    }
    slot->edited = true;
}

/* The last step, so it need not be undone. */
static void refresh_scene(bl_scene *scene, const bl_object *object, const bl_slot *slot) {
    if (slot == bl_object_slot(object, "sampling_weight")) bl_must(bl_scene_weigh_lights(scene));
    if (object->plugin->kind == BL_KIND_film)
        for (uint32_t i = 0; i < scene->views.count; i++) bl_view_refresh(&scene->views.items[i]);
    if (object->plugin->kind != BL_KIND_shape) return;
    bl_geometry *geometry = NULL;
    bl_must(bl_geometry_new(&geometry, scene));
    bl_geometry_free(scene->geometry);
    scene->geometry = geometry;
}

static void apply(void *argument) {
    edit *e = argument;
    bl_object *object = e->at->object;
    bl_slot *slot = &object->slots[e->at->field];
    back_up(e, object);
    if (e->backups.count > 1) qsort(e->backups.items, e->backups.count, sizeof(backup), by_number);
    store(e, &object->plugin->fields[e->at->field], slot);
    for (uint32_t i = 0; i < e->backups.count; i++) {
        bl_object *dependent = e->backups.items[i].object;
        if (dependent->plugin->update) dependent->plugin->update(dependent, slot);
    }
    refresh_scene(e->scene, object, slot);
}

static void keep(bl_scene *scene, const backup *b) {
    for (uint32_t i = 0; i < b->object->plugin->field_count; i++) {
        const bl_slot *slot = &b->object->slots[i];
        if (slot->data == b->slots[i].data) continue;
        bl_free(b->slots[i].data);
        if (slot->key) scene->params.items[slot->param].about.values = slot->data;
    }
}

static void undo(const backup *b) {
    bl_object *object = b->object;
    for (uint32_t i = 0; i < object->plugin->field_count; i++) {
        if (object->slots[i].data != b->slots[i].data) bl_free(object->slots[i].data);
        object->slots[i] = b->slots[i];
    }
    memcpy(object->record, b->record, (size_t)object->plugin->words * 4);
    object->mean = b->mean;
}

bl_status bl_scene_set_param(bl_scene *scene, size_t param, const void *values, size_t count) {
    bl_param about;
    BL_TRY(bl_scene_param(&about, scene, param));
    if (count != about.count)
        return bl_fail(BL_INVALID, "\"%s\" has %zu values, not %zu", about.key, about.count, count);
    edit e = {.scene = scene, .at = &scene->params.items[param], .values = values};
    bl_status status = bl_protect(apply, &e);
    for (uint32_t i = 0; i < e.backups.count; i++) {
        e.backups.items[i].object->in_edit = false;
        if (status == BL_OK) keep(scene, &e.backups.items[i]);
        else undo(&e.backups.items[i]);
    }
    bl_arena_clear(&e.scratch);
    if (status == BL_UNSUPPORTED) status = BL_INVALID;
    return status == BL_OK ? BL_OK : bl_fail(status, "cannot set \"%s\": %s", about.key, bl_last_error());
}
