/* The scene's part of a bake: its bodies, its lights and its geometry. */
#include "plugins/alias.h"
#include "plugins/directory.h"
#include "plugins/upsample.h"
#include "render/bake/baker.h"
#include "render/scene/geometry.h"

static const bl_light_choice no_light = {.emitter.key = BL_NONE};

void bl_add_scene_roots(bl_baker *k, uint32_t kinds) {
    const bl_scene *scene = k->recipe->scene;
    const bl_geometry *geometry = scene->geometry;
    for (uint32_t i = 0; kinds & BL_KIND_BIT(emitter) && i < scene->lights.count; i++)
        bl_add_root(k, scene->lights.items[i].emitter);
    for (uint32_t i = 0; i < geometry->body_count; i++) {
        if (kinds & BL_KIND_BIT(shape)) bl_add_root(k, geometry->bodies[i]);
        if (kinds & BL_KIND_BIT(bsdf)) bl_add_root(k, geometry->bodies[i]->attached[BL_KIND_bsdf]);
    }
}

static bl_light_choice choice_of(const bl_light_row *rows, uint32_t light) {
    return light == UINT32_MAX ? no_light : rows[light].own;
}

static const bl_light_row *write_lights(bl_baker *k, const bl_scene_light *lights, uint32_t count) {
    bl_light_row *rows = bl_baker_add_table(k, BL_HANDLE_LIGHTS, count, sizeof *rows);
    float *weights = BL_NEW(k->arena, float, count);
    bl_alias *aliases = BL_NEW(k->arena, bl_alias, count);
    double total = 0;
    for (uint32_t i = 0; i < count; i++) total += weights[i] = lights[i].weight;
    if (count) bl_must(bl_alias_build(aliases, weights, count, total));
    for (uint32_t i = 0; i < count; i++)
        rows[i].own =
            (bl_light_choice){BL_REFER(emitter, k, lights[i].emitter),
                              (float)(total > 0 ? weights[i] / total : 1.0 / count), lights[i].emitter->id};
    for (uint32_t i = 0; i < count; i++) {
        rows[i].share = aliases[i].share;
        rows[i].alias = rows[aliases[i].other].own;
    }
    return rows;
}

/* The members of groups follow the scene's own shapes, and do not emit. */
static void write_bodies(bl_baker *k, const bl_scene *scene, const bl_light_row *lights) {
    const bl_geometry *geometry = k->out->geometry;
    bl_body *bodies = bl_baker_add_table(k, BL_HANDLE_BODIES, geometry->body_count, sizeof *bodies);
    for (uint32_t i = 0; i < geometry->body_count; i++) {
        const bl_object *shape = geometry->bodies[i];
        bodies[i] = (bl_body){
            .shape = BL_REFER(shape, k, shape),
            .bsdf = BL_REFER(bsdf, k, shape->attached[BL_KIND_bsdf]),
            .light = i < scene->shapes.count ? choice_of(lights, scene->shapes.items[i].light) : no_light,
            .shape_id = shape->id};
    }
}

static void add_geometry(bl_baker *k) {
    bl_array *tables[BL_HANDLE_ARRAYS] = {0};
    bl_must(bl_geometry_tables(tables, k->out->geometry, k->out->facts));
    for (uint32_t handle = 0; handle < BL_HANDLE_ARRAYS; handle++) {
        if (!tables[handle]) continue;
        k->out->arrays.items[handle] = bl_baker_hold(k, tables[handle]);
        k->out->table.items[handle].size = bl_array_size(tables[handle]) * sizeof(uint32_t);
    }
}

/* After it come the lights' chances, by the rows of their ids. */
static void write_setting(bl_baker *k, bl_setting setting, const bl_light_row *lights, uint32_t count) {
    uint32_t rows = 0;
    for (uint32_t i = 0; i < count; i++) rows = BL_MAX(rows, bl_id_row(lights[i].own.id) + 1);
    bl_setting *table = bl_baker_add_table(k, BL_HANDLE_SETTING, 1, sizeof setting + rows * sizeof(float));
    *table = setting;
    for (uint32_t i = 0; i < count; i++)
        ((float *)(table + 1))[bl_id_row(lights[i].own.id)] = lights[i].own.chance;
}

static void write_colour_tables(bl_baker *k) {
    bl_span *table = k->out->table.items;
    table[BL_HANDLE_CIE] = (bl_span){(void *)bl_cie, sizeof bl_cie};
    if (k->out->facts.variant.colour == BL_SPECTRAL)
        table[BL_HANDLE_CURVES] = (bl_span){(void *)bl_sigmoid_table(), sizeof(bl_sigmoids)};
}

void bl_write_scene_tables(bl_baker *k) {
    write_colour_tables(k);
    const bl_scene *scene = k->recipe->scene;
    bl_facts *facts = &k->out->facts;
    facts->small = !scene || !scene->geometry->tree;
    if (!scene) {
        write_setting(k, (bl_setting){.environment = no_light, .bounds.radius = 1}, NULL, 0);
        return;
    }
    k->out->geometry = bl_geometry_retain(scene->geometry);
    const bl_light_row *lights = write_lights(k, scene->lights.items, scene->lights.count);
    write_bodies(k, scene, lights);
    if (!(k->out->classes.left_out & BL_KIND_BIT(shape))) add_geometry(k);
    write_setting(k, (bl_setting){choice_of(lights, scene->environment), scene->geometry->bounds}, lights,
                  scene->lights.count);
    facts->light_count = BL_MIN(scene->lights.count, 2);
    facts->has_environment = scene->environment != UINT32_MAX;
    facts->has_instances = scene->geometry->group_count > 0;
}
