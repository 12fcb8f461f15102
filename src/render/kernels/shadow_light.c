/* The light that comes along a segment, in kernel C. */
#include "plugins/integrators/walk.h"
#include "render/kernels/shadow.h"

static bl_segment take(int32_t path) {
    bl_segment s = BL_SEGMENTS(BL_SEGMENTS_SEEN)[path];
    bl_shadow_wavelengths(s.sample);
    return s;
}

/* Unless something lay before the edge. */
static void put(const bl_segment *s) {
    if (bl_is_nonzero(s->weight) & (s->source.crossing.t > s->lead)) bl_put_segment(BL_SEGMENTS_LIT, s);
}

BL_KERNEL_OF_PATH(shadow_meet) {
    bl_segment s = take(path);
    bl_vertex v = bl_unset_vertex();
    bl_find_vertex(&v, s.ray);
    s.source = v.contact;
    s.weight *= bl_glows(&v) ? bl_meet_light(&v, s.ray.origin).radiance : (bl_spectrum)0;
    put(&s);
}

/* The rest of a path that has come this far. */
BL_KERNEL_OF_PATH(shadow_walk) {
    bl_segment s = take(path);
    bl_walk_rules rules = {.max_depth = bl_plan()->max_depth, .rr_depth = bl_plan()->rr_depth};
    bl_path rest = bl_path_begin(s.ray, bl_shadow_random(s.sample, BL_FOR_LIGHT));
    rest.depth = s.depth;
    bl_spectrum radiance = 0;
    for (bool alive = true; alive;) {
        bl_step step = bl_unset_step();
        bl_visit(&step, &rest, rules, true);
        if (rest.depth == s.depth) s.source = step.v.contact;
        radiance += step.met;
        bl_ray shadow = bl_shadow_ray(&step.v, step.wanted);
        alive = bl_bounce(&rest, &step, rules);
        if (step.wanted & !bl_scene_occluded(shadow)) radiance += step.lit;
    }
    s.weight *= radiance;
    put(&s);
}

/* Its irradiance at the edge takes the place of radiance times solid angle. */
BL_KERNEL_OF_PATH(shadow_lamp) {
    bl_segment s = take(path);
    bl_illumination lit = bl_emitter_illuminate(bl_plan()->lamp, s.edge.p, 0.5f);
    s.weight *= lit.radiance;
    s.source.crossing.t = s.lead + lit.sample.light.distance;
    bool wanted = (lit.sample.pdf > 0) & bl_is_nonzero(s.weight);
    s.ray.limit = wanted ? s.source.crossing.t * (1 - BL_SHADOW_EPSILON) : 0;
    if (wanted & !bl_scene_occluded(s.ray)) bl_put_segment(BL_SEGMENTS_LIT, &s);
}
