#include "plugins/outline.h"

static bl_box box_at(bl_float3 p) { return (bl_box){p, p}; }

bl_box bl_box_join(bl_box a, bl_box b) {
    return (bl_box){
        {bl_min(a.lower.x, b.lower.x), bl_min(a.lower.y, b.lower.y), bl_min(a.lower.z, b.lower.z)},
        {bl_max(a.upper.x, b.upper.x), bl_max(a.upper.y, b.upper.y), bl_max(a.upper.z, b.upper.z)}};
}

bl_box bl_box_map(bl_box box, const bl_transform *t) {
    bl_box image = BL_EMPTY_BOX;
    if (box.lower.x > box.upper.x) return image;
    for (int k = 0; k < 8; k++) {
        bl_vec3 corner = {(k & 1 ? box.upper : box.lower).x, (k & 2 ? box.upper : box.lower).y,
                          (k & 4 ? box.upper : box.lower).z};
        image = bl_box_join(image, box_at(bl_float3_of(bl_transform_point(t, corner))));
    }
    return image;
}

static bl_box box_of_primitives(const bl_object *shape) {
    if (shape->flags == BL_SHAPE_SDFGRID)
        return bl_box_map((bl_box){.upper = {1, 1, 1}}, bl_object_words(shape, "to_world"));
    if (shape->flags & (BL_SHAPE_BSPLINE_CURVE | BL_SHAPE_LINEAR_CURVE))
        return *(const bl_box *)bl_object_words(shape, "lower");
    bl_outline outline = bl_outline_of(shape);
    const bl_float3 *positions = (const bl_float3 *)outline.positions;
    const bl_box *boxes = (const bl_box *)outline.boxes;
    bl_box box = BL_EMPTY_BOX;
    for (uint32_t i = 0; i < outline.vertex_count; i++) box = bl_box_join(box, box_at(positions[i]));
    for (uint32_t i = 0; boxes && i < outline.count; i++) box = bl_box_join(box, boxes[i]);
    return box;
}

static bl_box box_of_members(const bl_object *group) {
    bl_box box = BL_EMPTY_BOX;
    for (uint32_t i = 0; i < group->member_count; i++)
        box = bl_box_join(box, box_of_primitives(group->members[i]));
    return box;
}

bl_box bl_shape_box(const bl_object *shape) {
    const bl_object *group = bl_group_of(shape);
    if (group) return bl_box_map(box_of_members(group), bl_object_words(shape, "to_world"));
    return bl_shape_is_group(shape) ? box_of_members(shape) : box_of_primitives(shape);
}
