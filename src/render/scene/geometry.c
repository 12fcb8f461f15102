#include "render/scene/geometry.h"

#include "base/memory.h"
#include "base/profile.h"
#include "bvh/flatten.h"
#include "context/context.h"
#include "plugins/mesh/mesh.h"

#include <string.h>

/* Up to this many primitives, testing them all in every lane beats walking a tree ray by ray. */
enum { MAX_SMALL = 96 };

/* Of the bounding sphere, as in Mitsuba, so that rays from it start outside everything. */
#define MARGIN 9e-5F

/* Instances of one group tend to follow each other, so the search begins at the end. */
static bl_geometry_group *find_group(const bl_geometry *g, const bl_object *shape) {
    for (uint32_t i = g->group_count; i-- > 0;)
        if (g->groups[i].shape == shape) return &g->groups[i];
    return NULL;
}

static bl_status list_bodies(bl_geometry *g, const bl_scene *scene) {
    size_t capacity = 0;
    g->body_count = scene->shapes.count;
    for (uint32_t i = 0; i < scene->shapes.count; i++) {
        const bl_object *group = bl_group_of(scene->shapes.items[i].shape);
        if (!group || find_group(g, group)) continue;
        BL_TRY(BL_RESERVE(g->groups, capacity, g->group_count + 1));
        g->groups[g->group_count++] = (bl_geometry_group){group, g->body_count, bl_shape_box(group), NULL};
        g->body_count += group->member_count;
    }
    g->bodies = BL_ALLOC(bl_object *, g->body_count);
    if (!g->bodies) return BL_NO_MEMORY;
    for (uint32_t i = 0; i < scene->shapes.count; i++) g->bodies[i] = scene->shapes.items[i].shape;
    for (uint32_t k = 0; k < g->group_count; k++)
        for (uint32_t i = 0; i < g->groups[k].shape->member_count; i++)
            g->bodies[g->groups[k].first_body + i] = g->groups[k].shape->members[i];
    return BL_OK;
}

static bl_box box_of(const bl_geometry *g, const bl_object *shape) {
    if (!bl_group_of(shape)) return bl_shape_box(shape);
    return bl_box_map(find_group(g, bl_group_of(shape))->box, bl_object_words(shape, "to_world"));
}

static void measure(bl_geometry *g, uint32_t shape_count) {
    g->box = BL_EMPTY_BOX;
    for (uint32_t i = 0; i < shape_count; i++) g->box = bl_box_join(g->box, box_of(g, g->bodies[i]));
    bl_vec3 lower = bl_vec3_of(g->box.lower), upper = bl_vec3_of(g->box.upper);
    float radius = bl_max(bl_length(upper - lower) / 2 * (1 + MARGIN), MARGIN);
    if (lower.x > upper.x) g->bounds = (bl_bounds){.radius = 1};
    else g->bounds = (bl_bounds){bl_float3_of((lower + upper) / 2), radius};
}

static bl_bvh_shape shape_for_tree(const bl_geometry *g, uint32_t body) {
    const bl_object *shape = g->bodies[body];
    bl_outline o = bl_outline_of(shape);
    bl_bvh_shape out = {.id = body,
                        .count = o.count,
                        .positions = o.positions,
                        .faces = o.faces,
                        .vertex_count = o.vertex_count,
                        .boxes = o.boxes};
    if (!bl_group_of(shape)) return out;
    out.group = find_group(g, bl_group_of(shape))->tree;
    memcpy(out.to_world, bl_object_words(shape, "to_world"), sizeof out.to_world);
    return out;
}

/* Whether the old geometry has those bodies with the same primitives, wherever they are. */
static bool has_only_moved(const bl_geometry *g, const bl_geometry *old, uint32_t first, uint32_t count) {
    if (!old || !old->tree || old->body_count != g->body_count || old->group_count != g->group_count)
        return false;
    for (uint32_t i = first; i < first + count; i++)
        if (g->origins[i].faces != old->origins[i].faces || g->origins[i].count != old->origins[i].count)
            return false;
    return true;
}

/* With `spare` the old tree is taken, unless this fails. Else work may be reading it, and a copy is. */
static bl_status refit_tree(bl_bvh **out, bl_bvh **old, bool spare, const bl_bvh_shape *shapes,
                            uint32_t count, const bl_context *context) {
    if (!spare) BL_TRY(bl_bvh_copy(out, *old));
    BL_TRY(bl_bvh_refit(spare ? *old : *out, shapes, count, context->pool));
    if (spare) *out = *old, *old = NULL;
    bl_bvh *fresh;
    /* A worn tree still gives the right hits, so it serves if there is no memory for another. */
    if (!bl_bvh_is_worn(*out) ||
        bl_bvh_build(&fresh, shapes, count, context->target.isa, context->pool) != BL_OK)
        return BL_OK;
    bl_bvh_free(*out);
    *out = fresh;
    return BL_OK;
}

/* `old` is NULL, or the place of a tree of the same primitives. */
static bl_status make_tree(bl_bvh **out, bl_bvh **old, bool spare, const bl_geometry *g, uint32_t first,
                           uint32_t count, const bl_context *context) {
    bl_bvh_shape *shapes = BL_ALLOC(bl_bvh_shape, count);
    if (!shapes) return BL_NO_MEMORY;
    for (uint32_t i = 0; i < count; i++) shapes[i] = shape_for_tree(g, first + i);
    bl_status status = old ? refit_tree(out, old, spare, shapes, count, context)
                           : bl_bvh_build(out, shapes, count, context->target.isa, context->pool);
    bl_free(shapes);
    return status;
}

