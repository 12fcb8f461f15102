/* Daylight, which is sRGB's white, times a colour or a texture. */
#include "plugins/colour.h"
#include "plugins/plugin.h"
#include "plugins/wavelengths.h"

#define FIELDS(X) \
    X(BL_CHILD, bl_texture, color, 1, "What it multiplies, or else 1", BL_NOT_NEGATIVE, .optional = true) \
    X(BL_PARSED, float, scale, 1, "And a factor")
BL_RECORD(d65, FIELDS);

static bl_spectrum eval(const d65 *m, const bl_hit *hit) {
    bl_spectrum value = bl_texture_eval(m->color, *hit) * m->scale;
    return bl_is_spectral() ? value * bl_daylight() : value;
}

BL_METHOD(bl_vec3, vector, d65 m, bl_hit hit) { return bl_texture_vector(m.color, hit) * m.scale; }
BL_METHOD(bl_spectrum, wavelengths, d65 m, bl_spectrum u) { return bl_texture_wavelengths(m.color, u); }
BL_METHOD(bl_spectrum, density, d65 m, bl_spectrum nm) { return bl_texture_density(m.color, nm); }

static void configure(bl_object *object, bl_reading *r) {
    bl_slot *colour = BL_SLOT(object, color);
    const bl_property *given = bl_ask(r, "color");
    if (given && given->kind == BL_PROPERTY_RGB) bl_set_colour_use(colour->child, BL_AS_AMOUNT);
    if (!colour->child) bl_adopt_child(r, colour, bl_ask_object(r, BL_KIND_texture));
    if (!colour->child) bl_adopt_child(r, colour, bl_imply_number(r, 1));
}

static void update(bl_object *object, const bl_slot *edited) {
    (void)edited;
    object->mean = BL_SLOT(object, color)->child->mean * ((d65 *)object->record)->scale;
}

BL_TEXTURE_METHODS(d65, eval)
BL_PLUGIN(texture, d65, .doc = "Daylight", .also = "A texture of any name, in place of `color`",
          .configure = configure, .update = update);
