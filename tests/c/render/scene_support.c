#include "render/scene_support.h"

#include <backlight/array_runtime.h>

#include "base/text.h"

const char scene_of_everything[] =
    "<sensor type='perspective' id='camera'><float name='fov' value='40'/>"
    "<string name='fov_axis' value='y'/></sensor>"
    "<sensor type='perspective'><film type='hdrfilm'><rfilter type='box'/></film></sensor>"
    "<texture type='bitmap' id='photo'>" PICTURE "</texture>"
    "<texture type='checkerboard' id='tiles'><ref name='color0' id='photo'/></texture>"
    "<bsdf type='plastic' id='lino'><ref name='diffuse_reflectance' id='tiles'/></bsdf>"
    "<bsdf type='diffuse' id='red'><rgb name='reflectance' value='0.5, 0.25, 0'/></bsdf>"
    "<shape type='obj' id='fold'>" MESH
    "<ref id='lino'/><emitter type='area'><rgb name='radiance' value='3'/></emitter></shape>"
    "<shape type='rectangle' id='lamp'><emitter type='area'/></shape>"
    "<shape type='cube'><bsdf type='twosided'><ref id='red'/><bsdf type='conductor'/></bsdf></shape>"
    "<shape type='sphere' id='ball'><float name='radius' value='2'/><point name='center' value='1, 2, 3'/>"
    "<bsdf type='dielectric'><string name='int_ior' value='water'/></bsdf></shape>"
    "<emitter type='envmap' id='sky'>" PICTURE "</emitter>"
    "<emitter type='point' id='bulb'><transform name='to_world'><translate x='4'/></transform></emitter>"
    "<emitter type='directional' name='sun'><vector name='direction' value='0, -1, 0'/></emitter>";

const char *scene_write(const char *body) {
    float pixels[36];
    for (size_t i = 0; i < BL_COUNT(pixels); i++) pixels[i] = (float)i / 64;
    CHECK_OK(bl_image_write(&(bl_image){4, 3, 3, .pixels = pixels}, test_path("picture.exr")));
    test_write("mesh.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nvt 0 0\nf 1/1 2/1 3/1\nf 1/1 3/1 4/1\n");
    bl_text text = {0};
    bl_text_printf(&text, "<scene version='3.0.0'>\n%s\n</scene>", body);
    const char *path = test_write("scene.xml", text.data);
    bl_text_clear(&text);
    return path;
}

bl_status scene_load_file(bl_scene **out, const char *path, const bl_load_options *options) {
    bl_context *context = NULL;
    *out = NULL;
    BL_TRY(bl_context_new(&context, &(bl_context_options){.threads = 2}));
    bl_status status = bl_scene_load(out, context, path, options);
    bl_context_release(context);
    return status;
}

bl_scene *scene_of(const char *body) {
    bl_scene *scene = NULL;
    CHECK_OK(scene_load_file(&scene, scene_write(body), NULL));
    return scene;
}

static size_t number_of(const bl_scene *scene, const char *key) {
    size_t number = 0;
    CHECK_OK(bl_scene_find_param(&number, scene, key));
    return number;
}

bl_param scene_param(const bl_scene *scene, const char *key) {
    bl_param param;
    CHECK_OK(bl_scene_param(&param, scene, number_of(scene, key)));
    return param;
}

const float *scene_floats(const bl_scene *scene, const char *key) { return scene_param(scene, key).values; }

bl_status scene_set(bl_scene *scene, const char *key, const void *values) {
    return bl_scene_set_param(scene, number_of(scene, key), values, scene_param(scene, key).count);
}

float scene_derived(const bl_scene *scene, const char *key, const char *field) {
    return *(const float *)bl_object_words(scene->params.items[number_of(scene, key)].object, field);
}

static uint64_t hash_words(uint64_t hash, const uint32_t *words, size_t count) {
    for (size_t i = 0; i < count; i++) hash = test_random(&(uint64_t){hash ^ words[i]});
    return hash;
}

/* A sum over the objects, as their order may differ once defaults are written out. */
uint64_t scene_hash(const bl_scene *scene) {
    uint64_t sum = 0;
    for (uint32_t i = 0; i < scene->objects.count; i++) {
        const bl_object *object = scene->objects.items[i];
        uint64_t hash = hash_words(1, object->record, object->plugin->words);
        for (uint32_t j = 0; j < object->plugin->field_count; j++)
            hash = hash_words(hash, object->slots[j].data, object->slots[j].count);
        sum += hash;
    }
    return sum;
}

typedef struct trial {
    bl_status (*attempt)(void *);
    void *user;
} trial;

static bl_status attempt_and_trim(void *argument) {
    const trial *t = argument;
    bl_status status = t->attempt(t->user);
    bl_array_trim(false);
    return status;
}

void scene_fail_each_allocation(bl_status (*attempt)(void *), void *user) {
    bl_array_trim(false);
    test_fail_each_allocation(attempt_and_trim, &(trial){attempt, user}, 1);
}