/* Editing what covers a mesh, such as its colours, leaves these two arrays alone. */
static bl_geometry_origin origin_of(const bl_object *shape) {
    uint32_t count = bl_outline_of(shape).count;
    if (!(shape->flags & BL_SHAPE_MESH))
        return (bl_geometry_origin){.version = shape->version, .count = count};
    return (bl_geometry_origin){.count = count,
                                .faces = bl_object_slot(shape, "faces")->array,
                                .positions = bl_object_slot(shape, "vertex_positions")->array};
}

static bl_status note_origins(bl_geometry *g) {
    g->origins = BL_ALLOC(bl_geometry_origin, g->body_count);
    if (!g->origins) return BL_NO_MEMORY;
    for (uint32_t i = 0; i < g->body_count; i++) {
        g->origins[i] = origin_of(g->bodies[i]);
        bl_array_retain(g->origins[i].faces), bl_array_retain(g->origins[i].positions);
    }
    return BL_OK;
}

static bool is_current(const bl_geometry *g) {
    for (uint32_t i = 0; i < g->body_count; i++) {
        bl_geometry_origin then = g->origins[i], now = origin_of(g->bodies[i]);
        if (then.version != now.version || then.faces != now.faces || then.positions != now.positions)
            return false;
    }
    return true;
}

/* The last step alone may take from `old`, which a failure must leave whole. */
static bl_status arrange(bl_geometry *g, bl_geometry *old, const bl_scene *scene, const bl_context *context) {
    BL_TRY(list_bodies(g, scene));
    BL_TRY(note_origins(g));
    measure(g, scene->shapes.count);
    uint64_t primitives = 0;
    for (uint32_t body = 0; body < g->body_count; body++) primitives += bl_outline_of(g->bodies[body]).count;
    if (primitives <= MAX_SMALL && !g->group_count) return bl_geometry_list(g);
    for (uint32_t k = 0; k < g->group_count; k++) {
        bl_geometry_group *group = &g->groups[k];
        uint32_t first = group->first_body, count = group->shape->member_count;
        bl_bvh **tree = has_only_moved(g, old, first, count) ? &old->groups[k].tree : NULL;
        BL_TRY(make_tree(&group->tree, tree, false, g, first, count, context));
    }
    bl_bvh **tree = has_only_moved(g, old, 0, scene->shapes.count) ? &old->tree : NULL;
    return make_tree(&g->tree, tree, tree && old->references == 1, g, 0, scene->shapes.count, context);
}

bl_status bl_geometry_update(bl_geometry **geometry, const bl_scene *scene, const bl_context *context) {
    if (*geometry && is_current(*geometry)) return BL_OK;
    bl_geometry *fresh = BL_ALLOC(bl_geometry, 1);
    if (!fresh) return BL_NO_MEMORY;
    fresh->references = 1;
    bl_timer timer = bl_timer_start();
    bl_status status = arrange(fresh, *geometry, scene, context);
    bl_profile_note(timer, "scene", "build or refit the tree", 0);
    for (uint32_t i = 0; status == BL_OK && !*geometry && i < fresh->body_count; i++)
        bl_shape_check_attributes(fresh->bodies[i]);
    struct bl_wide_layout *layout = *geometry ? (*geometry)->wide_layout : NULL;
    if (status == BL_OK && bl_wide_layout_fits(layout, fresh->tree))
        fresh->wide_layout = bl_wide_layout_retain(layout);
    bl_geometry_release(status == BL_OK ? *geometry : fresh);
    if (status == BL_OK) *geometry = fresh;
    return status;
}

bl_geometry *bl_geometry_retain(bl_geometry *geometry) {
    geometry->references++;
    return geometry;
}

void bl_geometry_release(bl_geometry *geometry) {
    if (!geometry || --geometry->references) return;
    bl_bvh_free(geometry->tree);
    for (uint32_t i = 0; i < geometry->group_count; i++) bl_bvh_free(geometry->groups[i].tree);
    bl_array_release(geometry->triangle_array);
    bl_array_release(geometry->other_array);
    bl_array_release(geometry->flat_tree);
    bl_array_release(geometry->wide_tree);
    bl_wide_layout_release(geometry->wide_layout);
    for (uint32_t i = 0; geometry->origins && i < geometry->body_count; i++)
        bl_array_release(geometry->origins[i].faces), bl_array_release(geometry->origins[i].positions);
    bl_free(geometry->origins);
    bl_free(geometry->groups);
    bl_free((void *)geometry->bodies);
    bl_free(geometry);
}

/* Of threads that meet here, the first to finish gives its copy to all. */
static bl_status flatten(bl_geometry *geometry) {
    uint32_t *words;
    size_t count;
    bl_array *array = NULL, *none = NULL;
    BL_TRY(bl_bvh_flatten(&words, &count, geometry->tree));
    bl_status status = bl_array_from_memory(&array, BL_ARRAY_U32, words, count);
    bl_free(words);
    if (!atomic_compare_exchange_strong(&geometry->flat_tree, &none, array)) bl_array_release(array);
    return status;
}

bl_status bl_geometry_tables(bl_array *tables[BL_HANDLE_ARRAYS], bl_geometry *geometry, bl_facts facts) {
    _Atomic(bl_array *) *tree = facts.on_card ? &geometry->wide_tree : &geometry->flat_tree;
    bool walked = facts.on_card || facts.inline_rays;
    if (walked && geometry->tree && !*tree) BL_TRY((facts.on_card ? bl_geometry_widen : flatten)(geometry));
    tables[BL_HANDLE_TRIANGLES] = geometry->triangle_array;
    tables[BL_HANDLE_OTHERS] = geometry->other_array;
    tables[BL_HANDLE_TREE] = walked ? *tree : NULL;
    return BL_OK;
}
