/* A shape that glows evenly in all directions, on its normal's side. */
#include "plugins/emitters/emitter.h"
#include "plugins/interfaces/motion.h"

#define FIELDS(X) \
    BL_SAMPLING_WEIGHT(X) \
    X(BL_CHILD, bl_texture, radiance, 1, "Power per area and solid angle", BL_EMISSION) \
    X(BL_DERIVED, bl_shape, shape, 0, "The shape that it is within. Without one it has no samples")
BL_RECORD(area, FIELDS);

static bool faces_us(const bl_light *light) { return bl_dot(light->direction, light->n) < 0; }

static bl_spectrum eval(const area *m, const bl_light *light) {
    bl_spectrum radiance = bl_emitted(m->radiance, light);
    return faces_us(light) ? radiance : (bl_spectrum)0;
}

static bl_light_sample sample(const area *m, bl_vec3 from, bl_vec2 u) {
    bl_light_sample s = bl_shape_draw(m->shape, from, u);
    s.pdf = faces_us(&s.light) ? s.pdf : 0;
    return s;
}

static float pdf(const area *m, bl_vec3 from, const bl_light *light) {
    float density = bl_shape_pdf(m->shape, from, *light);
    return faces_us(light) ? density : 0;
}

static bl_emitted_ray emit(const area *m, bl_vec2 u_position, bl_vec2 u_direction) {
    bl_surface_sample s = bl_shape_draw_point(m->shape, u_position);
    return (bl_emitted_ray){bl_diffuse_ray(&s.surface, u_direction),
                            bl_over_pdf(bl_emitted_at(m->radiance, &s.surface) * BL_PI, s.pdf)};
}

BL_METHOD(bl_glued_light, glue, area m, bl_vec3 from, bl_vec2 u) {
    bl_light light = bl_detach_light(bl_shape_draw(m.shape, from, u).light);
    bl_patch patch = bl_shape_drawn_patch(m.shape, light, u);
    return bl_glued_to(light, &patch, from);
}

static void configure(bl_object *object, bl_reading *r) {
    (void)r;
    object->flags = BL_EMITTER_SURFACE | bl_varying_flag(BL_SLOT(object, radiance));
}

BL_EMITTER_METHODS(area, eval, sample, pdf)
BL_EMIT_METHOD(area, emit)
BL_PLUGIN(emitter, area, .doc = "Makes its shape glow", .configure = configure);
