/* The radiance that a voyage finds, and its derivatives.
 *
 * Derivatives hold the path fixed and differentiate its contribution: σs and the phase function where it
 * collides, BSDFs and lights as elsewhere, and each transmittance T as -T dτ. The optical depth τ is
 * estimated at points of its own, so that no derivative passes through the tracking, or depends on a
 * majorant. */
#pragma once

#include "plugins/integrators/replay.h"
#include "plugins/integrators/voyage.h"

/* Evenly spaced points of a transit, each of which stands for `width` of its length. */
typedef struct bl_probes {
    bl_speck first;
    bl_vec3 step;
    float width;
    uint32_t count;
} bl_probes;

static inline bl_probes bl_probes_of(const bl_transit *transit, uint32_t noise) {
    uint32_t count = bl_medium_probes(transit->medium, transit->length);
    float width = transit->length / (float)(int32_t)count;
    bl_vec3 step = transit->direction * width;
    return (bl_probes){{.p = transit->start + step * bl_hashed_number(noise, 2), .wi = -transit->direction},
                       step,
                       width,
                       count};
}

/* --- The radiance, in a form that the compiler can differentiate --- */

bl_leg bl_detach_leg(bl_leg g) BL_NAMED("bl.op.detach.leg");

/* Its value is 1, and its derivative that of the logarithm of the transmittance. */
static inline bl_spectrum bl_fading(const bl_transit *transit, uint32_t noise) {
    if (!bl_fitting_extinction() || !(transit->length > 0)) return 1;
    bl_probes probes = bl_probes_of(transit, noise);
    bl_spectrum sum = 0;
    for (bl_speck at = probes.first; probes.count--; at.p += probes.step)
        sum += bl_medium_extinction(transit->medium, at);
    return 1 - (sum - bl_detach_spectrum(sum)) * probes.width;
}

/* As bl_respond. */
static inline bl_responses bl_respond_in_medium(const bl_leg *g) {
    const bl_bsdf_sample *next = &g->v.scattering.next;
    bl_responses r = bl_medium_respond(g->transit.medium, bl_speck_of(&g->v), g->v.wo, next->wo);
    float unit = 1 / g->flight.rate;
    return (bl_responses){r.light * unit, r.next * (next->pdf > 0 ? unit / next->pdf : 0)};
}

/* A voyage's throughput and `lit`, with derivatives and without floors. */
typedef struct bl_cargo {
    bl_spectrum throughput, lit;
} bl_cargo;

/* Gives the leg's `throughput` and `met` their derivatives too. */
static inline void bl_carry(bl_cargo *cargo, bl_leg *g, const bl_voyage *y) {
    *g = bl_detach_leg(*g);
    const bl_vertex *v = &g->v;
    bl_spectrum weight = g->flight.weight * bl_fading(&g->transit, y->noise);
    if (g->crosses) weight *= bl_bsdf_transparency(v->body.bsdf, v->hit);
    if (g->shadow) cargo->lit *= weight;
    else cargo->throughput *= weight;
    g->throughput = cargo->throughput;
    if (g->emits) g->met = g->throughput * g->met_share * bl_emitter_eval(v->body.light.emitter, v->met);
    if (!g->scatters) return;
    bl_responses r = g->collides ? bl_respond_in_medium(g) : bl_respond(v);
    if (g->wanted)
        cargo->lit = g->throughput * g->lit_share * r.light * bl_emitter_eval(v->lamp, v->lit.sample.light);
    cargo->throughput *= r.next * (1 / bl_detach(y->path.survival));
}

bl_stokes_estimate bl_voyage_polarised(bl_voyage_rules rules, bl_ray ray, bl_random random, bl_medium medium,
                                       bl_vec3 axis) BL_NAMED("voyage.polarised");

