/* Open tubes round cubic B-splines, which rays meet only from outside. */
#include "plugins/shapes/spline_sides.h"

/* With e the unit vector from the curve, the normal is along (|c'|² - r e · c'') e - r' c'. */
static bl_surface segment_surface(const bl_curves *m, uint32_t segment, bl_vec2 ring, float v) {
    spline s = spline_of(m, row_of(m, segment).start);
    bl_vec4 c = centre_at(&s, v), d = velocity_at(&s, v), a = acceleration_at(&s, v);
    bl_frame f = frame_round(tangent_at(&s, v));
    bl_vec3 guide = guide_for(f.n), dn = bl_turning(d.xyz, a.xyz);
    bl_vec3 ds = bl_turning(bl_cross(guide, f.n), bl_cross(guide, dn)),
            dt = bl_cross(dn, f.s) + bl_cross(f.n, ds);
    bl_vec3 e = f.s * ring.x + f.t * ring.y, de_du = (f.t * ring.x - f.s * ring.y) * (2 * BL_PI);
    bl_vec3 de_dv = ds * ring.x + dt * ring.y, dp_dv = d.xyz + e * d.w + de_dv * c.w;
    float k = bl_dot(d.xyz, d.xyz) - c.w * bl_dot(e, a.xyz);
    float dk_dv = bl_dot(3 * d.xyz - dp_dv, a.xyz) - 6 * c.w * bl_dot(e, s.c3.xyz);
    bl_vec3 normal = e * k - d.xyz * d.w;
    bool regular = bl_dot(normal, normal) > FLT_MIN;
    /* Where the curve bends more tightly than the tube is thick, its inner side is folded over. */
    float side = k < 0 ? -1 : 1;
    return (bl_surface){.p = c.xyz + e * c.w,
                        .n = bl_normalise(regular ? normal * side : e),
                        .error = (c.w + bl_largest(bl_abs3(s.c1.xyz))) * 0x1p-21f,
                        .dp_du = de_du * c.w,
                        .dp_dv = dp_dv,
                        .dn_du = bl_turning(normal, de_du * k - e * (c.w * bl_dot(de_du, a.xyz))) * side,
                        .dn_dv =
                            bl_turning(normal, de_dv * k + e * dk_dv - d.xyz * a.w - a.xyz * d.w) * side};
}

/* --- Rims. They are numbered, two for each curve, in an edge's `part`. --- */

static uint32_t segment_of_rim(const bl_curves *m, uint32_t rim) {
    return ((const uint32_t *)bl_block_data(m->ends))[rim];
}

static bl_surface surface_at_rim(const bl_curves *m, uint32_t rim, float turn) {
    return segment_surface(m, segment_of_rim(m, rim), bl_on_circle(turn), (float)(rim & 1));
}

static bl_edge edge_on_rim(const bl_curves *m, uint32_t rim, float turn, const bl_surface *s,
                           bl_vec3 direction) {
    bl_edge edge = bl_edge_on_rim(&(bl_rim){s->p, s->dp_du, rim & 1 ? -s->dp_dv : s->dp_dv, 0}, direction);
    edge.primitive = segment_of_rim(m, rim), edge.part = rim;
    edge.within = (bl_vec2){turn, (float)(rim & 1)};
    edge.uv = uv_at(m, edge.primitive, edge.within);
    edge.clearance += 8 * s->error;
    if (bl_length(s->dp_du) < 8 * s->error) edge.pdf = 0; /* the tube ends in a point */
    return edge;
}

static bl_edge draw_rim(const bl_curves *m, float u, bl_vec2 way) {
    uint32_t rim = take_part(&u, 2 * m->curve_count);
    bl_surface s = surface_at_rim(m, rim, u);
    bl_frame frame = bl_frame_along(-s.n, bl_unit(s.dp_du));
    bl_edge edge = edge_on_rim(m, rim, u, &s, bl_to_world(&frame, bl_cone_direction(way, 0)));
    edge.pdf *= BL_INV_PI / 4 / (float)m->curve_count;
    return edge;
}

/* The inverse of bl_cone_direction, for a hemisphere. */
static bl_vec2 undraw_hemisphere(bl_vec3 d) {
    bool steep = fabsf(d.x) < fabsf(d.y);
    float major = steep ? d.y : d.x, minor = steep ? d.x : d.y;
    float radius = copysignf(sqrtf((d.x * d.x + d.y * d.y) / (1 + d.z)), major);
    bl_vec2 p = {radius, major != 0 ? radius * atanf(minor / major) * (4 * BL_INV_PI) : 0};
    return ((steep ? p.yx : p) + 1) / 2;
}

static bl_vec3 undraw_rim(const bl_curves *m, const bl_edge *edge) {
    uint32_t rim = BL_MIN(edge->part, 2 * m->curve_count - 1);
    bl_surface s = surface_at_rim(m, rim, edge->uv.x);
    bl_frame frame = bl_frame_along(-s.n, bl_unit(s.dp_du));
    bl_vec2 way = undraw_hemisphere(bl_to_local(&frame, edge->direction));
    return (bl_vec3){((float)rim + edge->uv.x) / (float)(2 * m->curve_count), way.x, way.y};
}

