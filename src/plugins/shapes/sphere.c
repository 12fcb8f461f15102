/* The unit sphere, moved, turned and evenly scaled. u runs around its own z axis, and v from +z to -z. */
#include "plugins/shapes/edges.h"

#define FIELDS(X) \
    X(BL_DERIVED, bl_float3, centre, 0, "In the world") \
    X(BL_DERIVED, float, radius, 0, "In the world") \
    X(BL_DERIVED, float, side, 0, "1 if normals point out, or else -1") \
    X(BL_DERIVED, bl_float3, x_axis, 0, "Its frame") \
    X(BL_DERIVED, bl_float3, y_axis, 0, "Its frame") \
    X(BL_DERIVED, bl_float3, z_axis, 0, "Its frame") \
    X(BL_DERIVED, float, area, 0, "In the world") \
    BL_BOX_FIELDS(X) \
    BL_EDGE_FIELDS(X, BL_EDGE_INTERIOR, 1) \
    X(BL_PARSED | BL_HOST, uint32_t, flip_normals, false, "Normals point in", BL_BOOLEAN) \
    X(BL_VALUE, bl_transform, to_world, 0, "Places it, after center and radius", BL_MOVES_SHAPE)
BL_RECORD(sphere, FIELDS);

/* As in Mitsuba, a stretched sphere has the radius of its x axis. */
static void derive(sphere *m) {
    bl_affine a = bl_affine_of(&m->to_world);
    m->centre = bl_float3_of(a.origin);
    m->radius = bl_length(a.x);
    m->area = 4 * BL_PI * bl_square(m->radius);
    m->x_axis = bl_float3_of(bl_normalise(a.x));
    m->y_axis = bl_float3_of(bl_normalise(a.y));
    m->z_axis = bl_float3_of(bl_normalise(a.z));
}

static bl_frame frame_of(const sphere *m) {
    return (bl_frame){bl_vec3_of(m->x_axis), bl_vec3_of(m->y_axis), bl_vec3_of(m->z_axis)};
}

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
    bl_frame frame = frame_of(m);
    bl_vec3 local = bl_to_local(&frame, outward), n = outward * m->side;
    bl_bearing bearing = bl_bearing_of(local.x, local.y);
    bl_vec3 east = (frame.t * local.x - frame.s * local.y) * (2 * BL_PI);
    bl_vec2 inward = bearing.direction * local.z;
    bl_vec3 south = bl_to_world(&frame, (bl_vec3){inward.x, inward.y, -bearing.radius}) * BL_PI;
    return (bl_surface){.p = bl_vec3_of(m->centre) + outward * m->radius,
                        .n = n,
                        .shading_normal = n,
                        .uv = {bl_turn_of(local.x, local.y), atan2f(bearing.radius, local.z) * BL_INV_PI},
                        .error = m->radius * 0x1p-21f,
                        .dp_du = east * m->radius,
                        .dp_dv = south * m->radius,
                        .dn_du = east * m->side,
                        .dn_dv = south * m->side};
}

static bl_surface surface_at(const sphere *m, bl_vec3 local) {
    bl_frame frame = frame_of(m);
    return surface_towards(m, bl_normalise(bl_to_world(&frame, local)));
}

static bl_surface at(const sphere *m, bl_vec2 uv) {
    bl_vec2 meridian = bl_on_circle(uv.y / 2), ring = bl_on_circle(uv.x) * meridian.y;
    return surface_at(m, (bl_vec3){ring.x, ring.y, meridian.x});
}

static bl_surface draw(const sphere *m, bl_vec2 u) { return surface_at(m, bl_uniform_direction(u.yx)); }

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
    return bl_per_solid_angle(1 / m->area, light->distance, bl_dot(light->direction, light->n));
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

/* Only the skew part of the frame's change turns a point: the sphere ignores a shear. */
BL_METHOD(bl_patch, patch, sphere m, bl_ray ray, uint32_t primitive, bl_crossing crossing) {
    bl_frame frame = frame_of(&m), fixed = {bl_detach3(frame.s), bl_detach3(frame.t), bl_detach3(frame.n)};
    bl_vec3 out = bl_detach3(surface(&m, &ray, primitive, crossing).n * m.side);
    out +=
        (bl_to_world(&frame, bl_to_local(&fixed, out)) - bl_to_world(&fixed, bl_to_local(&frame, out))) / 2;
    return (bl_patch){bl_vec3_of(m.centre) + out * m.radius, .area = out * m.area};
}

/* --- Edges. The one piece is the circle at which a viewpoint's cone touches it. --- */

static bl_edge edge_towards(const sphere *m, bl_vec3 outward, bl_vec3 direction, float pdf_) {
    bl_surface s = surface_towards(m, outward);
    return (bl_edge){.p = s.p,
                     .direction = direction,
                     .tangent = bl_cross(outward, direction),
                     .n = outward,
                     .uv = s.uv,
                     .foreshortening = 1 / m->radius,
                     .clearance = bl_clearance_at(s.p, m->radius),
                     .pdf = pdf_,
                     .kind = BL_EDGE_INTERIOR};
}

static bl_frame compass_at(const sphere *m, bl_vec3 local) {
    bl_frame frame = frame_of(m);
    bl_vec2 bearing = bl_bearing_of(local.x, local.y).direction;
    return bl_frame_along(bl_normalise(bl_to_world(&frame, local)),
                          frame.t * bearing.x - frame.s * bearing.y);
}

