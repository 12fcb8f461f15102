/* Path tracing through media and null surfaces.
 *
 * A shadow ray may cross any number of surfaces, and a wavefront has one loop. So each trip of that loop is
 * one leg, of the path or of a shadow ray: it traces a ray, and follows it through the medium. The path waits
 * while its shadow ray is under way. */
#pragma once

#include "plugins/integrators/boundary.h"
#include "plugins/integrators/path.h"
#include "plugins/media/tracker.h"

typedef struct bl_voyage_rules {
    int32_t max_depth, rr_depth;
    bool hide_emitters;
    bool opaque_sky; /* for alpha */
} bl_voyage_rules;

typedef struct bl_voyage {
    bl_path path; /* its ray is that of the next leg, of either sort */
    bl_medium medium;
    bl_spectrum chances; /* as in bl_flight_plan. Without gradients the throughput serves */
    float travelled;     /* since it last scattered */
    uint32_t noise;      /* for what the sampler does not stratify */
    bool alive;
    bool covered; /* it has met something that is not transparent */

    bool in_shadow;
    bl_spectrum lit;           /* what the shadow ray adds, if it gets no darker */
    bl_spectrum seen;          /* its transmittance so far */
    bl_vec3 origin, direction; /* of the path that waits */
    bl_medium resumed;
} bl_voyage;

/* The part of a leg that lies in a medium. */
typedef struct bl_transit {
    bl_medium medium;
    bl_vec3 start, direction;
    float length; /* 0 if there is none, and if it is endless: the transmittance of that has no derivative */
} bl_transit;

/* What happened on a leg. A collision is a vertex whose frame is the world's. */
typedef struct bl_leg {
    bl_vertex v;
    bl_boundary boundary;
    bl_transit transit;
    bl_flight flight;
    bool shadow, collides, hidden, emits, scatters, wanted, escapes;
    bool crosses, arrives;  /* of a shadow ray: it goes through a surface, or ends at the light */
    bl_spectrum throughput; /* of the path, at the vertex */
    bl_spectrum transparency;
    float met_share, lit_share; /* each weighs one way of finding a light against the other */
    bl_spectrum met;
} bl_leg;

bl_leg bl_unset_leg(void) BL_NAMED("bl.unset.leg");

static inline bl_voyage bl_voyage_begin(bl_voyage_rules rules, bl_ray ray, bl_random random,
                                        bl_medium medium) {
    if (rules.max_depth == 0) ray.limit = 0;
    return (bl_voyage){.path = bl_path_begin(ray, random),
                       .medium = medium,
                       .chances = bl_as_chances(1),
                       .noise = bl_hash(random.counter, ~random.stream),
                       .alive = true};
}

static inline bool bl_voyage_goes_on(const bl_voyage *y) { return y->alive | y->in_shadow; }

static inline bl_speck bl_speck_of(const bl_vertex *v) { return (bl_speck){.p = v->hit.p, .wi = v->hit.wi}; }

/* --- Through the medium --- */

/* The derivative by σt of the light that a medium scatters in does not vanish with σt, but collisions that
 * follow σt do (Nimier-David et al., SIGGRAPH 2022). So paths then collide even in empty space, with a weight
 * that makes up for it. A dark path needs fewer such collisions, and each that is avoided brightens it. */
static inline float bl_caution_of(const bl_path *path) {
    float brightness = bl_spectrum_largest(bl_spectrum_abs(path->throughput));
    return bl_fitting_extinction() ? 0.5f * bl_min(brightness, 1 / bl_square(brightness)) : 0;
}

static inline void bl_fly(bl_leg *g, const bl_voyage *y, bl_voyage_rules rules, float end, float u) {
    const bl_path *path = &y->path;
    bl_stretch box = bl_medium_stretch(y->medium, path->ray);
    bl_flight_plan how = {.within = {bl_max(box.near, 0), bl_min(box.far, end)},
                          .collides = !g->shadow & bl_may_scatter(path, rules.max_depth),
                          .chances = bl_differentiating() ? y->chances
                                                          : bl_as_chances(bl_spectrum_abs(path->throughput)),
                          .u = g->shadow ? bl_hashed_number(y->noise, 1) : u,
                          .seed = y->noise};
    if (!(how.within.near < how.within.far)) return;
    how.caution = how.collides ? bl_caution_of(path) : 0;
    g->flight = bl_medium_track(y->medium, path->ray, how);
    if (!how.collides) g->flight.chances = y->chances;
    float length = g->flight.distance - how.within.near;
    g->transit.start = path->ray.origin + path->ray.direction * how.within.near;
    g->transit.length = length < INFINITY ? length : 0;
}

