/* Shapes that instances place. It is in no picture by itself. */
#include "plugins/shapes/shape.h"

#define FIELDS(X) X(BL_HOST, uint32_t, count, 0, "Of its shapes")
BL_RECORD(shapegroup, FIELDS);

static void check(const bl_object *member) {
    const char *fault = bl_shape_is_group(member)           ? "Nested ShapeGroup is not permitted"
                        : bl_group_of(member)               ? "Nested instancing is not permitted"
                        : member->attached[BL_KIND_emitter] ? "Instancing of emitters is not supported"
                        : member->attached[BL_KIND_sensor]  ? "Instancing of sensors is not supported"
                                                            : NULL;
    if (fault) bl_throw_at(BL_UNSUPPORTED, member->place, "%s", fault);
}

static void configure(bl_object *object, bl_reading *r) {
    object->flags = BL_SHAPE_GROUP;
    bl_ask_members(r, BL_KIND_shape, "shape_");
    for (uint32_t i = 0; i < object->member_count; i++) check(object->members[i]);
    ((shapegroup *)object->record)->count = object->member_count;
}

BL_HOST_PLUGIN(shape, shapegroup, .doc = "Shapes for instances to share",
               .also = "Any shapes but groups, instances and those with an emitter or a sensor",
               .configure = configure);
