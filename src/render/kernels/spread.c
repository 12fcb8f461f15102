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

/* The weights of each splat add up to 1. The channel of the weights is left to the driver. */
void bl_film_add(bl_vec2 position, bl_spectrum value) {
    bl_vec3 colour = bl_rgb_of(value * bl_wavelength_weights());
    const bl_rectangle *sums = &bl_this_job()->sums;
    float *tile = bl_dual(BL_WRITE(float, TILE), BL_WRITE(float, SHADOW));
    if (!bl_scene_facts().moves) position = (bl_vec2){bl_detach(position.x), bl_detach(position.y)};
    bl_vec2 p = place_of(position);
    bl_reach x = bl_reach_of(0, p.x), y = bl_reach_of(0, p.y);
    int32_t footprint = bl_footprint();
    float across[BL_WIDEST_FOOTPRINT], down[BL_WIDEST_FOOTPRINT];
    float total = bl_weigh_row(across, footprint, x) * bl_weigh_row(down, footprint, y),
          scale = total != 0 ? 1 / total : 0;
    for (int32_t j = 0; j < footprint; j++)
        for (int32_t i = 0; i < footprint; i++) {
            uint32_t column = (uint32_t)(x.first + i), row = (uint32_t)(y.first + j);
            if ((column >= sums->width) | (row >= sums->height)) continue;
            bl_vec3 part = colour * (across[i] * down[j] * scale);
            float *pixel = tile + (row * sums->width + column) * 4;
            bl_accumulate(pixel + 1, part.x), bl_accumulate(pixel + 2, part.y),
                bl_accumulate(pixel + 3, part.z);
        }
}

static bl_random begin(int32_t path) {
    bl_random random = bl_random_of_path(path);
    bl_begin_wavelengths(&random);
    return random;
}

BL_KERNEL_OF_PATH(spread) { bl_integrator_spread(bl_integrator_of(BL_GIVEN), begin(path)); }

BL_KERNEL_OF_PATH(spread_forward) { bl_integrator_spread_forward(bl_integrator_of(BL_GIVEN), begin(path)); }

BL_KERNEL_OF_PATH(spread_backward) { bl_integrator_spread_backward(bl_integrator_of(BL_GIVEN), begin(path)); }