static inline void bl_find_end(bl_leg *g, bl_voyage *y, bl_voyage_rules rules) {
    bl_ray ray = y->path.ray;
    bl_find_vertex(&g->v, ray);
    bool found = g->v.found;
    g->shadow = y->in_shadow;
    g->boundary = (bl_boundary){{BL_NONE, 0}, {BL_NONE, 0}, false};
    if (found) g->boundary = bl_scene_boundary(g->v.body.shape_id);
    bool blocked = g->shadow & found & !g->boundary.sheer;
    g->flight = (bl_flight){.weight = 1, .chances = y->chances};
    g->transit.medium = y->medium, g->transit.direction = ray.direction, g->transit.length = 0;
    if (bl_scene_has_media() && BL_HAS(y->medium) & !blocked)
        bl_fly(g, y, rules, found ? g->v.hit.distance : ray.limit,
               bl_sampler_1d(y->path.random.sampler, y->path.random));
    g->collides = g->flight.rate > 0;
    bool lives = bl_is_nonzero(g->flight.weight);
    g->crosses = g->shadow & found & !blocked & lives;
    g->arrives = g->shadow & !found;
    g->v.found &= lives;
    if (!g->collides) return;
    g->v.hit = (bl_hit){.p = ray.origin + ray.direction * g->flight.distance,
                        .frame = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                        .wi = -ray.direction};
    g->v.clearance = 0;
}

/* --- At a vertex of the path --- */

/* As a BSDF would, with σs over the rate of collisions for its albedo. */
static inline void bl_scatter_in_medium(bl_leg *g, bl_random random) {
    bl_vertex *v = &g->v;
    bl_medium medium = g->transit.medium;
    v->wo = v->lit.sample.light.direction;
    bl_spectrum albedo = bl_medium_scattering(medium, bl_speck_of(v)) * (1 / g->flight.rate);
    bl_phase_value light = bl_medium_eval_phase(medium, bl_speck_of(v), v->wo);
    bl_phase_sample next = bl_medium_draw_phase(medium, bl_speck_of(v), bl_next3(&random));
    bool blind = !bl_medium_samples_lights(medium);
    if (blind) v->lit.sample.pdf = 0;
    v->scattering = (bl_scattering){
        {albedo * light.value, light.pdf},
        {.wo = next.wo, .weight = albedo * next.weight, .pdf = next.pdf, .eta = 1, .delta = blind}};
}

static inline void bl_meet_emitter(bl_leg *g, const bl_voyage *y) {
    const bl_path *path = &y->path;
    g->v.met.distance += y->travelled;
    bl_emission emission = bl_meet_light(&g->v, path->ray.origin - path->ray.direction * y->travelled);
    g->met_share = path->pdf > 0 ? bl_share(path->pdf, emission.pdf) : 1;
    g->met = path->throughput * g->met_share * emission.radiance;
}

/* A path that may scatter no more still goes through null lobes. */
static inline void bl_shade(bl_leg *g, bl_voyage *y, bl_voyage_rules rules) {
    bl_vertex *v = &g->v;
    bl_path *path = &y->path;
    bool reaches = !g->shadow & !g->collides, may_scatter = bl_may_scatter(path, rules.max_depth);
    g->hidden = reaches & rules.hide_emitters & (path->depth == 0) & bl_glows(v);
    g->emits = reaches & bl_glows(v) & !g->hidden & (rules.max_depth != 0);
    g->scatters = g->collides | (reaches & v->found & !g->hidden & (may_scatter | (g->boundary.sheer != 0)));
    g->escapes = reaches & !v->found & !y->covered & !(rules.opaque_sky & g->emits);
    g->met = 0;
    if (g->emits) bl_meet_emitter(g, y);
    if (g->scatters) {
        bl_random random = bl_random_after(path->random, 1);
        bl_sample_lights(v, random);
        random = bl_random_after(random, BL_LIGHT_DIMENSIONS);
        if (g->collides) bl_scatter_in_medium(g, random);
        else bl_scatter(v, random);
        g->lit_share = (v->lit.sample.delta ? 1 : bl_share(v->lit_pdf, v->scattering.light.pdf)) / v->lit_pdf;
        y->lit = path->throughput * g->lit_share * v->scattering.light.value * v->lit.radiance;
        y->seen = 1;
    }
    g->wanted = g->scatters & may_scatter & bl_lit_counts(v, y->lit);
}

/* --- Moving on --- */

