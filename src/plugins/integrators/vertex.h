/* One vertex of a path: finding it, and sampling a light and the BSDF there. */
#pragma once

#include "plugins/endpoint.h"
#include "plugins/integrators/integrator.h"

#define BL_SHADOW_EPSILON 9e-4f

typedef struct bl_vertex {
    bl_contact contact;
    bl_body body; /* of a miss, only the light: the environment */
    bl_hit hit;
    float clearance; /* more than rounding could bring a ray back to the surface */
    bool found;
    bl_light met;

    bl_emitter lamp;
    bl_illumination lit;
    float lit_pdf; /* with the chance of the lamp */
    bl_vec3 wo, u;
    bl_scattering scattering;
} bl_vertex;

/* Whatever values cost least. Zeros would cost a blend wherever a branch sets a member. */
bl_vertex bl_unset_vertex(void) BL_NAMED("bl.unset.vertex");
bl_vertex bl_detach_vertex(bl_vertex v) BL_NAMED("bl.op.detach.vertex");

static inline void bl_find_vertex(bl_vertex *v, bl_ray ray) {
    bl_contact contact = v->contact = bl_scene_trace(ray);
    v->found = contact.body != BL_NONE;
    v->body.light = bl_scene_environment();
    v->met = (bl_light){.direction = ray.direction, .distance = contact.crossing.t};
    if (!v->found) return;
    bl_spot spot = bl_scene_surface(ray, contact);
    v->body = spot.body, v->hit = spot.hit;
    v->clearance = (1 + bl_largest(bl_abs3(v->hit.p))) * BL_RAY_EPSILON + spot.error;
    v->met.p = v->hit.p, v->met.n = v->hit.frame.n, v->met.uv = v->hit.uv;
}

static inline bool bl_glows(const bl_vertex *v) { return BL_HAS(v->body.light.emitter); }

/* What the ray met, and the density with which a sample of the lights would have found that. */
static inline bl_emission bl_meet_light(const bl_vertex *v, bl_vec3 from) {
    bl_emission emission = bl_emitter_meet(v->body.light.emitter, from, v->met);
    emission.pdf = bl_detach(emission.pdf * v->body.light.chance);
    return emission;
}

enum { BL_LIGHT_DIMENSIONS = 4, BL_SIGHT_DIMENSIONS = 2, BL_SCATTER_DIMENSIONS = 3 };

static inline void bl_sample_lights(bl_vertex *v, bl_random random) {
    bl_light_choice choice = bl_scene_choose_light(bl_next2(&random));
    v->lamp = choice.emitter;
    v->lit = bl_emitter_illuminate(v->lamp, v->hit.p, bl_next2(&random));
    v->lit_pdf = v->lit.sample.pdf * choice.chance;
}

/* Evaluates the BSDF towards that sample, and draws one of its own. */
static inline void bl_scatter(bl_vertex *v, bl_random random) {
    v->wo = bl_to_local(&v->hit.frame, v->lit.sample.light.direction);
    v->u = bl_next3(&random);
    v->scattering = bl_bsdf_scatter(v->body.bsdf, v->hit, v->wo, v->u);
}

/* The BSDF's value towards the light and the weight of its sample, with derivatives that hold the directions
 * and their densities fixed. The vertex must be detached. */
static inline bl_responses bl_respond(const bl_vertex *v) {
    bl_responses r = bl_bsdf_respond(v->body.bsdf, v->hit, v->wo, v->u);
    float pdf = v->scattering.next.pdf;
    r.next *= pdf > 0 ? 1 / pdf : 0;
    return r;
}

/* Shading normals make a BSDF differ from its adjoint by this factor (Veach 1997, section 5.3). It is 0 where
 * they would let light through the surface. */
static inline float bl_adjoint_factor(const bl_hit *hit, bl_vec3 wo) {
    bl_vec3 n = bl_to_local(&hit->frame, hit->n);
    float in = bl_dot(n, hit->wi), out = bl_dot(n, wo);
    return bl_min(in * hit->wi.z, out * wo.z) > 0 ? hit->wi.z * out / (in * wo.z) : 0;
}

/* The power heuristic (Veach 1997). */
static inline float bl_share(float pdf, float other_pdf) { return 1 / (1 + bl_square(other_pdf / pdf)); }

/* Whether the light's sample needs its shadow ray. A gradient does even where that sample's `part` is zero.
 */
static inline bool bl_lit_counts(const bl_vertex *v, bl_spectrum part) {
    const bl_bsdf_value *f = &v->scattering.light;
    bool counts = bl_differentiating() ? (f->pdf > 0) | bl_is_nonzero(f->value) : bl_is_nonzero(part);
    return (v->lit.sample.pdf > 0) & counts;
}

/* Off the surface, to the side of `direction`. */
static inline bl_vec3 bl_offset(const bl_vertex *v, bl_vec3 direction) {
    return v->hit.n * copysignf(v->clearance, bl_dot(v->hit.n, direction));
}

static inline bl_ray bl_ray_from(const bl_vertex *v, bl_vec3 direction) {
    return (bl_ray){v->hit.p + bl_offset(v, direction), direction, INFINITY};
}

static inline bl_ray bl_shadow_ray(const bl_vertex *v, bool wanted) {
    const bl_light *light = &v->lit.sample.light;
    bl_vec3 offset = bl_offset(v, light->direction);
    bool far = light->distance == INFINITY;
    return (bl_ray){v->hit.p + offset, far ? light->direction : light->direction * light->distance - offset,
                    !wanted ? 0
                    : far   ? INFINITY
                            : 1 - BL_SHADOW_EPSILON};
}
