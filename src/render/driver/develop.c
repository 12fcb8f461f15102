#include "render/driver/develop.h"

#include "render/driver/pixels.h"

/* Some rows of the crop window. The CPU takes few at a time, which stay in its cache for all the channels. */
typedef struct band {
    size_t first, height;
} band;

enum { BAND_HEIGHT = 4, PIXELS_WORTH_THREADS = 1 << 14 };

static size_t band_height(bl_developer d) {
    return d.device == BL_DEVICE_CPU ? BAND_HEIGHT : d.film->crop.height;
}

static band band_at(bl_developer d, size_t number) {
    size_t first = number * band_height(d);
    return (band){first, BL_MIN(d.film->crop.height - first, band_height(d))};
}

static bl_status for_each_band(bl_developer d, bl_task_fn *task, void *user) {
    bl_pool *pool = bl_area(d.film->crop) >= PIXELS_WORTH_THREADS ? d.pool : NULL;
    return bl_pool_run(pool, (d.film->crop.height - 1) / band_height(d) + 1, task, user);
}

/* The numbers have that size. */
static bl_pixels in_picture(const void *data, size_t size, bl_developer d, band b, size_t channels,
                            size_t channel) {
    size_t row = d.film->crop.width * channels;
    return (bl_pixels){(const char *)data + (b.first * row + channel) * size, channels, row, 1};
}

static bl_pixels in_sums(const void *data, size_t size, bl_developer d, band b, size_t channels,
                         size_t channel) {
    return (bl_pixels){(const char *)data + (bl_film_row(d.film, b.first) * channels + channel) * size,
                       channels, d.film->sums.width * channels, channels - channel};
}

static uint32_t channel_of(const bl_layer *layer, uint32_t value) {
    return 1 + (uint32_t)__builtin_popcount(layer->values & ((1U << value) - 1));
}

typedef struct developing {
    void *pixels;
    size_t size;
    bl_developer d;
    const bl_mixture *mixture;
    void *const *sums;
} developing;

static bl_status develop_band(void *user, size_t number, uint32_t worker) {
    (void)worker;
    const developing *job = user;
    bl_developer d = job->d;
    band b = band_at(d, number);
    size_t size = job->size, channels = job->mixture->channels,
           row_bytes = d.film->crop.width * channels * size;
    BL_TRY(bl_clear_on(d.device, (char *)job->pixels + b.first * row_bytes, b.height * row_bytes));
    for (uint32_t i = 0; i < job->mixture->ingredients.count; i++) {
        bl_ingredient in = job->mixture->ingredients.items[i];
        const bl_layer *layer = &d.layers->list.items[in.layer];
        bl_pixel_task task = {size == sizeof(float) ? BL_PIXELS_add_mean : BL_PIXELS_add_precise_mean,
                              d.film->crop.width,
                              b.height,
                              in_picture(job->pixels, size, d, b, channels, in.channel),
                              in_sums(job->sums[in.layer], size, d, b, bl_layer_channels(layer), 0),
                              .n = channel_of(layer, in.value),
                              .x = in.factor};
        BL_TRY(bl_pixels_run(d.device, &task));
    }
    return BL_OK;
}

bl_status bl_develop(float *pixels, bl_developer d, const bl_mixture *mixture, float *const *sums) {
    return for_each_band(d, develop_band,
                         &(developing){pixels, sizeof *pixels, d, mixture, (void *const *)sums});
}

bl_status bl_develop_precisely(double *pixels, bl_developer d, double *const *sums) {
    developing job = {pixels, sizeof *pixels, d, &d.layers->picture, (void *const *)sums};
    return for_each_band(d, develop_band, &job);
}

typedef struct undeveloping {
    float *sums;
    bl_developer d;
    uint32_t layer;
    const float *adjoint, *weights;
} undeveloping;

static bl_status develop_band_backward(void *user, size_t number, uint32_t worker) {
    (void)worker;
    const undeveloping *job = user;
    bl_developer d = job->d;
    band b = band_at(d, number);
    const bl_mixture *mixture = &d.layers->picture;
    const bl_layer *own = &d.layers->list.items[job->layer];
    for (uint32_t i = 0; i < mixture->ingredients.count; i++) {
        bl_ingredient in = mixture->ingredients.items[i];
        if (in.layer != job->layer) continue;
        bl_pixel_task task = {
            job->weights ? BL_PIXELS_add_divided : BL_PIXELS_add_scaled,
            d.film->crop.width,
            b.height,
            in_sums(job->sums, sizeof(float), d, b, bl_layer_channels(own), channel_of(own, in.value)),
            in_picture(job->adjoint, sizeof(float), d, b, mixture->channels, in.channel),
            .x = in.factor};
        if (job->weights) task.other = in_sums(job->weights, sizeof(float), d, b, 1, 0);
        BL_TRY(bl_pixels_run(d.device, &task));
    }
    return BL_OK;
}

bl_status bl_develop_backward(float *sums, bl_developer d, uint32_t layer, const float *adjoint,
                              const float *weights) {
    return for_each_band(d, develop_band_backward, &(undeveloping){sums, d, layer, adjoint, weights});
}
