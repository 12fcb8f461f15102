/* Two by two squares in each unit of uv. */
#include "plugins/plugin.h"

#define FIELDS(X) \
    X(BL_VALUE, bl_uv_transform, to_uv, 0, "Acts on the surface's uv", \
      .refusal = "it only moves the squares' edges, which path replay does not see") \
    X(BL_CHILD, bl_texture, color0, 0.4, "The square at the origin") \
    X(BL_CHILD, bl_texture, color1, 0.2, "Its neighbours")
BL_RECORD(checkerboard, FIELDS);

static bl_spectrum eval(const checkerboard *m, const bl_hit *hit) {
    bl_vec2 uv = bl_transform_uv(&m->to_uv, hit->uv);
    bl_spectrum even = bl_texture_eval(m->color0, *hit), odd = bl_texture_eval(m->color1, *hit);
    return (uv.x - floorf(uv.x) > 0.5f) == (uv.y - floorf(uv.y) > 0.5f) ? even : odd;
}

static void update(bl_object *object, const bl_slot *edited) {
    (void)edited;
    object->mean = (BL_SLOT(object, color0)->child->mean + BL_SLOT(object, color1)->child->mean) / 2;
}

BL_TEXTURE_METHODS(checkerboard, eval)
BL_PLUGIN(texture, checkerboard, .doc = "Squares of two textures", .varies = true, .update = update);
