/* Path tracing with next-event estimation and multiple importance sampling (Veach 1997), and its gradient
 * by path replay (Vicini, Speierer and Jakob, SIGGRAPH 2021).
 *
 * Replay walks a path twice with the same random numbers. The first walk sums its radiance, and the second
 * takes each vertex's part away again. What remains came through the bounce's weight w, so the remainder
 * over w is the adjoint of w. That division fails at black. So a gradient's walks keep w above a floor too
 * small to see, and sum in double precision, where a remainder that small still has its digits. */
#pragma once

#include "plugins/integrators/integrator.h"

#define BL_WEIGHT_FLOOR 0x1p-26f
#define BL_TWICE_BLACK 0x1p-45f /* a throughput that no single change can bring back */
#define BL_LEAST_SURVIVAL 0.25f /* a dark path may carry a large gradient */
#define BL_RAY_EPSILON 9e-5f
#define BL_SHADOW_EPSILON 9e-4f

typedef double bl_precise_spectrum __attribute__((ext_vector_type(3)));

typedef struct bl_walk_limits {
    int32_t max_depth, rr_depth;
    bool hide_emitters;
} bl_walk_limits;

typedef struct bl_path {
    bl_ray ray;
    bl_random random;
    bl_spectrum throughput;
    float eta; /* the product of the refractions so far, which scale radiance but lose none */
    float pdf; /* of the ray's direction, or 0 if no light sample could have found it */
    uint32_t depth;
} bl_path;

/* One vertex. Each `scale` times the radiance beside it is a part of the path's. */
typedef struct bl_vertex {
    bl_body body;
    bl_hit hit;
    float clearance; /* more than rounding could bring a ray back to the surface */
    bool found, hidden, scatters;

    bl_light met;
    bl_spectrum met_scale, met_radiance;

    bl_emitter lamp;
    bl_illumination lit;
    bl_vec3 wo, u;
    bl_spectrum lit_scale; /* without the BSDF */
    bl_scattering scattering;
} bl_vertex;

/* Whatever values cost least. Zeros would cost a blend wherever a branch sets a member. */
bl_vertex bl_unset_vertex(void) BL_NAMED("bl.unset.vertex");

static inline bl_path bl_path_begin(bl_ray ray, bl_random random) {
    return (bl_path){.ray = ray, .random = random, .throughput = 1, .eta = 1};
}

/* The power heuristic. */
static inline float bl_share(float pdf, float other_pdf) { return 1 / (1 + bl_square(other_pdf / pdf)); }

/* Off the surface, to the side of `direction`. */
static inline bl_vec3 bl_offset(const bl_vertex *v, bl_vec3 direction) {
    return v->hit.n * copysignf(v->clearance, bl_dot(v->hit.n, direction));
}

static inline void bl_find_vertex(bl_vertex *v, const bl_path *path, bl_walk_limits limits) {
    bl_contact contact = bl_scene_trace(path->ray);
    v->found = contact.body != BL_NONE;
    v->body = v->found ? bl_scene_body(contact.body) : (bl_body){.light = bl_scene_environment()};
    v->met = (bl_light){.direction = path->ray.direction, .distance = contact.crossing.t};
    if (v->found) {
        bl_surface s = bl_shape_surface(v->body.shape, path->ray, contact.primitive, contact.crossing);
        v->hit = (bl_hit){.p = s.p, .n = s.n, .frame = bl_frame_around(s.shading_normal), .uv = s.uv};
        v->hit.wi = bl_to_local(&v->hit.frame, -path->ray.direction);
        v->clearance = (1 + bl_largest(bl_abs3(s.p))) * BL_RAY_EPSILON + s.error;
        v->met.p = s.p, v->met.n = s.shading_normal, v->met.uv = s.uv;
    }
    v->hidden = limits.hide_emitters & (path->depth == 0) & BL_HAS(v->body.light.emitter);
    v->scatters = v->found & !v->hidden & (path->depth + 1 < (uint32_t)limits.max_depth);
}

static inline bool bl_emits(const bl_vertex *v, bl_walk_limits limits) {
    return BL_HAS(v->body.light.emitter) & !v->hidden & (limits.max_depth != 0);
}

static inline void bl_meet_light(bl_vertex *v, const bl_path *path) {
    bl_emission emission = bl_emitter_meet(v->body.light.emitter, path->ray.origin, v->met);
    float share = path->pdf > 0 ? bl_share(path->pdf, emission.pdf * v->body.light.chance) : 1;
    v->met_scale = path->throughput * share;
    v->met_radiance = emission.radiance;
}

