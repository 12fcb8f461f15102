/* The voyage of voyage.h for polarised light (integrators/polarised.h), in kernel C. A medium dims light
 * without changing its polarisation, and depolarises what it scatters. */
#include "plugins/integrators/volumetric.h"

/* As a bl_cargo. */
typedef struct cargo {
    bl_cascade path, lit;
} cargo;

static void dim(bl_cascade *c, bl_spectrum weight) { c->product = bl_mueller_scaled(c->product, weight); }

static bl_cascade depolarised(const bl_cascade *c, bl_spectrum weight) {
    bl_cascade d = {0};
    for (int i = 0; i < 4; i++) d.product.m[i][0] = c->product.m[i][0] * weight;
    return d;
}

static void scatter(cargo *k, const bl_leg *g, float survival) {
    const bl_vertex *v = &g->v;
    bl_spectrum lamp = g->wanted ? bl_emitter_eval(v->lamp, v->lit.sample.light) * g->lit_share : 0;
    if (g->collides) {
        bl_responses r = bl_respond_in_medium(g);
        k->lit = depolarised(&k->path, g->wanted ? r.light * lamp : 0);
        k->path = depolarised(&k->path, r.next / survival);
        return;
    }
    if (g->wanted) k->lit = bl_cascade_lit(k->path, v, lamp);
    k->path = bl_cascade_next(k->path, v, 1 / survival);
}

bl_stokes_estimate bl_voyage_polarised(bl_voyage_rules rules, bl_ray ray, bl_random random, bl_medium medium,
                                       bl_vec3 axis) {
    bl_voyage y = bl_voyage_begin(rules, ray, random, medium);
    cargo k = {.path = {bl_absorber(1), axis}};
    bl_stokes_estimate e = {.alpha = 1};
    for (bool going = true; going;) {
        bl_leg g = bl_unset_leg();
        bl_travel(&g, &y, rules);
        g = bl_detach_leg(g);
        const bl_vertex *v = &g.v;
        bl_spectrum weight = g.flight.weight * bl_fading(&g.transit, y.noise);
        if (g.shadow) dim(&k.lit, weight);
        else dim(&k.path, weight);
        if (g.crosses)
            k.lit =
                bl_cascade_on(k.lit, v->hit, -v->hit.wi, bl_bsdf_mueller_through(v->body.bsdf, v->hit), 1);
        if (g.arrives) bl_add_light(&e.light, &k.lit, 1);
        if (g.emits)
            bl_add_light(&e.light, &k.path, bl_emitter_eval(v->body.light.emitter, v->met) * g.met_share);
        if (g.escapes) e.alpha = 1 - bl_spectrum_mean(k.path.product.m[0][0]);
        if (g.scatters) scatter(&k, &g, bl_detach(y.path.survival));
        going = bl_voyage_goes_on(&y);
    }
    return e;
}
