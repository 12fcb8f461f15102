/* Spheres at the control points, and the cones that join them smoothly. Rays meet them only from outside.
 * v runs over the cone from 0 to 1, and on over the spheres to their poles at -1 and 2. */
#include "plugins/shapes/tube.h"

typedef struct capsule {
    bl_vec4 start, along;
    bl_frame frame;
    float sine, cosine; /* of the latitude at which the cone touches the spheres */
} capsule;

static capsule capsule_of(const bl_curves *m, uint32_t first_point) {
    bl_vec4 start = point_of(m, first_point), along = point_of(m, first_point + 1) - start;
    bl_vec3 axis = bl_dot(along.xyz, along.xyz) > FLT_MIN ? along.xyz : (bl_vec3){0x1p-60f, 0, 0};
    float length = bl_length(axis), sine = bl_clamp(-along.w / length, -0.999999f, 0.999999f);
    return (capsule){start, along, frame_round(axis / length), sine, sqrtf((1 - sine) * (1 + sine))};
}

static bl_surface segment_surface(const bl_curves *m, uint32_t segment, bl_vec2 ring, float v) {
    capsule c = capsule_of(m, row_of(m, segment).start);
    float on_axis = v < 0 ? 0 : v > 1 ? 1 : v, touch = asinf(c.sine);
    float rate = v < 0 ? BL_PI / 2 + touch : v > 1 ? BL_PI / 2 - touch : 0;
    float cosine = cosf(touch + rate * (v - on_axis)), sine = sinf(touch + rate * (v - on_axis));
    bl_vec4 ball = c.start + c.along * on_axis;
    bl_vec3 e = c.frame.s * ring.x + c.frame.t * ring.y, n = e * cosine + c.frame.n * sine;
    bl_vec3 dn_du = bl_cross(c.frame.n, e) * (2 * BL_PI * cosine),
            dn_dv = (c.frame.n * cosine - e * sine) * rate;
    return (bl_surface){.p = ball.xyz + n * ball.w,
                        .n = n,
                        .error = (ball.w + bl_largest(bl_abs3(c.along.xyz))) * 0x1p-21f,
                        .dp_du = dn_du * ball.w,
                        .dp_dv = rate > 0 ? dn_dv * ball.w : c.along.xyz + n * c.along.w,
                        .dn_du = dn_du,
                        .dn_dv = dn_dv};
}

/* The u and v of the point that lies along `spoke` from the ball at `on_axis`. */
static bl_vec2 place_of(const capsule *c, float on_axis, bl_vec3 spoke) {
    bl_vec3 local = bl_to_local(&c->frame, spoke);
    float touch = asinf(c->sine),
          beyond = atan2f(local.z, sqrtf(local.x * local.x + local.y * local.y)) - touch;
    float v = on_axis <= 0   ? bl_min(beyond / (BL_PI / 2 + touch), 0)
              : on_axis >= 1 ? 1 + bl_max(beyond / (BL_PI / 2 - touch), 0)
                             : on_axis;
    return (bl_vec2){bl_turn_of(local.x, local.y), v};
}

/* Let the ray be the z axis. It enters the ball at v at z - s, where s² = r² - ρ² is quadratic in v. That is
 * convex, so its least value is where its slope is zero, or else at an end. */
static bl_crossing intersect(const bl_curves *m, const bl_ray *ray, uint32_t segment) {
    uint32_t first_point = row_of(m, segment).start;
    float scale = 1 / bl_length(ray->direction);
    bl_frame frame = bl_frame_around(ray->direction * scale);
    bl_vec4 a = turned(&frame, less(point_of(m, first_point), ray->origin));
    bl_vec4 d = turned(&frame, point_of(m, first_point + 1) - point_of(m, first_point));
    bl_vec4 lean = d * a.w - a * d.w;
    float alpha = dot_xy(d, d) - d.w * d.w, beta = dot_xy(a, d) - a.w * d.w, gamma = dot_xy(a, a) - a.w * a.w;
    float slant = alpha + d.z * d.z, square = (dot_xy(lean, lean) - bl_square(a.x * d.y - a.y * d.x)) / slant;
    float w = -d.z * bl_safe_sqrt(square),
          v = w * beta > 0 ? -(square + gamma) / (w + beta) : (w - beta) / alpha;
    if (!((slant > 0) & (square >= 0) & (v > 0) & (v < 1))) {
        bl_vec4 b = a + d;
        float last = b.w * b.w - dot_xy(b, b);
        v = (last >= 0) & ((gamma > 0) | (b.z - bl_safe_sqrt(last) < a.z - bl_safe_sqrt(-gamma)));
        square = v > 0 ? last : -gamma;
    }
    bl_vec4 ball = a + d * v;
    float depth = bl_safe_sqrt(square), t = (ball.z - depth) * scale;
    if (!((square > 0) & (t > 0) & (t < ray->limit))) return (bl_crossing){.t = INFINITY};
    capsule c = capsule_of(m, first_point);
    bl_vec2 within = place_of(&c, v, bl_to_world(&frame, (bl_vec3){-ball.x, -ball.y, -depth}));
    return (bl_crossing){t, within.x, within.y};
}

