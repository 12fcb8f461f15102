/* The walk of walk.h, and its derivatives, in a scene whose geometry moves. */
#pragma once

#include "plugins/integrators/stop.h"
#include "plugins/integrators/walk.h"

static inline bl_stop bl_walk_on(bl_walker *w, bl_walk_rules rules) {
    bool walking = w->alive;
    bl_stop stop = bl_stop_begin(w);
    bl_step s = bl_unset_step();
    if (!walking) rules.max_depth = 0; /* spares an idle trip the sky */
    bl_visit(&s, &w->path, rules, w->covered);
    w->covered |= bl_covers(&s, rules);
    w->escaped = walking & bl_escapes(&s, rules, w->covered);
    bl_ray shadow = bl_shadow_ray(&s.v, s.wanted);
    w->alive = bl_bounce(&w->path, &s, rules);
    stop.contact = s.v.contact;
    stop.met_share = s.emits ? s.met_share : 0;
    stop.next_share = w->alive && s.scatters ? bl_next_share(&w->path, &s.v.scattering.next) : 0;
    stop.lit_share = !bl_scene_occluded(shadow) && s.wanted ? s.lit_share : 0;
    return stop;
}

static inline bl_course bl_course_of(bl_ray ray, bl_random random, uint32_t rounds) {
    bl_course course = {bl_path_begin(ray, random), .rounds = rounds};
    course.start.throughput /= (float)rounds;
    return course;
}

/* The mean of `rounds` walks. */
static inline bl_estimate bl_moving_walk(bl_walk_rules rules, bl_ray ray, bl_random random, uint32_t rounds) {
    bl_course course = bl_course_of(bl_detach_ray(ray), random, rounds);
    bl_tracking t = bl_tracking_begin(&course, (bl_flow){0});
    do bl_track(&t, &course, bl_walk_on(&t.walker, rules));
    while (t.going);
    return (bl_estimate){.radiance = t.radiance, .alpha = t.alpha};
}

static inline void bl_moving_walk_backward(bl_walk_rules rules, bl_ray ray, bl_random random, uint32_t rounds,
                                           const bl_estimate *adjoint) {
    bl_course course = bl_course_of(ray, random, rounds);
    bl_unwinding u = bl_unwinding_begin(&course);
    do
        bl_unwind(&u, &course, bl_walk_on(&u.walker, rules), adjoint->radiance, adjoint->alpha,
                  rules.max_depth);
    while (u.going);
}
