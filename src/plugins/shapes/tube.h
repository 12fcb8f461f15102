/* What the methods of the two kinds of curve share. A crossing's u is the turn round a segment, and its v
 * runs along it. The file that includes this defines `segment_surface`. */
#pragma once

#include "plugins/curves.h"
#include "plugins/interfaces/motion.h"
#include "plugins/shapes/edges.h"

__attribute__((unused)) static const bl_field bl_these_fields[] = {BL_CURVE_FIELDS(BL_FIELD_ROW)};

/* `ring` is the cosine and sine of the turn. The derivatives are by the crossing's u and v, and uv is not
 * set. */
static bl_surface segment_surface(const bl_curves *m, uint32_t segment, bl_vec2 ring, float v);

static bl_segment_row row_of(const bl_curves *m, uint32_t segment) {
    return ((const bl_segment_row *)bl_block_data(m->segments))[segment];
}

static bl_vec4 point_of(const bl_curves *m, uint32_t i) {
    return bl_control_point(bl_block_data(m->control_points), i);
}

/* As in Mitsuba, a quarter turn faces +z, or +y where the curve runs along z. */
static bl_vec3 guide_for(bl_vec3 tangent) {
    return fabsf(tangent.z) > 0.99995f ? (bl_vec3){0, 1, 0} : (bl_vec3){0, 0, 1};
}

static bl_frame frame_round(bl_vec3 tangent) {
    bl_vec3 s = bl_normalise(bl_cross(guide_for(tangent), tangent));
    return (bl_frame){s, bl_cross(tangent, s), tangent};
}

static bl_vec4 turned(const bl_frame *f, bl_vec4 v) {
    bl_vec3 local = bl_to_local(f, v.xyz);
    return (bl_vec4){local.x, local.y, local.z, v.w};
}

static bl_vec4 less(bl_vec4 ball, bl_vec3 p) { return ball - (bl_vec4){p.x, p.y, p.z, 0}; }
static float dot_xy(bl_vec4 a, bl_vec4 b) { return a.x * b.x + a.y * b.y; }

/* --- The surface --- */

static float count_of(const bl_curves *m) { return (float)(int32_t)m->segment_count; }

static bl_vec2 uv_at(const bl_curves *m, uint32_t segment, bl_vec2 within) {
    float v = within.y < 0 ? 0 : within.y > 1 ? 1 : within.y;
    return (bl_vec2){within.x, ((float)(int32_t)segment + v) / count_of(m)};
}

/* One of `count` equal parts of [0, 1], and what is left of u. */
static uint32_t take_part(float *u, uint32_t count) {
    float size = (float)(int32_t)count, whole = bl_max(bl_min(floorf(*u * size), size - 1), 0);
    *u = *u * size - whole;
    return (uint32_t)(int32_t)whole;
}

static bl_surface surface_at(const bl_curves *m, uint32_t segment, bl_vec2 within) {
    bl_surface s = segment_surface(m, segment, bl_on_circle(within.x), within.y);
    s.shading_normal = s.n;
    s.uv = uv_at(m, segment, within);
    s.dp_dv *= count_of(m), s.dn_dv *= count_of(m);
    return s;
}

/* A tangent, in terms of dp_du and dp_dv. Zero where those span nothing. */
static bl_vec2 coordinates_of(const bl_surface *s, bl_vec3 tangent) {
    float area = bl_dot(bl_cross(s->dp_du, s->dp_dv), s->n);
    bl_vec2 parts = {bl_dot(bl_cross(tangent, s->dp_dv), s->n), bl_dot(bl_cross(s->dp_du, tangent), s->n)};
    return parts * (fabsf(area) > 0x1p-100f ? 1 / area : 0);
}

BL_METHOD(bl_surface, surface, bl_curves m, bl_ray ray, uint32_t primitive, bl_crossing crossing) {
    (void)ray;
    return surface_at(&m, primitive, (bl_vec2){crossing.u, crossing.v});
}

BL_METHOD(bl_surface, at, bl_curves m, bl_vec2 uv) {
    if (!m.segment_count) return (bl_surface){0};
    float v = uv.y;
    uint32_t segment = take_part(&v, m.segment_count);
    return surface_at(&m, segment, (bl_vec2){uv.x, v});
}

