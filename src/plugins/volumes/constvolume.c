/* The same value everywhere. */
#include "plugins/plugin.h"

#define FIELDS(X) \
    X(BL_CHILD, bl_texture, value, 1, "A number or a colour") \
    X(BL_PARSED | BL_HOST, bl_transform, to_world, 0, "Places the unit cube, which is its box")
BL_RECORD(constvolume, FIELDS);

BL_METHOD(bl_spectrum, eval, constvolume m, bl_vec3 p) { return bl_texture_eval(m.value, (bl_hit){.p = p}); }
BL_METHOD(float, number, constvolume m, bl_vec3 p) { return bl_texture_number(m.value, (bl_hit){.p = p}); }

static void update(bl_object *object, const bl_slot *edited) {
    (void)edited;
    object->mean = BL_SLOT(object, value)->child->mean;
}

BL_PLUGIN(volume, constvolume, .doc = "A volume of one value", .update = update);
