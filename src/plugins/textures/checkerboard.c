/* Two by two squares in each unit of uv. */
#include "plugins/plugin.h"

#define FIELDS(X) \
    X(BL_VALUE, bl_uv_transform, to_uv, 0, "Acts on the surface's uv", \
      .refusal = "it only moves the squares' edges, which path replay does not see") \
    X(BL_CHILD, bl_texture, color0, 0.4, "The square at the origin") \
    X(BL_CHILD, bl_texture, color1, 0.2, "Its neighbours")
BL_RECORD(checkerboard, FIELDS);

static bool is_even(const checkerboard *m, const bl_hit *hit) {
    bl_vec2 uv = bl_transform_uv(&m->to_uv, hit->uv);
    return (uv.x - floorf(uv.x) > 0.5f) == (uv.y - floorf(uv.y) > 0.5f);
}

/* Both are evaluated, as most are constants, and a choice between those needs no branch. */
#define CHOOSING(result, name, even_, odd_) \
    BL_METHOD(result, name, checkerboard m, bl_hit hit) { \
        result even = bl_texture_##name(m.even_, hit), odd = bl_texture_##name(m.odd_, hit); \
        return is_even(&m, &hit) ? even : odd; \
    }

CHOOSING(bl_spectrum, eval, color0, color1)
CHOOSING(bl_vec3, vector, color0, color1)
/* As numbers the squares change places, as they do in Mitsuba. */
CHOOSING(float, number, color1, color0)
CHOOSING(bl_vec2, slope, color1, color0)

static void update(bl_object *object, const bl_slot *edited) {
    (void)edited;
    object->mean = (BL_SLOT(object, color0)->child->mean + BL_SLOT(object, color1)->child->mean) / 2;
}

BL_PLUGIN(texture, checkerboard, .doc = "Squares of two textures", .varies = true, .update = update);
