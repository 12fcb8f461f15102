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

/* They bound the spectrum only in Mitsuba's spectral variants. */
static void configure(bl_object *object, bl_reading *r) {
    (void)object;
    bl_ask_number(r, "wavelength_min", 0);
    bl_ask_number(r, "wavelength_max", 0);
}

BL_METHOD(float, number, uniform m, bl_hit hit) { return eval(&m, &hit).x; }
BL_TEXTURE_METHODS(uniform, eval)
BL_PLUGIN(texture, uniform, .doc = "A grey", .also = "`wavelength_min` and `wavelength_max` change nothing",
          .configure = configure, .update = update);