/* One of Newton's steps, whose length is zero and whose derivative is the one wanted. */
BL_METHOD(bl_crossing, retrace, bl_curves m, bl_ray ray, uint32_t primitive, bl_crossing crossing) {
    bl_crossing c = {bl_detach(crossing.t), bl_detach(crossing.u), bl_detach(crossing.v)};
    bl_surface s = segment_surface(&m, primitive, bl_on_circle(c.u), c.v);
    bl_surface fixed = {.n = bl_detach3(s.n), .dp_du = bl_detach3(s.dp_du), .dp_dv = bl_detach3(s.dp_dv)};
    bl_vec3 gap = bl_moved3(0, s.p - ray.origin - ray.direction * c.t), d = bl_detach3(ray.direction);
    float slope = bl_dot(d, fixed.n), step = bl_dot(gap, fixed.n) * (slope != 0 ? 1 / slope : 0);
    bl_vec2 slide = coordinates_of(&fixed, d * step - gap);
    return (bl_crossing){c.t + step, c.u + slide.x, c.v + slide.y};
}

BL_METHOD(bl_patch, patch, bl_curves m, bl_ray ray, uint32_t primitive, bl_crossing crossing) {
    (void)ray;
    bl_vec2 within = {bl_detach(crossing.u), bl_detach(crossing.v)};
    bl_surface s = segment_surface(&m, primitive, bl_on_circle(within.x), within.y);
    return (bl_patch){s.p, bl_cross(s.dp_du, s.dp_dv), uv_at(&m, primitive, within)};
}

/* --- Edges --- */

/* Its pdf is 1, or 0 where the surface bends towards the line, which then runs within the tube. The
 * silhouette is conjugate to the line: square to the change of the normal along it. */
static bl_edge smooth_edge(const bl_curves *m, uint32_t segment, bl_vec2 within, const bl_surface *s,
                           bl_vec3 d) {
    bl_vec2 along = coordinates_of(s, d);
    bl_vec3 bend = s->dn_du * along.x + s->dn_dv * along.y;
    return (bl_edge){.p = s->p,
                     .direction = d,
                     .tangent = bl_unit(bl_cross(s->n, bend)),
                     .n = s->n,
                     .uv = uv_at(m, segment, within),
                     .primitive = segment,
                     .within = within,
                     .foreshortening = bl_max(bl_dot(bend, d), 0),
                     .clearance = bl_clearance_at(s->p, 0) + 4 * s->error,
                     .pdf = bl_dot(bend, d) > 0,
                     .kind = BL_EDGE_INTERIOR};
}

/* Its density is that of a uniform `within` and `angle`. */
static bl_edge draw_smooth_edge(const bl_curves *m, uint32_t segment, bl_vec2 within, float angle) {
    bl_surface s = segment_surface(m, segment, bl_on_circle(within.x), within.y);
    bl_frame compass = bl_frame_along(s.n, bl_unit(s.dp_du));
    bl_edge edge = smooth_edge(m, segment, within, &s, bl_tangent_at(&compass, angle));
    edge.pdf *= BL_INV_PI / 2 / bl_max(bl_length(bl_cross(s.dp_du, s.dp_dv)), FLT_MIN);
    return edge;
}

static float undraw_angle(const bl_curves *m, uint32_t segment, bl_vec2 within, bl_vec3 direction) {
    bl_surface s = segment_surface(m, segment, bl_on_circle(within.x), within.y);
    bl_frame compass = bl_frame_along(s.n, bl_unit(s.dp_du));
    return bl_undraw_tangent(&compass, direction);
}

/* One of the two unit vectors whose product with `sight` is `level`, or else the nearest to that. */
static bl_vec2 ring_with(bl_vec2 sight, float level, bool left) {
    bl_bearing b = bl_bearing_of(sight.x, sight.y);
    float cosine = bl_clamp(level / b.radius, -1, 1), sine = sqrtf((1 - cosine) * (1 + cosine));
    return b.direction * cosine + (bl_vec2){-b.direction.y, b.direction.x} * (left ? sine : -sine);
}

static bool is_left_of(bl_vec2 sight, float turn) {
    bl_vec2 ring = bl_on_circle(turn);
    return sight.x * ring.y > sight.y * ring.x;
}

/* Its density is that of a uniform v, or 0 unless the line grazes. */
static bl_edge edge_at_ring(const bl_curves *m, bl_viewpoint from, uint32_t segment, bl_vec2 ring, float v) {
    bl_surface s = segment_surface(m, segment, ring, v);
    bl_vec3 d = bl_unit(bl_sight(from, s.p));
    bl_edge edge = smooth_edge(m, segment, (bl_vec2){bl_turn_of(ring.x, ring.y), v}, &s, d);
    edge.pdf *= fabsf(bl_dot(s.n, d)) < 1e-3f ? fabsf(coordinates_of(&s, edge.tangent).y) : 0;
    edge.n = bl_unit(s.n - d * bl_dot(s.n, d));
    return edge;
}
