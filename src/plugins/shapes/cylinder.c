/* The open tube of radius 1 from z = 0 to z = 1. u runs around it, and v along it. */
#include "plugins/shapes/shape.h"

#define FIELDS(X) \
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
    (void)object;
    bl_write_nothing(w, "p0");
    bl_write_nothing(w, "p1");
    bl_write_nothing(w, "radius");
}

BL_DERIVE_METHOD(cylinder, derive)
BL_SHAPE_METHODS(cylinder, intersect, surface)
BL_AREA_METHODS(cylinder, draw)
BL_METHOD(bl_surface, at, cylinder m, bl_vec2 uv) { return at(&m, uv); }
BL_PLUGIN(shape, cylinder, .doc = "An open tube from p0 to p1, of some radius", .outline = bl_one_box,
          .also = "`p0` (0), `p1` (0, 0, 1) and `radius` (1), which become part of `to_world`",
          .configure = configure, .update = update, .save = save);