/* A ray that comes from inside is not stopped. */
static bl_edge rim_seen(const bl_curves *m, bl_viewpoint from, uint32_t segment, bool last, float turn) {
    bl_segment_row row = row_of(m, segment);
    if (!(last ? row.is_last : row.is_first)) return (bl_edge){0};
    bl_surface s = surface_at_rim(m, 2 * row.curve + last, turn);
    bl_edge edge = edge_on_rim(m, 2 * row.curve + last, turn, &s, bl_unit(bl_sight(from, s.p)));
    edge.kind |= bl_dot(edge.direction, s.n) > 0 ? BL_EDGE_ONLY_TOWARDS : BL_EDGE_ONLY_AWAY;
    return edge;
}

/* --- Any line --- */

static bl_vec2 within_of(const bl_curves *m, const bl_edge *edge) {
    return (bl_vec2){edge->uv.x, bl_clamp(edge->uv.y * count_of(m) - (float)edge->primitive, 0, 1)};
}

static bl_edge draw_edge(const bl_curves *m, bl_vec3 u, uint32_t kinds) {
    if (!m->segment_count) return (bl_edge){0};
    float v = u.x;
    bl_edge edge;
    if (bl_takes_interior(&v, kinds)) {
        uint32_t segment = take_part(&v, m->segment_count);
        edge = draw_smooth_edge(m, segment, (bl_vec2){u.y, v}, u.z);
        edge.pdf /= count_of(m);
    } else edge = draw_rim(m, v, u.yz);
    edge.pdf *= bl_chance_of_kind(kinds);
    return edge;
}

static bl_vec3 undraw_edge(const bl_curves *m, const bl_edge *edge, uint32_t kinds) {
    if (edge->primitive >= m->segment_count) return 0;
    bl_vec3 u = edge->kind == BL_EDGE_INTERIOR
                    ? (bl_vec3){edge->uv.y, edge->uv.x,
                                undraw_angle(m, edge->primitive, within_of(m, edge), edge->direction)}
                    : undraw_rim(m, edge);
    return (bl_vec3){bl_give_kind(u.x, edge, kinds), u.y, u.z};
}

static bl_vec3 edge_point(const bl_curves *m, const bl_edge *edge) {
    bl_vec2 within = within_of(m, edge);
    return segment_surface(m, edge->primitive, bl_on_circle(bl_detach(within.x)), bl_detach(within.y)).p;
}

/* --- From a viewpoint. A segment's first piece is its rims, and its second the two sides. --- */

static bl_edge edge_near(const bl_curves *m, bl_viewpoint from, const bl_edge_seed *seed) {
    if (seed->primitive >= m->segment_count || !(seed->kinds & BL_EDGE_SILHOUETTES)) return (bl_edge){0};
    bl_segment_row row = row_of(m, seed->primitive);
    bool last = row.is_last && (!row.is_first || seed->within.y > 0.5f);
    bool to_rim = seed->kinds & BL_EDGE_PERIMETER &&
                  (!(seed->kinds & BL_EDGE_INTERIOR) || ((row.is_first || last) && seed->u < 0.25f));
    bl_edge edge = to_rim ? rim_seen(m, from, seed->primitive, last, seed->within.x)
                          : side_near(m, from, seed->primitive, seed->within);
    edge.pdf = edge.pdf > 0 && !(edge.kind & BL_EDGE_ONLY_TOWARDS);
    edge.kind &= BL_EDGE_SILHOUETTES;
    return edge;
}

static float piece_weight(const bl_curves *m, bl_viewpoint from, uint32_t piece, uint32_t kinds) {
    if (!(kinds & (piece & 1 ? BL_EDGE_INTERIOR : BL_EDGE_PERIMETER))) return 0;
    bl_segment_row row = row_of(m, piece / 2);
    spline s = spline_of(m, row.start);
    bl_vec4 first = s.c0, middle = centre_at(&s, 0.5f), last = centre_at(&s, 1);
    float length = bl_length((middle - first).xyz) + bl_length((last - middle).xyz) + fabsf(last.w - first.w);
    float rims = 2 * BL_PI * ((row.is_first ? first.w : 0) + (row.is_last ? last.w : 0));
    float sides = 2 * length + (is_end_on(&s, from) ? 2 * BL_PI * middle.w : 0);
    return bl_apparent(from, middle.xyz, piece & 1 ? sides : rims);
}

static bl_edge draw_piece(const bl_curves *m, bl_viewpoint from, uint32_t piece, float u) {
    if (piece & 1) return draw_side(m, from, piece / 2, u);
    bool last = bl_take_half(&u);
    bl_edge edge = rim_seen(m, from, piece / 2, last, u);
    edge.pdf /= 2;
    return edge;
}

static void configure(bl_object *object, bl_reading *r) { bl_curves_configure(object, r, 4); }

BL_METHOD(bl_crossing, intersect, bl_curves m, bl_ray ray, uint32_t primitive) {
    return intersect(&m, &ray, primitive);
}

BL_EDGE_METHODS(bl_curves)
BL_PLUGIN(shape, bsplinecurve, .doc = "Open tubes round cubic B-splines", .configure = configure,
          BL_CURVE_HOOKS);
