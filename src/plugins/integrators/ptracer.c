/* Follows light from the emitters, and joins each vertex to the sensor (Dutré, Lafortune and Willems 1993).
 * The lights that the sensor sees directly, and alpha, come from rays of its own. */
#include "plugins/integrators/polarised.h"
#include "plugins/integrators/stop.h"

#define FIELDS(X) BL_POLARISES(X) BL_PATH_FIELDS(X, -1)
BL_RECORD(ptracer, FIELDS);

BL_METHOD(bl_estimate, sample, ptracer m, bl_ray ray, bl_random random) {
    (void)random;
    bl_vertex v = bl_unset_vertex();
    bl_find_vertex(&v, ray);
    bl_estimate e = {.alpha = v.found};
    if (!bl_glows(&v) | m.hide_emitters | (m.max_depth == 0)) return e;
    if (bl_moving() & v.found) v.met = bl_light_met(ray, bl_scene_sliding(ray, v.contact).hit);
    e.radiance = bl_meet_light(&v, ray.origin).radiance;
    return e;
}

/* With the sensor in a lamp's place. Gives the factors towards it and along the next ray. */
static bl_responses scatter(bl_vertex *v, bl_random random) {
    bl_sighting sighting = bl_sensor_sight(bl_film_sensor(), v->hit.p, bl_next2(&random));
    v->lit = (bl_illumination){sighting.sample, sighting.weight};
    v->hit.lobes.from_light = true;
    bl_scatter(v, random);
    bl_responses r = {v->scattering.light.value, v->scattering.next.weight};
    if (bl_differentiating()) {
        *v = bl_detach_vertex(*v);
        r = bl_respond(v);
    }
    float onward = bl_adjoint_factor(&v->hit, v->scattering.next.wo);
    v->scattering.next.weight *= onward;
    return (bl_responses){r.light * v->lit.radiance * bl_adjoint_factor(&v->hit, v->wo), r.next * onward};
}

/* The launch has used the first six dimensions. */
static bl_course course_of(bl_flow launched, bl_random random) {
    bl_ray ray = {launched.origin, launched.direction, INFINITY};
    if (!bl_differentiating() && !bl_is_nonzero(launched.carried)) ray.limit = 0;
    if (!(bl_dot(ray.direction, ray.direction) > 0)) ray.limit = 0;
    return (bl_course){bl_path_begin(bl_detach_ray(ray), bl_random_after(random, 6)), 1, .from_light = true};
}

/* A vertex, with the factors of `scatter`. */
typedef struct landing {
    bl_vertex v;
    bl_responses r;
    bool alive, visible;
} landing;

static landing land(const ptracer *m, bl_path *path, bl_spectrum carried) {
    landing l = {.v = bl_unset_vertex()};
    bl_vertex *v = &l.v;
    bl_find_vertex(v, path->ray);
    bool scatters = v->found & bl_may_scatter(path, m->max_depth);
    if (scatters) l.r = scatter(v, path->random);
    path->random = bl_random_after(path->random, BL_SIGHT_DIMENSIONS + BL_SCATTER_DIMENSIONS);
    bool wanted =
        scatters && bl_lit_counts(v, carried * l.r.light) && bl_film_reaches(v->lit.sample.light.uv);
    path->ray = bl_ray_from(v, bl_to_world(&v->hit.frame, v->scattering.next.wo));
    l.alive = scatters & bl_survives(path, &v->scattering.next, m->rr_depth, bl_next(&path->random));
    l.alive &= bl_may_scatter(path, m->max_depth);
    l.visible = wanted & !bl_scene_occluded(bl_shadow_ray(v, wanted));
    return l;
}

/* The path's own throughput, on which roulette is played, leaves out the light's power. */
static bl_stop walk_on(const ptracer *m, bl_walker *w, bl_spectrum power) {
    bl_stop stop = bl_stop_begin(w);
    stop.flow.carried *= power;
    landing l = land(m, &w->path, stop.flow.carried);
    w->alive = l.alive;
    stop.contact = l.v.contact;
    stop.lit_share = l.visible;
    stop.next_share = l.alive ? bl_next_share(&w->path, &l.v.scattering.next) : 0;
    return stop;
}

/* The film takes only the intensity. */
static void spread_polarised(const ptracer *m, bl_path path, bl_spectrum power) {
    bl_cascade c = {.product = bl_depolariser(power)};
    for (bool alive = true; alive;) {
        landing l = land(m, &path, 1);
        const bl_vertex *v = &l.v;
        if (l.visible) {
            bl_cascade seen = bl_cascade_lit(c, v, v->lit.radiance * bl_adjoint_factor(&v->hit, v->wo));
            bl_film_add(v->lit.sample.light.uv, seen.product.m[0][0]);
        }
        if (l.alive)
            c = bl_cascade_next(c, v, bl_adjoint_factor(&v->hit, v->scattering.next.wo) / path.survival);
        alive = l.alive;
    }
}

BL_METHOD(void, spread, ptracer m, bl_random random) {
    bl_flow launched = bl_launch_light(random);
    bl_course course = course_of(launched, random);
    if (bl_polarised()) {
        spread_polarised(&m, course.start, launched.carried);
        return;
    }
    if (bl_moving()) {
        bl_tracking t = bl_tracking_begin(&course, launched);
        do bl_track(&t, &course, walk_on(&m, &t.walker, launched.carried));
        while (t.going);
        return;
    }
    bl_path path = course.start;
    bl_spectrum carried = launched.carried;
    for (bool alive = true; alive;) {
        landing l = land(&m, &path, carried);
        if (l.visible) bl_film_add(l.v.lit.sample.light.uv, carried * l.r.light);
        carried *= l.r.next * (1 / path.survival);
        alive = l.alive;
    }
}

BL_METHOD(void, spread_backward, ptracer m, bl_random random) {
    if (!bl_moving()) {
        bl_integrator_spread_taped(bl_integrator_of(BL_GIVEN), random);
        return;
    }
    bl_flow launched = bl_launch_light(random);
    bl_course course = course_of(launched, random);
    bl_unwinding u = bl_unwinding_begin(&course);
    do bl_unwind(&u, &course, walk_on(&m, &u.walker, launched.carried), 0, 0, -1);
    while (u.going);
    u.adjoint.carried = bl_counted(u.adjoint.carried);
    bl_launch_light_backward(random, u.adjoint);
}

static void configure(bl_object *object, bl_reading *r) {
    bl_integrator_configure(object, r);
    object->flags = BL_INTEGRATOR_SPREADS;
}

BL_PLUGIN(integrator, ptracer, .doc = "Traces light from the emitters to the sensor",
          .also = BL_INTEGRATOR_ALSO, .motion = BL_MOTION_INTERIOR, .configure = configure);
