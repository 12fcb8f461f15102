/* One stop of a path again, with its derivatives by geometry, in kernel C. See integrators/stop.h. */
#include "plugins/integrators/stop.h"
#include "render/tables.h"

/* The lamp, or the sensor, as the stop sees it. */
typedef struct partner {
    bl_light light;
    bl_spectrum value;
} partner;

static partner find_lamp(bl_vec3 from, bl_random random) {
    bl_emitter lamp = bl_scene_choose_light(bl_next2(&random)).emitter;
    bl_glued_light glued = bl_emitter_glue(lamp, from, bl_next2(&random));
    return (partner){glued.light, bl_emitter_eval(lamp, glued.light) * glued.factor};
}

static partner find_sensor(bl_vec3 from, bl_random random) {
    bl_sighting sighting = bl_sensor_sight(bl_film_sensor(), from, bl_next2(&random));
    return (partner){sighting.sample.light, sighting.weight};
}

/* Where the next ray points if it leaves by a smooth lobe. */
static bl_link link_to(const bl_stop *next, bl_vec3 from) {
    if (next->contact.body == BL_NONE) return (bl_link){next->flow.direction, .factor = 1};
    bl_patch patch =
        bl_scene_glued((bl_ray){next->flow.origin, next->flow.direction, INFINITY}, next->contact);
    bl_link link = bl_link_to(&patch, bl_moved3(next->flow.origin, from));
    return (bl_link){bl_moved3(next->flow.direction, link.direction), .factor = link.factor};
}

static bl_passage scatter(bl_spot spot, bl_spectrum carried, const bl_stop *here, const bl_stop *next,
                          bl_random random, bool from_light) {
    bl_hit *hit = &spot.hit;
    bool lit = here->lit_share != 0, goes_on = here->next_share != 0;
    partner other = {.light.direction = hit->frame.n};
    if (lit) other = from_light ? find_sensor(hit->p, random) : find_lamp(hit->p, random);
    bl_link link = {hit->frame.n, .factor = 1};
    if (goes_on) link = link_to(next, hit->p);
    bl_vec3 wo = bl_to_local(&hit->frame, other.light.direction);
    bl_vec3 along = bl_to_local(&hit->frame, link.direction);
    random = bl_random_after(random, from_light ? BL_SIGHT_DIMENSIONS : BL_LIGHT_DIMENSIONS);
    hit->lobes.from_light = from_light;
    bl_deflection f = bl_bsdf_deflect(spot.body.bsdf, *hit, wo, along, bl_next3(&random));
    if (from_light) {
        f.light *= bl_adjoint_factor(hit, wo);
        f.next *= bl_adjoint_factor(hit, f.delta ? f.wo : along);
    }
    bl_passage out = {0};
    if (lit) out.radiance = carried * f.light * other.value * here->lit_share;
    if (lit & from_light) bl_film_add(other.light.uv, out.radiance), out.radiance = 0;
    if (goes_on)
        out.onward = (bl_flow){hit->p, f.delta ? bl_to_world(&hit->frame, f.wo) : link.direction,
                               carried * f.next * (here->next_share * (f.delta ? 1 : link.factor))};
    return out;
}

bl_passage bl_pass_stop(bl_flow flow, bl_stop here, bl_stop next, bl_random random, uint32_t from_light) {
    here = bl_detach_stop(here), next = bl_detach_stop(next);
    bl_ray ray = {bl_moved3(here.flow.origin, flow.origin), bl_moved3(here.flow.direction, flow.direction),
                  INFINITY};
    bl_spectrum carried = bl_moved_spectrum(here.flow.carried, flow.carried);
    bool emits = !from_light & (here.met_share != 0),
         scatters = (here.lit_share != 0) | (here.next_share != 0);
    bl_emitter glowing = bl_scene_environment().emitter;
    bl_light met = bl_far_light(ray.direction);
    bl_passage out = {0};
    if ((here.contact.body != BL_NONE) & (emits | scatters)) {
        bl_spot spot = bl_scene_sliding(ray, here.contact);
        glowing = spot.body.light.emitter;
        met = bl_light_met(ray, spot.hit);
        random = bl_random_after(random, here.dimension - random.dimension);
        if (scatters) out = scatter(spot, carried, &here, &next, random, from_light);
    }
    if (emits) out.radiance += carried * here.met_share * bl_emitter_eval(glowing, met);
    return out;
}

/* Every pixel of the film sends as many paths, so each can take its own patch of the lamp. Then a job's rays
 * stay near each other, which suits the caches, and they cover the lamp more evenly. */
static bl_vec2 in_own_patch(bl_vec2 u, bl_uint2 pixel) {
    const float *size = BL_READ(bl_job, JOB)->pixel_size;
    return (bl_vec2){bl_min(((float)(int32_t)pixel.x + u.x) * size[0], 0x1.fffffep-1f),
                     bl_min(((float)(int32_t)pixel.y + u.y) * size[1], 0x1.fffffep-1f)};
}

bl_flow bl_launch_light(bl_random random) {
    bl_light_choice lamp = bl_scene_choose_light(bl_next2(&random));
    bl_vec2 place = in_own_patch(bl_next2(&random), random.pixel), direction = bl_next2(&random);
    bl_emitted_ray emitted = bl_emitter_emit(lamp.emitter, place, direction);
    return (bl_flow){emitted.ray.origin, emitted.ray.direction, emitted.weight * (1 / lamp.chance)};
}