static inline bl_medium bl_medium_towards(const bl_leg *g, bl_vec3 direction) {
    const bl_boundary *b = &g->boundary;
    if (g->collides | !(BL_HAS(b->interior) | BL_HAS(b->exterior))) return g->transit.medium;
    return bl_dot(direction, g->v.hit.n) > 0 ? b->exterior : b->interior;
}

/* Takes in the vertex, and leaves the path's next ray waiting. A null lobe is no bounce. */
static inline void bl_turn(bl_voyage *y, const bl_leg *g, bl_voyage_rules rules) {
    const bl_vertex *v = &g->v;
    bl_path *path = &y->path, before = *path;
    bl_random random = bl_random_after(path->random, 1 + BL_LIGHT_DIMENSIONS + BL_SCATTER_DIMENSIONS);
    bool passes = g->hidden | (g->scatters & ((v->scattering.next.lobe & BL_LOBE_NULL) != 0));
    y->alive = g->hidden & v->found;
    path->survival = 1;
    float roulette = bl_next(&random);
    if (g->scatters)
        y->alive = bl_survives(path, &v->scattering.next, passes ? INT32_MAX : rules.rr_depth, roulette);
    y->alive &= passes | bl_may_scatter(&before, rules.max_depth);
    if (passes) path->depth = before.depth, path->pdf = before.pdf;
    path->random = random;
    y->covered |= !passes;
    y->travelled = passes ? y->travelled + v->hit.distance : 0;
    y->direction = passes ? path->ray.direction : bl_to_world(&v->hit.frame, v->scattering.next.wo);
    y->origin = bl_ray_from(v, y->direction).origin;
    y->resumed = bl_medium_towards(g, y->direction);
}

/* As in Mitsuba, a light that is infinitely far away shines from just outside the scene. */
static inline bl_vec3 bl_shadow_end(const bl_vertex *v) {
    const bl_light *light = &v->lit.sample.light;
    bl_bounds bounds = bl_scene_bounds();
    float outside = 2 * bl_max(bounds.radius, bl_length(v->hit.p - bl_vec3_of(bounds.centre)));
    return v->hit.p + light->direction *
                          (light->distance == INFINITY ? outside : light->distance * (1 - BL_SHADOW_EPSILON));
}

/* A shadow ray is aimed afresh from each surface, since stepping off one moves it aside. */
static inline void bl_set_out(bl_voyage *y, const bl_leg *g) {
    const bl_vertex *v = &g->v;
    bl_ray *ray = &y->path.ray;
    bl_vec3 towards = g->shadow ? ray->direction : v->lit.sample.light.direction;
    bl_vec3 end = g->shadow ? ray->origin + ray->direction * ray->limit : bl_shadow_end(v);
    bl_vec3 origin = bl_ray_from(v, towards).origin;
    float length = bl_length(end - origin);
    if (y->in_shadow)
        *ray = (bl_ray){origin, length > 0 ? (end - origin) * (1 / length) : towards,
                        bl_max(length - v->clearance, 0)};
    else *ray = (bl_ray){y->origin, y->direction, INFINITY};
    y->medium = y->in_shadow ? bl_medium_towards(g, towards) : y->resumed;
}

static inline void bl_dim(bl_voyage *y, bl_leg *g) {
    g->transparency = 1;
    if (g->crosses) g->transparency = bl_bsdf_transparency(g->v.body.bsdf, g->v.hit);
    if (bl_differentiating()) g->transparency = BL_PER_CHANNEL(bl_floored, g->transparency);
    y->lit *= g->flight.weight * g->transparency;
    y->seen *= g->flight.weight * g->transparency;
    bool counts = bl_differentiating() ? bl_spectrum_largest(bl_spectrum_abs(y->seen)) > BL_TWICE_BLACK
                                       : bl_is_nonzero(y->lit);
    y->in_shadow = g->crosses & counts;
}

/* One trip. It adds `met` to the radiance, and if it `arrives`, the voyage's `lit`. */
static inline void bl_travel(bl_leg *g, bl_voyage *y, bl_voyage_rules rules) {
    bl_find_end(g, y, rules);
    if (!g->shadow) y->path.throughput *= g->flight.weight;
    y->chances = g->flight.chances;
    g->throughput = y->path.throughput;
    bl_shade(g, y, rules);
    if (g->shadow) {
        bl_dim(y, g);
    } else {
        bl_turn(y, g, rules);
        y->in_shadow = g->wanted;
    }
    bl_set_out(y, g);
    y->noise = bl_hash(y->noise + 1, y->path.random.stream);
}
