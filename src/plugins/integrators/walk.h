/* Path tracing with next-event estimation and multiple importance sampling (Veach 1997). */
#pragma once

#include "plugins/integrators/path.h"

typedef struct bl_walk_rules {
    int32_t max_depth, rr_depth;
    bool hide_emitters;
    bool sees_through; /* for alpha and for hiding, a sky is opaque and a null lobe is not */
    bool blind;        /* it takes no samples of the lights */
    bool lit_only;     /* or it takes only those, and ends there */
} bl_walk_rules;

/* A vertex with the two parts of the radiance that it adds: what the ray met, and what a sample of the lights
 * gives if nothing blocks it. Each `share` weighs one against the other way of finding it. */
typedef struct bl_step {
    bl_vertex v;
    bool hidden, emits, scatters, wanted;
    float met_share, lit_share;
    bl_spectrum met, lit;
} bl_step;

bl_step bl_unset_step(void) BL_NAMED("bl.unset.step");

/* `covered`: the path has met something that is not transparent. */
static inline void bl_visit(bl_step *s, bl_path *path, bl_walk_rules rules, bool covered) {
    bl_vertex *v = &s->v;
    bl_find_vertex(v, path->ray);
    bool in_view = (path->depth == 0) | (rules.sees_through & !v->found & !covered);
    s->hidden = rules.hide_emitters & in_view & bl_glows(v);
    s->emits = bl_glows(v) & !s->hidden & (rules.max_depth != 0);
    s->scatters = v->found & !s->hidden & bl_may_scatter(path, rules.max_depth);
    s->met = 0;
    if (s->emits) {
        bl_emission emission = bl_meet_light(v, path->ray.origin);
        s->met_share = !rules.blind && path->pdf > 0 ? bl_share(path->pdf, emission.pdf) : 1;
        s->met = path->throughput * s->met_share * emission.radiance;
    }
    if (s->scatters) {
        if (rules.blind) v->lit = (bl_illumination){0};
        else bl_sample_lights(v, path->random);
        bl_scatter(v, bl_random_after(path->random, BL_LIGHT_DIMENSIONS));
        bool alone = v->lit.sample.delta | rules.lit_only;
        s->lit_share = (alone ? 1 : bl_share(v->lit_pdf, v->scattering.light.pdf)) / v->lit_pdf;
    }
    path->random = bl_random_after(path->random, BL_LIGHT_DIMENSIONS + BL_SCATTER_DIMENSIONS);
    s->lit = path->throughput * s->lit_share * v->scattering.light.value * v->lit.radiance;
    s->wanted = !rules.blind & s->scatters & bl_lit_counts(v, s->lit);
}

/* Moves the path on, and says whether it lives. */
static inline bool bl_bounce(bl_path *path, const bl_step *s, bl_walk_rules rules) {
    float roulette = bl_next(&path->random);
    const bl_bsdf_sample *next = &s->v.scattering.next;
    path->ray = bl_ray_from(&s->v, s->hidden ? path->ray.direction : bl_to_world(&s->v.hit.frame, next->wo));
    if (s->hidden) return s->v.found;
    return bl_survives(path, next, rules.rr_depth, roulette) & s->scatters & !rules.lit_only;
}

static inline bool bl_covers(const bl_step *s, bl_walk_rules rules) {
    bool solid = s->v.found & !s->hidden & (rules.max_depth != 0);
    if (!rules.sees_through) return solid;
    return s->emits | (solid & !(s->scatters & ((s->v.scattering.next.lobe & BL_LOBE_NULL) != 0)));
}

/* Whether the path has come through the scene unscattered. Its throughput is then missing from alpha. */
static inline bool bl_escapes(const bl_step *s, bl_walk_rules rules, bool covered) {
    return !covered && (!s->v.found || rules.max_depth == 0);
}

/* The two parts again, from methods that the compiler can differentiate. `carried` is the throughput with its
 * derivative and without a floor. Gives the weight of the bounce. */
static inline bl_spectrum bl_attach(bl_step *s, bl_spectrum carried) {
    bl_vertex *v = &s->v;
    *v = bl_detach_vertex(*v);
    s->met = 0;
    if (s->emits) s->met = carried * bl_detach(s->met_share) * bl_emitter_eval(v->body.light.emitter, v->met);
    bl_responses r = {0};
    if (s->scatters) r = bl_respond(v);
    s->lit = 0;
    if (s->wanted)
        s->lit = carried * bl_detach(s->lit_share) * r.light * bl_emitter_eval(v->lamp, v->lit.sample.light);
    return r.next;
}

static inline bl_estimate bl_walk(bl_walk_rules rules, bl_ray ray, bl_random random) {
    bl_path path = bl_path_begin(ray, random);
    bl_spectrum radiance = 0, carried = 1;
    float alpha = 1;
    for (bool alive = true, covered = false; alive;) {
        bl_step s = bl_unset_step();
        bl_visit(&s, &path, rules, covered);
        bl_spectrum weight = bl_differentiating() ? bl_attach(&s, carried) : (bl_spectrum)1;
        radiance += s.met;
        covered |= bl_covers(&s, rules);
        bl_spectrum through = bl_differentiating() ? carried : path.throughput;
        if (bl_escapes(&s, rules, covered)) alpha = 1 - bl_spectrum_mean(through);
        bl_ray shadow = bl_shadow_ray(&s.v, s.wanted);
        alive = bl_bounce(&path, &s, rules);
        if (s.scatters) carried *= weight * (1 / path.survival);
        if (s.wanted & !bl_scene_occluded(shadow)) radiance += s.lit;
    }
    return (bl_estimate){.radiance = radiance, .alpha = alpha};
}
