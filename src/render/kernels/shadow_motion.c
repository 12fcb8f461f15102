/* How fast an edge moves across a segment, in kernel C. */
#include "plugins/interfaces/motion.h"
#include "render/kernels/shadow.h"

/* The part of the source's velocity that the line has at the edge. */
static float source_share(const bl_segment *s) {
    float before = s->receiver.crossing.t, beyond = s->source.crossing.t - s->lead;
    return s->mirrored || beyond == INFINITY ? 0 : before / (before + beyond);
}

/* Each of these has the value of no point in particular, but the derivative of its own. */

static bl_vec3 receiver_point(const bl_segment *s) {
    bl_patch patch = bl_scene_glued(bl_ray_past(&s->edge, -1), s->receiver);
    bl_vec3 n = bl_detach3(patch.area);
    float slope = bl_dot(s->slide, n);
    return slope != 0 ? s->slide * (bl_dot(patch.p, n) / slope) : patch.p;
}

static bl_vec3 source_part(const bl_segment *s, bool from_lamp) {
    if (!from_lamp)
        return s->source.body == BL_NONE ? (bl_vec3)0 : bl_scene_glued(s->ray, s->source).p * source_share(s);
    bl_light light = bl_emitter_glue(bl_plan()->lamp, s->edge.p, 0.5f).light;
    return light.distance == INFINITY ? light.direction * s->receiver.crossing.t : light.p * source_share(s);
}

float bl_shadow_opening(bl_segment s, bool from_lamp) BL_NAMED("shadow.opening");
float bl_shadow_opening(bl_segment s, bool from_lamp) {
    bl_vec3 line = receiver_point(&s) * (1 - source_share(&s)) + source_part(&s, from_lamp);
    return bl_dot(s.edge.n, line - bl_scene_edge_point(s.of, s.edge));
}

typedef struct moving_float {
    float value, tangent;
} moving_float;

moving_float opening_forward(bl_segment s, bool from_lamp) BL_NAMED("forward.shadow.opening");
float opening_backward(bl_segment s, bool from_lamp, float adjoint) BL_NAMED("backward.shadow.opening");

/* --- The picture's derivative --- */

/* A line that ends all but flat on a surface may have a weight that no float holds. */
static bl_segment take(int32_t path) {
    bl_segment s = BL_SEGMENTS(BL_SEGMENTS_LIT)[path];
    bl_shadow_wavelengths(s.sample);
    s.weight = isfinite(bl_spectrum_sum(s.weight)) ? s.weight : (bl_spectrum)0;
    return s;
}

static void move(int32_t path, bool forward, bool from_lamp) {
    bl_segment s = take(path);
    bl_vec2 at = s.position * bl_film_pixels();
    float channels[1 + BL_VALUE_COUNT] = {0};
    if (!bl_extra_is_sampled(at)) return;
    if (forward) {
        bl_pack_channels(channels, &(bl_estimate){.radiance = opening_forward(s, from_lamp).tangent},
                         s.weight);
        channels[0] = 0;
        bl_extra_splat(at, channels);
    } else {
        bl_extra_collect(channels, at);
        opening_backward(s, from_lamp, bl_spectrum_sum(bl_unpack_channels(channels, s.weight).radiance));
    }
}

static void shadow_move(int32_t path, bool forward) { move(path, forward, false); }
static void shadow_move_lamp(int32_t path, bool forward) { move(path, forward, true); }
BL_DERIVATIVE_KERNELS(shadow_move)
BL_DERIVATIVE_KERNELS(shadow_move_lamp)

/* --- For the guide, which knows what moves but not how, and so serves both modes alike --- */

static float speed_of(uint32_t body, uint32_t instance) {
    return body != BL_NONE && bl_shadow_body_of(body, instance).moves ? 1 : 0;
}

BL_KERNEL_OF_PATH(shadow_score) {
    bl_segment s = take(path);
    float share = source_share(&s);
    float speed = speed_of(s.of.body, s.of.instance) +
                  (1 - share) * speed_of(s.receiver.body, s.receiver.instance) +
                  share * speed_of(s.source.body, s.source.instance) + (bl_plan()->lamp_moves ? 1 : 0);
    float value = speed * bl_largest(bl_abs3(bl_rgb_of(s.weight)));
    BL_SHADOW_WRITE(bl_graze, RESULTS)[s.sample] = (bl_graze){s.of, {s.u.x, s.u.y, s.u.z}, value};
}
