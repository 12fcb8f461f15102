/* What sort of shape an object is, and the room that it takes. */
#pragma once

#include "plugins/kernel.h"
#include "plugins/object.h"

/* A shape's `flags`: Mitsuba's ShapeType. */
enum bl_shape_type {
    BL_SHAPE_MESH = 1 << 0,
    BL_SHAPE_RECTANGLE = 1 << 1 | BL_SHAPE_MESH,
    BL_SHAPE_BSPLINE_CURVE = 1 << 2,
    BL_SHAPE_LINEAR_CURVE = 1 << 3,
    BL_SHAPE_CYLINDER = 1 << 4,
    BL_SHAPE_DISK = 1 << 5,
    BL_SHAPE_SDFGRID = 1 << 6,
    BL_SHAPE_SPHERE = 1 << 7,
    BL_SHAPE_INSTANCE = 1 << 10,
    BL_SHAPE_GROUP = 1 << 11,
};

static inline bool bl_shape_is_group(const bl_object *shape) { return shape->flags == BL_SHAPE_GROUP; }

/* Of an instance, or else NULL. */
static inline bl_object *bl_group_of(const bl_object *shape) {
    return shape->flags == BL_SHAPE_INSTANCE ? shape->members[0] : NULL;
}

/* Groups and instances have no primitives of their own. */
static inline bl_outline bl_outline_of(const bl_object *shape) {
    return shape->plugin->outline ? shape->plugin->outline(shape) : (bl_outline){0};
}

/* An empty one runs from +∞ to -∞. */
typedef struct bl_box {
    bl_float3 lower, upper;
} bl_box;

#define BL_EMPTY_BOX ((bl_box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

bl_box bl_box_join(bl_box a, bl_box b);
/* The box round the image of a box. */
bl_box bl_box_map(bl_box box, const bl_transform *t);
bl_box bl_shape_box(const bl_object *shape);
