/* Where the tube round a segment turns away from a viewpoint. With w the line of sight to c, and e the unit
 * vector from there to the surface, that is where (|c'|² - r e · c'') (e · w + r) = r' c' · w. */
#pragma once

#include "plugins/shapes/spline.h"

/* --- From the side, each circle has two such points --- */

typedef struct circle {
    bl_vec2 sight, pull; /* w and r c'', in its plane */
    float speed2, level, radius;
} circle;

static circle circle_at(const spline *s, bl_viewpoint from, float v, bl_frame frame) {
    bl_vec4 c = centre_at(s, v), d = velocity_at(s, v);
    bl_vec3 sight = bl_sight(from, c.xyz);
    return (circle){bl_to_local(&frame, sight).xy, bl_to_local(&frame, acceleration_at(s, v).xyz).xy * c.w,
                    bl_dot(d.xyz, d.xyz), d.w * bl_dot(d.xyz, sight), c.w * from.finite};
}

static float first_factor(const circle *c, bl_vec2 ring) {
    return c->speed2 - ring.x * c->pull.x - ring.y * c->pull.y;
}

/* The first factor hardly depends on e, so repetition finds them. */
static bl_vec2 side_of(const circle *c, bool left) {
    bl_vec2 ring = 0;
    for (int step = 0; step < 8; step++)
        ring = ring_with(c->sight, c->level / first_factor(c, ring) - c->radius, left);
    return ring;
}

static bl_edge side_near(const bl_curves *m, bl_viewpoint from, uint32_t segment, bl_vec2 within) {
    spline s = spline_of(m, row_of(m, segment).start);
    circle c = circle_at(&s, from, within.y, frame_round(tangent_at(&s, within.y)));
    return edge_at_ring(m, from, segment, side_of(&c, is_left_of(c.sight, within.x)), within.y);
}

/* --- From near its axis, a tapering tube's silhouette may run round it. It is then searched for along arcs
 * where it runs mostly with the curve, and along the curve where it runs mostly round. --- */

enum { ARCS = 8, LENGTHS = 4 };

static bool is_end_on(const spline *s, bl_viewpoint from) {
    bool found = false;
    for (int k = 0; k < 3; k++) {
        bl_vec4 d = velocity_at(s, (float)k / 2);
        bl_vec3 sight = bl_unit(bl_sight(from, centre_at(s, (float)k / 2).xyz));
        found |= bl_length(bl_cross(d.xyz, sight)) < 0.2f * bl_length(d.xyz) + 2 * fabsf(d.w);
    }
    return found;
}

/* Unlike the frame of uv, it never spins. */
static bl_frame steady_frame(const spline *s, bl_vec3 guide, float v) {
    bl_vec3 tangent = tangent_at(s, v), side = bl_unit(bl_cross(guide, tangent));
    return (bl_frame){side, bl_cross(tangent, side), tangent};
}

/* `at` is a turn in that frame, and v. */
static float facing(const spline *s, bl_viewpoint from, bl_vec3 guide, bl_vec2 at) {
    circle c = circle_at(s, from, at.y, steady_frame(s, guide, at.y));
    bl_vec2 ring = bl_on_circle(at.x);
    return first_factor(&c, ring) * (ring.x * c.sight.x + ring.y * c.sight.y + c.radius) - c.level;
}

/* By bisection. NaN if its two ends face the same way. */
static bl_vec2 turning_point(const spline *s, bl_viewpoint from, bl_vec3 guide, bl_vec2 start, bl_vec2 step) {
    bool sign = facing(s, from, guide, start) > 0;
    if ((facing(s, from, guide, start + step) > 0) == sign) return NAN;
    for (int k = 0; k < 20; k++) {
        step /= 2;
        if ((facing(s, from, guide, start + step) > 0) == sign) start += step;
    }
    return start;
}

static bl_edge search_side(const bl_curves *m, const spline *s, bl_viewpoint from, uint32_t segment,
                           float u) {
    bool lengthwise = bl_take_half(&u);
    uint32_t parts = lengthwise ? LENGTHS : ARCS;
    float width = 1 / (float)parts, start = (float)take_part(&u, parts) * width;
    bl_vec3 guide = bl_frame_around(tangent_at(s, 0.5f)).s;
    bl_vec2 at = turning_point(s, from, guide, lengthwise ? (bl_vec2){u, start} : (bl_vec2){start, u},
                               lengthwise ? (bl_vec2){0, width} : (bl_vec2){width, 0});
    if (isnan(at.x)) return (bl_edge){0};
    bl_frame steady = steady_frame(s, guide, at.y), own = frame_round(steady.n);
    bl_vec3 e = bl_tangent_at(&steady, at.x), round = bl_cross(steady.n, e);
    bl_edge edge = edge_at_ring(m, from, segment, bl_to_local(&own, e).xy, at.y);
    bl_vec3 velocity = velocity_at(s, at.y).xyz, swerve = bl_turning(velocity, acceleration_at(s, at.y).xyz);
    float twist = bl_dot(steady.t, bl_turning(bl_cross(guide, steady.n), bl_cross(guide, swerve)));
    bl_surface surface = segment_surface(m, segment, bl_to_local(&own, e).xy, at.y);
    float sideways = bl_dot(round, edge.tangent), dv = coordinates_of(&surface, edge.tangent).y;
    float turns = fabsf(sideways / centre_at(s, at.y).w - twist * dv) * (BL_INV_PI / 2);
    bool is_own = edge.pdf > 0 && (fabsf(sideways) > 0.7f) == lengthwise;
    edge.pdf = is_own ? (lengthwise ? turns : edge.pdf) * width / 2 : 0;
    return edge;
}

static bl_edge draw_side(const bl_curves *m, bl_viewpoint from, uint32_t segment, float u) {
    spline s = spline_of(m, row_of(m, segment).start);
    if (is_end_on(&s, from)) return search_side(m, &s, from, segment, u);
    bool left = bl_take_half(&u);
    circle c = circle_at(&s, from, u, frame_round(tangent_at(&s, u)));
    bl_edge edge = edge_at_ring(m, from, segment, side_of(&c, left), u);
    edge.pdf /= 2;
    return edge;
}
