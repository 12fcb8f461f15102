/* What a scene derives from the values of its objects. Versions only rise, and no two are alike, so the
 * highest among some objects tells whether any of them was edited. */
#include "plugins/edit.h"
#include "render/scene/geometry.h"

#include <string.h>

static uint32_t word_of(const bl_object *object, const char *field) {
    return *(const uint32_t *)bl_object_words(object, field);
}

bl_view bl_view_of(bl_object *sensor) {
    const bl_object *film = sensor->attached[BL_KIND_film], *sampler = sensor->attached[BL_KIND_sampler];
    bl_view view = {.sensor = sensor, .filter = film->attached[BL_KIND_filter]};
    view.filter_radius = *(const float *)bl_object_words(view.filter, "radius");
    memcpy(view.size, bl_object_words(film, "size"), sizeof view.size);
    memcpy(view.crop_size, bl_object_words(film, "crop_size"), sizeof view.crop_size);
    memcpy(view.crop_offset, bl_object_words(film, "crop_offset"), sizeof view.crop_offset);
    view.sample_border = word_of(film, "sample_border");
    view.colours = word_of(film, "pixel_format") / 2;
    view.alpha = word_of(film, "pixel_format") % 2;
    view.half = word_of(film, "component_format") == 0;
    view.samples = word_of(sampler, "sample_count");
    view.seed = word_of(sampler, "seed");
    return view;
}

static void refresh_views(bl_scene *scene) {
    uint64_t latest = 0;
    bl_view *views = scene->views.items;
    for (uint32_t i = 0; i < scene->views.count; i++) latest = BL_MAX(latest, views[i].sensor->version);
    if (latest == scene->views_seen) return;
    for (uint32_t i = 0; i < scene->views.count; i++) views[i] = bl_view_of(views[i].sensor);
    scene->views_seen = latest;
}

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
    if (status == BL_OK) refresh_views(scene);
    pthread_mutex_unlock(&scene->lock);
    return status;
}

static bl_status check_scene(void *user) {
    bl_scene *scene = user;
    return scene->context ? bl_scene_refresh(scene, scene->context) : bl_scene_check_lights(scene);
}

bl_status bl_objects_edit(const bl_edit *edits, size_t count, bl_scene *scene) {
    return bl_edit_apply(edits, count, scene ? check_scene : NULL, scene);
}
