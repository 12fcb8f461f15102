/* Weighted sums of pixels: scaling a bitmap by a separable filter, and adding one bitmap to another. */
#include "formats/bitmap.h"

#include <math.h>

static bl_status check_alike(const bl_bitmap *target, const bl_bitmap *source) {
    BL_TRY(bl_bitmap_check(target));
    BL_TRY(bl_bitmap_check(source));
    if (target->channels == source->channels && target->component == source->component) return BL_OK;
    return bl_fail(BL_INVALID, "the two pictures differ in their channels or their component type");
}

static bl_strand span(const bl_bitmap *b, size_t x, size_t y, size_t pixels) {
    return (bl_strand){(y * b->width + x) * b->channels, 1, pixels * b->channels};
}

/* --- Adding --- */

static void add_span(const bl_bitmap *target, bl_strand to, const bl_bitmap *source, bl_strand from) {
    enum { RUN = 256 };
    double sums[RUN], terms[RUN];
    for (size_t left = to.count; left; left -= to.count, to.first += RUN, from.first += RUN) {
        to.count = from.count = BL_MIN(left, RUN);
        bl_bitmap_load(sums, target, to, false);
        bl_bitmap_load(terms, source, from, false);
        for (size_t i = 0; i < to.count; i++) sums[i] += terms[i];
        bl_bitmap_store(target, to, sums, false);
    }
}

bl_status bl_bitmap_add(bl_bitmap *target, const bl_bitmap *source, bl_bitmap_window window) {
    BL_TRY(check_alike(target, source));
    int64_t from[2], to[2], size[2];
    for (int axis = 0; axis < 2; axis++) {
        int64_t skipped = -(int64_t)BL_MIN(0, BL_MIN(window.source[axis], window.target[axis]));
        from[axis] = window.source[axis] + skipped;
        to[axis] = window.target[axis] + skipped;
        int64_t room = BL_MIN((axis ? source->height : source->width) - from[axis],
                              (axis ? target->height : target->width) - to[axis]);
        size[axis] = BL_MIN(window.size[axis] - skipped, room);
    }
    for (int64_t y = 0; size[0] > 0 && y < size[1]; y++)
        add_span(target, span(target, to[0], to[1] + y, size[0]), source,
                 span(source, from[0], from[1] + y, size[0]));
    return BL_OK;
}

/* --- Scaling --- */

/* Along one axis, each new pixel is a constant and a weighted sum of `taps` old ones. */
typedef struct axis {
    size_t taps;
    uint32_t *places;
    float *weights;
    double *constants;
} axis;

typedef struct job {
    bl_bitmap *target;
    const bl_bitmap *source;
    const bl_resampling *how;
    bl_arena arena;
} job;

static uint32_t place_inside(int64_t place, int64_t length, bl_edge edge) {
    if (edge != BL_EDGE_REPEAT && edge != BL_EDGE_MIRROR)
        return (uint32_t)BL_MAX(0, BL_MIN(place, length - 1));
    int64_t period = edge == BL_EDGE_REPEAT ? length : BL_MAX(2 * length - 2, 1);
    place = (place % period + period) % period;
    return (uint32_t)(place < length ? place : period - place);
}

/* `first` is the place of the first tap, which may be outside. */
static void settle_pixel(const axis *a, size_t pixel, int64_t first, uint32_t length, bl_edge edge) {
    float *weights = a->weights + pixel * a->taps;
    double sum = 0;
    for (size_t t = 0; t < a->taps; t++) sum += weights[t];
    for (size_t t = 0; t < a->taps; t++) {
        int64_t place = first + (int64_t)t;
        /* A narrow filter can miss every old pixel. */
        weights[t] = (float)(sum != 0 ? weights[t] / sum : 1.0 / (double)a->taps);
        a->places[pixel * a->taps + t] = place_inside(place, length, edge);
        if (edge < BL_EDGE_ZERO || (place >= 0 && place < length)) continue;
        if (edge == BL_EDGE_ONE) a->constants[pixel] += weights[t];
        weights[t] = 0;
    }
}

