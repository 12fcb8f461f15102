/* The gradient of a walk by path replay (Vicini, Speierer and Jakob, SIGGRAPH 2021), which needs no tape.
 *
 * Replay walks a path twice with the same random numbers. The first walk sums its radiance times the
 * adjoint, and the second takes each vertex's part away again. What remains came through the bounce's weight
 * w, so the remainder over w is the adjoint of w. That division fails at black. So a gradient's walks keep w
 * above a floor too small to see, and sum in double precision, where a remainder that small still has its
 * digits.
 *
 * A light's gradient needs no remainder, and is taken on the first walk. So the second goes only from the
 * first vertex whose BSDF needs a gradient to the last. */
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

/* Whether those derivatives can add anything. Each is a constant for a class of objects. */
typedef struct bl_emitter_activity {
    bl_spectrum unused;
    uint32_t active;
} bl_emitter_activity;

typedef struct bl_bsdf_activity {
    bl_responses unused;
    uint32_t active;
} bl_bsdf_activity;

bl_emitter_activity bl_emitter_eval_activity(bl_emitter emitter, bl_light light)
    BL_NAMED("active.emitter.eval");
bl_bsdf_activity bl_bsdf_respond_activity(bl_bsdf bsdf, bl_hit hit, bl_vec3 wo, bl_vec3 u)
    BL_NAMED("active.bsdf.respond");

/* `lit` is the adjoint of the BSDF's value times the lamp's radiance. `beyond` is the adjoint of the path's
 * radiance times the part of it that came through the bounce. */
static inline void bl_respond_backward(const bl_vertex *v, bl_spectrum lit, bool visible, bl_spectrum beyond,
                                       bool alive) {
    bl_spectrum next = beyond / (bl_weight_of(&v->scattering.next) * v->scattering.next.pdf);
    bl_responses adjoints = {bl_counted(visible ? lit * v->lit.radiance : 0), bl_counted(alive ? next : 0)};
    bl_bsdf_respond_backward(v->body.bsdf, v->hit, v->wo, v->u, adjoints);
}

static inline void bl_lamp_backward(const bl_vertex *v, bl_spectrum lit) {
    bl_emit_backward(v->lamp, v->lit.sample.light, lit * v->scattering.light.value);
}

/* The part of a path that is walked again. Until it has begun, `start` follows the path. */
typedef struct bl_rewalk {
    bl_path start;
    bool covered;
    uint32_t walked; /* trips since the start */
    uint32_t trips;  /* of those, up to the latest vertex that needs a gradient; then those that are left */
} bl_rewalk;

/* Keeps what never changes along a path, so that a queue holds it once. */
static inline void bl_go_back(bl_path *path, const bl_path *start) {
    bl_random random = bl_random_after(path->random, start->random.dimension - path->random.dimension);
    *path = *start;
    path->random = random;
}

/* One loop makes both walks, so that they are one piece of code and agree to the last bit. */
static inline void bl_replay(bl_walk_rules rules, bl_ray ray, bl_random random, bl_spectrum adjoint,
                             float alpha_adjoint) {
    bl_path path = bl_path_begin(ray, random);
    bl_rewalk again = {.start = path};
    bl_precise_spectrum remainder = 0;
    for (bool second = false, covered = false, going = true; going;) {
        if (!again.trips) again = (bl_rewalk){path, covered, 0, 0};
        bl_step s = bl_unset_step();
        bl_visit(&s, &path, rules, covered);
        const bl_vertex *v = &s.v;
        bool active = s.scatters && bl_bsdf_respond_activity(v->body.bsdf, v->hit, v->wo, v->u).active;
        again.walked++;
        if (active & !second) again.trips = again.walked;
        if (s.wanted && !again.trips)
            s.wanted = bl_emitter_eval_activity(v->lamp, v->lit.sample.light).active;
        bl_spectrum here = adjoint * path.throughput, lit = here * s.lit_share;
        covered |= bl_covers(&s, rules);
        bl_spectrum met = adjoint * s.met;
        if (alpha_adjoint != 0 && bl_escapes(&s, rules, covered))
            met -= path.throughput * (alpha_adjoint / (float)bl_channel_count());
        if (!second & s.emits) bl_emit_backward(v->body.light.emitter, v->met, here * s.met_share);
        bl_ray shadow = bl_shadow_ray(v, s.wanted);
        bool alive = bl_bounce(&path, &s, rules);
        bool visible = s.wanted & !bl_scene_occluded(shadow);
        if (!second & visible) bl_lamp_backward(v, lit);
        bl_spectrum part = !again.trips ? 0 : visible ? met + adjoint * s.lit : met;
        remainder += __builtin_convertvector(second ? -part : part, bl_precise_spectrum);
        if (second & active)
            bl_respond_backward(v, lit, visible, __builtin_convertvector(remainder, bl_spectrum), alive);
        again.trips -= second;
        if (!second & !alive) bl_go_back(&path, &again.start), covered = again.covered, second = true;
        going = !second | (again.trips > 0);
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
