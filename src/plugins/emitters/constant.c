/* The same light from every direction. */
#include "plugins/emitters/emitter.h"

#define FIELDS(X) \
    BL_SAMPLING_WEIGHT(X) \
    X(BL_CHILD, bl_texture, radiance, 1, "Power per area and solid angle", BL_EMISSION)
BL_RECORD(constant, FIELDS);

static bl_spectrum eval(const constant *m, const bl_light *light) { return bl_emitted(m->radiance, light); }

static float pdf(const constant *m, bl_vec3 from, const bl_light *light) {
    (void)m, (void)from, (void)light;
    return BL_INV_PI / 4;
}

static bl_light_sample sample(const constant *m, bl_vec3 from, bl_vec2 u) {
    bl_light light = bl_far_light(bl_uniform_direction(u.yx));
    light.uv = u;
    return (bl_light_sample){light, pdf(m, from, &light), false};
}

static bl_emitted_ray emit(const constant *m, bl_vec2 u_position, bl_vec2 u_direction) {
    bl_light_sample s = sample(m, 0, u_direction);
    return bl_far_emit((bl_illumination){s, eval(m, &s.light)}, u_position);
}

static void configure(bl_object *object, bl_reading *r) {
    object->flags = BL_EMITTER_INFINITE;
    bl_need_one_colour(object, BL_SLOT(object, radiance));
    bl_ask_transform(r, "to_world"); /* it looks the same however it is turned */
}

BL_EMITTER_METHODS(constant, eval, sample, pdf)
BL_EMIT_METHOD(constant, emit)
BL_PLUGIN(emitter, constant, .doc = "An even sky", .environment = true, .also = "`to_world` changes nothing",
          .configure = configure);
