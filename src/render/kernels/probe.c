/* What the integrator gives along each of a list of rays, in kernel C. */
#include "render/kernels/channels.h"
#include "render/kernels/seen.h"

BL_KERNEL_OF_PATH(probe) {
    const bl_job *job = bl_this_job();
    bl_probe p = BL_WRITE(bl_probe, LIST_1)[path];
    bl_random random =
        bl_random_begin(bl_sampler_of(BL_GIVEN), job->seed, p.pixel, job->all_samples, p.number);
    random = bl_random_after(random, BL_PROBE_DIMENSION);
    bl_spectrum weight = bl_begin_wavelengths(random);
    bl_ray ray = {bl_vec3_of(p.origin), bl_vec3_of(p.direction), p.limit};
    bl_estimate e = bl_integrator_sample(bl_integrator_of(BL_GIVEN), ray, random);
    float channels[1 + BL_VALUE_COUNT];
    bl_pack_channels(channels, &e, weight);
    for (int32_t c = 0; c < bl_sum_count(); c++)
        BL_WRITE(float, LIST_2)[path * bl_sum_count() + c] = channels[c];
}
