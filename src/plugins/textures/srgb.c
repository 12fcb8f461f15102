/* One colour, in linear sRGB. */
#include "plugins/plugin.h"

#define FIELDS(X) X(BL_VALUE, bl_float3, value, 0, "The colour", .property = "color", .required = true)
BL_RECORD(srgb, FIELDS);

static bl_vec3 colour(const srgb *m, const bl_hit *hit) {
    (void)hit;
    return bl_vec3_of(m->value);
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
    object->mean = bl_dot(bl_vec3_of(((srgb *)object->record)->value), 1.0F / 3);
}

static void save(const bl_object *object, bl_writing *w) {
    if (!is_reflectance(((srgb *)object->record)->value))
        bl_write_property(w,
                          (bl_property){.name = "unbounded", .kind = BL_PROPERTY_BOOLEAN, .boolean = true});
}

BL_COLOUR_TEXTURE_METHODS(srgb, colour)
BL_PLUGIN(texture, srgb, .doc = "A colour", .also = "`unbounded` (false) allows values beyond 0 and 1",
          .configure = configure, .update = update, .save = save);
