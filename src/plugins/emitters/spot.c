/* A point that shines in a cone about its z axis. At an angle θ from the axis its intensity is
 *     I(θ) = intensity · texture · clamp((cutoff_angle - θ) / (cutoff_angle - beam_width), 0, 1) */
#include "plugins/emitters/emitter.h"

#define ANGLE .low = 0, .high = 180
#define FIELDS(X) \
    BL_SAMPLING_WEIGHT(X) \
    X(BL_CHILD, bl_texture, intensity, 1, "Power per solid angle, in the beam", BL_EMISSION) \
    X(BL_CHILD, bl_texture, texture, 1, "Tints it. The cone just fits within its square", BL_NOT_NEGATIVE) \
    X(BL_VALUE, float, cutoff_angle, 20, "Beyond it all is dark, in degrees from the axis", ANGLE) \
    X(BL_VALUE, float, beam_width, 15, "Where it starts to fade; by default 3/4 of the cutoff", ANGLE) \
    X(BL_VALUE, bl_transform, to_world, 0, "Places it", BL_MOVES_LIGHT) \
    X(BL_DERIVED, float, cos_cutoff, 0, "Of cutoff_angle") \
    X(BL_DERIVED, float, tan_cutoff, 0, "Of cutoff_angle")
BL_RECORD(spot, FIELDS);

static void derive(spot *m) {
    m->cos_cutoff = cosf(m->cutoff_angle * (BL_PI / 180));
    m->tan_cutoff = tanf(m->cutoff_angle * (BL_PI / 180));
}

static float falloff(const spot *m, bl_vec3 local) {
    float theta = atan2f(sqrtf(local.x * local.x + local.y * local.y), local.z) * (180 / BL_PI);
    if (theta >= m->cutoff_angle) return 0;
    return theta <= m->beam_width ? 1 : (m->cutoff_angle - theta) / (m->cutoff_angle - m->beam_width);
}

static bl_spectrum intensity_along(const spot *m, bl_vec3 local) {
    float fade = falloff(m, local);
    if (fade == 0) return 0;
    bl_light at = {.p = bl_column(&m->to_world, 3),
                   .uv = 0.5f + local.xy * (0.5f / (local.z * m->tan_cutoff))};
    return bl_emitted(m->intensity, &at) * bl_emitted(m->texture, &at) * fade;
}

static bl_spectrum eval(const spot *m, const bl_light *light) {
    bl_vec3 beam = bl_beam(light, bl_column(&m->to_world, 3));
    return intensity_along(m, bl_pose_undo(&m->to_world, beam)) * bl_inverse_square(beam);
}

static bl_light_sample sample(const spot *m, bl_vec3 from, bl_vec2 u) {
    (void)u;
    return bl_point_sample(from, bl_column(&m->to_world, 3), bl_column(&m->to_world, 2));
}

/* The cone stays fixed under differentiation. That loses nothing, as its rim is dark. */
static bl_emitted_ray emit(const spot *m, bl_vec2 u_position, bl_vec2 u_direction) {
    (void)u_direction;
    float cos_cutoff = bl_detach(m->cos_cutoff), solid_angle = 2 * BL_PI * (1 - cos_cutoff);
    bl_vec3 local = bl_cone_direction(u_position, cos_cutoff);
    bl_turned world = bl_turn(&m->to_world, local);
    return (bl_emitted_ray){{bl_column(&m->to_world, 3), world.direction, INFINITY},
                            intensity_along(m, local) * (solid_angle * world.spread)};
}

static void configure(bl_object *object, bl_reading *r) {
    spot *m = object->record;
    object->flags = BL_EMITTER_DELTA_POSITION | bl_varying_flag(BL_SLOT(object, texture));
    bl_need_one_colour(object, BL_SLOT(object, intensity));
    if (bl_ask(r, "texture") && !(object->flags & BL_EMITTER_VARYING))
        bl_throw_at(BL_INVALID, bl_place_of(r, "texture"),
                    "a spot's \"texture\" must vary from place to place; one colour goes in \"intensity\"");
    if (!bl_ask(r, "beam_width")) m->beam_width = 0.75F * m->cutoff_angle;
}

static void update(bl_object *object, const bl_slot *edited) {
    (void)edited;
    spot *m = object->record;
    bl_need_volume(&m->to_world);
    if (m->cutoff_angle < 0 || m->cutoff_angle > 180)
        bl_throw(BL_INVALID, "\"cutoff_angle\" is %g, and must lie in [0, 180]", m->cutoff_angle);
    derive(m);
    bool sharp = m->beam_width >= m->cutoff_angle || object->flags & BL_EMITTER_VARYING;
    if (sharp && BL_SLOT(object, cutoff_angle)->source)
        bl_throw(BL_UNSUPPORTED,
                 "\"cutoff_angle\" has no gradient while it moves an edge: the spot must have no "
                 "\"texture\", and a smaller \"beam_width\"");
}

/* Left out, it would follow an edited cutoff. */
static void save(const bl_object *object, bl_writing *w) {
    bl_write_number(w, "beam_width", ((const spot *)object->record)->beam_width);
}

BL_DERIVE_METHOD(spot, derive)
BL_DELTA_EMITTER_METHODS(spot, eval, sample)
BL_EMIT_METHOD(spot, emit)
BL_PLUGIN(emitter, spot, .doc = "A cone of light with a soft edge", .configure = configure, .update = update,
          .save = save);
