/* Comparing pictures with their targets.
 *
 * Every loss descends along weight × (picture - target), with a weight that does not depend on this
 * picture's samples. That is linear in the picture, so its noise averages out. The sign of a noisy
 * difference, L1's textbook derivative, would match the median of the noise instead, and come out too bright.
 * So L1 is reweighted least squares, by each value's miss over the steps before. */
#include "fit/state.h"

#include <math.h>

static const float LUMINANCE[3] = {0.212671f, 0.715160f, 0.072169f}; /* of linear Rec. 709 */
static const float WHITE = 0.9999f;    /* 1, less what decoding may have rounded away */
static const float MISS_UPDATE = 0.2f; /* the newest step's part in the recent miss */

const char *bl_loss_name(bl_loss loss) {
    static const char *const names[BL_LOSS_COUNT] = {"l2", "l1", "relative"};
    return (unsigned)loss < BL_LOSS_COUNT ? names[loss] : NULL;
}

static uint32_t colour_channels(const bl_image *image) { return image->channels < 3 ? 1 : 3; }

/* Channel c of a pixel, or its luminance if colour is compared with grey. */
static float compared_value(const float *pixel, uint32_t c, bool to_grey) {
    return to_grey ? LUMINANCE[0] * pixel[0] + LUMINANCE[1] * pixel[1] + LUMINANCE[2] * pixel[2] : pixel[c];
}

static void check_target(const bl_image *image, const char *name, size_t index, bl_sensor_info sensor) {
    if (!image || image->channels < 1 || image->channels > 4) bl_throw(BL_INVALID, "%s is no picture", name);
    if (image->width != sensor.width || image->height != sensor.height)
        bl_throw(BL_INVALID, "%s is %u x %u pixels, but sensor %zu makes %u x %u", name, image->width,
                 image->height, index, sensor.width, sensor.height);
    for (size_t i = 0; i < bl_value_count(image); i++) {
        size_t pixel = i / image->channels;
        if (!isfinite(image->pixels[i]))
            bl_throw(BL_INVALID, "%s is not finite at pixel (%zu, %zu)", name, pixel % image->width,
                     pixel / image->width);
    }
}

static float *weigh_pixels(bl_fit *fit, const bl_image *image, const char *name, uint32_t compared) {
    size_t pixels = (size_t)image->width * image->height;
    float *weights = BL_NEW(&fit->arena, float, pixels);
    double total = 0;
    for (size_t p = 0; p < pixels; p++) {
        float alpha = image->channels % 2 ? 1 : image->pixels[(p + 1) * image->channels - 1];
        total += weights[p] = BL_MAX(alpha, 0);
    }
    if (total == 0) bl_throw(BL_INVALID, "the alpha of %s masks out every pixel", name);
    total *= (double)compared * (double)fit->view_count;
    for (size_t p = 0; p < pixels; p++) weights[p] = (float)(weights[p] / total);
    return weights;
}

static void copy_target(bl_fit *fit, bl_fit_view *view, const bl_fit_target *target) {
    const bl_image *image = target->image;
    uint32_t channels = view->target.channels;
    float *values = view->target.pixels = BL_NEW(&fit->arena, float, bl_value_count(&view->target));
    double mean = 0;
    for (size_t i = 0; i < bl_value_count(&view->target); i++) {
        const float *pixel = image->pixels + i / channels * image->channels;
        values[i] = compared_value(pixel, i % channels, colour_channels(image) > channels);
        mean += fabsf(values[i]) * view->weights[i / channels] * (double)fit->view_count;
        view->clipped |= target->clipped && values[i] >= WHITE;
    }
    view->brightness = mean > 1e-12 ? (float)mean : 1;
}

