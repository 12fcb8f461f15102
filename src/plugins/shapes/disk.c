/* The unit disk in x and y, which faces z. u is the distance from its centre, and v runs around it. */
#include "plugins/shapes/shape.h"

#define FIELDS(X) \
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
    (void)object;
    bl_write_nothing(w, "flip_normals");
}

BL_DERIVE_METHOD(disk, derive)
BL_SHAPE_METHODS(disk, intersect, surface)
BL_AREA_METHODS(disk, draw)
BL_METHOD(bl_surface, at, disk m, bl_vec2 uv) { return at(&m, uv); }
BL_PLUGIN(shape, disk, .doc = "A disk of radius 1", .outline = bl_one_box,
          .also = "`flip_normals` (false), which becomes part of `to_world`", .configure = configure,
          .update = update, .save = save);
