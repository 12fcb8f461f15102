/* The tube round one segment of a cubic B-spline, and where a ray enters it. Each point c(v) of the curve has
 * a circle of radius r(v) square to it.
 *
 * Let the ray be the z axis. It meets the plane of that circle at a distance √(B² + ρ² c'z²) / |c'z| from c,
 * where ρ = |cxy| and B = cxy · c'xy. So it passes inside where G = B² + (ρ² - r²) c'z² is negative. A thin
 * tube makes that a very short stretch of v, which is found as a minimum of G. */
#pragma once

#include "plugins/shapes/tube.h"

/* By powers of v. */
typedef struct spline {
    bl_vec4 c0, c1, c2, c3;
} spline;

static spline spline_of(const bl_curves *m, uint32_t start) {
    bl_vec4 b = point_of(m, start + 1), a = point_of(m, start) - b;
    bl_vec4 c = point_of(m, start + 2) - b, d = point_of(m, start + 3) - b;
    return (spline){b + (a + c) * (1.f / 6), (c - a) / 2, (a + c) / 2, (d - a - 3 * c) * (1.f / 6)};
}

static bl_vec4 centre_at(const spline *s, float v) { return s->c0 + (s->c1 + (s->c2 + s->c3 * v) * v) * v; }
static bl_vec4 velocity_at(const spline *s, float v) { return s->c1 + (s->c2 * 2 + s->c3 * (3 * v)) * v; }
static bl_vec4 acceleration_at(const spline *s, float v) { return s->c2 * 2 + s->c3 * (6 * v); }

/* Where control points coincide the curve stops, and its chord stands in. */
static bl_vec3 tangent_at(const spline *s, float v) {
    bl_vec3 velocity = velocity_at(s, v).xyz, chord = (s->c1 + s->c2 + s->c3).xyz;
    bl_vec3 way = bl_dot(velocity, velocity) > 1e-12f * bl_dot(chord, chord) ? velocity : chord;
    return bl_normalise(bl_dot(way, way) > FLT_MIN ? way : (bl_vec3){1, 0, 0});
}

/* --- In the ray's frame --- */

enum { STRETCHES = 8, MOST_STEPS = 20 };

/* How far in v a segment reaches into the next, so that no ray slips between them. */
#define OVERLAP 0x1p-11f

typedef struct probe {
    float outside; /* has the sign of G, and unlike G crosses zero at a slope */
    float slope;   /* G' / 2 */
    float gap;     /* ρ - r */
} probe;

static probe probe_at(const spline *s, float v) {
    bl_vec4 c = centre_at(s, v), d = velocity_at(s, v), e = acceleration_at(s, v);
    float b = dot_xy(c, d), square = dot_xy(c, c);
    return (probe){sqrtf(b * b + square * d.z * d.z) - c.w * fabsf(d.z),
                   b * (dot_xy(d, d) + dot_xy(c, e)) +
                       d.z * (d.z * (b - c.w * d.w) + e.z * (square - c.w * c.w)),
                   sqrtf(square) - c.w};
}

/* A zero of `slope`, or else of `outside`, between two places where it has the values f: regula falsi, with
 * the Illinois rule. */
static float find_zero(const spline *s, bl_vec2 v, bl_vec2 f, bool of_slope) {
    for (int step = 0; step < MOST_STEPS; step++) {
        float share = f.y / (f.y - f.x), next = v.y + (v.x - v.y) * (share >= 0 && share < 1 ? share : 0.5f);
        probe p = probe_at(s, next);
        float value = of_slope ? p.slope : p.outside;
        bool crossed = (value > 0) != (f.y > 0), settled = fabsf(next - v.y) < 0x1p-22f;
        v = (bl_vec2){crossed ? v.y : v.x, next}, f = (bl_vec2){crossed ? f.y : f.x / 2, value};
        if (settled) break;
    }
    return v.y;
}

