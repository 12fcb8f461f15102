#include "render/bake/bake.h"

#include "plugins/alias.h"
#include "render/scene/geometry.h"

#include <string.h>

typedef struct baker {
    bl_baked *out;
    bl_arena *arena;
    const bl_gradient *gradients;
    size_t gradient_count;
    BL_LIST(const bl_object *) roots;
    bool *is_root;             /* by object */
    uint32_t *index, *handles; /* by object: of a root's record, and of the first of its arrays */
    uint32_t *records;
} baker;

static void want_gradient(baker *k, const bl_gradient *gradient) {
    const bl_scene *scene = k->out->scene;
    bl_param about;
    bl_must(bl_scene_param(&about, scene, gradient->param));
    if (about.refusal) bl_throw(BL_UNSUPPORTED, "%s has no gradient: %s", about.key, about.refusal);
    if (!gradient->values) bl_throw(BL_INVALID, "the gradient of %s has nowhere to go", about.key);
    const bl_scene_param_at *param = &scene->params.items[gradient->param];
    float ***fields = &k->out->classes.gradients[param->object->number];
    if (!*fields) *fields = BL_NEW(k->arena, float *, param->object->plugin->field_count);
    if ((*fields)[param->field]) bl_throw(BL_INVALID, "the gradient of %s is asked for twice", about.key);
    (*fields)[param->field] = gradient->values;
}

static bl_class *class_of(const baker *k, const bl_object *object) {
    uint32_t id = bl_class_of(&k->out->classes, object);
    return &k->out->classes.list.items[id];
}

static void add_root(baker *k, const bl_object *object) {
    if (k->is_root[object->number]) return;
    k->is_root[object->number] = true;
    BL_APPEND(k->arena, k->roots, object);
    bl_classes *classes = &k->out->classes;
    bl_class *of = class_of(k, object);
    if (of->root_count++ > 0) return;
    of->root_key = classes->roots[object->plugin->kind].count;
    BL_APPEND(k->arena, classes->roots[object->plugin->kind], bl_class_of(classes, object));
}

static void add_roots(baker *k) {
    const bl_scene *scene = k->out->scene;
    add_root(k, scene->integrator);
    add_root(k, k->out->view->sensor);
    add_root(k, k->out->view->filter);
    for (uint32_t i = 0; i < scene->lights.count; i++) add_root(k, scene->lights.items[i].emitter);
    for (uint32_t i = 0; i < scene->shapes.count; i++) {
        add_root(k, scene->shapes.items[i].shape);
        add_root(k, scene->shapes.items[i].bsdf);
    }
}

/* The roots that are alone in their class come first, so that their indices follow from the structure. */
static uint32_t place_roots(baker *k) {
    uint64_t size = 0;
    for (int alone = 1; alone >= 0; alone--)
        for (uint32_t i = 0; i < k->roots.count; i++) {
            bl_class *of = class_of(k, k->roots.items[i]);
            if ((of->root_count == 1) != alone) continue;
            k->index[k->roots.items[i]->number] = (uint32_t)size;
            if (alone) of->index = (uint32_t)size;
            size += of->size;
        }
    if (size > INT32_MAX / 4) bl_throw(BL_UNSUPPORTED, "the scene's objects take more than 2 GiB");
    return (uint32_t)size;
}

static void add_arrays(baker *k, const bl_object *object) {
    bl_baked *out = k->out;
    k->handles[object->number] = out->table.count;
    for (uint32_t f = 0; f < object->plugin->field_count; f++) {
        if (object->plugin->fields[f].type != BL_FIELD_ARRAY) continue;
        const bl_slot *slot = &object->slots[f];
        if (slot->count > INT32_MAX / 4)
            bl_throw_at(BL_UNSUPPORTED, object->place, "this %s holds an array of more than 2 GiB",
                        object->plugin->name);
        float *gradient = bl_gradient_of(&out->classes, object, f);
        if (gradient) BL_APPEND(k->arena, out->sites, (bl_site){out->table.count, 0, slot->count, gradient});
        BL_APPEND(k->arena, out->table, (bl_span){slot->data, slot->count * 4});
        BL_APPEND(k->arena, out->table, (bl_span){0});
    }
}

static void write_record(baker *k, const bl_object *object, uint32_t index) {
    const bl_plugin *plugin = object->plugin;
    const bl_word *words = class_of(k, object)->words;
    memcpy(k->records + index, object->record, plugin->words * sizeof(uint32_t));
    if (!k->handles[object->number]) add_arrays(k, object);
    uint32_t handle = k->handles[object->number];
    for (uint32_t f = 0; f < plugin->field_count; f++) {
        const bl_field *field = &plugin->fields[f];
        float *gradient = bl_gradient_of(&k->out->classes, object, f);
        if (field->type == BL_FIELD_ARRAY) {
            k->records[index + field->offset] = handle;
            handle += 2;
        } else if (bl_field_is_child(field) && object->slots[f].child) {
            write_record(k, object->slots[f].child, index + words[field->offset + 1].value);
        } else if (gradient) {
            bl_site site = {BL_HANDLE_RECORDS, index + field->offset, field->words, gradient};
            BL_APPEND(k->arena, k->out->sites, site);
        }
    }
}