static inline bl_estimate bl_volumetric_walk(bl_voyage_rules rules, bl_ray ray, bl_random random,
                                             bl_medium medium) {
    if (bl_polarised()) return bl_intensity_of(bl_voyage_polarised(rules, ray, random, medium, 0));
    bl_voyage y = bl_voyage_begin(rules, ray, random, medium);
    bl_cargo cargo = {1, 0};
    bl_spectrum radiance = 0;
    float alpha = 1;
    do {
        bl_leg g = bl_unset_leg();
        bl_travel(&g, &y, rules);
        if (bl_differentiating()) bl_carry(&cargo, &g, &y);
        radiance += g.met;
        if (g.arrives) radiance += bl_differentiating() ? cargo.lit : y.lit;
        if (g.escapes) alpha = 1 - bl_spectrum_mean(g.throughput);
    } while (bl_voyage_goes_on(&y));
    return (bl_estimate){.radiance = radiance, .alpha = alpha};
}

/* --- The gradient by replay, as in replay.h --- */

bl_spectrum bl_medium_extinction_backward(bl_medium medium, bl_speck at, bl_spectrum adjoint)
    BL_NAMED("backward.medium.extinction");
bl_responses bl_medium_respond_backward(bl_medium medium, bl_speck at, bl_vec3 light, bl_vec3 next,
                                        bl_responses adjoint) BL_NAMED("backward.medium.respond");
bl_spectrum bl_bsdf_transparency_backward(bl_bsdf bsdf, bl_hit hit, bl_spectrum adjoint)
    BL_NAMED("backward.bsdf.transparency");

/* What waits for the end of a shadow ray, where its contribution is known. In place of all that the ray went
 * through there is one transit and one surface, chosen at random, so it need not be followed again. Only the
 * members that some gradient needs take room in a queue. */
typedef struct bl_debts {
    bl_vertex v;
    bl_medium medium; /* none at a surface */
    bool scatters;
    bl_spectrum to_lamp, to_response; /* the adjoints of the light's sample, but for its transmittance */
    bl_spectrum per_beyond;           /* that of the bounce, over what came through it */

    bl_transit transit;
    float length; /* of all the transits */
    bl_bsdf bsdf;
    bl_hit hit;
    bl_spectrum transparency;
    float surfaces;
} bl_debts;

bl_debts bl_unset_debts(void) BL_NAMED("bl.unset.debts");

static inline void bl_note_vertex(bl_debts *d, const bl_leg *g, bl_spectrum adjoint) {
    const bl_scattering *s = &g->v.scattering;
    bl_spectrum lit = adjoint * g->throughput * g->lit_share;
    float unit = g->collides ? 1 / g->flight.rate : 1;
    d->v = g->v;
    d->medium = g->collides ? g->transit.medium : (bl_medium){BL_NONE, 0};
    d->scatters = g->scatters;
    d->to_lamp = lit * s->light.value;
    d->to_response = lit * g->v.lit.radiance * unit;
    d->per_beyond = unit / (bl_weight_of(&s->next) * s->next.pdf);
    d->length = d->surfaces = 0;
}

static inline void bl_note_shadow(bl_debts *d, const bl_leg *g, uint32_t noise) {
    d->length += g->transit.length;
    if (bl_hashed_number(noise, 3) * d->length < g->transit.length) d->transit = g->transit;
    d->surfaces += g->crosses;
    if (g->crosses & (bl_hashed_number(noise, 4) * d->surfaces < 1))
        d->bsdf = g->v.body.bsdf, d->hit = g->v.hit, d->transparency = g->transparency;
}

/* `through` is the adjoint of the radiance times the part of it that came through the transit. */
static inline void bl_transit_backward(const bl_transit *transit, bl_spectrum through, uint32_t noise) {
    bl_probes probes = bl_probes_of(transit, noise);
    for (bl_speck at = probes.first; probes.count--; at.p += probes.step)
        bl_medium_extinction_backward(transit->medium, at, bl_counted(through * -probes.width));
}

