/* The walk of walk.h for polarised light (integrators/polarised.h), in kernel C. */
#include "plugins/integrators/polarised.h"
#include "plugins/integrators/moving.h"

bl_cascade bl_cascade_on(bl_cascade c, bl_hit hit, bl_vec3 wo, bl_mueller a, bl_spectrum scale) {
    bl_vec3 axis = bl_to_local(&hit.frame, c.axis);
    bl_mueller product = hit.lobes.from_light
                             ? bl_mueller_product(a, bl_turn_output(c.product, bl_turn_from(axis, -hit.wi)))
                             : bl_mueller_product(bl_turn_input(c.product, bl_turn_from(axis, hit.wi)), a);
    return (bl_cascade){bl_mueller_scaled(product, scale),
                        bl_to_world(&hit.frame, bl_stokes_axis(hit.lobes.from_light ? wo : -wo))};
}

/* --- While geometry moves, the vertices move as docs/geometry-gradients.md says --- */

typedef struct motion {
    bl_ray ray; /* the path's, with derivatives */
    /* A smooth lobe points at the next vertex, so its matrix waits until that is found. */
    bool waits;
    bl_bsdf bsdf;
    bl_hit hit;
    float share;
} motion;

motion unset_motion(void) BL_NAMED("bl.unset.motion");

/* Gives the vertex, and the bounce that led to it, their derivatives. */
static void arrive(motion *m, bl_cascade *c, bl_vertex *v) {
    if (m->waits) {
        bl_link link = {m->ray.direction, .factor = 1};
        if (v->found) {
            bl_patch patch = bl_scene_glued(m->ray, v->contact);
            link = bl_link_to(&patch, m->ray.origin);
        }
        m->ray.direction = bl_moved3(m->ray.direction, link.direction);
        bl_vec3 wo = bl_to_local(&m->hit.frame, m->ray.direction);
        *c = bl_cascade_on(*c, m->hit, wo, bl_bsdf_mueller(m->bsdf, m->hit, wo), m->share * link.factor);
    }
    v->met.direction = m->ray.direction;
    if (!v->found) return;
    v->hit = bl_scene_sliding(m->ray, v->contact).hit;
    v->met = bl_light_met(m->ray, v->hit);
}

/* The same for the sample of the lights that `random` drew. Gives its radiance. */
static bl_spectrum glue_lamp(bl_vertex *v, bl_random random) {
    bl_next2(&random);
    bl_glued_light glued = bl_emitter_glue(v->lamp, v->hit.p, bl_next2(&random));
    v->wo = bl_to_local(&v->hit.frame, glued.light.direction);
    return bl_emitter_eval(v->lamp, glued.light) * glued.factor;
}

static void leave(motion *m, bl_cascade *c, bl_step *s, const bl_path *path) {
    bl_vertex *v = &s->v;
    bl_bsdf_sample *next = &v->scattering.next;
    bl_vec3 direction = s->hidden ? m->ray.direction : path->ray.direction;
    if (s->scatters & next->delta) {
        next->wo = bl_moved3(next->wo, bl_bsdf_draw(v->body.bsdf, v->hit, v->u).wo);
        direction = bl_moved3(direction, bl_to_world(&v->hit.frame, next->wo));
        *c = bl_cascade_on(*c, v->hit, next->wo, bl_bsdf_mueller_delta(v->body.bsdf, v->hit, v->u),
                           bl_next_share(path, next));
    }
    *m = (motion){{bl_moved3(path->ray.origin, v->hit.p), direction, INFINITY},
                  s->scatters & !next->delta,
                  v->body.bsdf,
                  v->hit,
                  bl_next_share(path, next)};
}

/* --- The walk --- */

static bl_spectrum lamp_radiance(bl_vertex *v, bl_random random) {
    if (bl_moving()) return glue_lamp(v, random);
    return bl_differentiating() ? bl_emitter_eval(v->lamp, v->lit.sample.light) : v->lit.radiance;
}

bl_stokes_estimate bl_walk_polarised(bl_walk_rules rules, bl_ray ray, bl_random random, bl_vec3 axis) {
    bl_path path = bl_path_begin(bl_detach_ray(ray), random);
    bl_cascade c = {bl_absorber(1), axis};
    bl_stokes_estimate e = {.alpha = 1};
    motion m = unset_motion();
    m.ray = path.ray, m.waits = false;
    for (bool alive = true, covered = false; alive;) {
        bl_step s = bl_unset_step();
        random = path.random;
        bl_visit(&s, &path, rules, covered);
        s.v = bl_detach_vertex(s.v);
        const bl_step found = s; /* which keeps the path free of derivatives */
        if (bl_moving()) arrive(&m, &c, &s.v);
        if (s.emits)
            bl_add_light(&e.light, &c,
                         bl_emitter_eval(s.v.body.light.emitter, s.v.met) * bl_detach(s.met_share));
        covered |= bl_covers(&s, rules);
        if (bl_escapes(&s, rules, covered)) e.alpha = 1 - bl_spectrum_mean(c.product.m[0][0]);
        bl_cascade lit = {0};
        if (s.wanted) {
            bl_spectrum radiance = lamp_radiance(&s.v, random);
            lit = bl_cascade_lit(c, &s.v, radiance * bl_detach(s.lit_share));
        }
        bl_ray shadow = bl_shadow_ray(&found.v, s.wanted);
        alive = bl_bounce(&path, &found, rules);
        if (bl_moving() && alive) leave(&m, &c, &s, &path);
        if (!bl_moving() && alive & s.scatters) c = bl_cascade_next(c, &s.v, 1 / path.survival);
        if (s.wanted & !bl_scene_occluded(shadow)) bl_add_light(&e.light, &lit, 1);
    }
    return e;
}

bl_stokes_estimate bl_walks_polarised(bl_walk_rules rules, bl_ray ray, bl_random random, bl_vec3 axis,
                                      uint32_t count) {
    enum { WALK_DIMENSIONS = 32 };
    bl_stokes_estimate mean = {0};
    for (uint32_t k = 0; k < count; k++) {
        bl_stokes_estimate e =
            bl_walk_polarised(rules, ray, bl_random_after(random, k * WALK_DIMENSIONS), axis);
        for (int i = 0; i < 4; i++) mean.light.s[i] += e.light.s[i] / (float)count;
        mean.alpha = e.alpha;
    }
    return mean;
}
