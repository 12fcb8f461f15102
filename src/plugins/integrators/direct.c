/* Light that arrives after at most one bounce, from several samples of the lights and of the BSDF, weighed by
 * the power heuristic (Veach and Guibas 1995). Each trip of the loop draws one of each at the first surface,
 * and the next trip follows the BSDF's. */
#include "plugins/integrators/moving.h"
#include "plugins/integrators/polarised.h"

#define FIELDS(X) \
    BL_POLARISES(X) \
    BL_HIDE_EMITTERS(X) \
    X(BL_DERIVED, uint32_t, emitter_samples, 1, "Samples of the lights") \
    X(BL_DERIVED, uint32_t, bsdf_samples, 1, "Samples of the BSDF") \
    X(BL_FIXED, uint32_t, returns, false, "Whether later trips need the first surface")
BL_RECORD(direct, FIELDS);

/* The ray that a trip follows. */
typedef struct probe {
    bl_ray ray;
    bl_spectrum weight;
    float pdf; /* times the number of such samples, or 0 if no light sample could have found it */
} probe;

static bl_spectrum emitted(const direct *m, const bl_vertex *v, const probe *p) {
    bl_emission emission = bl_meet_light(v, p->ray.origin);
    float share = p->pdf > 0 ? bl_share(p->pdf, emission.pdf * (float)m->emitter_samples) : 1;
    return p->weight * share * emission.radiance;
}

/* Gives the light's part, if nothing blocks it, and the next probe. */
static bl_spectrum shade(const direct *m, bl_vertex *v, probe *next, bl_random random) {
    bl_sample_lights(v, random);
    bl_scatter(v, bl_random_after(random, BL_LIGHT_DIMENSIONS));
    bl_responses r = {v->scattering.light.value, v->scattering.next.weight};
    bl_spectrum radiance = v->lit.radiance;
    if (bl_differentiating()) {
        *v = bl_detach_vertex(*v);
        r = bl_respond(v);
        radiance = bl_emitter_eval(v->lamp, v->lit.sample.light);
    }
    const bl_bsdf_sample *s = &v->scattering.next;
    float draws = (float)m->bsdf_samples, pdf = v->lit_pdf * (float)m->emitter_samples;
    *next = (probe){bl_ray_from(v, bl_to_world(&v->hit.frame, s->wo)), r.next / bl_max(draws, 1),
                    s->delta ? 0 : s->pdf * draws};
    float share = v->lit.sample.delta ? 1 : bl_share(pdf, v->scattering.light.pdf * draws);
    return r.light * radiance * (share / pdf);
}

/* While geometry moves, or light is polarised, it is the mean of walks of two segments, with as many samples
 * of each sort as it has of either. */
static bl_walk_rules rules_of(const direct *m) {
    return (bl_walk_rules){2, INT32_MAX, m->hide_emitters, .blind = !m->emitter_samples,
                           .lit_only = !m->bsdf_samples};
}

static uint32_t rounds_of(const direct *m) {
    return m->returns ? BL_MAX(m->emitter_samples, m->bsdf_samples) : 1;
}

BL_METHOD(void, moving_backward, direct m, bl_ray ray, bl_random random, bl_estimate adjoint) {
    bl_moving_walk_backward(rules_of(&m), ray, random, rounds_of(&m), &adjoint);
}

static bl_stokes_estimate polarised(const direct *m, bl_ray ray, bl_random random, bl_vec3 axis) {
    return m->returns ? bl_walks_polarised(rules_of(m), ray, random, axis, rounds_of(m))
                      : bl_walk_polarised(rules_of(m), ray, random, axis);
}

BL_METHOD(bl_stokes_estimate, stokes, direct m, bl_ray ray, bl_random random, bl_vec3 axis) {
    return polarised(&m, ray, random, axis);
}

BL_METHOD(bl_estimate, sample, direct m, bl_ray ray, bl_random random) {
    if (bl_polarised()) return bl_intensity_of(polarised(&m, ray, random, 0));
    if (bl_moving()) return bl_moving_walk(rules_of(&m), ray, random, rounds_of(&m));
    bl_spectrum radiance = 0;
    bl_vertex first = bl_unset_vertex();
    probe p = {ray, 1, 0};
    bool covered = false;
    uint32_t drawn = 0;
    for (bool going = true; going;) {
        bl_vertex v = bl_unset_vertex();
        bl_find_vertex(&v, p.ray);
        bool hidden = m.hide_emitters & (drawn == 0) & bl_glows(&v);
        if (bl_glows(&v) & !hidden & (p.ray.limit > 0)) radiance += emitted(&m, &v, &p);
        if (drawn == 0) covered = v.found & !hidden;
        if (drawn == 0 || !m.returns) first = v;
        bool lights = covered & (drawn < m.emitter_samples), probes = covered & (drawn < m.bsdf_samples);
        bl_vertex at = first;
        if (hidden) p.ray = bl_ray_from(&v, p.ray.direction);
        bl_spectrum part = (lights | probes) ? shade(&m, &at, &p, random) : (bl_spectrum)0;
        random = bl_random_after(random, BL_LIGHT_DIMENSIONS + BL_SCATTER_DIMENSIONS);
        bool wanted = lights & bl_lit_counts(&at, part);
        drawn += covered;
        if (!hidden & !(probes & (at.scattering.next.pdf > 0))) p.ray.limit = 0;
        going = (hidden & v.found) | probes | (covered & (drawn < m.emitter_samples));
        if (wanted & !bl_scene_occluded(bl_shadow_ray(&at, wanted))) radiance += part;
    }
    return (bl_estimate){.radiance = radiance, .alpha = covered};
}

static void configure(bl_object *object, bl_reading *r) {
    enum { MOST = 1 << 20 };
    direct *m = object->record;
    bl_integrator_configure(object, r);
    bl_forbid_both(r, "shading_samples", "emitter_samples");
    bl_forbid_both(r, "shading_samples", "bsdf_samples");
    int64_t both = bl_ask_integer(r, "shading_samples", 1, 0, MOST);
    m->emitter_samples = (uint32_t)bl_ask_integer(r, "emitter_samples", both, 0, MOST);
    m->bsdf_samples = (uint32_t)bl_ask_integer(r, "bsdf_samples", both, 0, MOST);
    m->returns = m->emitter_samples > 1 || m->bsdf_samples > 1;
    if (m->emitter_samples + m->bsdf_samples == 0)
        bl_throw_at(BL_INVALID, object->place,
                    "\"direct\" needs at least one sample of the lights or the BSDF");
}

BL_PLUGIN(
    integrator, direct, .doc = "Light after at most one bounce",
    .also = "`emitter_samples` and `bsdf_samples`, or for both `shading_samples` (1); " BL_INTEGRATOR_ALSO,
    .motion = BL_MOTION_INTERIOR, .configure = configure);