/* A bit for each stretch that may hold an entry. */
static uint32_t find_stretches(const spline *s, float start, float width) {
    bl_vec4 speeds =
        __builtin_elementwise_max(__builtin_elementwise_abs(s->c1 + s->c2),
                                  __builtin_elementwise_max(__builtin_elementwise_abs(s->c1),
                                                            __builtin_elementwise_abs(velocity_at(s, 1))));
    float reach = (sqrtf(dot_xy(speeds, speeds)) + speeds.w) * width * 1.01f;
    uint32_t found = 0;
    probe low = probe_at(s, start);
    for (int k = 0; k < STRETCHES; k++) {
        probe high = probe_at(s, start + width * (float)(k + 1));
        bool crosses = (low.outside < 0) != (high.outside < 0);
        bool dips = (low.outside >= 0) & (low.slope <= 0) & (high.slope > 0) & (low.gap + high.gap <= reach);
        found |= (uint32_t)(crosses | dips) << k;
        low = high;
    }
    return found;
}

/* The v at which the ray enters the tube within a stretch, or NaN. It runs through v as c'z says. */
static float entry_within(const spline *s, bl_vec2 v) {
    probe low = probe_at(s, v.x), high = probe_at(s, v.y);
    bl_vec2 f = {low.outside, high.outside};
    if ((f.x >= 0) & (f.y >= 0)) {
        float deepest = find_zero(s, v, (bl_vec2){low.slope, high.slope}, true);
        probe p = probe_at(s, deepest);
        bl_vec4 d = velocity_at(s, deepest);
        /* A ray that is square to the curve is inside for less than a rounding of v. */
        bool square = fabsf(dot_xy(centre_at(s, deepest), d)) < 0x1p-19f * dot_xy(d, d);
        if (p.outside >= 0) return square && p.gap < 0 ? deepest : NAN;
        v = (bl_vec2){d.z > 0 ? v.x : v.y, deepest}, f = (bl_vec2){d.z > 0 ? f.x : f.y, p.outside};
    }
    float found = find_zero(s, v, f, false);
    bool forwards = (f.x >= 0) == (v.x < v.y);
    bl_vec4 d = velocity_at(s, found);
    return (d.z > 0) == forwards || d.z * d.z < 0x1p-32f * dot_xy(d, d) ? found : NAN;
}

/* From the curve to the ray's point on the circle. Where the ray is nearly in the circle's plane, the sphere
 * of that radius tells better. */
static bl_vec3 spoke_at(const spline *s, float v) {
    bl_vec4 c = centre_at(s, v), d = velocity_at(s, v);
    bool steep = d.z * d.z > 0x1p-8f * dot_xy(d, d);
    return (bl_vec3){-c.x, -c.y, steep ? dot_xy(c, d) / d.z : -bl_safe_sqrt(c.w * c.w - dot_xy(c, c))};
}

static bl_crossing intersect(const bl_curves *m, const bl_ray *ray, uint32_t segment) {
    bl_segment_row row = row_of(m, segment);
    spline world = spline_of(m, row.start);
    float scale = 1 / bl_length(ray->direction);
    bl_frame frame = bl_frame_around(ray->direction * scale);
    spline s = {turned(&frame, less(world.c0, ray->origin)), turned(&frame, world.c1),
                turned(&frame, world.c2), turned(&frame, world.c3)};
    float start = row.is_first ? 0 : -OVERLAP, width = ((row.is_last ? 1 : 1 + OVERLAP) - start) / STRETCHES;
    bl_crossing best = {ray->limit, 0, NAN};
    for (uint32_t left = find_stretches(&s, start, width); left; left &= left - 1) {
        float k = (float)__builtin_ctz(left), v = entry_within(&s, start + width * (bl_vec2){k, k + 1});
        float t = (centre_at(&s, v).z + spoke_at(&s, v).z) * scale;
        if ((t > 0) & (t < best.t)) best = (bl_crossing){t, 0, v};
    }
    if (isnan(best.v)) return (bl_crossing){.t = INFINITY};
    bl_frame round = frame_round(tangent_at(&world, best.v));
    best.u = bl_undraw_tangent(&round, bl_to_world(&frame, spoke_at(&s, best.v)));
    return best;
}
