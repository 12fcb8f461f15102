#include "render/driver/film.h"

#include <string.h>

/* A job of this many samples a pixel takes milliseconds, and its camera rays fill packets. */
enum { PASS_SAMPLES = 64 };

/* Sums of floats drift once they have many thousands of terms, so beyond this many passes the jobs grow. */
enum { MOST_PASSES = 4096, MOST_GROWTH = 64 };

/* From linear sRGB, with the primaries of ITU-R BT.709. */
static const float to_xyz[3][3] = {
    {0.412453f, 0.357580f, 0.180423f}, {0.212671f, 0.715160f, 0.072169f}, {0.019334f, 0.119193f, 0.950227f}};

static uint32_t colours_of(const bl_view *view) { return view->colours == BL_COLOURS_LUMINANCE ? 1 : 3; }

uint32_t bl_view_channels(const bl_view *view) { return colours_of(view) + view->alpha; }

/* What that channel of the picture takes of red, green and blue; or NULL if it is one of them. */
static const float *mixture(const bl_view *view, uint32_t channel) {
    return view->colours == BL_COLOURS_RGB ? NULL : to_xyz[view->colours == BL_COLOURS_XYZ ? channel : 1];
}

bl_film bl_film_of(const bl_view *view, const bl_render_options *options) {
    uint32_t border = view->sample_border ? (uint32_t)ceilf(view->filter_radius - 0.5f) : 0;
    return (bl_film){.view = view,
                     .width = view->crop_size[0] + 2 * border,
                     .height = view->crop_size[1] + 2 * border,
                     .border = border,
                     .margin = (uint32_t)ceilf(view->filter_radius) + 1,
                     .samples = options->samples ? options->samples : view->samples,
                     .seed = options->seed + view->seed};
}

static size_t parts_of(size_t whole, size_t part) { return (whole + part - 1) / part; }

static size_t tile_count(const bl_film *film) {
    return parts_of(film->width, BL_TILE_SIZE) * parts_of(film->height, BL_TILE_SIZE);
}

static uint32_t pass_samples(const bl_film *film) {
    size_t growth = parts_of(parts_of(film->samples, PASS_SAMPLES), MOST_PASSES);
    return PASS_SAMPLES * (uint32_t)BL_MAX(1, BL_MIN(growth, MOST_GROWTH));
}

size_t bl_film_job_count(const bl_film *film) {
    return tile_count(film) * parts_of(film->samples, pass_samples(film));
}

typedef struct rectangle {
    uint32_t x, y, width, height;
} rectangle;

static rectangle tile_of(const bl_film *film, size_t number) {
    size_t across = parts_of(film->width, BL_TILE_SIZE), tile = number % tile_count(film);
    uint32_t x = (uint32_t)(tile % across * BL_TILE_SIZE), y = (uint32_t)(tile / across * BL_TILE_SIZE);
    return (rectangle){x, y, BL_MIN(film->width - x, BL_TILE_SIZE), BL_MIN(film->height - y, BL_TILE_SIZE)};
}

uint32_t bl_film_job(bl_job *job, const bl_film *film, size_t number) {
    const bl_view *view = film->view;
    rectangle tile = tile_of(film, number);
    job->x = (int32_t)(view->crop_offset[0] + tile.x) - (int32_t)film->border;
    job->y = (int32_t)(view->crop_offset[1] + tile.y) - (int32_t)film->border;
    job->width = tile.width;
    job->first_sample = (uint32_t)(number / tile_count(film) * pass_samples(film));
    job->samples = BL_MIN(film->samples - job->first_sample, pass_samples(film));
    job->seed[0] = bl_hash((uint32_t)film->seed + 1, (uint32_t)(film->seed >> 32));
    job->seed[1] = bl_hash((uint32_t)(film->seed >> 32) + 2, job->seed[0]);
    for (int axis = 0; axis < 2; axis++) job->pixel_size[axis] = 1 / (float)view->size[axis];
    job->filter_radius = view->filter_radius;
    job->margin = film->margin;
    job->adjoint_stride = (uint32_t)bl_film_stride(film);
    job->adjoint_start = tile.y * job->adjoint_stride + tile.x;
    return tile.width * tile.height * job->samples;
}

void bl_film_merge(float *sums, const bl_film *film, size_t number, float *tile, uint32_t channels) {
    rectangle at = tile_of(film, number);
    size_t side = bl_film_tile_side(film), margins = 2 * (size_t)film->margin;
    for (size_t y = 0; y < at.height + margins; y++) {
        float *restrict to = sums + ((at.y + y) * bl_film_stride(film) + at.x) * channels;
        const float *restrict from = tile + y * side * channels;
        for (size_t i = 0; i < (at.width + margins) * channels; i++) to[i] += from[i];
    }
    memset(tile, 0, side * side * channels * sizeof(float));
}

static size_t place_of(const bl_film *film, size_t x, size_t y) {
    size_t skip = film->margin + film->border;
    return (y + skip) * bl_film_stride(film) + x + skip;
}

void bl_film_develop(bl_image *image, const bl_film *film, const float *sums) {
    const bl_view *view = film->view;
    float *out = image->pixels;
    for (size_t y = 0; y < image->height; y++)
        for (size_t x = 0; x < image->width; x++) {
            const float *sum = sums + place_of(film, x, y) * (4 + view->alpha), *rgb = sum + 1;
            float weight = sum[0] != 0 ? sum[0] : 1;
            for (uint32_t c = 0; c < colours_of(view); c++) {
                const float *m = mixture(view, c);
                *out++ = (m ? m[0] * rgb[0] + m[1] * rgb[1] + m[2] * rgb[2] : rgb[c]) / weight;
            }
            if (view->alpha) *out++ = sum[4] / weight;
        }
}

/* Alpha depends on no parameter that has a gradient. */
void bl_film_develop_backward(bl_float3 *out, const bl_film *film, const bl_image *adjoint,
                              const float *weights) {
    const float *in = adjoint->pixels;
    for (size_t y = 0; y < adjoint->height; y++)
        for (size_t x = 0; x < adjoint->width; x++, in += adjoint->channels) {
            size_t place = place_of(film, x, y);
            float rgb[3] = {0}, weight = weights[place] != 0 ? weights[place] : 1;
            for (uint32_t c = 0; c < colours_of(film->view); c++) {
                const float *m = mixture(film->view, c);
                for (uint32_t k = 0; k < 3; k++) rgb[k] += m ? m[k] * in[c] : k == c ? in[c] : 0;
            }
            out[place] = (bl_float3){rgb[0] / weight, rgb[1] / weight, rgb[2] / weight};
        }
}
