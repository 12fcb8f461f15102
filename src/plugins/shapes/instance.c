/* A group's shapes in another place, without a copy. The group is its one member. */
#include "plugins/shapes/shape.h"

#define FIELDS(X) X(BL_VALUE, bl_transform, to_world, 0, "Places the group", BL_MOVES_SHAPE)
BL_RECORD(instance, FIELDS);

static void configure(bl_object *object, bl_reading *r) {
    bl_object *group = bl_ask_object(r, BL_KIND_shape);
    if (!group || !bl_shape_is_group(group) || bl_ask_object(r, BL_KIND_shape))
        bl_throw_at(BL_INVALID, object->place, "an instance must hold one shapegroup, and no other shape");
    bl_adopt_member(object, group, "");
    object->flags = BL_SHAPE_INSTANCE;
}

static void update(bl_object *object, const bl_slot *edited) {
    (void)edited;
    bl_need_inverse(object, &((instance *)object->record)->to_world);
}

BL_METHOD(bl_affine, placement, instance m) { return bl_affine_of(&m.to_world); }
BL_PLUGIN(shape, instance, .doc = "A shapegroup, placed", .also = "One `shapegroup`", .configure = configure,
          .update = update);