/* `part` is the adjoint times what the shadow ray added, and `beyond` the same for the rest of the path. */
static inline void bl_settle(const bl_debts *d, const bl_voyage *y, bool arrived, bl_spectrum part,
                             bl_spectrum beyond) {
    const bl_vertex *v = &d->v;
    if (arrived) bl_emit_backward(v->lamp, v->lit.sample.light, d->to_lamp * y->seen);
    if (arrived & (d->surfaces > 0))
        bl_bsdf_transparency_backward(d->bsdf, d->hit, bl_counted(part * d->surfaces / d->transparency));
    bl_responses adjoints = {bl_counted(arrived ? d->to_response * y->seen : 0),
                             bl_counted(y->alive ? beyond * d->per_beyond : 0)};
    if (!BL_HAS(d->medium)) bl_bsdf_respond_backward(v->body.bsdf, v->hit, v->wo, v->u, adjoints);
    else bl_medium_respond_backward(d->medium, bl_speck_of(v), v->wo, v->scattering.next.wo, adjoints);
}

static inline bl_spectrum bl_rounded(bl_precise_spectrum s) {
    return __builtin_convertvector(s, bl_spectrum);
}

static inline void bl_volumetric_replay(bl_voyage_rules rules, bl_ray ray, bl_random random, bl_medium medium,
                                        bl_spectrum adjoint, float alpha_adjoint) {
    bl_voyage y = bl_voyage_begin(rules, ray, random, medium);
    bl_debts d = bl_unset_debts();
    bl_precise_spectrum remainder = 0;
    for (bool second = false, going = true; going;) {
        bl_leg g = bl_unset_leg();
        bl_travel(&g, &y, rules);
        bl_spectrum part = adjoint * (g.arrives ? y.lit : g.met), through = bl_rounded(remainder);
        if (alpha_adjoint != 0 && g.escapes)
            part -= g.throughput * (alpha_adjoint / (float)bl_channel_count());
        remainder += __builtin_convertvector(second ? -part : part, bl_precise_spectrum);
        if (g.shadow) bl_note_shadow(&d, &g, y.noise);
        else bl_note_vertex(&d, &g, adjoint);

        if (second & g.emits)
            bl_emit_backward(g.v.body.light.emitter, g.v.met, adjoint * g.throughput * g.met_share);
        if (second & !y.in_shadow & d.scatters) bl_settle(&d, &y, g.arrives, part, bl_rounded(remainder));
        bl_transit transit = g.shadow ? d.transit : g.transit;
        bool fades = g.shadow ? g.arrives & (d.length > 0) : transit.length > 0;
        if (g.shadow) through = part * (d.length / transit.length);
        if (bl_fitting_extinction() && second & fades & bl_is_nonzero(through))
            bl_transit_backward(&transit, through, y.noise);

        bool ended = !bl_voyage_goes_on(&y);
        going = !ended | !second;
        second |= ended;
        if (ended) y = bl_voyage_begin(rules, ray, random, medium);
    }
}

static inline void bl_volumetric_configure(bl_object *object, bl_reading *r) {
    bl_integrator_configure(object, r);
    object->flags |= BL_INTEGRATOR_ENTERS_MEDIA;
}

/* The rest are further members of bl_voyage_rules. */
#define BL_VOLUMETRIC_METHODS(record, ...) \
    static bl_voyage_rules rules_of(const record *m) { \
        return (bl_voyage_rules){m->max_depth, m->rr_depth, m->hide_emitters, __VA_ARGS__}; \
    } \
    BL_METHOD(bl_estimate, sample, record m, bl_ray ray, bl_random random) { \
        return bl_volumetric_walk(rules_of(&m), ray, random, bl_scene_first_medium()); \
    } \
    BL_METHOD(bl_estimate, sample_within, record m, bl_ray ray, bl_random random, bl_medium medium) { \
        return bl_volumetric_walk(rules_of(&m), ray, random, medium); \
    } \
    BL_METHOD(bl_stokes_estimate, stokes, record m, bl_ray ray, bl_random random, bl_vec3 axis) { \
        return bl_voyage_polarised(rules_of(&m), ray, random, bl_scene_first_medium(), axis); \
    } \
    BL_METHOD(void, backward, record m, bl_ray ray, bl_random random, bl_estimate adjoint) { \
        bl_volumetric_replay(rules_of(&m), ray, random, bl_scene_first_medium(), adjoint.radiance, \
                             adjoint.alpha); \
    }
