/* The scene's shapes, arranged for tracing. */
#pragma once

#include "bvh/bvh.h"
#include "render/scene/scene.h"
#include "render/tables.h"

/* A small scene has no tree: its kernels test every primitive in these lists. */
typedef struct bl_geometry {
    bl_bvh *tree;
    bl_triangle_row *triangles;
    bl_primitive_row *others;
    uint32_t triangle_count, other_count;
} bl_geometry;

/* Copies what it needs of scene->shapes. */
bl_status bl_geometry_new(bl_geometry **out, const bl_scene *scene);
void bl_geometry_free(bl_geometry *geometry);
