/* What a scene derives from the values of its objects. Versions only rise, and no two are alike, so the
 * highest among some objects tells whether any of them was edited. */
#include "array/function.h"
#include "plugins/edit.h"
#include "render/scene/geometry.h"

static float weight_of(const bl_scene_light *light) {
    return *(const float *)bl_object_words(light->emitter, "sampling_weight");
}

bl_status bl_scene_check_lights(const bl_scene *scene) {
    for (uint32_t i = 0; i < scene->lights.count; i++)
        if (weight_of(&scene->lights.items[i]) > 0) return BL_OK;
    return scene->lights.count ? bl_fail(BL_INVALID, "the \"sampling_weight\" of every light is zero")
                               : BL_OK;
}

static bl_status refresh_lights(bl_scene *scene) {
    uint64_t latest = 0;
    bl_scene_light *lights = scene->lights.items;
    for (uint32_t i = 0; i < scene->lights.count; i++) latest = BL_MAX(latest, lights[i].emitter->version);
    if (latest == scene->lights_seen) return BL_OK;
    BL_TRY(bl_scene_check_lights(scene));
    for (uint32_t i = 0; i < scene->lights.count; i++) lights[i].weight = weight_of(&lights[i]);
    scene->lights_seen = latest;
    return BL_OK;
}

static bl_status refresh_geometry(bl_scene *scene, bl_context *context) {
    uint64_t latest = 0;
    for (uint32_t i = 0; i < scene->shapes.count; i++)
        latest = BL_MAX(latest, scene->shapes.items[i].shape->version);
    if (!context || (scene->geometry && latest == scene->shapes_seen)) return BL_OK;
    BL_TRY(bl_geometry_update(&scene->geometry, scene, context));
    scene->shapes_seen = latest;
    return BL_OK;
}

bl_status bl_scene_refresh(bl_scene *scene, bl_context *context) {
    pthread_mutex_lock(&scene->lock);
    bl_status status = refresh_lights(scene);
    if (status == BL_OK) status = refresh_geometry(scene, context);
    pthread_mutex_unlock(&scene->lock);
    return status;
}

static bl_status refresh(void *scene, bl_context *context) { return bl_scene_refresh(scene, context); }

bl_status bl_scene_refresh_for_arrays(bl_scene *scene) {
    return scene->context ? bl_scene_refresh(scene, scene->context) : bl_array_with_context(refresh, scene);
}

static bl_status check_scene(void *user) {
    bl_scene *scene = user;
    return scene->context ? bl_scene_refresh(scene, scene->context) : bl_scene_check_lights(scene);
}

bl_status bl_objects_edit(const bl_edit *edits, size_t count, bl_scene *scene) {
    return bl_edit_apply(edits, count, scene ? check_scene : NULL, scene);
}

bl_status bl_scene_want_gradient(bl_scene *scene, size_t param) {
    bl_param about;
    BL_TRY(bl_scene_param(&about, scene, param));
    const bl_keyed *p = &scene->keys.items[param];
    pthread_mutex_lock(&scene->lock);
    bl_status status = p->slot->wanted || about.refusal ? BL_OK : bl_edit_want(p->object, p->slot);
    pthread_mutex_unlock(&scene->lock);
    return status;
}
