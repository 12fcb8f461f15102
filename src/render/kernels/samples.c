/* One sample of the picture, from the film to the integrator and back, in kernel C. */
#include "render/kernels/sample.h"

#include <string.h>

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
    s.sensed.weight *= bl_begin_wavelengths(&s.random);
    return s;
}

bl_ray bl_film_ray(bl_random random, bl_vec2 shift) {
    if (!bl_scene_facts().values) return (bl_ray){0};
    return begin(bl_random_after(random, -random.dimension), shift).sensed.ray;
}

bool bl_differentiating(void) { return bl_scene_facts().differentiates; }

/* --- A pixel's sums are the weight, and then those of an estimate's values that the film keeps. --- */

static int32_t channel_count(void) { return 1 + __builtin_popcount(bl_scene_facts().values); }

/* Two loops, as the compiler unrolls only short ones. */
static void move_channels(float *values, float *channels, bool to_values) {
    int32_t channel = 1;
    for (int32_t row = 0; row < BL_VALUE_COUNT / 8; row++)
        for (int32_t column = 0; column < 8; column++) {
            int32_t k = row * 8 + column;
            if (!(bl_scene_facts().values >> k & 1)) continue;
            if (to_values) values[k] = channels[channel++];
            else channels[channel++] = values[k];
        }
}

static void pack(float *channels, const bl_estimate *e, bl_spectrum weight) {
    bl_vec3 colour = bl_rgb_of(e->radiance * weight);
    float values[BL_VALUE_COUNT] = {colour.x, colour.y, colour.z, e->alpha};
    memcpy(values + BL_VALUE_EXTRAS, e->extras, sizeof e->extras);
    channels[0] = 1;
    move_channels(values, channels, false);
}

static bl_estimate unpack(float *channels, bl_spectrum weight) {
    float values[BL_VALUE_COUNT] = {0};
    move_channels(values, channels, true);
    bl_spectrum adjoint = bl_rgb_adjoint((bl_vec3){values[0], values[1], values[2]});
    bl_estimate e = {.radiance = bl_counted(adjoint * weight), .alpha = values[3]};
    memcpy(e.extras, values + BL_VALUE_EXTRAS, sizeof e.extras);
    return e;
}

static void splat(const sample *s, const float *channels, int32_t count) {
    const bl_job *job = bl_this_job();
    int32_t margin = (int32_t)job->margin, stride = BL_TILE_SIZE + 2 * margin;
    bl_reach x = bl_reach_of((int32_t)s->random.pixel.x + (margin - job->x), s->inside.x);
    bl_reach y = bl_reach_of((int32_t)s->random.pixel.y + (margin - job->y), s->inside.y);
    int32_t footprint = bl_footprint();
    float across[BL_WIDEST_FOOTPRINT], down[BL_WIDEST_FOOTPRINT];
    bl_weigh_row(across, footprint, x), bl_weigh_row(down, footprint, y);
    for (int32_t j = 0; j < footprint; j++)
        for (int32_t i = 0; i < footprint; i++) {
            float weight = across[i] * down[j];
            int32_t pixel = (y.first + j) * stride + x.first + i;
            for (int32_t c = 0; c < count; c++)
                bl_accumulate(&BL_WRITE(float, TILE)[pixel * count + c], weight * channels[c]);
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
    pack(channels, &e, s->sensed.weight);
    splat(s, channels, channel_count());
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
    collect(channels, &s, channel_count());
    bl_integrator_backward(bl_integrator_of(BL_GIVEN), s.sensed.ray, s.random,
                           unpack(channels, s.sensed.weight));
}
