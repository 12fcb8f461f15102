/* The unit sphere, moved, turned and evenly scaled. u runs around its own z axis, and v from +z to -z. */
#include "plugins/shapes/shape.h"
#include "plugins/warp.h"

#define FIELDS(X) \
    X(BL_DERIVED, bl_float3, centre, 0, "In the world") \
    X(BL_DERIVED, float, radius, 0, "In the world") \
    X(BL_DERIVED, float, side, 0, "1 if normals point out, or else -1") \
    X(BL_DERIVED, bl_float3, x_axis, 0, "Its frame") \
    X(BL_DERIVED, bl_float3, y_axis, 0, "Its frame") \
    X(BL_DERIVED, bl_float3, z_axis, 0, "Its frame") \
    X(BL_HOST, bl_float3, lower, 0, "Its bounds") \
    X(BL_HOST, bl_float3, upper, 0, "Its bounds") \
    X(BL_PARSED | BL_HOST, uint32_t, flip_normals, false, "Normals point in", BL_BOOLEAN) \
    X(BL_VALUE | BL_HOST, bl_transform, to_world, 0, "Places it, after center and radius", BL_MOVES_SHAPE)
BL_RECORD(sphere, FIELDS);

/* From the ray's point nearest the centre, which keeps a far sphere round: Haines et al., "Precision
 * Improvements for Ray/Sphere Intersection", Ray Tracing Gems, 2019. */
static bl_crossing intersect(const sphere *m, const bl_ray *ray, uint32_t primitive) {
    (void)primitive;
    bl_vec3 to_centre = bl_vec3_of(m->centre) - ray->origin;
    float inverse = 1 / bl_dot(ray->direction, ray->direction);
    float middle = bl_dot(to_centre, ray->direction) * inverse;
    bl_vec3 gap = to_centre - ray->direction * middle;
    float square = (bl_square(m->radius) - bl_dot(gap, gap)) * inverse, half_chord = bl_safe_sqrt(square);
    float t = middle > half_chord ? middle - half_chord : middle + half_chord;
    return (bl_crossing){.t = square >= 0 && t > 0 && t < ray->limit ? t : INFINITY};
}

static bl_surface surface_towards(const sphere *m, bl_vec3 outward) {
    bl_frame frame = {bl_vec3_of(m->x_axis), bl_vec3_of(m->y_axis), bl_vec3_of(m->z_axis)};
    bl_vec3 local = bl_to_local(&frame, outward), n = outward * m->side;
    float turn = atan2f(local.y, local.x) * (BL_INV_PI / 2);
    bl_vec2 uv = {turn < 0 ? turn + 1 : turn, acosf(bl_clamp(local.z, -1, 1)) * BL_INV_PI};
    return (bl_surface){.p = bl_vec3_of(m->centre) + outward * m->radius,
                        .n = n,
                        .shading_normal = n,
                        .uv = uv,
                        .error = m->radius * 0x1p-21f};
}

static bl_surface surface(const sphere *m, const bl_ray *ray, uint32_t primitive, bl_crossing crossing) {
    (void)primitive;
    return surface_towards(m,
                           bl_normalise(ray->origin - bl_vec3_of(m->centre) + ray->direction * crossing.t));
}

/* From outside, the cone that the sphere fills is sampled, and from inside its area. The second is right
 * anywhere, so it also takes the points of the surface itself, however they were rounded. */
typedef struct view {
    bool outside;
    float sin2, versine; /* sin² and 1 - cos of the cone's half angle */
} view;

static view view_from(const sphere *m, bl_vec3 from) {
    bl_vec3 away = from - bl_vec3_of(m->centre);
    float sin2 = bl_square(m->radius) / bl_dot(away, away);
    return (view){sin2 < 0.998f, sin2, sin2 / (1 + bl_safe_sqrt(1 - sin2))};
}

static float pdf(const sphere *m, bl_vec3 from, const bl_light *light) {
    view v = view_from(m, from);
    if (v.outside) return BL_INV_PI / 2 / v.versine;
    return bl_per_solid_angle(BL_INV_PI / 4 / bl_square(m->radius), light->distance,
                              bl_dot(light->direction, light->n));
}

