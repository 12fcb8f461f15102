/* One sample of the picture, from the film to the integrator and back, in kernel C. */
#include "render/kernels/channels.h"

typedef struct sample {
    bl_random random;
    bl_vec2 inside; /* its pixel */
    bl_sensed_ray sensed;
} sample;

static sample begin(bl_random random, bl_vec2 shift) {
    const bl_job *job = bl_this_job();
    sample s = {.random = random};
    s.inside = bl_next2(&s.random);
    bl_vec2 pixel = {(float)(int32_t)random.pixel.x, (float)(int32_t)random.pixel.y};
    bl_vec2 position = (pixel + (s.inside + shift)) * (bl_vec2){job->pixel_size[0], job->pixel_size[1]};
    s.sensed = bl_sensor_ray(bl_sensor_of(BL_GIVEN), position, bl_next2(&s.random));
    return s;
}

static sample place(int32_t path) {
    sample s = begin(bl_random_of_path(path), -0.0f);
    s.sensed.weight *= bl_begin_wavelengths(s.random);
    return s;
}

bl_ray bl_film_ray(bl_random random, bl_vec2 shift) {
    if (!bl_scene_facts().values) return (bl_ray){0};
    return bl_detach_ray(begin(bl_random_after(random, -random.dimension), shift).sensed.ray);
}

bool bl_differentiating(void) { return bl_scene_facts().differentiates; }

/* The compiler unrolls only short loops, and an array that is left would keep the kernel from being cut. */
enum { RUN = (1 + BL_VALUE_COUNT) / 3 };
_Static_assert(3 * RUN == 1 + BL_VALUE_COUNT, "three runs have every channel");

static void add_run(int32_t pixel, float weight, const float *channels, int32_t first, int32_t count) {
    int32_t end = first + RUN < count ? first + RUN : count;
    for (int32_t c = first; c < end; c++)
        bl_accumulate(&BL_WRITE(float, TILE)[pixel * count + c], weight * channels[c]);
}

static void splat(const sample *s, const float *channels, int32_t count) {
    const bl_job *job = bl_this_job();
    int32_t margin = (int32_t)job->margin;
    int32_t stride = bl_scene_facts().on_card ? (int32_t)job->sums.width : BL_TILE_SIZE + 2 * margin;
    bl_reach x = bl_reach_of((int32_t)s->random.pixel.x + (margin - job->x), s->inside.x);
    bl_reach y = bl_reach_of((int32_t)s->random.pixel.y + (margin - job->y), s->inside.y);
    int32_t footprint = bl_footprint();
    float across[BL_WIDEST_FOOTPRINT], down[BL_WIDEST_FOOTPRINT];
    bl_weigh_row(across, footprint, x), bl_weigh_row(down, footprint, y);
    for (int32_t j = 0; j < footprint; j++)
        for (int32_t i = 0; i < footprint; i++) {
            float weight = across[i] * down[j];
            int32_t pixel = (y.first + j) * stride + x.first + i;
            add_run(pixel, weight, channels, 0, count);
            if (count > RUN) add_run(pixel, weight, channels, RUN, count);
            if (count > 2 * RUN) add_run(pixel, weight, channels, 2 * RUN, count);
        }
}

/* The transpose of that. */
static void collect(float *channels, const sample *s, int32_t count) {
    const bl_job *job = bl_this_job();
    bl_reach x = bl_reach_of((int32_t)s->random.pixel.x - job->sums.x, s->inside.x);
    bl_reach y = bl_reach_of((int32_t)s->random.pixel.y - job->sums.y, s->inside.y);
    int32_t footprint = bl_footprint();
    float across[BL_WIDEST_FOOTPRINT], down[BL_WIDEST_FOOTPRINT];
    bl_weigh_row(across, footprint, x), bl_weigh_row(down, footprint, y);
    for (int32_t j = 0; j < footprint; j++)
        for (int32_t i = 0; i < footprint; i++) {
            float weight = across[i] * down[j];
            int32_t pixel = (y.first + j) * (int32_t)job->sums.width + x.first + i;
            for (int32_t c = 1; c < count; c++)
                channels[c] += weight * BL_READ(float, SHADOW)[pixel * count + c];
        }
}

static void deliver(const sample *s, bl_estimate e) {
    float channels[1 + BL_VALUE_COUNT];
    bl_pack_channels(channels, &e, s->sensed.weight);
    splat(s, channels, bl_sum_count());
}

/* --- The kernels --- */

BL_KERNEL_OF_PATH(render) {
    sample s = place(path);
    deliver(&s, bl_integrator_sample(bl_integrator_of(BL_GIVEN), s.sensed.ray, s.random));
}

BL_KERNEL_OF_PATH(render_forward) {
    sample s = place(path);
    deliver(&s, bl_integrator_sample_forward(bl_integrator_of(BL_GIVEN), s.sensed.ray, s.random).tangent);
}

/* A pixel is a weighted mean, so its gradient first needs the sum of the same samples' weights. */
BL_KERNEL_OF_PATH(weigh) {
    sample s = place(path);
    const float one = 1;
    splat(&s, &one, 1);
}

/* The adjoint has been divided by those sums. */
BL_KERNEL_OF_PATH(render_backward) {
    sample s = place(path);
    float channels[1 + BL_VALUE_COUNT] = {0};
    collect(channels, &s, bl_sum_count());
    bl_integrator integrator = bl_integrator_of(BL_GIVEN);
    bl_estimate adjoint = bl_unpack_channels(channels, s.sensed.weight);
    if (bl_polarised()) bl_integrator_sample_backward(integrator, s.sensed.ray, s.random, adjoint);
    else bl_integrator_backward(integrator, s.sensed.ray, s.random, adjoint);
}
