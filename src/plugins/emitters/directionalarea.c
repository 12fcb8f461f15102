/* A shape that shines only along its normal. No ray can meet that light and no point can sample it, so it
 * shows only in paths that start at the lights. */
#include "plugins/emitters/emitter.h"

#define FIELDS(X) \
    BL_SAMPLING_WEIGHT(X) \
    X(BL_CHILD, bl_texture, radiance, 1, "Power per area", BL_EMISSION) \
    X(BL_DERIVED, bl_shape, shape, 0, "The shape that it is within")
BL_RECORD(directionalarea, FIELDS);

static bl_emitted_ray emit(const directionalarea *m, bl_vec2 u_position, bl_vec2 u_direction) {
    (void)u_direction;
    bl_surface_sample s = bl_shape_draw_point(m->shape, u_position);
    return (bl_emitted_ray){bl_ray_leaving(&s.surface, s.surface.shading_normal),
                            bl_over_pdf(bl_emitted_at(m->radiance, &s.surface), s.pdf)};
}

static void configure(bl_object *object, bl_reading *r) {
    (void)r;
    object->flags =
        BL_EMITTER_SURFACE | BL_EMITTER_DELTA_DIRECTION | bl_varying_flag(BL_SLOT(object, radiance));
}

BL_SAMPLING_WEIGHT_METHOD(directionalarea)
BL_EMIT_METHOD(directionalarea, emit)
BL_PLUGIN(emitter, directionalarea, .doc = "Makes its shape shine along its normal", .configure = configure);
