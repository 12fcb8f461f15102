/* The light that comes along a segment, in kernel C. */
#include "plugins/integrators/walk.h"
#include "render/kernels/shadow.h"

static void turn_to_light(bl_segment *s, float clearances) {
    s->lead = bl_min(s->receiver.crossing.t * 0.98f, s->edge.clearance * clearances);
    s->ray = bl_ray_past(&s->edge, 1);
    s->ray.origin -= s->ray.direction * s->lead;
}

/* The ray that a delta lobe gives is not glued to what it meets, so what the edge hides counts against what
 * it shows. Half the samples look at each. */
static void choose_side(bl_segment *s, float u) {
    s->weight *= u < 0.5f ? 2.0f : -2.0f;
    if (u < 0.5f) return;
    turn_to_light(s, BL_LONGEST_LEAD);
    s->ray.origin -= s->edge.n * (2 * s->edge.clearance);
    s->lead = 0;
}

static bl_segment take(int32_t path) {
    bl_segment s = BL_SEGMENTS(BL_SEGMENTS_SEEN)[path];
    bl_shadow_wavelengths(s.sample);
    turn_to_light(&s, bl_plan()->lead);
    return s;
}

/* The tree gives no distance for a miss. */
static bl_contact source_at(const bl_vertex *v) {
    bl_contact contact = v->contact;
    contact.crossing.t = v->found ? contact.crossing.t : INFINITY;
    return contact;
}

/* Unless something lay before the edge. */
static void put(const bl_segment *s) {
    if (bl_is_nonzero(s->weight) & (s->source.crossing.t > s->lead)) bl_put_segment(BL_SEGMENTS_LIT, s);
}

/* The part of the source's own light that is left to a free line. */
static float free_share(const bl_segment *s, const bl_vertex *v) {
    bl_vec3 centre = bl_centre_of(s->of);
    bl_light light = v->found ? bl_light_from(centre, v->met.p, v->met.n) : bl_far_light(v->met.direction);
    light.uv = v->met.uv;
    float pdf = bl_emitter_meet(v->body.light.emitter, centre, light).pdf * v->body.light.chance;
    return bl_plan()->aims && !s->mirrored ? 1 - bl_aimed_share(bl_aimed_density(pdf, &light, s->edge.p)) : 1;
}

/* Whether an aimed line has come to its own point. */
static bool arrives(const bl_segment *s, const bl_vertex *v) {
    return (v->body.light.id == s->aim) & (!v->found | (v->contact.crossing.t - s->lead > 0.99f * s->range));
}

BL_KERNEL_OF_PATH(shadow_meet) {
    bl_segment s = take(path);
    bl_vertex v = bl_unset_vertex();
    bl_find_vertex(&v, s.ray);
    s.source = source_at(&v);
    if (!bl_glows(&v)) return;
    s.weight *= bl_meet_light(&v, s.ray.origin).radiance;
    s.weight *= bl_plan()->family == BL_LINES_FREE ? free_share(&s, &v) : arrives(&s, &v) ? 1 : 0;
    put(&s);
}

/* The rest of a path that has come this far. */
BL_KERNEL_OF_PATH(shadow_walk) {
    bl_segment s = take(path);
    bl_walk_rules rules = {.max_depth = bl_plan()->max_depth, .rr_depth = bl_plan()->rr_depth};
    bl_random random = bl_shadow_random(s.sample, BL_FOR_LIGHT);
    float side = bl_next(&random);
    if (s.mirrored) choose_side(&s, side);
    bl_path rest = bl_path_begin(s.ray, random);
    rest.depth = s.depth;
    bl_spectrum radiance = 0;
    for (bool alive = true; alive;) {
        bl_step step = bl_unset_step();
        bl_visit(&step, &rest, rules, true);
        if (rest.depth == s.depth) s.source = source_at(&step.v);
        if (step.emits & (rest.depth == s.depth)) step.met *= free_share(&s, &step.v);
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
    s.source.body = BL_NONE;
    s.source.crossing.t = s.lead + lit.sample.light.distance;
    bool wanted = (lit.sample.pdf > 0) & bl_is_nonzero(s.weight);
    s.ray.limit = wanted ? s.source.crossing.t * (1 - BL_SHADOW_EPSILON) : 0;
    if (wanted & !bl_scene_occluded(s.ray)) bl_put_segment(BL_SEGMENTS_LIT, &s);
}
