/* The unit disk in x and y, which faces z. u is the distance from its centre, and v runs around it. */
#include "plugins/shapes/edges.h"

#define FIELDS(X) \
    BL_EDGE_FIELDS(X, BL_EDGE_PERIMETER, 1) \
    X(BL_VALUE, bl_transform, to_world, 0, "Places it", BL_MOVES_SHAPE) \
    X(BL_DERIVED, bl_transform, to_local, 0, "The inverse") \
    X(BL_DERIVED, bl_float3, normal, 0, "In the world") \
    X(BL_DERIVED, float, area, 0, "In the world") \
    BL_BOX_FIELDS(X)
BL_RECORD(disk, FIELDS);

static void derive(disk *m) {
    bl_affine a = bl_affine_of(&m->to_world);
    m->to_local = bl_inverse_of(&a);
    m->normal = bl_float3_of(bl_map_normal(&a, (bl_vec3){0, 0, 1}));
    m->area = BL_PI * bl_length(bl_cross(a.x, a.y));
}

static bl_crossing intersect(const disk *m, const bl_ray *ray, uint32_t primitive) {
    (void)primitive;
    bl_vec3 o = bl_transform_point(&m->to_local, ray->origin),
            d = bl_transform_vector(&m->to_local, ray->direction);
    float t = -o.z / d.z, x = o.x + d.x * t, y = o.y + d.y * t;
    return (bl_crossing){t > 0 && t < ray->limit && x * x + y * y <= 1 ? t : INFINITY, x, y};
}

static bl_surface surface_at(const disk *m, float x, float y) {
    bl_affine a = bl_affine_of(&m->to_world);
    bl_bearing bearing = bl_bearing_of(x, y);
    return (bl_surface){.p = a.origin + a.x * x + a.y * y,
                        .n = bl_vec3_of(m->normal),
                        .shading_normal = bl_vec3_of(m->normal),
                        .uv = {bearing.radius, bl_turn_of(x, y)},
                        .error = bl_largest(bl_abs3(a.x) + bl_abs3(a.y)) * 0x1p-21f,
                        .dp_du = a.x * bearing.direction.x + a.y * bearing.direction.y,
                        .dp_dv = (a.y * x - a.x * y) * (2 * BL_PI)};
}

static bl_surface surface(const disk *m, const bl_ray *ray, uint32_t primitive, bl_crossing crossing) {
    (void)primitive;
    bl_vec3 local = bl_transform_point(&m->to_local, ray->origin + ray->direction * crossing.t);
    return surface_at(m, local.x, local.y);
}

static bl_surface at(const disk *m, bl_vec2 uv) {
    bl_vec2 local = bl_on_circle(uv.y) * uv.x;
    return surface_at(m, local.x, local.y);
}

static bl_surface draw(const disk *m, bl_vec2 u) { return at(m, (bl_vec2){sqrtf(u.x), u.y}); }

BL_METHOD(bl_patch, patch, disk m, bl_ray ray, uint32_t primitive, bl_crossing crossing) {
    (void)primitive;
    bl_affine a = bl_affine_of(&m.to_world);
    return bl_map_patch(&a, (bl_patch){bl_own_point(&a, ray, crossing), .area = {0, 0, 1}});
}

/* --- Edges. The one piece is the rim. --- */

static bl_rim rim_at(const disk *m, float turn) {
    bl_affine a = bl_affine_of(&m->to_world);
    bl_vec2 ring = bl_on_circle(turn);
    return bl_ring_of(&a, ring, 0, -(a.x * ring.x + a.y * ring.y));
}

static bl_edge draw_edge(const disk *m, bl_vec3 u, uint32_t kinds) {
    if (!(kinds & BL_EDGE_PERIMETER)) return (bl_edge){0};
    bl_rim rim = rim_at(m, u.x);
    bl_edge edge = bl_edge_on_rim(&rim, bl_uniform_direction(u.yz));
    edge.uv = (bl_vec2){1, u.x};
    edge.pdf *= BL_INV_PI / 4;
    return edge;
}

static bl_vec3 undraw_edge(const disk *m, const bl_edge *edge, uint32_t kinds) {
    (void)m, (void)kinds;
    bl_vec2 direction = bl_undraw_direction(edge->direction);
    return (bl_vec3){edge->uv.y, direction.x, direction.y};
}

static bl_edge draw_piece(const disk *m, bl_viewpoint from, uint32_t piece, float u) {
    (void)piece;
    bl_rim rim = rim_at(m, u);
    bl_edge edge = bl_edge_on_rim(&rim, bl_unit(bl_sight(from, rim.p)));
    edge.uv = (bl_vec2){1, u};
    return edge;
}

static bl_edge edge_near(const disk *m, bl_viewpoint from, const bl_edge_seed *seed) {
    bl_vec3 local = bl_transform_point(&m->to_local, seed->p);
    bl_edge edge = draw_piece(m, from, 0, bl_turn_of(local.x, local.y));
    edge.pdf = edge.pdf > 0 && seed->kinds & BL_EDGE_PERIMETER;
    return edge;
}

static float piece_weight(const disk *m, bl_viewpoint from, uint32_t piece, uint32_t kinds) {
    (void)piece;
    bl_affine a = bl_affine_of(&m->to_world);
    return kinds & BL_EDGE_PERIMETER ? bl_apparent(from, a.origin, BL_PI * (bl_length(a.x) + bl_length(a.y)))
                                     : 0;
}

static bl_vec3 edge_point(const disk *m, const bl_edge *edge) {
    bl_affine a = bl_affine_of(&m->to_world);
    return bl_carried_by(&a, edge->p);
}

/* --- Hooks --- */

/* As in Mitsuba, flipping becomes part of the transform. */
static void configure(bl_object *object, bl_reading *r) {
    bl_transform *t = &((disk *)object->record)->to_world;
    object->flags = BL_SHAPE_DISK;
    if (bl_ask_boolean(r, "flip_normals", false))
        for (int i = 0; i < 3; i++) t->m[i][2] = -t->m[i][2];
}

static void update(bl_object *object, const bl_slot *edited) {
    (void)edited;
    disk *m = object->record;
    bl_need_inverse(object, &m->to_world);
    derive(m);
    bl_vec3 centre = bl_column(&m->to_world, 3), reach = bl_circle_reach(&m->to_world);
    m->lower = bl_float3_of(centre - reach), m->upper = bl_float3_of(centre + reach);
}

static void save(const bl_object *object, bl_writing *w) {
    if (!BL_SLOT(object, to_world)->edited) return;
    bl_write_nothing(w, "flip_normals");
}

BL_DERIVE_METHOD(disk, derive)
BL_SHAPE_METHODS(disk, intersect, surface)
BL_AREA_METHODS(disk, draw)
BL_EDGE_METHODS(disk)
BL_METHOD(bl_surface, at, disk m, bl_vec2 uv) { return at(&m, uv); }
BL_PLUGIN(shape, disk, .doc = "A disk of radius 1", .outline = bl_one_box,
          .also = "`flip_normals` (false), which becomes part of `to_world`", .configure = configure,
          .update = update, .save = save);