static axis plan_axis(job *j, uint32_t from, uint32_t to, bl_edge edge) {
    double step = (double)from / to, stretch = BL_MAX(step, 1);
    double radius = from == to ? 0.5 : j->how->radius * stretch;
    axis a = {.taps = (size_t)ceil(2 * radius), .constants = BL_NEW(&j->arena, double, to)};
    a.places = bl_arena_need(&j->arena, to, a.taps * sizeof *a.places);
    a.weights = bl_arena_need(&j->arena, to, a.taps * sizeof *a.weights);
    int64_t *firsts = BL_NEW(&j->arena, int64_t, to);
    for (size_t i = 0; i < to; i++) {
        double centre = ((double)i + 0.5) * step - 0.5;
        firsts[i] = (int64_t)floor(centre - radius) + 1;
        for (size_t t = 0; t < a.taps; t++)
            a.weights[i * a.taps + t] = (float)(((double)firsts[i] + (double)t - centre) / stretch);
    }
    if (a.taps > 1) bl_must(j->how->filter(j->how->user, a.weights, to * a.taps));
    for (size_t i = 0; i < to; i++) settle_pixel(&a, i, firsts[i], from, edge);
    return a;
}

/* The new row `y`, still of the old width. `row` is room for an old one. */
static void blend_rows(double *restrict out, double *restrict row, const bl_bitmap *source, const axis *a,
                       size_t y) {
    size_t count = (size_t)source->width * source->channels;
    for (size_t i = 0; i < count; i++) out[i] = a->constants[y];
    for (size_t t = y * a->taps; t < (y + 1) * a->taps; t++) {
        if (a->weights[t] == 0) continue; /* a pixel may be infinite */
        bl_bitmap_load(row, source, span(source, 0, a->places[t], source->width), false);
        for (size_t i = 0; i < count; i++) out[i] += a->weights[t] * row[i];
    }
}

static double blend_pixels(const double *values, size_t step, const axis *a, size_t x) {
    double sum = a->constants[x];
    for (size_t t = x * a->taps; t < (x + 1) * a->taps; t++)
        if (a->weights[t] != 0) sum += a->weights[t] * values[a->places[t] * step];
    return sum;
}

static void clamp(double *values, size_t count, const bl_resampling *how) {
    if (how->low == 0 && how->high == 0) return;
    for (size_t i = 0; i < count; i++)
        values[i] = values[i] < how->low ? how->low : values[i] > how->high ? how->high : values[i];
}

static void resample(void *argument) {
    job *j = argument;
    const bl_bitmap *source = j->source, *target = j->target;
    axis across = plan_axis(j, source->width, target->width, j->how->edges[0]);
    axis down = plan_axis(j, source->height, target->height, j->how->edges[1]);
    size_t channels = source->channels, length = target->width * channels;
    double *row = BL_NEW(&j->arena, double, BL_MAX(source->width, target->width) * channels);
    double *blended = BL_NEW(&j->arena, double, source->width *channels);
    for (size_t y = 0; y < target->height; y++) {
        blend_rows(blended, row, source, &down, y);
        for (size_t x = 0; x < target->width; x++)
            for (size_t c = 0; c < channels; c++)
                row[x * channels + c] = blend_pixels(blended + c, channels, &across, x);
        clamp(row, length, j->how);
        bl_bitmap_store(target, span(target, 0, y, target->width), row, false);
    }
}

bl_status bl_bitmap_resample(bl_bitmap *target, const bl_bitmap *source, const bl_resampling *how) {
    BL_TRY(check_alike(target, source));
    if (!how->filter || !(how->radius > 0 && how->radius <= 1024))
        return bl_fail(BL_INVALID, "resampling needs a filter with a radius above 0 and up to 1024");
    job j = {.target = target, .source = source, .how = how};
    bl_status status = bl_protect(resample, &j);
    bl_arena_clear(&j.arena);
    return status;
}
