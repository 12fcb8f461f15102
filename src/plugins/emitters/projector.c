/* A pinhole camera in reverse. On a white wall at depth 1 it throws its texture as radiance, so at an angle
 * θ from its axis its intensity is
 *     I = π · scale · irradiance / cos³ θ */
#include "plugins/emitters/emitter.h"
#include "plugins/screen.h"

#define FIELDS(X) \
    BL_SAMPLING_WEIGHT(X) \
    X(BL_VALUE, float, scale, 1, "Multiplies the picture", BL_NOT_NEGATIVE) \
    X(BL_CHILD, bl_texture, irradiance, 1, "The picture. Its angle is given as a camera's is", BL_EMISSION) \
    X(BL_VALUE, bl_transform, to_world, 0, "Places it", BL_MOVES_LIGHT) \
    X(BL_DERIVED, float, width, 0, "Of the picture at depth 1") \
    X(BL_DERIVED, float, height, 0, "Of the picture at depth 1") \
    X(BL_HOST, uint32_t, axis, 0, "Until the texture is loaded, that along which `width` lies")
BL_RECORD(projector, FIELDS);

static bl_screen screen_of(const projector *m) { return (bl_screen){{m->width, m->height}, 0}; }

/* The irradiance at the end of `beam`, which starts at the pinhole. */
static bl_spectrum thrown(const projector *m, bl_vec3 beam) {
    bl_vec3 local = bl_pose_undo(&m->to_world, beam);
    bl_light at = {.uv = bl_screen_position(screen_of(m), local)};
    float cos_theta = bl_dot(bl_column(&m->to_world, 2), bl_normalise(beam));
    if (!(local.z > 0 && cos_theta > 0 && bl_is_on_screen(at.uv))) return 0;
    return bl_emitted(m->irradiance, &at) * (BL_PI * m->scale / (local.z * local.z * cos_theta));
}

static bl_spectrum eval(const projector *m, const bl_light *light) {
    return thrown(m, bl_beam(light, bl_column(&m->to_world, 3)));
}

static bl_light_sample sample(const projector *m, bl_vec3 from, bl_vec2 u) {
    (void)u;
    bl_vec3 pinhole = bl_column(&m->to_world, 3), local = bl_pose_undo(&m->to_world, from - pinhole);
    bl_light_sample s = bl_point_sample(from, pinhole, bl_column(&m->to_world, 2));
    s.light.uv = bl_screen_position(screen_of(m), local);
    s.pdf = local.z > 0 && bl_is_on_screen(s.light.uv) ? 1 : 0;
    return s;
}

/* Evenly over the picture, so that its black parts get gradients too. */
static bl_emitted_ray emit(const projector *m, bl_vec2 u_position, bl_vec2 u_direction) {
    (void)u_position;
    bl_vec3 local = bl_screen_point(screen_of(m), u_direction);
    bl_turned world = bl_turn(&m->to_world, bl_normalise(local));
    return (bl_emitted_ray){{bl_column(&m->to_world, 3), world.direction, INFINITY},
                            thrown(m, world.direction) *
                                (world.spread / bl_screen_density(screen_of(m), local))};
}

static void configure(bl_object *object, bl_reading *r) {
    projector *m = object->record;
    object->flags = BL_EMITTER_DELTA_POSITION;
    bl_fov fov = bl_ask_fov(r);
    m->width = (float)fov.extent;
    m->axis = fov.axis;
}

/* The width outlasts a change of the texture's shape. */
static void update(bl_object *object, const bl_slot *edited) {
    (void)edited;
    projector *m = object->record;
    bl_need_volume(&m->to_world);
    const bl_uint2 *size = bl_object_words(BL_SLOT(object, irradiance)->child, "size");
    double aspect = size ? (double)size->x / size->y : 1;
    m->width = (float)bl_fov_width((bl_fov){m->width, m->axis}, aspect);
    m->height = (float)(m->width / aspect);
    m->axis = BL_FOV_X;
}

BL_DELTA_EMITTER_METHODS(projector, eval, sample)
BL_EMIT_METHOD(projector, emit)
BL_PLUGIN(emitter, projector, .doc = "Throws a picture", .also = BL_FOV_PROPERTIES, .configure = configure,
          .update = update);
