/* Joins the lines that graze shapes to the sensor, in kernel C. */
#include "plugins/integrators/path.h"
#include "render/kernels/shadow.h"

static bl_segment take(int32_t path) {
    bl_segment s = BL_SEGMENTS(BL_SEGMENTS_DRAWN)[path];
    bl_shadow_wavelengths(s.sample);
    return s;
}

/* --- A vertex on the way to the sensor --- */

/* What the surface passes on to `way`, in its frame, of the light along the ray that found it. The BSDF is
 * asked as a path from the sensor would ask it, so neither shading normals nor a BSDF that differs from its
 * adjoint need a correction. */
static bl_spectrum pass_on(const bl_vertex *v, bl_vec3 way) {
    bl_hit hit = v->hit;
    bl_vec3 n = bl_to_local(&hit.frame, hit.n);
    float in = fabsf(bl_dot(n, hit.wi)), out = fabsf(bl_dot(n, way));
    hit.wi = way;
    return bl_bsdf_eval(v->body.bsdf, hit, v->hit.wi).value * (in > 0 ? out / in : 0);
}

static bool is_sampled(bl_vec2 position) {
    const bl_shadow_plan *plan = bl_plan();
    return (position.x >= plan->lower[0]) & (position.x < plan->upper[0]) & (position.y >= plan->lower[1]) &
           (position.y < plan->upper[1]);
}

/* With the sensor in a lamp's place. */
static bl_spectrum sight(bl_vertex *v, bl_vec2 aperture) {
    bl_sighting sighting = bl_sensor_sight(bl_sensor_of(BL_GIVEN), v->hit.p, aperture);
    v->lit.sample = sighting.sample;
    bool hidden = bl_plan()->hide_emitters && bl_glows(v);
    if (!v->found | hidden | !(sighting.sample.pdf > 0) | !is_sampled(sighting.sample.light.uv)) return 0;
    return sighting.weight * pass_on(v, bl_to_local(&v->hit.frame, sighting.sample.light.direction));
}

static float size_of(bl_spectrum s) { return bl_spectrum_sum(bl_spectrum_abs(s)); }

/* A view through hidden lights is left to `shadow_see`. */
static bool is_in_view(bl_ray view) {
    if (bl_plan()->sees_through) view.limit = 0;
    return !bl_scene_occluded(view);
}

static void put(const bl_segment *s) {
    if (bl_plan()->sees_through) bl_put_segment(BL_SEGMENTS_JOINED, s);
    else bl_put_segment(BL_SEGMENTS_SEEN, s);
}

BL_KERNEL_OF_PATH(shadow_see) {
    bl_segment s = BL_SEGMENTS(BL_SEGMENTS_JOINED)[path];
    float length = bl_length(s.ray.direction);
    bl_ray ray = {s.ray.origin, s.ray.direction / length, s.ray.limit * length};
    bool blocked = false;
    for (bool going = true; going;) {
        bl_vertex v = bl_unset_vertex();
        bl_find_vertex(&v, ray);
        going = v.found & bl_glows(&v), blocked = v.found;
        ray =
            (bl_ray){bl_ray_from(&v, ray.direction).origin, ray.direction, ray.limit - v.contact.crossing.t};
    }
    if (!blocked) bl_put_segment(BL_SEGMENTS_SEEN, &s);
}

/* --- The first surface is all that the sensor may see --- */

BL_KERNEL_OF_PATH(shadow_receive) {
    bl_segment s = take(path);
    bl_random random = bl_shadow_random(s.sample, BL_FOR_SENSOR);
    bl_vertex v = bl_unset_vertex();
    bl_find_vertex(&v, bl_ray_past(&s.edge, -1));
    s.receiver = v.contact;
    s.weight *= sight(&v, bl_next2(&random));
    s.slide = v.lit.sample.light.direction, s.position = v.lit.sample.light.uv, s.depth = 1;
    bool wanted = v.found & (size_of(s.weight) > 0);
    s.ray = bl_shadow_ray(&v, wanted), s.mirrored = false;
    if (wanted & is_in_view(s.ray)) put(&s);
}

