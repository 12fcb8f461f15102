/* Making an object or a scene, from a recipe or from XML. */
#include "base/memory.h"
#include "base/profile.h"
#include "base/text.h"
#include "context/context.h"
#include "formats/model/model.h"
#include "formats/xml.h"
#include "plugins/recipe.h"
#include "render/scene/geometry.h"

#include <string.h>

/* One of the first three is given. */
typedef struct loader {
    const bl_recipe *recipe;
    const char *path, *text;
    bl_context *context;
    bl_device device;
    bl_arena scratch;
    bl_factory factory;
    bl_made made;
} loader;

static bool names(const char *variant, const char *device) {
    return variant && !strncmp(variant, device, strlen(device));
}

bl_device bl_variant_device(const char *name) {
    uintptr_t stream;
    return names(name, "cuda") && bl_cuda_stream(&stream) == BL_OK ? BL_DEVICE_CUDA : BL_DEVICE_CPU;
}

static bl_status read_variant(loader *l, const char *name) {
    BL_TRY(bl_variant_parse(&l->factory.variant, name));
    l->device = bl_variant_device(name);
    if (names(name, "metal") || (names(name, "cuda") && l->device == BL_DEVICE_CPU))
        bl_log(BL_LOG_WARNING, "the variant \"%s\" runs on the CPU here: %s", name,
               names(name, "cuda") ? bl_last_error() : "Backlight does not support Metal");
    return BL_OK;
}

static void describe_model(loader *l) {
    bl_factory *f = &l->factory;
    if (f->options->define_count)
        bl_throw(BL_INVALID, "%s is no XML file, so \"%s\" defines nothing in it", l->path,
                 f->options->defines[0]);
    bl_must(bl_document_new(&f->document));
    for (size_t i = 0; i < f->options->search_path_count; i++)
        bl_must(bl_document_add_folder(f->document, f->options->search_paths[i], false));
    bl_document_from_model(f->document, l->path);
}

static void describe(loader *l) {
    bl_factory *f = &l->factory;
    bl_xml_options xml = {f->options->defines, f->options->define_count, f->options->search_paths,
                          f->options->search_path_count};
    if (l->path && bl_is_model_file(l->path)) {
        describe_model(l);
    } else if (l->path) {
        bl_must(bl_xml_read(&f->document, l->path, &xml));
    } else if (l->text) {
        bl_must(bl_xml_parse(&f->document, l->text, strlen(l->text), "<string>", &xml));
    } else {
        bl_must(bl_document_new(&f->document));
        bl_describe_recipe(f, l->recipe, BL_TAG_COUNT);
    }
    bl_document_import(f->document);
}

/* For saving. A foreign type's constructor may drop what it is given, so such a scene is not saved. */
static void keep_document(bl_scene *scene, bl_factory *f) {
    uint32_t count = f->document->nodes.count;
    for (uint32_t i = 0; i < scene->tops.count; i++)
        if (scene->tops.items[i].object->holds_foreign) return;
    scene->made = BL_NEW(&scene->arena, bl_object *, count);
    if (f->made) memcpy((void *)scene->made, (void *)f->made, count * sizeof *f->made);
    bl_document_drop_models(f->document);
    scene->document = f->document;
    f->document = NULL;
}

static void make_scene(loader *l) {
    bl_scene *scene = l->made.scene = BL_ALLOC(bl_scene, 1);
    if (!scene) bl_rethrow(BL_NO_MEMORY);
    *scene = (bl_scene){.references = 1,
                        .context = l->context ? bl_context_retain(l->context) : NULL,
                        .variant = l->factory.variant,
                        .device = l->device,
                        .environment = UINT32_MAX,
                        .lock = PTHREAD_MUTEX_INITIALIZER};
    bl_scene_build(scene, &l->factory);
    if (!l->recipe) keep_document(scene, &l->factory);
}

static void make(void *argument) {
    loader *l = argument;
    bl_factory *f = &l->factory;
    bl_must(read_variant(l, f->options->variant));
    describe(l);
    if (f->document->root->tag == BL_TAG_SCENE) {
        make_scene(l);
        return;
    }
    l->made.object = bl_object_retain(bl_factory_make(f, f->document->root));
    bl_factory_load(f);
}

static bl_status run(bl_made *out, loader *l, const bl_load_options *options) {
    static const bl_load_options none = {0};
    l->factory = (bl_factory){.arena = &l->scratch,
                              .options = options ? options : &none,
                              .pool = l->context ? l->context->pool : NULL};
    bl_timer timer = bl_timer_start();
    bl_status status = bl_protect(make, l);
    bl_profile_note(timer, "scene", "load", 0);
    *out = status == BL_OK ? l->made : (bl_made){0};
    if (status != BL_OK) bl_object_release(l->made.object), bl_scene_release(l->made.scene);
    bl_factory_clear(&l->factory);
    bl_document_free(l->factory.document);
    bl_arena_clear(&l->scratch);
    return status;
}

bl_status bl_make(bl_made *out, bl_context *context, const bl_recipe *recipe,
                  const bl_load_options *options) {
    return run(out, &(loader){.recipe = recipe, .context = context}, options);
}

bl_status bl_make_from_file(bl_made *out, bl_context *context, const char *path,
                            const bl_load_options *options) {
    return run(out, &(loader){.path = path, .context = context}, options);
}

bl_status bl_make_from_text(bl_made *out, bl_context *context, const char *xml,
                            const bl_load_options *options) {
    return run(out, &(loader){.text = xml, .context = context}, options);
}

bl_status bl_scene_load(bl_scene **out, bl_context *context, const char *path,
                        const bl_load_options *options) {
    bl_made made;
    bl_status status = bl_make_from_file(&made, context, path, options);
    *out = made.scene;
    if (!made.object) return status;
    status = bl_fail_at(BL_INVALID, made.object->place, "the file describes a %s, not a scene",
                        bl_tag_name(bl_kind_tag(made.object->plugin->kind)));
    bl_object_release(made.object);
    return status;
}

bl_status bl_scene_need_variant(const bl_scene *scene, const char *name) {
    bl_variant given, own = scene->variant;
    BL_TRY(bl_variant_parse(&given, name));
    if (given.colour == own.colour && given.polarised == own.polarised && given.wide == own.wide)
        return BL_OK;
    return bl_fail(BL_INVALID,
                   "the scene was loaded under a %s%s%s variant, and cannot be used under %s: load it again",
                   bl_colour_name(own.colour), own.polarised ? "_polarized" : "", own.wide ? "_double" : "",
                   name ? name : "rgb");
}

bl_scene *bl_scene_retain(bl_scene *scene) {
    if (scene) atomic_fetch_add_explicit(&scene->references, 1, memory_order_relaxed);
    return scene;
}

void bl_scene_release(bl_scene *scene) {
    if (!scene || atomic_fetch_sub_explicit(&scene->references, 1, memory_order_acq_rel) > 1) return;
    bl_geometry_release(scene->geometry);
    for (uint32_t i = 0; i < scene->tops.count; i++) bl_object_release(scene->tops.items[i].object);
    bl_object_release(scene->integrator);
    for (uint32_t i = scene->objects.count; i--;) bl_object_release(scene->objects.items[i]);
    bl_arena_clear(&scene->arena);
    bl_document_free(scene->document);
    bl_context_release(scene->context);
    pthread_mutex_destroy(&scene->lock);
    bl_free(scene);
}
