/* A scene from its description: which objects are its shapes, lights and views. */
#include "plugins/outline.h"
#include "render/scene/scene.h"

#include <string.h>

static uint32_t add_light(bl_scene *scene, bl_object *emitter) {
    if (bl_is_environment(emitter)) {
        if (scene->environment != UINT32_MAX)
            bl_throw_at(BL_INVALID, emitter->place,
                        "a scene can have only one environment, and \"%s\" is a second",
                        emitter->plugin->name);
        scene->environment = scene->lights.count;
    }
    BL_APPEND(&scene->arena, scene->lights, (bl_scene_light){.emitter = emitter});
    return scene->lights.count - 1;
}

static void add_shape(bl_scene *scene, bl_object *shape) {
    bl_object *emitter = shape->attached[BL_KIND_emitter], *sensor = shape->attached[BL_KIND_sensor];
    uint32_t light = emitter ? add_light(scene, emitter) : UINT32_MAX;
    BL_APPEND(&scene->arena, scene->shapes, (bl_scene_shape){shape, light});
    if (sensor) BL_APPEND(&scene->arena, scene->views, sensor);
}

/* Such an emitter or sensor is placed with its shape. */
static bool belongs_to_shape(const bl_scene *scene, const bl_object *object) {
    const bl_slot *slot = bl_object_shape_slot(object);
    if (!slot || (!slot->child && slot->field->optional)) return false;
    if (!slot->child || bl_object_set_find(&scene->objects, slot->child) == UINT32_MAX)
        bl_throw_at(BL_INVALID, object->place, "the %s \"%s\" must belong to a shape of the scene",
                    bl_kind_name(object->plugin->kind), object->plugin->name);
    return true;
}

static void place(bl_scene *scene, bl_object *object) {
    if (belongs_to_shape(scene, object)) return;
    switch (object->plugin->kind) {
    case BL_KIND_shape:
        if (!bl_shape_is_group(object)) add_shape(scene, object);
        break;
    case BL_KIND_emitter: add_light(scene, object); break;
    case BL_KIND_sensor: BL_APPEND(&scene->arena, scene->views, object); break;
    case BL_KIND_integrator:
        if (scene->integrator) bl_throw_at(BL_INVALID, object->place, "a scene can have only one integrator");
        scene->integrator = bl_object_retain(object);
        scene->has_integrator = true;
        break;
    default: break; /* it is there to be referred to */
    }
}

static void list_objects(bl_scene *scene, bl_object *object) {
    if (bl_object_set_find(&scene->objects, object) != UINT32_MAX) return;
    const bl_slot *own_shape = bl_object_shape_slot(object);
    for (const bl_holder *link = object->links; link; link = link->sibling)
        if (!own_shape || link->field != own_shape->field) list_objects(scene, link->held);
    bl_object_set_add(&scene->arena, &scene->objects, object);
    bl_object_retain(object);
}

/* Meshes are as fast apart as joined, so what a merge holds goes into the scene as it is. */
static bool is_merge(const bl_node *node) {
    return !node->live && node->tag == BL_TAG_SHAPE && !strcmp(node->type, "merge");
}

/* A scene may refer to an object that it has already. A top that the author did not name has no name yet. */
static void make_tops(bl_scene *scene, bl_factory *f, const bl_node *holder, bl_object_set *seen) {
    for (uint32_t i = 0; i < holder->properties.count; i++) {
        const bl_property *p = &holder->properties.items[i];
        if (p->kind != BL_PROPERTY_NODE && is_merge(holder))
            bl_throw_at(BL_INVALID, p->place, "a merge holds only objects, and has no property \"%s\"",
                        p->name);
        if (p->kind != BL_PROPERTY_NODE) continue;
        if (is_merge(p->node)) {
            if (!p->reference) make_tops(scene, f, p->node, seen);
            continue;
        }
        bl_object *object = bl_factory_make(f, p->node);
        if (!bl_object_set_add(f->arena, seen, object)) continue;
        const char *name = p->node->id ? p->node->id : p->unnamed ? NULL : p->name;
        if (name) name = bl_arena_format(&scene->arena, "%s", name);
        BL_APPEND(&scene->arena, scene->tops, (bl_scene_top){.object = object, .name = name});
        bl_object_retain(object);
    }
}

void bl_scene_build(bl_scene *scene, bl_factory *f) {
    bl_place where = f->document->root->place;
    bl_check_scene_settings(f, f->document->root);
    make_tops(scene, f, f->document->root, &(bl_object_set){0});
    bl_factory_load(f);
    for (uint32_t i = 0; i < scene->tops.count; i++) list_objects(scene, scene->tops.items[i].object);
    for (uint32_t i = 0; i < scene->tops.count; i++) place(scene, scene->tops.items[i].object);
    if (!scene->integrator) {
        scene->integrator = bl_object_retain(bl_factory_make_default(f, BL_KIND_integrator, where));
        bl_factory_load(f);
        list_objects(scene, scene->integrator);
    }
    bl_scene_list_params(scene, &(bl_lister){.arena = f->arena});
    if (bl_scene_check_lights(scene) != BL_OK)
        bl_throw_at(BL_INVALID, scene->lights.items[0].emitter->place, "%s", bl_last_error());
    bl_status status = bl_scene_refresh(scene, scene->context);
    if (status != BL_OK) bl_throw_at(status, where, "%s", bl_last_error());
}

bl_object *bl_scene_object(const bl_scene *scene, const char *kind, size_t i) {
    if (!strcmp(kind, "shape")) return i < scene->shapes.count ? scene->shapes.items[i].shape : NULL;
    if (!strcmp(kind, "emitter")) return i < scene->lights.count ? scene->lights.items[i].emitter : NULL;
    if (!strcmp(kind, "sensor")) return i < scene->views.count ? scene->views.items[i] : NULL;
    return !strcmp(kind, "integrator") && i == 0 && scene->has_integrator ? scene->integrator : NULL;
}