#define REFERENCE(k, object) {class_of(k, object)->root_key, (k)->index[(object)->number]}

static void *add_table(baker *k, enum bl_handle handle, size_t count, size_t size) {
    k->out->table.items[handle] = (bl_span){bl_arena_need(k->arena, count, size), count * size};
    return k->out->table.items[handle].data;
}

static bl_light_choice choice_of(const bl_light_row *rows, uint32_t light) {
    return light == UINT32_MAX ? (bl_light_choice){.emitter = {BL_NONE, 0}} : rows[light].own;
}

static const bl_light_row *write_lights(baker *k) {
    const bl_scene_light *lights = k->out->scene->lights.items;
    uint32_t count = k->out->scene->lights.count;
    bl_light_row *rows = add_table(k, BL_HANDLE_LIGHTS, count, sizeof *rows);
    float *weights = BL_NEW(k->arena, float, count);
    bl_alias *aliases = BL_NEW(k->arena, bl_alias, count);
    double total = 0;
    for (uint32_t i = 0; i < count; i++) total += weights[i] = lights[i].weight;
    if (count) bl_must(bl_alias_build(aliases, weights, count));
    for (uint32_t i = 0; i < count; i++)
        rows[i].own = (bl_light_choice){REFERENCE(k, lights[i].emitter),
                                        (float)(total > 0 ? weights[i] / total : 1.0 / count), 0};
    for (uint32_t i = 0; i < count; i++) {
        rows[i].share = aliases[i].share;
        rows[i].alias = rows[aliases[i].other].own;
    }
    return rows;
}

static void write_tables(baker *k) {
    bl_baked *out = k->out;
    const bl_scene *scene = out->scene;
    const bl_geometry *geometry = scene->geometry;
    const bl_light_row *lights = write_lights(k);
    bl_body *bodies = add_table(k, BL_HANDLE_BODIES, scene->shapes.count, sizeof *bodies);
    for (uint32_t i = 0; i < scene->shapes.count; i++) {
        const bl_scene_shape *s = &scene->shapes.items[i];
        bodies[i] = (bl_body){REFERENCE(k, s->shape), REFERENCE(k, s->bsdf), choice_of(lights, s->light), 0};
    }
    out->table.items[BL_HANDLE_TRIANGLES] =
        (bl_span){geometry->triangles, geometry->triangle_count * sizeof(bl_triangle_row)};
    out->table.items[BL_HANDLE_OTHERS] =
        (bl_span){geometry->others, geometry->other_count * sizeof(bl_primitive_row)};
    out->job = (bl_job){.environment = choice_of(lights, scene->environment),
                        .sensor = REFERENCE(k, out->view->sensor),
                        .filter = REFERENCE(k, out->view->filter),
                        .integrator = REFERENCE(k, scene->integrator)};
    out->facts = (bl_facts){.small = !geometry->tree,
                            .light_count = BL_MIN(scene->lights.count, 2),
                            .has_environment = scene->environment != UINT32_MAX,
                            .footprint = (uint32_t)ceilf(2 * out->view->filter_radius),
                            .has_alpha = out->view->alpha};
}

static void bake(void *argument) {
    baker *k = argument;
    uint32_t objects = k->out->scene->objects.count;
    k->out->classes = (bl_classes){.arena = k->arena,
                                   .gradients = BL_NEW(k->arena, float **, objects),
                                   .of = BL_NEW(k->arena, uint32_t, objects)};
    k->is_root = BL_NEW(k->arena, bool, objects);
    k->index = BL_NEW(k->arena, uint32_t, objects);
    k->handles = BL_NEW(k->arena, uint32_t, objects);
    for (size_t i = 0; i < k->gradient_count; i++) want_gradient(k, &k->gradients[i]);
    for (int i = 0; i < BL_HANDLE_ARRAYS; i++) BL_APPEND(k->arena, k->out->table, (bl_span){0});
    add_roots(k);
    k->records = add_table(k, BL_HANDLE_RECORDS, place_roots(k), sizeof(uint32_t));
    for (uint32_t i = 0; i < k->roots.count; i++)
        write_record(k, k->roots.items[i], k->index[k->roots.items[i]->number]);
    write_tables(k);
}

bl_status bl_bake(bl_baked *out, const bl_scene *scene, size_t sensor, const bl_gradient *gradients,
                  size_t gradient_count) {
    *out = (bl_baked){.scene = scene};
    bl_sensor_info info;
    BL_TRY(bl_scene_sensor(&info, scene, sensor));
    out->view = &scene->views.items[sensor];
    baker k = {.out = out, .arena = &out->arena, .gradients = gradients, .gradient_count = gradient_count};
    return bl_protect(bake, &k);
}

void bl_baked_clear(bl_baked *baked) { bl_arena_clear(&baked->arena); }
