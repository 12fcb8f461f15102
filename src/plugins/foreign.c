/* Objects of the caller's own types. Each has the fields that the renderer reads of all of its kind. */
#include "plugins/plugin.h"

#include "base/memory.h"
#include "plugins/recipe.h"

#include <backlight/array_call.h>
#include <string.h>

/* One record serves every kind, whose table lists a run of its fields. */
#define FIELDS(X) \
    X(BL_VALUE | BL_HOST, float, sampling_weight, 1, "How often it is sampled, beside the other lights", \
      BL_NOT_NEGATIVE, .refusal = "it changes the noise, and not the picture") \
    X(BL_DERIVED, bl_shape, shape, 0, "The shape that it is within", .optional = true) \
    X(BL_PARSED | BL_HOST, bl_transform, to_world, 0, "Places it") \
    X(BL_PARSED | BL_HOST, float, radius, 1, "How far it reaches, in pixels", BL_POSITIVE) \
    X(BL_PARSED | BL_HOST, uint32_t, sample_count, 4, "For each pixel", .low = 1, .high = INFINITY) \
    X(BL_PARSED | BL_HOST, uint32_t, seed, 0, "Added to that of a render") \
    X(BL_CHILD, bl_phase, phase_function, 0, "`isotropic` if there is none", .optional = true)
BL_RECORD(foreign_record, FIELDS);

static void imply_phase(bl_object *medium, bl_reading *r) {
    bl_slot *phase = medium->slots;
    if (!phase->child) bl_adopt_child(r, phase, bl_imply_object(r, BL_KIND_phase, "isotropic", NULL, 0));
}

#define FOREIGN(kind_, first, count) \
    [BL_KIND_##kind_] = {.kind = BL_KIND_##kind_, \
                         .name = "foreign", \
                         .doc = "Its methods are traced", \
                         .fields = &bl_these_fields[BL_NUMBER_OF_##first], \
                         .field_count = (count), \
                         .words = (count) ? sizeof(foreign_record) / 4 : 0, \
                         .ir = "", \
                         .varies = true, \
                         .configure = BL_KIND_##kind_ == BL_KIND_medium ? imply_phase : NULL}

static const bl_plugin plugins[BL_KIND_COUNT] = {FOREIGN(texture, seed, 0),
                                                 FOREIGN(volume, to_world, 1),
                                                 FOREIGN(bsdf, seed, 0),
                                                 FOREIGN(emitter, sampling_weight, 3),
                                                 FOREIGN(sensor, shape, 2),
                                                 FOREIGN(filter, radius, 1),
                                                 FOREIGN(integrator, seed, 0),
                                                 FOREIGN(sampler, sample_count, 2),
                                                 FOREIGN(medium, phase_function, 1),
                                                 FOREIGN(phase, seed, 0)};

const bl_foreign_type *bl_factory_foreign_type(const bl_factory *f, const bl_node *node) {
    for (size_t i = 0; i < f->options->type_count; i++) {
        const bl_foreign_type *type = &f->options->types[i];
        if (!strcmp(type->name, node->type) && bl_kind_tag(bl_kind_named(type->kind)) == node->tag)
            return type;
    }
    return NULL;
}

bl_object *bl_factory_make_foreign(bl_factory *f, const bl_foreign_type *type, bl_node *node) {
    bl_recipe recipe = bl_recipe_of(f, node);
    if (f->pending.count && recipe.count) bl_factory_load(f);
    bl_object **made = bl_factory_own(f);
    bl_status status = type->make(made, type->user, &recipe);
    if (status != BL_OK) bl_place_error(node->place);
    bl_must(status);
    if (!*made || bl_kind_tag((*made)->plugin->kind) != node->tag)
        bl_throw_at(BL_INVALID, node->place, "the type \"%s\" made no %s", type->name, type->kind);
    return *made;
}

typedef struct birth {
    bl_factory factory;
    const char *kind;
    const bl_recipe *recipe;
    bl_object *object;
} birth;

static void make(void *argument) {
    birth *b = argument;
    bl_factory *f = &b->factory;
    bl_kind kind = bl_kind_named(b->kind);
    if (!plugins[kind].name)
        bl_throw(BL_UNSUPPORTED, "a %s of the caller's own type is not supported", b->kind);
    bl_must(bl_document_new(&f->document));
    bl_describe_recipe(f, b->recipe, bl_kind_tag(kind));
    b->object = bl_factory_make_with(f, &plugins[kind], f->document->root, true);
    bl_factory_load(f);
    if (!(b->object->foreign = BL_ALLOC(bl_foreign, 1))) bl_rethrow(BL_NO_MEMORY);
}

bl_status bl_object_new_foreign(bl_object **out, bool *used, const char *kind, const bl_recipe *recipe,
                                const bl_foreign *foreign) {
    bl_arena scratch = {0};
    birth b = {{.arena = &scratch, .options = &(bl_load_options){0}}, kind, recipe, NULL};
    bl_status status = bl_variant_parse(&b.factory.variant, foreign->variant);
    if (status == BL_OK) status = bl_protect(make, &b);
    *out = status == BL_OK ? bl_object_retain(b.object) : NULL;
    if (*out) {
        *b.object->foreign = *foreign;
        b.object->holds_foreign = true;
        for (size_t i = 0; i < recipe->count; i++)
            used[i] = b.factory.document->root->properties.items[i].used;
    } else if (foreign->release) foreign->release(foreign->user);
    bl_factory_clear(&b.factory);
    bl_document_free(b.factory.document);
    bl_arena_clear(&scratch);
    return status;
}