static bl_edge draw_edge(const sphere *m, bl_vec3 u, uint32_t kinds) {
    if (!(kinds & BL_EDGE_INTERIOR)) return (bl_edge){0};
    bl_frame compass = compass_at(m, bl_uniform_direction(u.xy));
    return edge_towards(m, compass.n, bl_tangent_at(&compass, u.z), BL_INV_PI / 2 / m->area);
}

static bl_vec3 local_direction(const sphere *m, bl_vec3 p) {
    bl_frame frame = frame_of(m);
    bl_affine axes = {frame.s, frame.t, frame.n, bl_vec3_of(m->centre)};
    return bl_unit(bl_unmap_point(&axes, p));
}

static bl_vec3 undraw_edge(const sphere *m, const bl_edge *edge, uint32_t kinds) {
    (void)kinds;
    bl_vec3 local = local_direction(m, edge->p);
    bl_frame compass = compass_at(m, local);
    bl_vec2 place = bl_undraw_direction(local);
    return (bl_vec3){place.x, place.y, bl_undraw_tangent(&compass, edge->direction)};
}

typedef struct horizon {
    bl_vec3 axis;       /* from the viewpoint */
    float sine, cosine; /* of the cone's half angle. The cosine is 0 from inside */
} horizon;

static horizon horizon_from(const sphere *m, bl_viewpoint from) {
    bl_vec3 sight = bl_sight(from, bl_vec3_of(m->centre));
    float sine = bl_min(from.finite * m->radius / bl_length(sight), 1);
    return (horizon){bl_unit(sight), sine, sqrtf((1 - sine) * (1 + sine))};
}

static bl_edge edge_on(const sphere *m, const horizon *h, bl_vec3 aside, float pdf_) {
    return edge_towards(m, aside * h->cosine - h->axis * h->sine, h->axis * h->cosine + aside * h->sine,
                        h->cosine > 0 ? pdf_ : 0);
}

static bl_edge edge_near(const sphere *m, bl_viewpoint from, const bl_edge_seed *seed) {
    horizon h = horizon_from(m, from);
    bl_frame frame = bl_frame_along(h.axis, seed->p - bl_vec3_of(m->centre));
    return edge_on(m, &h, bl_frame_along(h.axis, frame.s).s, seed->kinds & BL_EDGE_INTERIOR ? 1 : 0);
}

static float piece_weight(const sphere *m, bl_viewpoint from, uint32_t piece, uint32_t kinds) {
    (void)piece;
    horizon h = horizon_from(m, from);
    return kinds & BL_EDGE_INTERIOR && h.cosine > 0 ? 2 * BL_PI * (from.finite > 0 ? h.sine : m->radius) : 0;
}

static bl_edge draw_piece(const sphere *m, bl_viewpoint from, uint32_t piece, float u) {
    (void)piece;
    horizon h = horizon_from(m, from);
    bl_frame frame = bl_frame_around(h.axis);
    return edge_on(m, &h, bl_tangent_at(&frame, u), BL_INV_PI / 2 / (m->radius * h.cosine));
}

static bl_vec3 edge_point(const sphere *m, const bl_edge *edge) {
    return surface_at(m, bl_detach3(local_direction(m, edge->p))).p;
}

/* --- Hooks --- */

static void configure(bl_object *object, bl_reading *r) {
    bl_transform *t = &((sphere *)object->record)->to_world;
    bl_vec3 centre = bl_transform_point(t, bl_ask_vector(r, "center", 0));
    float radius = (float)bl_ask_number(r, "radius", 1);
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) t->m[i][j] *= radius;
        t->m[i][3] = centre[i];
    }
    object->flags = BL_SHAPE_SPHERE;
}

/* As in Mitsuba, a mirrored sphere is inside out. */
static void update(bl_object *object, const bl_slot *edited) {
    (void)edited;
    sphere *m = object->record;
    derive(m);
    bl_frame frame = frame_of(m);
    float handedness = bl_dot(bl_cross(frame.s, frame.t), frame.n), scale;
    bl_vec3 centre = bl_vec3_of(m->centre);
    if (!(fabsf(handedness) > 0) || !isfinite(m->area + bl_length(centre)))
        bl_throw(BL_INVALID, "the sphere has no volume, or is too large or far away");
    if (!bl_transform_is_similarity(&m->to_world, &scale))
        bl_warn_of(object, "a sphere cannot be stretched; it takes the radius of its x axis");
    m->side = (handedness < 0) == m->flip_normals ? 1 : -1;
    m->lower = bl_float3_of(centre - m->radius), m->upper = bl_float3_of(centre + m->radius);
}

static void save(const bl_object *object, bl_writing *w) {
    if (!BL_SLOT(object, to_world)->edited) return;
    bl_write_nothing(w, "center");
    bl_write_nothing(w, "radius");
}

BL_DERIVE_METHOD(sphere, derive)
BL_SHAPE_METHODS(sphere, intersect, surface)
BL_AREA_METHODS(sphere, draw)
BL_EDGE_METHODS(sphere)
BL_SOLID_ANGLE_METHODS(sphere, sample, pdf)
BL_METHOD(bl_surface, at, sphere m, bl_vec2 uv) { return at(&m, uv); }
BL_PLUGIN(shape, sphere, .doc = "An exact sphere", .outline = bl_one_box,
          .also = "`center` (0) and `radius` (1), which become part of `to_world`", .configure = configure,
          .update = update, .save = save);