/* --- Edges. A joint's sphere belongs to the segment before it. --- */

/* The ball whose surface is nearest to p. */
static float nearest_ball(const capsule *c, bl_vec3 p) {
    bl_vec3 local = bl_to_local(&c->frame, p - c->start.xyz);
    float height = local.z - sqrtf(local.x * local.x + local.y * local.y) * c->sine / c->cosine;
    return bl_clamp(height / bl_length(c->along.xyz), 0, 1);
}

static bool is_within(const capsule *c, bl_vec3 p) {
    bl_vec4 ball = c->start + c->along * nearest_ball(c, p);
    return bl_length(p - ball.xyz) < ball.w - bl_clearance_at(p, ball.w);
}

/* It loses its density if the point lies within the segment before or after. */
static bl_edge if_exposed(const bl_curves *m, bl_edge edge) {
    bl_segment_row row = row_of(m, edge.primitive);
    capsule before = capsule_of(m, row.start - !row.is_first),
            after = capsule_of(m, row.start + !row.is_last);
    float v = edge.within.y;
    bool behind = v < 0 || is_within(&before, edge.p);
    bool ahead = v > 1 ? bl_dot(edge.n, after.frame.n) > after.sine : is_within(&after, edge.p);
    if ((behind && !row.is_first) || (ahead && !row.is_last)) edge.pdf = 0;
    return edge;
}

static bl_vec2 within_of(const bl_curves *m, const bl_edge *edge) {
    capsule c = capsule_of(m, row_of(m, edge->primitive).start);
    float on_axis = nearest_ball(&c, edge->p);
    return place_of(&c, on_axis, edge->p - (c.start + c.along * on_axis).xyz);
}

/* Each sphere gets this share of a segment's numbers. */
#define CAP 0.125f

static bl_edge draw_edge(const bl_curves *m, bl_vec3 u, uint32_t kinds) {
    if (!m->segment_count || !(kinds & BL_EDGE_INTERIOR)) return (bl_edge){0};
    float x = u.x;
    uint32_t segment = take_part(&x, m->segment_count);
    float middle = bl_clamp(x, CAP, 1 - CAP), v = (middle - CAP) / (1 - 2 * CAP) + (x - middle) / CAP;
    bl_edge edge = draw_smooth_edge(m, segment, (bl_vec2){u.y, v}, u.z);
    edge.pdf *= (x == middle ? 1 - 2 * CAP : CAP) / count_of(m);
    return if_exposed(m, edge);
}

static bl_vec3 undraw_edge(const bl_curves *m, const bl_edge *edge, uint32_t kinds) {
    (void)kinds;
    if (edge->primitive >= m->segment_count) return 0;
    bl_vec2 within = {edge->uv.x, within_of(m, edge).y};
    float middle = bl_clamp(within.y, 0, 1), x = CAP + middle * (1 - 2 * CAP) + (within.y - middle) * CAP;
    return (bl_vec3){((float)edge->primitive + x) / count_of(m), within.x,
                     undraw_angle(m, edge->primitive, within, edge->direction)};
}

static bl_vec3 edge_point(const bl_curves *m, const bl_edge *edge) {
    bl_vec2 within = within_of(m, edge);
    return segment_surface(m, edge->primitive, bl_on_circle(bl_detach(within.x)), bl_detach(within.y)).p;
}

