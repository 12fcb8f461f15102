/* Shades a BSDF about the normals in a texture, which maps the hit's frame from [-1, 1] to [0, 1]. */
#include "plugins/bsdfs/tilt.h"

#define FIELDS(X) \
    BL_TILT_FIELDS(X) \
    X(BL_CHILD, bl_texture, normalmap, 0, "The normals. A bitmap should be `raw`", BL_UNIT_RANGE, \
      .required = true)
BL_RECORD(normalmap, FIELDS);

static bl_vec3 normal(const normalmap *m, const bl_hit *hit) {
    return 2 * bl_texture_vector(m->normalmap, *hit) - 1;
}

static void configure(bl_object *object, bl_reading *r) {
    bl_ask_nested(r, object, BL_SLOT(object, nested_bsdf));
}

static void update(bl_object *object, const bl_slot *edited) {
    (void)edited;
    bl_tilt_update(object, BL_SLOT(object, nested_bsdf)->child, BL_SLOT(object, normalmap));
}

BL_TILT_METHODS(normalmap, normal)
BL_PLUGIN(bsdf, normalmap, .doc = "A BSDF with normals from a texture", .also = "One BSDF",
          .configure = configure, .update = update);
