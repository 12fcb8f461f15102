/* Shades a BSDF as if its surface were raised along the normal by a texture h: Blinn, "Simulation of Wrinkled
 * Surfaces", SIGGRAPH 1978.
 *     n' = (∂p/∂u + n ∂h/∂u) × (∂p/∂v + n ∂h/∂v) */
#include "plugins/bsdfs/tilt.h"

#define FIELDS(X) \
    BL_TILT_FIELDS(X) \
    X(BL_DERIVED, bl_texture, nested_texture, 0, "The texture within it") \
    X(BL_VALUE, float, scale, 1, "Multiplies the heights", \
      .refusal = "it is a unit: fit the heights instead", .in_methods = true)
BL_RECORD(bumpmap, FIELDS);

static bl_vec3 normal(const bumpmap *m, const bl_hit *hit) {
    bl_vec2 slope = bl_texture_slope(m->nested_texture, *hit) * m->scale;
    bl_vec3 du = bl_to_local(&hit->frame, hit->dp_du), dv = bl_to_local(&hit->frame, hit->dp_dv);
    bl_vec3 n = bl_cross((bl_vec3){du.x, du.y, slope.x}, (bl_vec3){dv.x, dv.y, slope.y});
    if (n.z == 0) return (bl_vec3){0, 0, 1}; /* the uv map is degenerate here */
    return bl_dot(n, bl_to_local(&hit->frame, hit->n)) < 0 ? -n : n;
}

static void configure(bl_object *object, bl_reading *r) {
    bl_ask_nested(r, object, BL_SLOT(object, nested_bsdf));
    bl_object *heights = bl_ask_object(r, BL_KIND_texture);
    if (!heights) bl_throw_at(BL_INVALID, object->place, "\"bumpmap\" needs a texture within it");
    bl_adopt_child(r, BL_SLOT(object, nested_texture), heights);
    if (heights->plugin->finds_shapes && !heights->foreign)
        bl_throw_at(BL_UNSUPPORTED, object->place, "\"%s\" has no slope for a bump map",
                    heights->plugin->name);
}

static void update(bl_object *object, const bl_slot *edited) {
    (void)edited;
    bl_tilt_update(object, BL_SLOT(object, nested_bsdf)->child, BL_SLOT(object, nested_texture));
}

BL_TILT_METHODS(bumpmap, normal)
BL_PLUGIN(bsdf, bumpmap, .doc = "A BSDF with bumps from a texture",
          .also = "One BSDF, and a texture of heights", .configure = configure, .update = update);
