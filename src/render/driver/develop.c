#include "render/driver/develop.h"

#include "render/driver/pixels.h"

/* Some rows of the crop window. The CPU takes few at a time, which stay in its cache for all the channels. */
typedef struct band {
    size_t first, height;
} band;

static band band_at(bl_developer d, size_t first) {
    size_t left = d.film->crop.height - first;
    return (band){first, d.device == BL_DEVICE_CPU ? BL_MIN(left, 4) : left};
}

#define EACH_BAND(b, d) for (band b = band_at(d, 0); (b).height; (b) = band_at(d, (b).first + (b).height))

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

static bl_status develop(void *pixels, size_t size, bl_developer d, const bl_mixture *mixture,
                         void *const *sums) {
    size_t row_bytes = (size_t)d.film->crop.width * mixture->channels * size;
    EACH_BAND(b, d) {
        BL_TRY(bl_clear_on(d.device, (char *)pixels + b.first * row_bytes, b.height * row_bytes));
        for (uint32_t i = 0; i < mixture->ingredients.count; i++) {
            bl_ingredient in = mixture->ingredients.items[i];
            const bl_layer *layer = &d.layers->list.items[in.layer];
            bl_pixel_task task = {size == sizeof(float) ? BL_PIXELS_add_mean : BL_PIXELS_add_precise_mean,
                                  d.film->crop.width,
                                  b.height,
                                  in_picture(pixels, size, d, b, mixture->channels, in.channel),
                                  in_sums(sums[in.layer], size, d, b, bl_layer_channels(layer), 0),
                                  .n = channel_of(layer, in.value),
                                  .x = in.factor};
            BL_TRY(bl_pixels_run(d.device, &task));
        }
    }
    return BL_OK;
}

bl_status bl_develop(float *pixels, bl_developer d, const bl_mixture *mixture, float *const *sums) {
    return develop(pixels, sizeof *pixels, d, mixture, (void *const *)sums);
}

bl_status bl_develop_precisely(double *pixels, bl_developer d, double *const *sums) {
    return develop(pixels, sizeof *pixels, d, &d.layers->picture, (void *const *)sums);
}

bl_status bl_develop_backward(float *sums, bl_developer d, uint32_t layer, const float *adjoint,
                              const float *weights) {
    const bl_mixture *mixture = &d.layers->picture;
    const bl_layer *own = &d.layers->list.items[layer];
    EACH_BAND(b, d)
    for (uint32_t i = 0; i < mixture->ingredients.count; i++) {
        bl_ingredient in = mixture->ingredients.items[i];
        if (in.layer != layer) continue;
        bl_pixel_task task = {
            weights ? BL_PIXELS_add_divided : BL_PIXELS_add_scaled,
            d.film->crop.width,
            b.height,
            in_sums(sums, sizeof(float), d, b, bl_layer_channels(own), channel_of(own, in.value)),
            in_picture(adjoint, sizeof(float), d, b, mixture->channels, in.channel),
            .x = in.factor};
        if (weights) task.other = in_sums(weights, sizeof(float), d, b, 1, 0);
        BL_TRY(bl_pixels_run(d.device, &task));
    }
    return BL_OK;
}