static inline void bl_scatter(bl_vertex *v, const bl_path *path, bl_random random) {
    bl_light_choice choice = bl_scene_choose_light(bl_next2(&random));
    v->lamp = choice.emitter;
    v->lit = bl_emitter_illuminate(v->lamp, v->hit.p, bl_next2(&random));
    v->wo = bl_to_local(&v->hit.frame, v->lit.sample.light.direction);
    v->u = bl_next3(&random);
    v->scattering = bl_bsdf_scatter(v->body.bsdf, v->hit, v->wo, v->u);
    float pdf = v->lit.sample.pdf * choice.chance;
    float share = v->lit.sample.delta ? 1 : bl_share(pdf, v->scattering.light.pdf);
    v->lit_scale = path->throughput * (share / pdf);
}

/* Skips the numbers that bl_scatter takes, whether or not it ran. */
static inline void bl_skip_scatter(bl_random *random) {
    bl_next2(random), bl_next2(random), bl_next3(random);
}

static inline bool bl_is_nonzero(bl_spectrum s) { return (s.x != 0) | (s.y != 0) | (s.z != 0); }

static inline bl_ray bl_shadow_ray(const bl_vertex *v, bool wanted) {
    const bl_light *light = &v->lit.sample.light;
    bl_vec3 offset = bl_offset(v, light->direction);
    bool far = light->distance == INFINITY;
    return (bl_ray){v->hit.p + offset, far ? light->direction : light->direction * light->distance - offset,
                    !wanted ? 0
                    : far   ? INFINITY
                            : 1 - BL_SHADOW_EPSILON};
}

static inline float bl_floored(float w) { return fabsf(w) < BL_WEIGHT_FLOOR ? BL_WEIGHT_FLOOR : w; }

static inline bl_spectrum bl_weight_of(const bl_vertex *v, bool gradient) {
    bl_spectrum w = v->scattering.next.weight;
    return gradient ? (bl_spectrum){bl_floored(w.x), bl_floored(w.y), bl_floored(w.z)} : w;
}

/* Moves the path on, and says whether it lives. */
static inline bool bl_bounce(bl_path *path, const bl_vertex *v, bl_walk_limits limits, bool gradient) {
    float roulette = bl_next(&path->random);
    const bl_bsdf_sample *next = &v->scattering.next;
    bl_vec3 direction = v->hidden ? path->ray.direction : bl_to_world(&v->hit.frame, next->wo);
    path->ray = (bl_ray){v->hit.p + bl_offset(v, direction), direction, INFINITY};
    if (v->hidden) return v->found;
    path->throughput *= bl_weight_of(v, gradient);
    path->eta *= next->eta;
    path->pdf = next->delta ? 0 : next->pdf;
    path->depth++;
    float largest = bl_largest(bl_abs3(path->throughput));
    float survival = bl_clamp(largest * bl_square(path->eta), gradient ? BL_LEAST_SURVIVAL : 0, 0.95f);
    survival = (int32_t)path->depth >= limits.rr_depth ? survival : 1;
    path->throughput *= 1 / survival;
    return v->scatters & (next->pdf > 0) & (roulette < survival) &
           (largest > (gradient ? BL_TWICE_BLACK : 0));
}

/* Finds the path's next vertex and the two parts of the radiance that it adds: what the ray met, and what a
 * sample of the lights gives if nothing blocks it. A gradient needs that ray even where the part is zero. */
static inline bool bl_visit(bl_vertex *v, bl_spectrum *met, bl_spectrum *lit, bl_path *path,
                            bl_walk_limits limits, bool gradient) {
    bl_find_vertex(v, path, limits);
    *met = 0;
    if (bl_emits(v, limits)) {
        bl_meet_light(v, path);
        *met = v->met_scale * v->met_radiance;
    }
    if (v->scatters) bl_scatter(v, path, path->random);
    bl_skip_scatter(&path->random);
    const bl_bsdf_value *f = &v->scattering.light;
    *lit = v->lit_scale * f->value * v->lit.radiance;
    bool counts = gradient ? (f->pdf > 0) | bl_is_nonzero(f->value) : bl_is_nonzero(*lit);
    return v->scatters & (v->lit.sample.pdf > 0) & counts;
}

