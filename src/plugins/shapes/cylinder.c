/* The open tube of radius 1 from z = 0 to z = 1. u runs around it, and v along it. */
#include "plugins/shapes/edges.h"

#define FIELDS(X) \
    BL_EDGE_FIELDS(X, BL_EDGE_SILHOUETTES, 2) \
    X(BL_VALUE, bl_transform, to_world, 0, "Places it, after p0, p1 and radius", BL_MOVES_SHAPE) \
    X(BL_PARSED | BL_HOST, uint32_t, flip_normals, false, "Normals point in", BL_BOOLEAN) \
    X(BL_DERIVED, bl_transform, to_local, 0, "The inverse") \
    X(BL_DERIVED, float, side, 0, "1 if normals point out, or else -1") \
    X(BL_DERIVED, float, area, 0, "In the world") \
    BL_BOX_FIELDS(X)
BL_RECORD(cylinder, FIELDS);

static void derive(cylinder *m) {
    bl_affine a = bl_affine_of(&m->to_world);
    m->to_local = bl_inverse_of(&a);
    m->area = 2 * BL_PI * bl_length(a.x) * bl_length(a.z);
}

static bool is_on_tube(float t, float z, float limit) { return (t > 0) & (t < limit) & (z >= 0) & (z <= 1); }

/* From the ray's point nearest the axis, as for the sphere. */
static bl_crossing intersect(const cylinder *m, const bl_ray *ray, uint32_t primitive) {
    (void)primitive;
    bl_vec3 o = bl_transform_point(&m->to_local, ray->origin),
            d = bl_transform_vector(&m->to_local, ray->direction);
    float inverse = 1 / (d.x * d.x + d.y * d.y), middle = -(o.x * d.x + o.y * d.y) * inverse;
    bl_vec3 gap = o + d * middle;
    float square = (1 - gap.x * gap.x - gap.y * gap.y) * inverse, half_chord = bl_safe_sqrt(square);
    float near = middle - half_chord, far = middle + half_chord;
    float t = is_on_tube(near, o.z + d.z * near, ray->limit) ? near
              : is_on_tube(far, o.z + d.z * far, ray->limit) ? far
                                                             : INFINITY;
    return (bl_crossing){.t = square >= 0 ? t : INFINITY};
}

static bl_surface surface_at(const cylinder *m, bl_vec2 ring, float z) {
    bl_affine a = bl_affine_of(&m->to_world);
    bl_frame rows = bl_reciprocal_axes(&a);
    bl_vec3 normal = (rows.s * ring.x + rows.t * ring.y) * m->side;
    return (bl_surface){.p = bl_map_point(&a, (bl_vec3){ring.x, ring.y, z}),
                        .n = bl_normalise(normal),
                        .shading_normal = bl_normalise(normal),
                        .uv = {bl_turn_of(ring.x, ring.y), z},
                        .error = bl_largest(bl_abs3(a.x) + bl_abs3(a.y) + bl_abs3(a.z)) * 0x1p-21f,
                        .dp_du = (a.y * ring.x - a.x * ring.y) * (2 * BL_PI),
                        .dp_dv = a.z,
                        .dn_du =
                            bl_turning(normal, (rows.t * ring.x - rows.s * ring.y) * (2 * BL_PI * m->side))};
}

static bl_surface surface(const cylinder *m, const bl_ray *ray, uint32_t primitive, bl_crossing crossing) {
    (void)primitive;
    bl_vec3 local = bl_transform_point(&m->to_local, ray->origin + ray->direction * crossing.t);
    return surface_at(m, bl_bearing_of(local.x, local.y).direction, local.z);
}

static bl_surface at(const cylinder *m, bl_vec2 uv) { return surface_at(m, bl_on_circle(uv.x), uv.y); }
static bl_surface draw(const cylinder *m, bl_vec2 u) { return at(m, u.yx); }

BL_METHOD(bl_patch, patch, cylinder m, bl_ray ray, uint32_t primitive, bl_crossing crossing) {
    (void)primitive;
    bl_affine a = bl_affine_of(&m.to_world);
    bl_vec3 p = bl_own_point(&a, ray, crossing);
    return bl_map_patch(&a, (bl_patch){p, .area = {p.x, p.y, 0}});
}

/* --- Edges. Piece 0 is the two rims, and piece 1 the two lines along which the tube turns away. --- */

