/* One number, for every colour. */
#include "plugins/colour.h"
#include "plugins/plugin.h"
#include "plugins/wavelengths.h"

#define FIELDS(X) \
    X(BL_VALUE, float, value, 0, "The number", .required = true) \
    X(BL_PARSED, float, wavelength_min, BL_FIRST_NM, "The least that it draws, as a sensor's response") \
    X(BL_PARSED, float, wavelength_max, BL_LAST_NM, "And the greatest")
BL_RECORD(uniform, FIELDS);

static bl_spectrum eval(const uniform *m, const bl_hit *hit) {
    (void)hit;
    return m->value;
}

static void update(bl_object *object, const bl_slot *edited) {
    (void)edited;
    const uniform *m = object->record;
    bl_need_wavelengths(m->wavelength_min, m->wavelength_max);
    object->mean = m->value;
}

BL_METHOD(float, number, uniform m, bl_hit hit) { return eval(&m, &hit).x; }
BL_TEXTURE_METHODS(uniform, eval)
BL_EVEN_WAVELENGTH_METHODS(uniform)
BL_PLUGIN(texture, uniform, .doc = "A grey", .spectral_words = 2, .update = update);