/* --- A walk, of whose vertices one is chosen by how much of it the sensor sees --- */

/* A delta lobe cannot be asked the other way round, so it takes the factor of Veach 1997, section 5.3. */
static bl_bsdf_sample scatter(const bl_vertex *v, bl_vec3 u) {
    bl_hit hit = v->hit;
    hit.lobes.from_light = true;
    bl_bsdf_sample next = bl_bsdf_draw(v->body.bsdf, hit, u);
    bl_vec3 n = bl_to_local(&hit.frame, hit.n);
    float below = bl_dot(n, hit.wi) * next.wo.z;
    if (next.delta) next.weight *= below != 0 ? fabsf(hit.wi.z * bl_dot(n, next.wo) / below) : 0;
    else next.weight = pass_on(v, next.wo) * (1 / next.pdf);
    return next;
}

typedef struct reservoir {
    bl_spectrum value;
    bl_vec2 position;
    bl_ray view;
    uint32_t depth;
    float total;
} reservoir;

static void offer(reservoir *r, const bl_vertex *v, bl_spectrum value, uint32_t depth, float u) {
    float total = r->total + size_of(value);
    if (u * total >= r->total)
        *r = (reservoir){value, v->lit.sample.light.uv, bl_shadow_ray(v, true), depth, 0};
    r->total = total;
}

/* How the walk left its first two vertices, which decides how the receiver moves. */
typedef struct outset {
    bl_vec3 direction;
    bool first_delta, second_delta;
} outset;

static void finish_walk(bl_segment *s, const reservoir *r, const outset *o) {
    s->weight *= r->value * (r->total / size_of(r->value));
    s->position = r->position, s->depth = r->depth, s->ray = r->view;
    s->slide = r->depth == 1                     ? r->view.direction
               : r->depth > 2 && o->second_delta ? o->direction
                                                 : (bl_vec3)0;
    s->mirrored = (r->depth > 1) & o->first_delta;
    if (r->total > 0) put(s);
}

BL_KERNEL_OF_PATH(shadow_gather) {
    bl_segment s = take(path);
    bl_path walk = bl_path_begin(bl_ray_past(&s.edge, -1), bl_shadow_random(s.sample, BL_FOR_SENSOR));
    bool is_free = bl_plan()->family == BL_LINES_FREE;
    reservoir r = {0};
    outset o = {0};
    for (bool alive = true; alive;) {
        bl_vertex v = bl_unset_vertex();
        bl_find_vertex(&v, walk.ray);
        uint32_t depth = walk.depth + 1;
        bl_spectrum seen = walk.throughput * sight(&v, bl_next2(&walk.random));
        bl_vec3 u = bl_next3(&walk.random);
        bl_vec2 chances = bl_next2(&walk.random);
        bl_bsdf_sample next = {0};
        if (v.found & (depth + 1 < (uint32_t)bl_plan()->max_depth)) next = scatter(&v, u);
        walk.ray = bl_ray_from(&v, bl_to_world(&v.hit.frame, next.wo));
        if (depth == 1) s.receiver = v.contact, o = (outset){walk.ray.direction, next.delta, false};
        if (depth == 2) o.second_delta = next.delta;
        /* No sample of a light passes a delta lobe. Importance is not scaled by refraction. */
        next.eta = 1;
        alive = bl_survives(&walk, &next, bl_plan()->rr_depth, chances.x) & (is_free | !o.first_delta);
        bool wanted = v.found & (size_of(seen) > 0);
        if (wanted & is_in_view(bl_shadow_ray(&v, wanted))) offer(&r, &v, seen, depth, chances.y);
    }
    finish_walk(&s, &r, &o);
}
