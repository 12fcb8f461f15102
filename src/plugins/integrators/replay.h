/* The gradient of a walk by path replay (Vicini, Speierer and Jakob, SIGGRAPH 2021), which needs no tape.
 *
 * Replay walks a path twice with the same random numbers. The first walk sums its radiance times the
 * adjoint, and the second takes each vertex's part away again. What remains came through the bounce's weight
 * w, so the remainder over w is the adjoint of w. That division fails at black. So a gradient's walks keep w
 * above a floor too small to see, and sum in double precision, where a remainder that small still has its
 * digits. */
#pragma once

#include "plugins/integrators/moving.h"
#include "plugins/integrators/polarised.h"

typedef double bl_precise_spectrum __attribute__((ext_vector_type(4)));

/* "backward.f" is f, but also takes an adjoint for each of its results, and adds to the gradients. */
bl_spectrum bl_emitter_eval_backward(bl_emitter emitter, bl_light light, bl_spectrum adjoint)
    BL_NAMED("backward.emitter.eval");
bl_responses bl_bsdf_respond_backward(bl_bsdf bsdf, bl_hit hit, bl_vec3 wo, bl_vec3 u, bl_responses adjoint)
    BL_NAMED("backward.bsdf.respond");

static inline void bl_emit_backward(bl_emitter emitter, bl_light light, bl_spectrum adjoint) {
    bl_emitter_eval_backward(emitter, light, bl_counted(adjoint));
}

/* `lit` is the adjoint of the BSDF's value times the lamp's radiance. `beyond` is the adjoint of the path's
 * radiance times the part of it that came through the bounce. */
static inline void bl_scatter_backward(const bl_vertex *v, bl_spectrum lit, bool visible, bl_spectrum beyond,
                                       bool alive) {
    if (visible) bl_emit_backward(v->lamp, v->lit.sample.light, lit * v->scattering.light.value);
    bl_spectrum next = beyond / (bl_weight_of(&v->scattering.next) * v->scattering.next.pdf);
    bl_responses adjoints = {bl_counted(visible ? lit * v->lit.radiance : 0), bl_counted(alive ? next : 0)};
    bl_bsdf_respond_backward(v->body.bsdf, v->hit, v->wo, v->u, adjoints);
}

/* One loop makes both walks, so that they are one piece of code and agree to the last bit. */
static inline void bl_replay(bl_walk_rules rules, bl_ray ray, bl_random random, bl_spectrum adjoint,
                             float alpha_adjoint) {
    bl_path path = bl_path_begin(ray, random);
    bl_precise_spectrum remainder = 0;
    for (bool second = false, covered = false, going = true; going;) {
        bl_step s = bl_unset_step();
        bl_visit(&s, &path, rules, covered);
        bl_spectrum here = adjoint * path.throughput, lit = here * s.lit_share;
        covered |= bl_covers(&s, rules);
        bl_spectrum met = adjoint * s.met;
        if (alpha_adjoint != 0 && bl_escapes(&s, rules, covered))
            met -= path.throughput * (alpha_adjoint / (float)bl_channel_count());
        if (second & s.emits) bl_emit_backward(s.v.body.light.emitter, s.v.met, here * s.met_share);
        bl_ray shadow = bl_shadow_ray(&s.v, s.wanted);
        bool alive = bl_bounce(&path, &s, rules);
        covered &= alive;
        bool visible = s.wanted & !bl_scene_occluded(shadow);
        bl_spectrum part = visible ? met + adjoint * s.lit : met;
        remainder += __builtin_convertvector(second ? -part : part, bl_precise_spectrum);
        bl_spectrum beyond = __builtin_convertvector(remainder, bl_spectrum);
        if (second & s.scatters) bl_scatter_backward(&s.v, lit, visible, beyond, alive);
        going = alive | !second;
        second |= !alive;
        if (!alive) path = bl_path_begin(ray, random);
    }
}

/* The rest are further members of bl_walk_rules. */
#define BL_WALK_METHODS(record, ...) \
    static bl_walk_rules rules_of(const record *m) { \
        return (bl_walk_rules){m->max_depth, m->rr_depth, m->hide_emitters, __VA_ARGS__}; \
    } \
    BL_METHOD(bl_estimate, sample, record m, bl_ray ray, bl_random random) { \
        if (bl_polarised()) return bl_intensity_of(bl_walk_polarised(rules_of(&m), ray, random, 0)); \
        if (bl_moving()) return bl_moving_walk(rules_of(&m), ray, random, 1); \
        return bl_walk(rules_of(&m), ray, random); \
    } \
    BL_METHOD(bl_stokes_estimate, stokes, record m, bl_ray ray, bl_random random, bl_vec3 axis) { \
        return bl_walk_polarised(rules_of(&m), ray, random, axis); \
    } \
    BL_METHOD(void, backward, record m, bl_ray ray, bl_random random, bl_estimate adjoint) { \
        if (bl_moving()) bl_moving_walk_backward(rules_of(&m), ray, random, 1, &adjoint); \
        else bl_replay(rules_of(&m), ray, random, adjoint.radiance, adjoint.alpha); \
    }
