/* Paths from the lights, which may end anywhere on the film, in kernel C. Their tile is as large as the
 * film's sums, and the compiler differentiates the additions to it. */
#include "render/kernels/sample.h"

float *bl_dual(float *primal, float *shadow) BL_NAMED("bl.op.dual");
void bl_integrator_spread_forward(bl_integrator integrator, bl_random random)
    BL_NAMED("forward.integrator.spread");

bl_sensor bl_film_sensor(void) { return bl_sensor_of(BL_GIVEN); }

/* In pixels, from the corner of the sums. */
static bl_vec2 place_of(bl_vec2 position) {
    const bl_job *job = bl_this_job();
    return position / (bl_vec2){job->pixel_size[0], job->pixel_size[1]} -
           (bl_vec2){(float)job->sums.x, (float)job->sums.y};
}

bool bl_film_reaches(bl_vec2 position) {
    bl_vec2 p = place_of(position);
    const bl_rectangle *sums = &bl_this_job()->sums;
    return (p.x > 0) & (p.y > 0) & (p.x < (float)sums->width) & (p.y < (float)sums->height);
}

/* The same sample, with a footprint that is moved to lie within the sums. What it leaves out is in their
 * margin.
 */
static bl_reach kept_within(bl_reach reach, int32_t footprint, uint32_t size) {
    int32_t first = BL_MAX(BL_MIN(reach.first, (int32_t)size - footprint), 0);
    return (bl_reach){first, reach.distance + (float)(reach.first - first)};
}

/* The weights of each splat add up to 1. The channel of the weights is left to the driver, and gets zeros so
 * that a row of pixels is one access. */
void bl_film_add(bl_vec2 position, bl_spectrum value) {
    const bl_rectangle *sums = &bl_this_job()->sums;
    float *tile = bl_dual(BL_WRITE(float, TILE), BL_WRITE(float, SHADOW));
    if (!bl_scene_facts().moves) position = (bl_vec2){bl_detach(position.x), bl_detach(position.y)};
    bl_vec2 p = place_of(position);
    bl_reach x = bl_reach_of(0, p.x), y = bl_reach_of(0, p.y);
    int32_t footprint = bl_footprint();
    float across[BL_WIDEST_FOOTPRINT], down[BL_WIDEST_FOOTPRINT];
    float total = bl_weigh_row(across, footprint, x) * bl_weigh_row(down, footprint, y);
    bl_vec3 colour = bl_rgb_of(value * bl_wavelength_weights()) * (total != 0 ? 1 / total : 0);
    x = kept_within(x, footprint, sums->width), y = kept_within(y, footprint, sums->height);
    bl_weigh_row(across, footprint, x), bl_weigh_row(down, footprint, y);
    for (int32_t j = 0; j < footprint; j++)
        for (int32_t i = 0; i < footprint; i++) {
            bl_vec3 part = colour * (across[i] * down[j]);
            float *pixel = tile + ((y.first + j) * (int32_t)sums->width + x.first + i) * 4;
            bl_accumulate(pixel, 0), bl_accumulate(pixel + 1, part.x);
            bl_accumulate(pixel + 2, part.y), bl_accumulate(pixel + 3, part.z);
        }
}

static bl_random begin(int32_t path) {
    bl_random random = bl_random_of_path(path);
    bl_begin_wavelengths(random);
    return random;
}

BL_KERNEL_OF_PATH(spread) { bl_integrator_spread(bl_integrator_of(BL_GIVEN), begin(path)); }

BL_KERNEL_OF_PATH(spread_forward) { bl_integrator_spread_forward(bl_integrator_of(BL_GIVEN), begin(path)); }

BL_KERNEL_OF_PATH(spread_backward) { bl_integrator_spread_backward(bl_integrator_of(BL_GIVEN), begin(path)); }
