#include "plugins/stage.h"

#include "formats/xml.h"
#include "plugins/factory.h"
#include "support/harness.h"

#include <backlight/image.h>

#include <stdio.h>
#include <string.h>

static struct {
    const char *ir, *name;
    stage_method *method;
} methods[256];
static size_t method_count;

static bl_arena arena;
static bl_factory factory;

void stage_register(const char *ir, const char *name, stage_method *method) {
    CHECK(method_count < BL_COUNT(methods));
    methods[method_count++] = (__typeof__(methods[0])){ir, name, method};
}

__attribute__((destructor)) static void clear(void) {
    for (uint32_t i = 0; i < factory.objects.count; i++) bl_object_clear(factory.objects.items[i]);
    bl_arena_clear(&arena);
    bl_document_free(factory.document);
    factory = (bl_factory){.arena = &arena};
}

static void make(void *unused) {
    (void)unused;
    bl_factory_make(&factory, factory.document->root->properties.items[0].node);
    bl_factory_load(&factory, NULL);
}

/* A child is known by its number, and an array by its object's number and its field's. */
static void link_record(const bl_object *object) {
    for (uint32_t i = 0; i < object->plugin->field_count; i++) {
        const bl_field *field = &object->plugin->fields[i];
        const bl_object *child = object->slots[i].child;
        uint32_t *words = (uint32_t *)object->record + field->offset;
        if (field->type == BL_FIELD_ARRAY) words[0] = object->number, words[1] = i;
        if (bl_field_is_child(field)) words[0] = child ? 0 : BL_NONE, words[1] = child ? child->number : 0;
    }
}

bl_object *stage_load(const char *format, ...) {
    char element[2048], text[2200];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(element, sizeof element, format, arguments);
    va_end(arguments);
    snprintf(text, sizeof text, "<scene version='3.0.0'>%s</scene>", element);
    clear();
    CHECK_OK(bl_xml_parse(&factory.document, text, strlen(text), "stage.xml", NULL));
    CHECK_OK(bl_protect(make, NULL));
    for (uint32_t i = 0; i < factory.objects.count; i++) link_record(factory.objects.items[i]);
    return factory.objects.items[factory.objects.count - 1];
}

const char *stage_picture(uint32_t width, uint32_t height, uint32_t channels, const float *pixels) {
    static char property[512];
    const char *path = test_path("picture.exr");
    CHECK_OK(bl_image_write(&(bl_image){width, height, channels, false, (float *)pixels}, path));
    snprintf(property, sizeof property, "<string name='filename' value='%s'/>", path);
    return property;
}

float bl_detach(float x) { return x; }

const void *bl_block_data(bl_block array) {
    return factory.objects.items[array.handle]->slots[array.active].data;
}

static stage_method *find_method(const bl_object *object, const char *name) {
    for (size_t i = 0; i < method_count; i++)
        if (methods[i].ir == object->plugin->ir && !strcmp(methods[i].name, name)) return methods[i].method;
    return NULL;
}

#define UNWRAP(...) __VA_ARGS__
#define DISPATCH(result, kind, function, name, parameters, arguments) \
    result bl_##kind##_##function(bl_##kind kind, UNWRAP parameters) { \
        const bl_object *object = factory.objects.items[kind.index]; \
        result (*method)(const void *, UNWRAP parameters) = (__typeof__(method))find_method(object, name); \
        return method ? method(object->record, UNWRAP arguments) : (result){0}; \
    }

DISPATCH(bl_spectrum, texture, eval, "eval", (bl_hit hit), (hit))
DISPATCH(bl_bsdf_value, bsdf, eval, "eval", (bl_hit hit, bl_vec3 wo), (hit, wo))
DISPATCH(bl_bsdf_sample, bsdf, draw, "sample", (bl_hit hit, bl_vec3 u), (hit, u))
DISPATCH(bl_scattering, bsdf, scatter, "scatter", (bl_hit hit, bl_vec3 wo, bl_vec3 u), (hit, wo, u))
DISPATCH(bl_responses, bsdf, respond, "respond", (bl_hit hit, bl_vec3 wo, bl_vec3 u), (hit, wo, u))
DISPATCH(bl_spectrum, emitter, eval, "eval", (bl_light light), (light))
DISPATCH(bl_light_sample, emitter, draw, "sample", (bl_vec3 from, bl_vec2 u), (from, u))
DISPATCH(bl_illumination, emitter, illuminate, "illuminate", (bl_vec3 from, bl_vec2 u), (from, u))
DISPATCH(bl_emission, emitter, meet, "meet", (bl_vec3 from, bl_light light), (from, light))
DISPATCH(bl_crossing, shape, intersect, "intersect", (bl_ray ray, uint32_t primitive), (ray, primitive))
DISPATCH(bl_surface, shape, surface, "surface", (bl_ray ray, uint32_t primitive, bl_crossing crossing),
         (ray, primitive, crossing))
DISPATCH(bl_light_sample, shape, draw, "sample", (bl_vec3 from, bl_vec2 u), (from, u))
DISPATCH(float, shape, pdf, "pdf", (bl_vec3 from, bl_light light), (from, light))
DISPATCH(bl_ray, sensor, ray, "ray", (bl_vec2 position), (position))
DISPATCH(float, filter, eval, "eval", (float x), (x))
