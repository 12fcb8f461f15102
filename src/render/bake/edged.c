/* Which shapes' edges a bake's kernels will draw. */
#include "plugins/mesh/edges.h"
#include "render/bake/baker.h"
#include "render/scene/geometry.h"

#include <string.h>

static bool is_mesh(const bl_object *shape) { return shape->plugin->fields == bl_mesh_fields; }

static uint32_t word_of(const bl_object *shape, const char *field) {
    const uint32_t *word = bl_object_words(shape, field);
    return word ? *word : 0;
}

/* Whether that field needs a gradient, and moves a surface or the place from which one is seen. */
static bool field_moves(const bl_member *member, uint32_t f) {
    if (!member->inputs || !member->inputs[f]) return false;
    const bl_field *field = &member->acting->plugin->fields[f];
    if (member->object->plugin->kind != BL_KIND_sensor) return field->moves == BL_MOVES_EDGES;
    return !strcmp(field->name, "to_world") || !strcmp(field->name, "aperture_radius");
}

static bool moves(const bl_member *member) {
    for (uint32_t f = 0; member->inputs && f < member->acting->plugin->field_count; f++)
        if (field_moves(member, f)) return true;
    return false;
}

static bool is_moving_sensor(const bl_member *member) {
    return member->object->plugin->kind == BL_KIND_sensor && moves(member);
}

static void refuse(bl_baker *k, const bl_member *member, const char *refusal) {
    for (uint32_t f = 0; member->inputs && f < member->acting->plugin->field_count; f++)
        if (field_moves(member, f)) k->out->inputs.items[member->inputs[f] - 1].refusal = refusal;
}

static void refuse_what_moves(bl_baker *k, const bl_object *shape, const bl_object *instance) {
    const char *refusal =
        bl_arena_format(k->arena, "it moves the silhouette of the shape \"%s\", which cannot be sampled",
                        shape->plugin->name);
    for (uint32_t i = 0; i < k->classified.count; i++)
        if (is_moving_sensor(k->classified.items[i])) refuse(k, k->classified.items[i], refusal);
    if (k->recipe->edges != BL_EDGES_IF_ANYTHING_MOVES) return;
    refuse(k, bl_member_of(k, shape), refusal);
    if (instance) refuse(k, bl_member_of(k, instance), refusal);
}

static void list(bl_baker *k, bl_placed placed) {
    bl_object **bodies = k->recipe->scene->geometry->bodies, *shape = bodies[placed.body];
    const bl_object *instance = placed.instance == BL_NONE ? NULL : bodies[placed.instance];
    if (is_mesh(shape)) bl_mesh_need_edges(shape);
    bl_edged row = {placed, word_of(shape, "piece_count"), word_of(shape, "edge_kinds"),
                    __builtin_bit_cast(float, word_of(shape, "silhouette_sampling_weight")),
                    moves(bl_member_of(k, shape)) || (instance && moves(bl_member_of(k, instance)))};
    if (!row.kinds) refuse_what_moves(k, shape, instance);
    if (!row.kinds || row.piece_count) BL_APPEND(k->arena, k->out->edged, row);
}

static uint32_t first_body_of(const bl_geometry *g, const bl_object *group) {
    uint32_t i = 0;
    while (g->groups[i].shape != group) i++;
    return g->groups[i].first_body;
}

void bl_list_edged(bl_baker *k) {
    const bl_scene *scene = k->recipe->scene;
    bl_edges_wanted wanted = k->recipe->edges;
    bool needed = false;
    for (uint32_t i = 0; i < k->classified.count; i++) {
        const bl_member *member = k->classified.items[i];
        if (wanted == BL_EDGES_UNLISTED && is_mesh(member->object))
            bl_mesh_need_edges((bl_object *)member->object);
        if (wanted == BL_EDGES_IF_SENSOR_MOVES) needed |= is_moving_sensor(member);
        if (wanted == BL_EDGES_IF_ANYTHING_MOVES) needed |= moves(member);
    }
    for (uint32_t i = 0; needed && scene && i < scene->shapes.count; i++) {
        const bl_object *group = bl_group_of(scene->shapes.items[i].shape);
        uint32_t first = group ? first_body_of(scene->geometry, group) : i;
        for (uint32_t j = 0; j < (group ? group->member_count : 1); j++)
            list(k, (bl_placed){first + j, group ? i : BL_NONE});
    }
}