/* u runs round the lower rim, and then round the upper. */
static bl_edge edge_on_rim(const cylinder *m, float u, bl_viewpoint from) {
    bl_affine a = bl_affine_of(&m->to_world);
    float z = bl_take_half(&u);
    bl_rim rim = bl_ring_of(&a, bl_on_circle(u), z, a.z * (1 - 2 * z));
    bl_edge edge = bl_edge_on_rim(&rim, bl_unit(bl_sight(from, rim.p)));
    edge.uv = (bl_vec2){u, z};
    edge.pdf /= 2;
    return edge;
}

static bl_frame compass_at(const cylinder *m, bl_vec2 ring) {
    bl_surface s = surface_at(m, ring, 0);
    return bl_frame_along(s.n * m->side, s.dp_du);
}

/* Without a density. */
static bl_edge edge_on_tube(const cylinder *m, bl_vec2 ring, float z, bl_viewpoint from) {
    bl_affine a = bl_affine_of(&m->to_world);
    bl_frame rows = bl_reciprocal_axes(&a);
    bl_surface s = surface_at(m, ring, z);
    bl_vec3 direction = bl_unit(bl_sight(from, s.p)), local = bl_to_local(&rows, direction);
    return (bl_edge){.p = s.p,
                     .direction = direction,
                     .tangent = bl_normalise(a.z),
                     .n = s.n * m->side,
                     .uv = s.uv,
                     .foreshortening = (local.x * local.x + local.y * local.y) /
                                       bl_length(rows.s * ring.x + rows.t * ring.y),
                     .clearance = bl_clearance_at(s.p, 0) + 4 * s.error,
                     .kind = BL_EDGE_INTERIOR};
}

static bl_edge draw_edge(const cylinder *m, bl_vec3 u, uint32_t kinds) {
    float first = u.x;
    bl_edge edge;
    if (bl_takes_interior(&first, kinds)) {
        bl_vec2 ring = bl_on_circle(u.y);
        bl_frame compass = compass_at(m, ring);
        bl_surface s = surface_at(m, ring, first);
        edge = edge_on_tube(m, ring, first, (bl_viewpoint){-bl_tangent_at(&compass, u.z), 0});
        edge.uv.x = u.y;
        edge.pdf = BL_INV_PI / 2 / bl_length(bl_cross(s.dp_du, s.dp_dv));
    } else {
        edge = edge_on_rim(m, first, (bl_viewpoint){-bl_uniform_direction(u.yz), 0});
        edge.pdf *= BL_INV_PI / 4;
    }
    edge.pdf *= bl_chance_of_kind(kinds);
    return edge;
}

static bl_vec3 undraw_edge(const cylinder *m, const bl_edge *edge, uint32_t kinds) {
    bl_frame compass = compass_at(m, bl_on_circle(edge->uv.x));
    bl_vec2 direction = bl_undraw_direction(edge->direction);
    bl_vec3 u = edge->kind == BL_EDGE_INTERIOR
                    ? (bl_vec3){edge->uv.y, edge->uv.x, bl_undraw_tangent(&compass, edge->direction)}
                    : (bl_vec3){bl_give_half(edge->uv.x, edge->uv.y > 0.5f), direction.x, direction.y};
    return (bl_vec3){bl_give_kind(u.x, edge, kinds), u.y, u.z};
}

/* The tube turns away at `middle` ± `aside`. The second is zero from inside, and from along the axis. */
typedef struct horizon {
    bl_vec2 middle, aside;
} horizon;

static horizon horizon_from(const cylinder *m, bl_viewpoint from) {
    bl_vec3 local = bl_transform_vector(&m->to_local, from.p) + bl_column(&m->to_local, 3) * from.finite;
    bl_bearing b = bl_bearing_of(local.x, local.y);
    float cosine = bl_min(from.finite / b.radius, 1);
    return (horizon){b.direction * cosine,
                     (bl_vec2){-b.direction.y, b.direction.x} * sqrtf((1 - cosine) * (1 + cosine))};
}

static bool is_outside(horizon h) { return h.aside.x != 0 || h.aside.y != 0; }

static bl_edge draw_piece(const cylinder *m, bl_viewpoint from, uint32_t piece, float u) {
    if (piece == 0) return edge_on_rim(m, u, from);
    horizon h = horizon_from(m, from);
    bl_vec2 ring = h.middle + (bl_take_half(&u) ? -h.aside : h.aside);
    bl_edge edge = edge_on_tube(m, ring, u, from);
    edge.pdf = is_outside(h) ? 0.5f / bl_length(bl_column(&m->to_world, 2)) : 0;
    return edge;
}

