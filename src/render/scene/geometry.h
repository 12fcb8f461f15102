/* A scene's shapes as they were at one moment, arranged for tracing. It never changes, is counted, and needs
 * neither the scene nor its objects. */
#pragma once

#include "bvh/bvh.h"
#include "plugins/outline.h"
#include "render/scene/scene.h"
#include "render/tables.h"

typedef struct bl_geometry_group {
    const bl_object *shape; /* only to tell it from the others */
    uint32_t first_body;
    bl_box box;
    bl_bvh *tree;
} bl_geometry_group;

/* What a body was made from: a mesh's arrays, which are held, or else the shape's version. */
typedef struct bl_geometry_origin {
    bl_array *faces, *positions;
    uint64_t version;
    uint32_t count; /* of its primitives */
} bl_geometry_origin;

/* A small scene has no tree: its kernels test every primitive in two lists. */
typedef struct bl_geometry {
    atomic_uint references;
    /* The scene's shapes, and then the members of its groups. They are borrowed, for baking that scene. */
    bl_object **bodies;
    bl_geometry_origin *origins;
    uint32_t body_count;
    bl_box box;       /* empty if there are no shapes */
    bl_bounds bounds; /* the sphere round that, or else the unit sphere */
    bl_bvh *tree;
    bl_geometry_group *groups; /* those that have instances */
    uint32_t group_count;
    bl_triangle_row *triangles;
    bl_primitive_row *others;
    uint32_t triangle_count, other_count;
    bl_array *triangle_array, *other_array; /* which hold those two */
    /* These are made when they are first asked for. A refit hands the last one on. */
    _Atomic(bl_array *) flat_tree, wide_tree;
    _Atomic(struct bl_wide_layout *) wide_layout;
} bl_geometry;

/* Replaces the scene's geometry, which may be NULL, unless none of its shapes has moved. */
bl_status bl_geometry_update(bl_geometry **geometry, const bl_scene *scene, const bl_context *context);
bl_geometry *bl_geometry_retain(bl_geometry *geometry);
void bl_geometry_release(bl_geometry *geometry);

/* Sets the handles that kernels will read to borrowed arrays of u32: TRIANGLES and OTHERS if there is no
 * tree, or else TREE under the facts `inline_rays` and `on_card`. Threads may share it. */
bl_status bl_geometry_tables(bl_array *tables[BL_HANDLE_ARRAYS], bl_geometry *geometry, bl_facts facts);

/* --- For geometry.c --- */

/* Fills in the lists of a small scene. */
bl_status bl_geometry_list(bl_geometry *geometry);

/* Makes the wide tree. */
bl_status bl_geometry_widen(bl_geometry *geometry);

/* These take NULL. */
struct bl_wide_layout *bl_wide_layout_retain(struct bl_wide_layout *layout);
void bl_wide_layout_release(struct bl_wide_layout *layout);
bool bl_wide_layout_fits(const struct bl_wide_layout *layout, const bl_bvh *tree);