static void adopt_target(bl_fit *fit, size_t index, const bl_fit_target *target) {
    bl_sensor_info sensor;
    bl_must(bl_scene_sensor(&sensor, fit->scene, index));
    const char *name = target->name ? target->name : bl_arena_format(&fit->arena, "target %zu", index);
    check_target(target->image, name, index, sensor);

    bl_fit_view *view = &fit->views[index];
    view->adjoint = (bl_image){.width = sensor.width, .height = sensor.height, .channels = sensor.channels};
    view->target = view->adjoint;
    view->target.channels = BL_MIN(colour_channels(&view->adjoint), colour_channels(target->image));
    view->adjoint.pixels = BL_NEW(&fit->arena, float, bl_value_count(&view->adjoint));
    view->weights = weigh_pixels(fit, target->image, name, view->target.channels);
    copy_target(fit, view, target);
    view->remembers = view->clipped || fit->options.loss == BL_LOSS_L1;
    if (view->remembers) view->misses_at = bl_fit_claim(fit, bl_value_count(&view->target));
}

void bl_fit_adopt_targets(bl_fit *fit, const bl_fit_target *targets, size_t count) {
    size_t sensors = bl_scene_sensor_count(fit->scene);
    if (!sensors) bl_throw(BL_INVALID, "the scene has no sensor");
    if (count != sensors)
        bl_throw(BL_INVALID, "a fit needs one target for each sensor: the scene has %zu, and got %zu",
                 sensors, count);
    fit->views = BL_NEW(&fit->arena, bl_fit_view, count);
    fit->view_count = count;
    for (size_t i = 0; i < count; i++) adopt_target(fit, i, &targets[i]);
}

/* What comparing needs, by value: through pointers, each store of a float would reload it all. */
typedef struct comparison {
    bl_loss loss;
    bool clipped, remembers, first_step;
    float dark;
    const float *target, *misses;
    float *next_misses;
} comparison;

/* Notes this step's miss of value i, and returns the average over the steps before, if there are any. */
static float exchange_miss(const comparison *how, size_t i, float miss) {
    float recent = how->first_step ? miss : how->misses[i];
    how->next_misses[i] = recent + MISS_UPDATE * (miss - recent);
    return recent;
}

typedef struct term {
    float loss, slope;
} term;

static term compare_value(const comparison *how, size_t i, float value) {
    float target = how->target[i], error = value - target, recent = 0;
    if (how->remembers) {
        /* Where the target is clipped, only falling short is a miss. */
        bool one_sided = how->clipped && target >= WHITE;
        recent = exchange_miss(how, i, one_sided ? -error : fabsf(error));
        if (one_sided && recent <= 0) return (term){0, 0};
    }
    if (how->loss == BL_LOSS_L2) return (term){error * error, 2 * error};
    if (how->loss == BL_LOSS_L1) return (term){fabsf(error), error / (recent + 0.1f * how->dark)};
    float weight = 1 / (target * target + how->dark * how->dark);
    return (term){weight * error * error, 2 * weight * error};
}

double bl_fit_compare(bl_fit *fit, bl_fit_view *view, const bl_image *picture) {
    const comparison how = {.loss = fit->options.loss,
                            .clipped = view->clipped,
                            .remembers = view->remembers,
                            .first_step = fit->info.step == 0,
                            .dark = 0.1f * view->brightness,
                            .target = view->target.pixels,
                            .misses = fit->state + view->misses_at,
                            .next_misses = fit->next + view->misses_at};
    uint32_t channels = view->target.channels;
    bool to_grey = colour_channels(picture) > channels;
    double loss = 0;
    for (size_t p = 0; p < (size_t)picture->width * picture->height; p++) {
        const float *pixel = picture->pixels + p * picture->channels;
        float *adjoint = view->adjoint.pixels + p * picture->channels, weight = view->weights[p], sum = 0;
        for (uint32_t c = 0; c < channels; c++) {
            term t = compare_value(&how, p * channels + c, compared_value(pixel, c, to_grey));
            sum += t.loss;
            adjoint[c] = weight * t.slope;
        }
        loss += weight * sum;
        if (!to_grey) continue;
        float slope = adjoint[0];
        for (int c = 0; c < 3; c++) adjoint[c] = slope * LUMINANCE[c];
    }
    return loss;
}
