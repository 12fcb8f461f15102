/* The record and the hooks of the shapes that are tubes round curves. Each segment is a primitive. */
#pragma once

#include "plugins/shapes/shape.h"

/* A position and a radius. */
typedef float bl_vec4 __attribute__((ext_vector_type(4)));

typedef struct bl_segment_row {
    uint32_t start, curve;
    uint32_t is_first, is_last; /* in its curve */
} bl_segment_row;

#define BL_CURVE_FIELDS(X) \
    X(BL_DERIVED, bl_block, segments, 0, "bl_segment_row", .integers = true) \
    X(BL_DERIVED, bl_block, ends, 0, "The first and the last segment of each curve", .integers = true) \
    X(BL_DERIVED, uint32_t, segment_count, 0, "How many") \
    X(BL_DERIVED, uint32_t, curve_count, 0, "How many") \
    BL_EDGE_FIELDS(X, 0, 0) \
    X(BL_PARAM | BL_HOST, uint32_t, control_point_count, 0, "It follows `control_points`", \
      .refusal = "it is a count") \
    X(BL_PARAM | BL_HOST, bl_block, segment_indices, 0, "The first control point of each segment", \
      .integers = true, .resizable = true, .refusal = "it is a list of indices") \
    X(BL_PARAM, bl_block, control_points, 0, "x, y and z in the world, and a radius", .resizable = true, \
      BL_MOVES_SHAPE) \
    X(BL_PARSED | BL_HOST, bl_transform, to_world, 0, "Moves the points on loading, and leaves their radii") \
    X(BL_HOST, bl_block, boxes, 0, "The bounds of the segments") \
    X(BL_HOST, uint32_t, order, 0, "How many points a segment has") \
    BL_BOX_FIELDS(X)
BL_RECORD_TYPE(bl_curves, BL_CURVE_FIELDS);

/* An optimiser may take a radius below zero, which counts as zero. */
static inline bl_vec4 bl_control_point(const float *points, uint32_t i) {
    const float *p = points + 4 * i;
    return (bl_vec4){p[0], p[1], p[2], p[3] < 0 ? 0 : p[3]};
}

void bl_curves_configure(bl_object *object, bl_reading *r, uint32_t order);
void bl_curves_load(bl_object *object);
void bl_curves_update(bl_object *object, const bl_slot *edited);
void bl_curves_save(const bl_object *object, bl_writing *w);
bl_outline bl_curves_outline(const bl_object *object);

#define BL_CURVE_HOOKS \
    .also = "`filename`", .outline = bl_curves_outline, .load = bl_curves_load, .update = bl_curves_update, \
    .save = bl_curves_save