static inline bl_estimate bl_walk(bl_walk_limits limits, bool opaque_sky, bl_ray ray, bl_random random) {
    bl_path path = bl_path_begin(ray, random);
    bl_estimate sum = {0};
    for (bool alive = true; alive;) {
        bl_vertex v = bl_unset_vertex();
        bl_spectrum met, lit;
        bool wanted = bl_visit(&v, &met, &lit, &path, limits, false);
        sum.radiance += met;
        bool covered = v.found | (opaque_sky & BL_HAS(v.body.light.emitter));
        if (covered & !v.hidden & (limits.max_depth != 0)) sum.alpha = 1;
        bl_ray shadow = bl_shadow_ray(&v, wanted);
        alive = bl_bounce(&path, &v, limits, false);
        if (wanted & !bl_scene_occluded(shadow)) sum.radiance += lit;
    }
    return sum;
}

/* `beyond` is the adjoint of the path's radiance times the part of it that came through the bounce. */
static inline void bl_scatter_backward(const bl_vertex *v, bl_spectrum adjoint, bool visible,
                                       bl_spectrum beyond, bool alive) {
    bl_spectrum lit = adjoint * v->lit_scale;
    if (visible) bl_emitter_eval_backward(v->lamp, v->lit.sample.light, lit * v->scattering.light.value);
    bl_spectrum next = beyond / (bl_weight_of(v, true) * v->scattering.next.pdf);
    bl_responses adjoints = {visible ? lit * v->lit.radiance : 0, alive ? next : 0};
    bl_bsdf_respond_backward(v->body.bsdf, v->hit, v->wo, v->u, adjoints);
}

/* One loop makes both walks, so that they are one piece of code and agree to the last bit. */
static inline void bl_replay(bl_walk_limits limits, bl_ray ray, bl_random random, bl_spectrum adjoint) {
    bl_path path = bl_path_begin(ray, random);
    bl_precise_spectrum remainder = 0;
    for (bool second = false, going = true; going;) {
        bl_vertex v = bl_unset_vertex();
        bl_spectrum met, lit;
        bool wanted = bl_visit(&v, &met, &lit, &path, limits, true);
        if (second & bl_emits(&v, limits))
            bl_emitter_eval_backward(v.body.light.emitter, v.met, adjoint * v.met_scale);
        bl_ray shadow = bl_shadow_ray(&v, wanted);
        bool alive = bl_bounce(&path, &v, limits, true);
        bool visible = wanted & !bl_scene_occluded(shadow);
        bl_spectrum part = visible ? met + lit : met;
        remainder += __builtin_convertvector(second ? -part : part, bl_precise_spectrum);
        bl_spectrum beyond = adjoint * __builtin_convertvector(remainder, bl_spectrum);
        if (second & v.scatters) bl_scatter_backward(&v, adjoint, visible, beyond, alive & !v.hidden);
        going = alive | !second;
        second |= !alive;
        if (!alive) path = bl_path_begin(ray, random);
    }
}

/* How Mitsuba divides its work changes no picture here. */
static inline void bl_walk_configure(bl_object *object, bl_reading *r) {
    (void)object;
    bl_ask_integer(r, "block_size", 0, 0, INT32_MAX);
    bl_ask_integer(r, "samples_per_pass", 0, -1, UINT32_MAX);
    if (bl_ask_number(r, "timeout", -1) > 0)
        bl_throw_at(BL_UNSUPPORTED, bl_place_of(r, "timeout"), "a \"timeout\" is not supported");
}

#define BL_WALK_FIELDS(X, depth) \
    X(BL_PARSED, int32_t, max_depth, depth, \
      "The most segments in a path: 1 shows only lights; -1 is no limit", .low = -1, .high = INFINITY) \
    X(BL_PARSED, int32_t, rr_depth, 5, "The depth from which Russian roulette may end a path", .low = 1, \
      .high = INFINITY) \
    X(BL_SWITCH, uint32_t, hide_emitters, false, "Look through the lights that the camera sees directly", \
      BL_BOOLEAN)

#define BL_WALK_METHODS(record, opaque_sky) \
    BL_METHOD(bl_estimate, sample, record m, bl_ray ray, bl_random random) { \
        return bl_walk((bl_walk_limits){m.max_depth, m.rr_depth, m.hide_emitters}, opaque_sky, ray, random); \
    } \
    BL_METHOD(void, backward, record m, bl_ray ray, bl_random random, bl_spectrum adjoint) { \
        bl_replay((bl_walk_limits){m.max_depth, m.rr_depth, m.hide_emitters}, ray, random, adjoint); \
    }
