/* One colour, in linear sRGB. */
#include "plugins/coefficients.h"
#include "plugins/plugin.h"
#include "plugins/upsample.h"

#define FIELDS(X) \
    X(BL_VALUE, bl_float3, value, 0, "The colour", .property = "color", .required = true) \
    X(BL_FIXED, uint32_t, use, BL_AS_REFLECTANCE, \
      "In spectral mode, a bl_colour_use. Its holder may set it") \
    X(BL_DERIVED, bl_float3, v, 0, "In spectral mode, with the next two its bl_sigmoid") \
    X(BL_DERIVED, float, offset, 0, "Of that") \
    X(BL_DERIVED, float, gain, 0, "Of that")
BL_RECORD(srgb, FIELDS);

static void keep(srgb *m, bl_sigmoid curve) {
    m->v = curve.v, m->offset = curve.offset, m->gain = curve.gain;
}

BL_METHOD(srgb, derive, srgb m) {
    if (bl_is_spectral()) keep(&m, bl_sigmoid_of(bl_vec3_of(m.value), m.use));
    return m;
}

BL_METHOD(bl_spectrum, eval, srgb m, bl_hit hit) {
    (void)hit;
    if (bl_is_spectral()) return bl_sigmoid_eval((bl_sigmoid){m.v, m.offset, m.gain}, m.use);
    return bl_spectrum_of(bl_vec3_of(m.value), m.use);
}

BL_METHOD(bl_vec3, vector, srgb m, bl_hit hit) {
    (void)hit;
    return bl_vec3_of(m.value);
}

static bool is_reflectance(bl_float3 c) {
    return bl_largest(-bl_vec3_of(c)) <= 0 && bl_largest(bl_vec3_of(c)) <= 1;
}

static void configure(bl_object *object, bl_reading *r) {
    bl_float3 c = ((srgb *)object->record)->value;
    if (!bl_ask_boolean(r, "unbounded", false) && !is_reflectance(c))
        bl_throw_at(BL_INVALID, bl_place_of(r, "color"), "the reflectance %g, %g, %g must lie in [0, 1]", c.x,
                    c.y, c.z);
}

static void update(bl_object *object, const bl_slot *edited) {
    (void)edited;
    srgb *m = object->record;
    object->mean = bl_dot(bl_vec3_of(m->value), 1.0F / 3);
    if (object->variant.colour != BL_SPECTRAL) return;
    bl_warn_of_coefficients(&m->value, 1);
    keep(m, bl_sigmoid_in(bl_sigmoid_table(), bl_vec3_of(m->value), m->use));
}

static void save(const bl_object *object, bl_writing *w) {
    if (!is_reflectance(((srgb *)object->record)->value))
        bl_write_property(w,
                          (bl_property){.name = "unbounded", .kind = BL_PROPERTY_BOOLEAN, .boolean = true});
}

BL_PLUGIN(texture, srgb, .doc = "A colour", .also = "`unbounded` (false) allows values beyond 0 and 1",
          .spectral_words = 6, .configure = configure, .update = update, .save = save);
