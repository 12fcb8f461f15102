/* Follows light from the emitters, and joins each vertex to the sensor (Dutré, Lafortune and Willems 1993).
 * The lights that the sensor sees directly, and alpha, come from rays of its own. */
#include "plugins/integrators/path.h"

#define FIELDS(X) BL_PATH_FIELDS(X, -1)
BL_RECORD(ptracer, FIELDS);

BL_METHOD(bl_estimate, sample, ptracer m, bl_ray ray, bl_random random) {
    (void)random;
    bl_vertex v = bl_unset_vertex();
    bl_find_vertex(&v, ray);
    bl_estimate e = {.alpha = v.found};
    if (bl_glows(&v) & !m.hide_emitters & (m.max_depth != 0))
        e.radiance = bl_meet_light(&v, ray.origin).radiance;
    return e;
}

/* Shading normals make a BSDF differ from its adjoint by this factor (Veach 1997, section 5.3). It is 0 where
 * they would let light through the surface. */
static float adjoint_factor(const bl_hit *hit, bl_vec3 wo) {
    bl_vec3 n = bl_to_local(&hit->frame, hit->n);
    float in = bl_dot(n, hit->wi), out = bl_dot(n, wo);
    return bl_min(in * hit->wi.z, out * wo.z) > 0 ? hit->wi.z * out / (in * wo.z) : 0;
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
    float onward = adjoint_factor(&v->hit, v->scattering.next.wo);
    v->scattering.next.weight *= onward;
    return (bl_responses){r.light * v->lit.radiance * adjoint_factor(&v->hit, v->wo), r.next * onward};
}

BL_METHOD(void, spread, ptracer m, bl_random random) {
    bl_light_choice lamp = bl_scene_choose_light(bl_next2(&random));
    bl_vec2 place = bl_next2(&random), direction = bl_next2(&random);
    bl_emitted_ray emitted = bl_emitter_emit(lamp.emitter, place, direction);
    bl_spectrum carried = emitted.weight * (1 / lamp.chance);
    bl_path path = bl_path_begin(bl_detach_ray(emitted.ray), random);
    if (!BL_HAS(lamp.emitter) || !(bl_differentiating() || bl_is_nonzero(carried))) path.ray.limit = 0;
    for (bool alive = true; alive;) {
        bl_vertex v = bl_unset_vertex();
        bl_find_vertex(&v, path.ray);
        bool scatters = v.found & bl_may_scatter(&path, m.max_depth);
        bl_responses r = {0};
        if (scatters) r = scatter(&v, path.random);
        path.random = bl_random_after(path.random, 2 + BL_SCATTER_DIMENSIONS);
        bl_spectrum seen = carried * r.light;
        bool wanted = scatters && bl_lit_counts(&v, seen) && bl_film_reaches(v.lit.sample.light.uv);
        path.ray = bl_ray_from(&v, bl_to_world(&v.hit.frame, v.scattering.next.wo));
        alive = scatters & bl_survives(&path, &v.scattering.next, m.rr_depth, bl_next(&path.random));
        alive &= bl_may_scatter(&path, m.max_depth);
        carried *= r.next * (1 / path.survival);
        if (wanted & !bl_scene_occluded(bl_shadow_ray(&v, wanted))) bl_film_add(v.lit.sample.light.uv, seen);
    }
}

static void configure(bl_object *object, bl_reading *r) {
    bl_integrator_configure(object, r);
    object->flags = BL_INTEGRATOR_SPREADS;
}

BL_PLUGIN(integrator, ptracer, .doc = "Traces light from the emitters to the sensor",
          .also = BL_INTEGRATOR_ALSO, .configure = configure);