static bl_edge edge_near(const cylinder *m, bl_viewpoint from, const bl_edge_seed *seed) {
    bl_vec3 local = bl_transform_point(&m->to_local, seed->p);
    horizon h = horizon_from(m, from);
    float u = seed->u, z = bl_clamp(local.z, 0, 0x1.fffffcp-1f);
    bool interior = bl_takes_interior(&u, seed->kinds);
    u = interior ? bl_give_half(z, local.x * h.aside.x + local.y * h.aside.y < 0)
                 : bl_give_half(bl_min(bl_turn_of(local.x, local.y), 0x1.fffffcp-1f), z > 0.5f);
    bl_edge edge = draw_piece(m, from, interior, u);
    edge.pdf = edge.pdf > 0 && edge.kind & seed->kinds;
    return edge;
}

static float piece_weight(const cylinder *m, bl_viewpoint from, uint32_t piece, uint32_t kinds) {
    bl_affine a = bl_affine_of(&m->to_world);
    float rim = BL_PI * (bl_length(a.x) + bl_length(a.y));
    if (piece == 0)
        return kinds & BL_EDGE_PERIMETER
                   ? bl_apparent(from, a.origin, rim) + bl_apparent(from, a.origin + a.z, rim)
                   : 0;
    bool seen = kinds & BL_EDGE_INTERIOR && is_outside(horizon_from(m, from));
    return seen ? 2 * bl_apparent(from, a.origin + a.z / 2, bl_length(a.z)) : 0;
}

static bl_vec3 edge_point(const cylinder *m, const bl_edge *edge) {
    bl_affine a = bl_affine_of(&m->to_world);
    return bl_carried_by(&a, edge->p);
}

/* --- Hooks --- */

static void configure(bl_object *object, bl_reading *r) {
    bl_transform *t = &((cylinder *)object->record)->to_world;
    bl_vec3 start = bl_ask_vector(r, "p0", 0), axis = bl_ask_vector(r, "p1", (bl_vec3){0, 0, 1}) - start;
    float radius = (float)bl_ask_number(r, "radius", 1);
    bl_frame frame = bl_frame_around(bl_normalise(axis));
    bl_vec3 columns[4] = {bl_transform_vector(t, frame.s * radius), bl_transform_vector(t, frame.t * radius),
                          bl_transform_vector(t, axis), bl_transform_point(t, start)};
    for (int i = 0; i < 12; i++) t->m[i / 4][i % 4] = columns[i % 4][i / 4];
    object->flags = BL_SHAPE_CYLINDER;
}

static bool is_round(const bl_transform *t) {
    bl_vec3 x = bl_column(t, 0), y = bl_column(t, 1) / bl_length(x), z = bl_normalise(bl_column(t, 2));
    x = bl_normalise(x);
    return fabsf(bl_length(y) - 1) +
               bl_largest(bl_abs3((bl_vec3){bl_dot(x, y), bl_dot(y, z), bl_dot(z, x)})) <
           1e-4F;
}

static void update(bl_object *object, const bl_slot *edited) {
    (void)edited;
    cylinder *m = object->record;
    bl_need_inverse(object, &m->to_world);
    if (!is_round(&m->to_world))
        bl_warn_of(object, "this cylinder is not round and upright, so its area and sampling are wrong");
    derive(m);
    m->side = m->flip_normals ? -1 : 1;
    bl_vec3 half = bl_column(&m->to_world, 2) / 2, centre = bl_column(&m->to_world, 3) + half;
    bl_vec3 reach = bl_circle_reach(&m->to_world) + bl_abs3(half);
    m->lower = bl_float3_of(centre - reach), m->upper = bl_float3_of(centre + reach);
}

static void save(const bl_object *object, bl_writing *w) {
    if (!BL_SLOT(object, to_world)->edited) return;
    bl_write_nothing(w, "p0");
    bl_write_nothing(w, "p1");
    bl_write_nothing(w, "radius");
}

BL_DERIVE_METHOD(cylinder, derive)
BL_SHAPE_METHODS(cylinder, intersect, surface)
BL_AREA_METHODS(cylinder, draw)
BL_EDGE_METHODS(cylinder)
BL_METHOD(bl_surface, at, cylinder m, bl_vec2 uv) { return at(&m, uv); }
BL_PLUGIN(shape, cylinder, .doc = "An open tube from p0 to p1, of some radius", .outline = bl_one_box,
          .also = "`p0` (0), `p1` (0, 0, 1) and `radius` (1), which become part of `to_world`",
          .configure = configure, .update = update, .save = save);
