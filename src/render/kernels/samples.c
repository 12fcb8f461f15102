/* One sample of the picture, from the film to the integrator and back, in kernel C. */
#include "render/tables.h"

void add(float *sum, float value) BL_NAMED("bl.accumulate");

typedef struct sample {
    int32_t x, y; /* in the tile */
    bl_vec2 inside;
    bl_random random;
} sample;

/* The pixels that a sample reaches along one axis: the first of them in the tile with its margin, and how
 * far past that one's centre the sample lies. */
typedef struct reach {
    int32_t first;
    float distance;
} reach;

/* Vectors have no integer division, and a job's numbers are small enough for this to be exact. */
static int32_t quotient(int32_t a, uint32_t b) { return (int32_t)(((float)a + 0.5f) * (1 / (float)b)); }

/* The random numbers depend only on the seed, the pixel and the sample's number. */
static sample place_sample(const bl_job *job, int32_t path) {
    int32_t pixel = quotient(path, job->samples), y = quotient(pixel, job->width);
    sample s = {.x = pixel - y * (int32_t)job->width, .y = y};
    uint32_t number = job->first_sample + (uint32_t)(path - pixel * (int32_t)job->samples);
    uint32_t row = bl_hash((uint32_t)(job->y + s.y) + job->seed[0], job->seed[1]);
    s.random.stream = bl_hash((uint32_t)(job->x + s.x) + row, job->seed[0]);
    s.random.counter = bl_hash(number + s.random.stream, row);
    s.inside = bl_next2(&s.random);
    return s;
}

static bl_ray first_ray(const bl_job *job, const sample *s) {
    bl_vec2 pixel = {(float)(job->x + s->x), (float)(job->y + s->y)};
    return bl_sensor_ray(bl_sensor_of(BL_GIVEN),
                         (pixel + s->inside) * (bl_vec2){job->pixel_size[0], job->pixel_size[1]}, 0)
        .ray;
}

static reach reach_of(const bl_job *job, int32_t pixel, float inside) {
    float first = floorf(inside + (0.5f - job->filter_radius));
    return (reach){pixel + (int32_t)job->margin + (int32_t)first, inside - 0.5f - first};
}

static float weight_at(reach x, reach y, int32_t i, int32_t j) {
    return bl_filter_eval(bl_filter_of(BL_GIVEN), x.distance - (float)i) *
           bl_filter_eval(bl_filter_of(BL_GIVEN), y.distance - (float)j);
}

static void splat(const bl_job *job, const sample *s, const float *values, int32_t channels) {
    int32_t footprint = (int32_t)bl_scene_facts().footprint, stride = BL_TILE_SIZE + 2 * (int32_t)job->margin;
    reach x = reach_of(job, s->x, s->inside.x), y = reach_of(job, s->y, s->inside.y);
    for (int32_t j = 0; j < footprint; j++)
        for (int32_t i = 0; i < footprint; i++) {
            float weight = weight_at(x, y, i, j);
            int32_t pixel = (y.first + j) * stride + x.first + i;
            for (int32_t c = 0; c < channels; c++)
                add(&BL_WRITE(float, TILE)[pixel * channels + c], weight * values[c]);
        }
}

/* A tile's channels are the weight, the colour and any alpha. */
void render(int32_t path) BL_NAMED("render");
void render(int32_t path) {
    const bl_job *job = BL_READ(bl_job, JOB);
    sample s = place_sample(job, path);
    bl_estimate e = bl_integrator_sample(bl_integrator_of(BL_GIVEN), first_ray(job, &s), s.random);
    const float values[] = {1, e.radiance.x, e.radiance.y, e.radiance.z, e.alpha};
    splat(job, &s, values, bl_scene_facts().has_alpha ? 5 : 4);
}

/* A pixel is a weighted mean, so its gradient first needs the sum of the same samples' weights. */
void weigh(int32_t path) BL_NAMED("weigh");
void weigh(int32_t path) {
    const bl_job *job = BL_READ(bl_job, JOB);
    sample s = place_sample(job, path);
    const float one = 1;
    splat(job, &s, &one, 1);
}

/* The adjoint has been divided by those sums. */
void differentiate(int32_t path) BL_NAMED("differentiate");
void differentiate(int32_t path) {
    const bl_job *job = BL_READ(bl_job, JOB);
    sample s = place_sample(job, path);
    int32_t footprint = (int32_t)bl_scene_facts().footprint;
    reach x = reach_of(job, s.x, s.inside.x), y = reach_of(job, s.y, s.inside.y);
    bl_spectrum adjoint = 0;
    for (int32_t j = 0; j < footprint; j++)
        for (int32_t i = 0; i < footprint; i++) {
            int32_t pixel =
                (int32_t)job->adjoint_start + (y.first + j) * (int32_t)job->adjoint_stride + x.first + i;
            adjoint += bl_vec3_of(BL_READ(bl_float3, ADJOINT)[pixel]) * weight_at(x, y, i, j);
        }
    bl_integrator_backward(bl_integrator_of(BL_GIVEN), first_ray(job, &s), s.random, adjoint);
}
