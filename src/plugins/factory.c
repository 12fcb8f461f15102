/* Makes objects from nodes by their plugins' tables, and runs their hooks. */
#include "plugins/reading.h"

#include "array/views.h"
#include "plugins/interfaces/bsdf.h"

#include <backlight/array_runtime.h>

bl_object **bl_factory_own(bl_factory *f) {
    BL_APPEND(f->arena, f->owned, NULL);
    return &f->owned.items[f->owned.count - 1];
}

bl_object *bl_factory_make_with(bl_factory *f, const bl_plugin *plugin, bl_node *node, bool lenient) {
    if (plugin->only_rgb && f->variant.colour != BL_RGB)
        bl_throw_at(BL_UNSUPPORTED, node->place,
                    "the plugin \"%s\" may take a bl_spectrum for red, green and blue. If it keeps to "
                    "plugins/spectrum.h, give its BL_PLUGIN `.any_colours = true`",
                    plugin->name);
    bl_object **owned = bl_factory_own(f);
    bl_must(bl_object_new(owned, plugin, node->place));
    bl_object *object = *owned;
    object->variant = f->variant;
    if (node->id) bl_must(bl_object_set_name(object, node->id));
    bl_reading r = {.factory = f, .node = node, .object = object};
    bl_read_attachments(&r);
    for (uint32_t i = 0; i < plugin->field_count; i++) {
        const bl_field *field = &plugin->fields[i];
        if (!(field->role & BL_PARSED)) continue;
        if (bl_field_is_child(field)) bl_read_child(&r, &object->slots[i]);
        else bl_read_value(&r, field, (uint32_t *)object->record + field->offset);
    }
    if (plugin->configure) plugin->configure(object, &r);
    for (uint32_t i = 0; f->variant.wide && i < plugin->field_count; i++)
        bl_keep_remainders(&r, &plugin->fields[i]);
    if (!lenient) bl_reading_finish(&r);
    BL_APPEND(f->arena, f->pending, object);
    return object;
}

static bl_object *make(bl_factory *f, bl_node *node) {
    bl_need_colour(node->live, f->variant.colour);
    if (node->live) return node->live;
    const bl_foreign_type *foreign = bl_factory_foreign_type(f, node);
    if (foreign) return bl_factory_make_foreign(f, foreign, node);
    return bl_factory_make_with(f, bl_plugin_find(node->tag, node->type, node->place), node, false);
}

bl_object *bl_factory_make(bl_factory *f, bl_node *node) {
    if (!f->made) f->made = BL_NEW(f->arena, bl_object *, f->document->nodes.count);
    if (!f->made[node->index]) f->made[node->index] = make(f, node);
    return f->made[node->index];
}

/* --- Loading --- */

static void load(void *argument) {
    bl_object *object = argument;
    object->plugin->load(object);
    if (object->plugin->update) object->plugin->update(object, NULL);
}

static void update(void *argument) {
    bl_object *object = argument;
    if (object->plugin->update) object->plugin->update(object, NULL);
    if (object->plugin->attach) object->plugin->attach(object);
}

static void attach(void *argument) {
    bl_object *object = argument;
    if (object->plugin->attach) object->plugin->attach(object);
}

static bl_status run(void (*hooks)(void *), bl_object *object) {
    bl_status status = bl_protect_as_views(hooks, object);
    if (status != BL_OK) bl_place_error(object->place);
    return status;
}

static bl_status load_file(void *user, size_t item, uint32_t worker) {
    (void)worker;
    bl_object *object = ((bl_factory *)user)->pending.items[item];
    return object->plugin->load && object->path ? run(load, object) : BL_OK;
}

static void load_files(bl_factory *f) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < f->pending.count; i++) count += f->pending.items[i]->path != NULL;
    bool together = count > 1 && !f->options->serial;
    if (together && !f->pool) {
        bl_must(bl_pool_new(&f->pool, BL_MIN(count, bl_array_threads())));
        f->owns_pool = true;
    }
    bl_must(bl_pool_run(together ? f->pool : NULL, f->pending.count, load_file, f));
}

/* A BSDF in C that says nothing of its lobes is taken to reflect in the most general way. */
static void assume_lobes(bl_object *bsdf) {
    if (bsdf->flags || bsdf->component_count || !*bsdf->plugin->ir) return;
    bsdf->flags = BL_LOBE_GLOSSY_REFLECTION | BL_LOBE_FRONT | BL_LOBE_ANISOTROPIC;
    bsdf->components[bsdf->component_count++] = bsdf->flags;
}

/* What comes from memory may be attached, and the scopes of gradients belong to the calling thread. */
static void finish(bl_object *object) {
    if (object->plugin->load && !object->path) bl_must(run(load, object));
    bl_must(run(object->plugin->load ? attach : update, object));
    if (object->plugin->kind == BL_KIND_bsdf) assume_lobes(object);
    object->loaded = true;
    if (object->plugin->kind != BL_KIND_shape) return;
    if (object->attached[BL_KIND_emitter]) bl_must(run(update, object->attached[BL_KIND_emitter]));
    if (object->attached[BL_KIND_sensor]) bl_must(run(update, object->attached[BL_KIND_sensor]));
}

void bl_factory_load(bl_factory *f) {
    load_files(f);
    for (uint32_t i = 0; i < f->pending.count; i++) finish(f->pending.items[i]);
    f->pending.count = 0;
}

void bl_factory_clear(bl_factory *f) {
    for (uint32_t i = f->owned.count; i--;) bl_object_release(f->owned.items[i]);
    if (f->owns_pool) bl_pool_free(f->pool);
}
