#include "plugins/integrators/boundary.h"
#include "render/entries/entry.h"
#include "render/entries/sequence.h"

/* Its radiance takes four results, so that alpha and the extras lie one past their BL_VALUE_ numbers. */
BL_ENTRY(bl_estimate, sample, uint32_t integrator, uint32_t sampler, bl_sequence_place place, bl_ray ray) {
    return bl_integrator_sample(bl_integrator_of(integrator), ray,
                                bl_random_at(bl_sampler_of(sampler), place));
}

BL_ENTRY(bl_estimate, sample_within, uint32_t integrator, uint32_t sampler, bl_sequence_place place,
         bl_ray ray, uint32_t medium) {
    return bl_integrator_sample_within(bl_integrator_of(integrator), ray,
                                       bl_random_at(bl_sampler_of(sampler), place), bl_medium_of(medium));
}
