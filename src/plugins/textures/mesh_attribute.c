/* The values that a mesh holds for its vertices or faces. A fourth channel, such as alpha, is left out. */
#include "plugins/plugin.h"

#include <string.h>

#define FIELDS(X) \
    X(BL_VALUE, float, scale, 1, "Multiplies the values") \
    X(BL_DERIVED, uint32_t, attribute_key, 0, "Of the property \"name\"")
BL_RECORD(mesh_attribute, FIELDS);

static bl_vec3 colour(const mesh_attribute *m, const bl_hit *hit) {
    bl_attribute_query query = {m->attribute_key, 0, hit->primitive, hit->within};
    return bl_shape_attribute(bl_shape_of(hit->shape_id), query).value * m->scale;
}

static void configure(bl_object *object, bl_reading *r) {
    const char *name = bl_ask_string(r, "name", "");
    if (strncmp(name, "vertex_", 7) != 0 && strncmp(name, "face_", 5) != 0)
        bl_throw_at(BL_INVALID, bl_place_of(r, "name"),
                    "\"name\" must start with \"vertex_\" or \"face_\", unlike \"%s\"", name);
    ((mesh_attribute *)object->record)->attribute_key = bl_attribute_key(name);
    object->mean = 0.5F; /* it cannot know its mesh */
}

BL_COLOUR_TEXTURE_METHODS(mesh_attribute, colour)
BL_PLUGIN(texture, mesh_attribute,
          .doc = "The attribute of the mesh that has this name, such as vertex_color", .varies = true,
          .finds_shapes = true, .also = "`name`, which starts with `vertex_` or `face_`",
          .configure = configure);
