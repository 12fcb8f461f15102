/* One number, for every colour. */
#include "plugins/plugin.h"

#define FIELDS(X) X(BL_VALUE, float, value, 0, "The number", .required = true)
BL_RECORD(uniform, FIELDS);

static bl_spectrum eval(const uniform *m, const bl_hit *hit) {
    (void)hit;
    return m->value;
}

static void update(bl_object *object, const bl_slot *edited) {
    (void)edited;
    object->mean = ((uniform *)object->record)->value;
}

BL_TEXTURE_METHODS(uniform, eval)
BL_PLUGIN(texture, uniform, .doc = "A grey", .update = update);
