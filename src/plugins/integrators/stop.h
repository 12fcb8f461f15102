/* Derivatives of a path through a scene whose geometry moves.
 *
 * The walk itself has no derivative. It gives a *stop* for each vertex, and kernels/passage.c goes over a
 * stop again, from the derivatives of the ray that arrives to those of the ray that leaves. Forward mode
 * chains the passages as they come.
 *
 * Reverse mode needs them last to first, since a mirror hands on whatever the rest of the path asks of its
 * ray. So it keeps the latest few stops, and when those are undone walks a longer path again to fetch the
 * ones before. That needs no tape and no division, and every trip of the loop can be cut at its rays. */
#pragma once

#include "plugins/integrators/path.h"
#include "plugins/interfaces/motion.h"

/* A ray, and the factor for the light along it. */
typedef struct bl_flow {
    bl_vec3 origin, direction;
    bl_spectrum carried;
} bl_flow;

/* Each share is what multiplies one part of the light and has no derivative, or 0 if that part is absent. */
typedef struct bl_stop {
    bl_flow flow;
    bl_contact contact;
    float met_share;  /* of what the ray met */
    float lit_share;  /* of the BSDF times the lamp, or on a path from the lights the sensor */
    float next_share; /* of the BSDF along the next ray */
    uint32_t dimension;
} bl_stop;

bl_stop bl_unset_stop(void) BL_NAMED("bl.unset.stop");

/* On a path from the lights it gives the film its part, and the radiance is zero. */
typedef struct bl_passage {
    bl_flow onward;
    bl_spectrum radiance;
} bl_passage;

/* `flow` gives only derivatives, and the stops only values. `random` is the path's, at any dimension. */
bl_passage bl_pass_stop(bl_flow flow, bl_stop here, bl_stop next, bl_random random, uint32_t from_light)
    BL_NAMED("scene.passage");

/* "reverse.f" is "backward.f", but goes on to give the adjoints of f's arguments, as far as they are
 * declared.
 */
typedef struct bl_undone {
    bl_passage passage;
    bl_flow adjoint;
} bl_undone;

bl_undone bl_undo_stop(bl_flow flow, bl_stop here, bl_stop next, bl_random random, uint32_t from_light,
                       bl_passage adjoint) BL_NAMED("reverse.scene.passage");

static inline bl_light bl_light_met(bl_ray ray, bl_hit hit) {
    return (bl_light){ray.direction, hit.distance, hit.p, hit.frame.n, hit.uv};
}

/* How a path from the lights starts. Where there is no light its direction is zero. */
bl_flow bl_launch_light(bl_random random) BL_NAMED("scene.launch_light");
bl_flow bl_launch_light_backward(bl_random random, bl_flow adjoint) BL_NAMED("backward.scene.launch_light");

/* --- The walk --- */

/* An estimate is the sum of `rounds` paths, which begin alike and draw different numbers. */
typedef struct bl_course {
    bl_path start;
    uint32_t rounds;
    bool from_light;
} bl_course;

/* On each trip the integrator takes it one stop further, or if it is not alive gives a stop without shares.
 */
typedef struct bl_walker {
    bl_path path;
    uint32_t round;
    bool alive, covered;
    bool escaped; /* at this stop, so that its throughput is missing from alpha */
} bl_walker;

static inline bl_walker bl_walker_begin(const bl_course *course, uint32_t round) {
    enum { ROUND_DIMENSIONS = 32 };
    bl_walker w = {.path = course->start, .round = round, .alive = true};
    w.path.random = bl_random_after(w.path.random, round * ROUND_DIMENSIONS);
    return w;
}

/* What is known of a stop before its ray is traced. */
static inline bl_stop bl_stop_begin(bl_walker *w) {
    bl_path *path = &w->path;
    if (!w->alive) path->ray.limit = 0;
    return (bl_stop){{path->ray.origin, path->ray.direction, path->throughput},
                     .dimension = path->random.dimension};
}

/* Of a bounce that the path has survived. */
static inline float bl_next_share(const bl_path *path, const bl_bsdf_sample *next) {
    return 1 / (next->pdf * path->survival);
}

/* --- Forward mode --- */

/* A stop is passed one trip late, when the next is known. */
typedef struct bl_tracking {
    bl_walker walker;
    bl_stop latest;
    bl_flow flow;
    bl_spectrum radiance;
    float alpha;
    bool begun, going;
    bool ended; /* the latest stop is the last */
} bl_tracking;

/* `flow` has the derivatives with which the path starts. */
static inline bl_tracking bl_tracking_begin(const bl_course *course, bl_flow flow) {
    return (bl_tracking){bl_walker_begin(course, 0), .flow = flow, .alpha = 1, .going = true};
}

