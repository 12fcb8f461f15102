/* Large steps for meshes: Nicolet, Jacobson and Jakob, "Large Steps in Inverse Rendering of Geometry", 2021.
 *
 * An optimiser moves the differential form u = (I + λL) v in place of the positions v, where L is the
 * Laplacian of the mesh's edges. That spreads a silhouette's few gradients over the surface.
 *
 *     bl_smoother_new(&smoother, &(bl_smoother_mesh){positions, vertex_count, faces, face_count}, 19);
 *     bl_smoother_to_differential(&u, smoother, v);                           // once
 *     bl_smoother_from_differential(&v, smoother, u);                         // at each step
 *
 * Vertices that start at one position, as along a seam, are one *point* and stay together. */
#ifndef BACKLIGHT_SMOOTHING_H
#define BACKLIGHT_SMOOTHING_H

#include "array.h"

/* It never changes, so threads may share it. */
typedef struct bl_smoother bl_smoother;

typedef struct bl_smoother_mesh {
    const void *positions; /* three floats for each vertex */
    size_t vertex_count;
    const uint32_t *faces; /* three vertices for each */
    size_t face_count;
    bool doubles; /* the positions are in double precision */
} bl_smoother_mesh;

/* Factors the matrix. Fails with BL_INVALID if there is no vertex, a position is not finite, a face uses a
 * vertex that is not there, or `lambda` lies outside [0, 10⁸]. */
BL_API bl_status bl_smoother_new(bl_smoother **out, const bl_smoother_mesh *mesh, double lambda);
BL_API void bl_smoother_release(bl_smoother *smoother);

/* Good until the smoother is released. Points are in the order of their x, then y, then z. */
typedef struct bl_smoother_info {
    size_t vertex_count, point_count;
    const uint32_t *points;   /* of each vertex */
    const uint32_t *vertices; /* the first at each point */
} bl_smoother_info;

BL_API bl_smoother_info bl_smoother_describe(const bl_smoother *smoother);

/* Between three numbers for each vertex and three for each point, of f32 or f64. Both evaluate, and have
 * derivatives in both modes, which outlive the smoother. They fail with BL_INVALID for another type or size.
 */
BL_API bl_status bl_smoother_to_differential(bl_array **out, bl_smoother *smoother, bl_array *positions);
BL_API bl_status bl_smoother_from_differential(bl_array **out, bl_smoother *smoother, bl_array *differential);

#endif