/* The outward normal where a direction of the cone, at θ from its axis, meets the sphere. By the law of
 * sines it meets it at an angle γ with sin γ = sin θ / sin θmax, and γ - θ from the axis. */
static bl_vec3 normal_in_cone(view v, bl_vec3 away, bl_vec2 u) {
    float versine = u.x * v.versine, sin2_theta = versine * (2 - versine), cos_theta = 1 - versine;
    float sin2_gamma = bl_min(sin2_theta / v.sin2, 1), cos_gamma = sqrtf(1 - sin2_gamma);
    float sin_theta = sqrtf(sin2_theta), sin_gamma = sqrtf(sin2_gamma);
    bl_vec2 ring = bl_on_circle(u.y) * (sin_gamma * cos_theta - cos_gamma * sin_theta);
    bl_frame frame = bl_frame_around(bl_normalise(away));
    return bl_to_world(&frame, (bl_vec3){ring.x, ring.y, cos_gamma * cos_theta + sin_gamma * sin_theta});
}

static bl_light_sample sample(const sphere *m, bl_vec3 from, bl_vec2 u) {
    view v = view_from(m, from);
    bl_vec3 outward =
        v.outside ? normal_in_cone(v, from - bl_vec3_of(m->centre), u) : bl_uniform_direction(u);
    bl_surface s = surface_towards(m, outward);
    bl_light light = bl_light_at(&s, from);
    return (bl_light_sample){light, pdf(m, from, &light), false};
}

static void configure(bl_object *object, bl_reading *r) {
    bl_transform *t = &((sphere *)object->record)->to_world;
    bl_vec3 centre = bl_transform_point(t, bl_ask_vector(r, "center", 0));
    float radius = (float)bl_ask_number(r, "radius", 1);
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) t->m[i][j] *= radius;
        t->m[i][3] = centre[i];
    }
}

/* As in Mitsuba, a mirrored sphere is inside out, and a stretched one has the radius of its x axis. */
static void update(bl_object *object, const bl_slot *edited) {
    (void)edited;
    sphere *m = object->record;
    bool round = bl_transform_is_similarity(&m->to_world, &m->radius);
    bl_vec3 x = bl_normalise(bl_column(&m->to_world, 0)), y = bl_normalise(bl_column(&m->to_world, 1));
    bl_vec3 z = bl_normalise(bl_column(&m->to_world, 2)), centre = bl_column(&m->to_world, 3);
    bl_vec3 reach = m->radius + (bl_abs3(centre) + m->radius) * 0x1p-22F;
    float handedness = bl_dot(bl_cross(x, y), z);
    if (!(fabsf(handedness) > 0) || !isfinite(bl_dot(reach, reach) + bl_length(centre)))
        bl_throw(BL_INVALID, "the sphere has no volume, or is too large or far away");
    if (!round)
        bl_log(BL_LOG_WARNING, "%s:%u: a sphere cannot be stretched; it takes the radius of its x axis",
               object->place.file, object->place.line);
    m->centre = bl_float3_of(centre);
    m->side = (handedness < 0) == m->flip_normals ? 1 : -1;
    m->x_axis = bl_float3_of(x), m->y_axis = bl_float3_of(y), m->z_axis = bl_float3_of(z);
    m->lower = bl_float3_of(centre - reach), m->upper = bl_float3_of(centre + reach);
}

static bl_outline outline(const bl_object *object) {
    return (bl_outline){.count = 1, .boxes = (const float *)object->record + offsetof(sphere, lower) / 4};
}

static void save(const bl_object *object, bl_writing *w) {
    (void)object;
    bl_write_nothing(w, "center");
    bl_write_nothing(w, "radius");
}

BL_SHAPE_METHODS(sphere, surface, sample, pdf)
BL_INTERSECT_METHOD(sphere, intersect)
BL_PLUGIN(shape, sphere, .doc = "An exact sphere", .outline = outline, .configure = configure,
          .update = update, .save = save);