bl_walker bl_detach_walker(bl_walker walker) BL_NAMED("bl.op.detach.walker");
bl_stop bl_detach_stop(bl_stop stop) BL_NAMED("bl.op.detach.stop");

static inline void bl_track(bl_tracking *t, const bl_course *course, bl_stop stop) {
    bl_walker *w = &t->walker;
    stop = bl_detach_stop(stop);
    if (t->begun) {
        bl_passage passage = bl_pass_stop(t->flow, t->latest, stop, course->start.random, course->from_light);
        t->radiance += passage.radiance;
        t->flow = passage.onward;
    }
    if (w->escaped) t->alpha -= bl_spectrum_mean(bl_moved_spectrum(stop.flow.carried, t->flow.carried));
    if (!w->alive & (w->round + 1 < course->rounds)) *w = bl_walker_begin(course, w->round + 1);
    *w = bl_detach_walker(*w);
    t->latest = stop;
    t->begun = true;
    t->going = !t->ended;
    t->ended = !w->alive;
}

/* --- Reverse mode --- */

/* With the one in hand, these are all of a path of `prb`'s default depth. */
typedef struct bl_trail {
    bl_stop a, b, c, d, e;
} bl_trail;

bl_trail bl_unset_trail(void) BL_NAMED("bl.unset.trail");

typedef struct bl_unwinding {
    bl_walker walker;
    bl_trail trail;      /* the stops before the one in hand, latest first */
    bl_stop held, after; /* the next to undo, and the one that was undone last */
    uint32_t before;     /* how many stops precede the one in hand */
    uint32_t kept;       /* and how many of those the trail has */
    uint32_t left;       /* how many the walk has to reach; at first, all */
    bl_flow adjoint;     /* of the flow into `after`, and in the end of the one with which the path starts */
    bool walking, going;
} bl_unwinding;

static inline bl_unwinding bl_unwinding_begin(const bl_course *course) {
    return (bl_unwinding){bl_walker_begin(course, 0), bl_unset_trail(), bl_unset_stop(), bl_unset_stop(),
                          .left = UINT32_MAX,         .walking = true,  .going = true};
}

/* After a stop is undone: on to the one before, or to another walk. */
static inline void bl_step_back(bl_unwinding *u, const bl_course *course) {
    bool finished = u->before == 0;
    uint32_t round = u->walker.round + finished;
    u->going = round < course->rounds;
    u->walking = u->kept == 0;
    if (u->walking) {
        u->walker = bl_walker_begin(course, round);
        u->left = finished ? UINT32_MAX : u->before;
    }
    u->before = u->walking ? 0 : u->before - 1;
    u->kept = u->walking ? 0 : u->kept - 1;
}

/* A stop that is never read takes no columns in the queue. */
static inline bl_trail bl_first_stops(bl_trail t, uint32_t count) {
    bl_trail none = bl_unset_trail();
    return (bl_trail){t.a, count > 1 ? t.b : none.b, count > 2 ? t.c : none.c, count > 3 ? t.d : none.d,
                      count > 4 ? t.e : none.e};
}

/* `max_depth` only says how long a trail is worth keeping, and is best a constant. */
static inline void bl_unwind(bl_unwinding *u, const bl_course *course, bl_stop stop, bl_spectrum adjoint,
                             float alpha_adjoint, int32_t max_depth) {
    enum { ROOM = sizeof(bl_trail) / sizeof(bl_stop) };
    uint32_t room = max_depth >= 2 && max_depth <= ROOM ? (uint32_t)max_depth - 1 : ROOM;
    bool onward = u->walker.alive &= u->before + 1 < u->left;
    bl_stop here = u->walking ? stop : u->held;
    bl_trail t = bl_first_stops(u->trail, room);
    u->held = t.a;
    u->trail = onward ? (bl_trail){stop, t.a, t.b, t.c, t.d} : (bl_trail){t.b, t.c, t.d, t.e, t.e};
    if (onward) {
        u->before++;
        u->kept += u->kept < room;
        return;
    }
    bl_passage adjoints = {u->adjoint, bl_counted(adjoint)};
    adjoints.onward.carried = bl_counted(adjoints.onward.carried);
    u->adjoint =
        bl_undo_stop(here.flow, here, u->after, course->start.random, course->from_light, adjoints).adjoint;
    if (u->walker.escaped) u->adjoint.carried -= alpha_adjoint / (float)bl_channel_count();
    u->after = here;
    bl_step_back(u, course);
}