/* --- From a viewpoint. A segment's first piece is its spheres, and its second the cone's two sides. --- */

static bl_vec3 local_sight(const capsule *c, bl_viewpoint from, float v) {
    return bl_to_local(&c->frame, bl_sight(from, (c->start + c->along * v).xyz));
}

static bl_edge side_seen(const bl_curves *m, const capsule *c, bl_viewpoint from, uint32_t segment, float v,
                         bool left) {
    bl_vec3 sight = local_sight(c, from, v);
    float level = -((c->start.w + c->along.w * v) * from.finite + sight.z * c->sine) / c->cosine;
    return edge_at_ring(m, from, segment, ring_with(sight.xy, level, left), v);
}

/* The line that touches an end's sphere on the side of `aside`. The density is that of a uniform turn. */
static bl_edge ball_seen(const bl_curves *m, const capsule *c, bl_viewpoint from, uint32_t segment, float end,
                         bl_vec3 aside) {
    bl_vec4 ball = c->start + c->along * end;
    bl_vec3 sight = bl_sight(from, ball.xyz);
    bl_frame frame = bl_frame_along(bl_unit(sight), bl_unit(aside));
    float sine = bl_min(from.finite * ball.w / bl_length(sight), 1), cosine = sqrtf((1 - sine) * (1 + sine));
    bl_vec2 within = place_of(c, end, frame.s * cosine - frame.n * sine);
    bl_edge edge = edge_at_ring(m, from, segment, bl_on_circle(within.x), within.y);
    edge.pdf = edge.pdf > 0 && within.y != end && cosine > 0 ? BL_INV_PI / 2 / (ball.w * cosine) : 0;
    return edge;
}

static bl_edge edge_near(const bl_curves *m, bl_viewpoint from, const bl_edge_seed *seed) {
    if (seed->primitive >= m->segment_count || !(seed->kinds & BL_EDGE_INTERIOR)) return (bl_edge){0};
    capsule c = capsule_of(m, row_of(m, seed->primitive).start);
    float v = bl_clamp(seed->within.y, 0, 1);
    bl_edge edge = {0};
    if (v != seed->within.y)
        edge = ball_seen(m, &c, from, seed->primitive, v, seed->p - (c.start + c.along * v).xyz);
    if (!(edge.pdf > 0))
        edge = side_seen(m, &c, from, seed->primitive, v,
                         is_left_of(local_sight(&c, from, v).xy, seed->within.x));
    edge.pdf = edge.pdf > 0;
    return if_exposed(m, edge);
}

static float piece_weight(const bl_curves *m, bl_viewpoint from, uint32_t piece, uint32_t kinds) {
    bl_segment_row row = row_of(m, piece / 2);
    bl_vec4 a = point_of(m, row.start), b = point_of(m, row.start + 1);
    float length = piece & 1 ? 2 * bl_length((b - a).xyz) : BL_PI * (b.w + (row.is_first ? a.w : 0));
    return kinds & BL_EDGE_INTERIOR ? bl_apparent(from, (a + b).xyz / 2, length) : 0;
}

static bl_edge draw_piece(const bl_curves *m, bl_viewpoint from, uint32_t piece, float u) {
    bl_segment_row row = row_of(m, piece / 2);
    capsule c = capsule_of(m, row.start);
    bool twofold = piece & 1 || row.is_first, second = !twofold || bl_take_half(&u);
    bl_frame frame = bl_frame_around(bl_unit(bl_sight(from, (c.start + c.along * (float)second).xyz)));
    bl_edge edge = piece & 1 ? side_seen(m, &c, from, piece / 2, u, second)
                             : ball_seen(m, &c, from, piece / 2, second, bl_tangent_at(&frame, u));
    edge.pdf *= twofold ? 0.5f : 1;
    return if_exposed(m, edge);
}

static void configure(bl_object *object, bl_reading *r) { bl_curves_configure(object, r, 2); }

BL_METHOD(bl_crossing, intersect, bl_curves m, bl_ray ray, uint32_t primitive) {
    return intersect(&m, &ray, primitive);
}

BL_EDGE_METHODS(bl_curves)
BL_PLUGIN(shape, linearcurve, .doc = "Straight tubes with round joints and ends", .configure = configure,
          BL_CURVE_HOOKS);
