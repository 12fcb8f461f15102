/* A scene from its description: which objects are its shapes, lights and views. */
#include "base/memory.h"
#include "base/text.h"
#include "context/context.h"
#include "formats/xml.h"
#include "render/scene/geometry.h"

#include <string.h>

typedef struct loader {
    bl_scene *scene;
    bl_factory factory;
    bl_arena scratch;
    bool *placed; /* by the index of its node: a scene may refer to an object that it already has */
} loader;

static uint32_t word_of(const bl_object *object, const char *field) {
    return *(const uint32_t *)bl_object_words(object, field);
}

void bl_view_refresh(bl_view *view) {
    const bl_object *film = view->sensor->attached[BL_KIND_film],
                    *sampler = view->sensor->attached[BL_KIND_sampler];
    view->filter = film->attached[BL_KIND_filter];
    view->filter_radius = *(const float *)bl_object_words(view->filter, "radius");
    memcpy(view->size, bl_object_words(film, "size"), sizeof view->size);
    memcpy(view->crop_size, bl_object_words(film, "crop_size"), sizeof view->crop_size);
    memcpy(view->crop_offset, bl_object_words(film, "crop_offset"), sizeof view->crop_offset);
    view->sample_border = word_of(film, "sample_border");
    view->colours = word_of(film, "pixel_format") / 2;
    view->alpha = word_of(film, "pixel_format") % 2;
    view->half = word_of(film, "component_format") == 0;
    view->samples = word_of(sampler, "sample_count");
    view->seed = word_of(sampler, "seed");
}

static float weight_of(const bl_scene_light *light) {
    return *(const float *)bl_object_words(light->emitter, "sampling_weight");
}

bl_status bl_scene_weigh_lights(bl_scene *scene) {
    bl_scene_light *lights = scene->lights.items;
    bool any = !scene->lights.count;
    for (uint32_t i = 0; i < scene->lights.count; i++) any |= weight_of(&lights[i]) > 0;
    if (!any) return bl_fail(BL_INVALID, "the \"sampling_weight\" of every light is zero");
    for (uint32_t i = 0; i < scene->lights.count; i++) lights[i].weight = weight_of(&lights[i]);
    return BL_OK;
}

static uint32_t add_light(bl_scene *scene, bl_object *emitter) {
    if (emitter->plugin->environment) {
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
    bl_object *emitter = shape->attached[BL_KIND_emitter];
    uint32_t light = emitter ? add_light(scene, emitter) : UINT32_MAX;
    BL_APPEND(&scene->arena, scene->shapes, (bl_scene_shape){shape, shape->attached[BL_KIND_bsdf], light});
}

static void place(bl_scene *scene, bl_object *object) {
    switch (object->plugin->kind) {
    case BL_KIND_shape: add_shape(scene, object); break;
    case BL_KIND_emitter:
        if (!bl_object_slot(object, "shape")) add_light(scene, object);
        break;
    case BL_KIND_sensor: BL_APPEND(&scene->arena, scene->views, (bl_view){.sensor = object}); break;
    case BL_KIND_integrator:
        if (scene->integrator) bl_throw_at(BL_INVALID, object->place, "a scene can have only one integrator");
        scene->integrator = object;
        break;
    default: break; /* it is there to be referred to */
    }
}

static void make_objects(loader *l, bl_node *root) {
    if (root->tag != BL_TAG_SCENE)
        bl_throw_at(BL_INVALID, root->place, "the file describes a %s, not a scene", bl_tag_name(root->tag));
    bl_check_scene_settings(root);
    l->placed = BL_NEW(&l->scratch, bool, l->scene->document->nodes.count);
    for (uint32_t i = 0; i < root->properties.count; i++) {
        const bl_property *p = &root->properties.items[i];
        if (p->kind != BL_PROPERTY_NODE || l->placed[p->node->index]) continue;
        l->placed[p->node->index] = true;
        place(l->scene, bl_factory_make(&l->factory, p->node));
    }
    if (!l->scene->integrator)
        l->scene->integrator = bl_factory_make_default(&l->factory, BL_KIND_integrator, root->place);
}

static void build(void *argument) {
    loader *l = argument;
    bl_scene *scene = l->scene;
    make_objects(l, scene->document->root);
    scene->objects.items = l->factory.objects.items;
    scene->objects.count = scene->objects.capacity = l->factory.objects.count;
    if (bl_scene_weigh_lights(scene) != BL_OK)
        bl_throw_at(BL_INVALID, scene->lights.items[0].emitter->place, "%s", bl_last_error());
    bl_factory_load(&l->factory, scene->context->pool);
    for (uint32_t i = 0; i < scene->views.count; i++) bl_view_refresh(&scene->views.items[i]);
    bl_scene_list_params(scene, &l->factory, &l->scratch);
    bl_status status = bl_geometry_new(&scene->geometry, scene);
    if (status != BL_OK) bl_throw_at(status, scene->document->root->place, "%s", bl_last_error());
}

static bl_status check_variant(const char *variant) {
    static const char *const names[] = {"scalar_rgb",  "llvm_rgb",  "llvm_ad_rgb", "cuda_rgb",
                                        "cuda_ad_rgb", "metal_rgb", "metal_ad_rgb"};
    enum { FIRST_FOR_GPU = 3 };
    if (!variant) return BL_OK;
    bl_nearest nearest = {.typed = variant};
    for (size_t i = 0; i < BL_COUNT(names); i++) {
        bl_nearest_offer(&nearest, names[i]);
        if (strcmp(variant, names[i]) != 0) continue;
        if (i >= FIRST_FOR_GPU) bl_log(BL_LOG_WARNING, "the variant \"%s\" runs on the CPU here", variant);
        return BL_OK;
    }
    return bl_fail(BL_UNSUPPORTED, "the variant \"%s\" is not supported; the nearest that is, is \"%s\"",
                   variant, nearest.best);
}

static bl_status read_and_build(bl_scene *scene, const char *path, const bl_load_options *options) {
    bl_xml_options xml = {options->defines, options->define_count, options->search_paths,
                          options->search_path_count};
    BL_TRY(check_variant(options->variant));
    BL_TRY(bl_xml_read(&scene->document, path, &xml));
    loader l = {.scene = scene, .factory = {.arena = &scene->arena, .document = scene->document}};
    bl_status status = bl_protect(build, &l);
    bl_arena_clear(&l.scratch);
    return status;
}

bl_status bl_scene_load(bl_scene **out, bl_context *context, const char *path,
                        const bl_load_options *options) {
    bl_scene *scene = *out = BL_ALLOC(bl_scene, 1);
    if (!scene) return BL_NO_MEMORY;
    scene->context = bl_context_retain(context);
    scene->environment = UINT32_MAX;
    bl_status status = read_and_build(scene, path, options ? options : &(bl_load_options){0});
    if (status == BL_OK) return BL_OK;
    bl_scene_release(scene);
    *out = NULL;
    return status;
}

void bl_scene_release(bl_scene *scene) {
    if (!scene) return;
    if (scene->geometry) bl_geometry_free(scene->geometry);
    for (uint32_t i = 0; i < scene->objects.count; i++) bl_object_clear(scene->objects.items[i]);
    bl_arena_clear(&scene->arena);
    bl_document_free(scene->document);
    bl_context_release(scene->context);
    bl_free(scene);
}
