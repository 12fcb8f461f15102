/* What the shadow and indirect edge term needs to know of a scene, and what it will not see of it. */
#include "render/bake/shadows.h"

#include "render/scene/geometry.h"
#include "render/shadow_tables.h"

static bool is_moved(const bl_baked *baked, const bl_object *object) {
    for (uint32_t i = 0; i < baked->inputs.count; i++) {
        const bl_input *input = &baked->inputs.items[i];
        if (input->object == object && input->moves && !input->refusal) return true;
    }
    return false;
}

static void list_lamps(bl_baker *k) {
    const bl_scene *scene = k->recipe->scene;
    for (uint32_t i = 0; i < scene->lights.count; i++) {
        const bl_object *light = scene->lights.items[i].emitter;
        if (!(light->flags & (BL_EMITTER_DELTA_POSITION | BL_EMITTER_DELTA_DIRECTION))) continue;
        if (light->flags & BL_EMITTER_SURFACE) continue;
        BL_APPEND(k->arena, k->out->lamps, (bl_lamp){BL_REFER(emitter, k, light), is_moved(k->out, light)});
    }
}

/* A group's box is known, and finding it again for each instance would take long. */
static bl_box box_of(const bl_geometry *g, const bl_object *shape) {
    for (uint32_t i = 0; bl_group_of(shape) && i < g->group_count; i++)
        if (g->groups[i].shape == bl_group_of(shape))
            return bl_box_map(g->groups[i].box, bl_object_words(shape, "to_world"));
    return bl_shape_box(shape);
}

static void list_bodies(bl_baker *k) {
    const bl_baked *baked = k->out;
    uint32_t count = k->recipe->scene->shapes.count;
    bl_shadow_body *bodies = BL_NEW(k->arena, bl_shadow_body, count);
    for (uint32_t i = 0; i < count; i++) {
        bl_box box = box_of(baked->geometry, baked->geometry->bodies[i]);
        bodies[i].centre = bl_float3_of((bl_vec3_of(box.lower) + bl_vec3_of(box.upper)) / 2);
    }
    for (uint32_t i = 0; i < baked->edged.count; i++) {
        const bl_edged *row = &baked->edged.items[i];
        bodies[row->placed.instance != BL_NONE ? row->placed.instance : row->placed.body].moves |= row->moves;
    }
    k->out->shadow_bodies = (bl_span){bodies, count * sizeof *bodies};
}

static void warn_of_blind_spots(const bl_baked *baked) {
    static atomic_flag of_mirrors = ATOMIC_FLAG_INIT, of_shapes = ATOMIC_FLAG_INIT;
    for (uint32_t i = 0; i < baked->edged.count; i++) {
        const bl_object *shape = baked->geometry->bodies[baked->edged.items[i].placed.body];
        const bl_object *bsdf = shape->attached[BL_KIND_bsdf];
        if (bsdf && bsdf->flags & BL_LOBE_DELTA && !atomic_flag_test_and_set(&of_mirrors))
            bl_log(
                BL_LOG_WARNING,
                "the BSDF \"%s\" has a delta lobe, and derivatives lack the edges and shadows that the sensor "
                "sees by it; a rough BSDF shows them",
                bsdf->plugin->name);
        if (!baked->edged.items[i].kinds && !atomic_flag_test_and_set(&of_shapes))
            bl_log(BL_LOG_WARNING,
                   "derivatives lack the shadows of the shape \"%s\", whose silhouette cannot be sampled",
                   shape->plugin->name);
    }
}

static void refuse_sensor(bl_baker *k, const bl_object *sensor) {
    for (uint32_t i = 0; i < k->out->inputs.count; i++) {
        bl_input *input = &k->out->inputs.items[i];
        if (input->refusal || input->moves != BL_MOVES_EDGES || input->root == BL_KIND_sensor) continue;
        input->refusal = bl_arena_format(
            k->arena,
            "it moves shadows, which cannot be joined to the sensor \"%s\"; \"sppi\" 0 leaves them out",
            sensor->plugin->name);
    }
}

void bl_plan_shadows(bl_baker *k) {
    const bl_object *integrator = k->recipe->given[BL_KIND_integrator],
                    *sensor = k->recipe->given[BL_KIND_sensor];
    if (!k->out->facts.moves || !k->recipe->scene || !sensor || !(integrator->flags & BL_INTEGRATOR_PROJECTS))
        return;
    if (*(const int32_t *)bl_object_words(integrator, "sppi") == 0) return;
    if (!(sensor->flags & BL_SENSOR_SIGHTS)) refuse_sensor(k, sensor);
    list_lamps(k);
    list_bodies(k);
    warn_of_blind_spots(k->out);
}
