#include "render/driver/film.h"

#include "plugins/response.h"

/* A job of this many samples a pixel takes milliseconds, and its camera rays fill packets. */
enum { ROUND_SAMPLES = 64 };

/* Sums of floats drift once they have many thousands of terms, so beyond this many rounds the jobs grow. */
enum { MOST_ROUNDS = 4096, MOST_GROWTH = 64 };

static bl_rectangle grown(bl_rectangle r, uint32_t by) {
    return (bl_rectangle){r.x - (int32_t)by, r.y - (int32_t)by, r.width + 2 * by, r.height + 2 * by};
}

static bl_status require_built_in(const bl_object *object) {
    if (!object->foreign) return BL_OK;
    return bl_fail(BL_UNSUPPORTED, "a built-in integrator cannot use a %s written in Python",
                   bl_kind_name(object->plugin->kind));
}

bl_status bl_film_read(bl_film *out, bl_object *sensor, uint32_t samples, uint64_t seed) {
    const bl_object *film = sensor->attached[BL_KIND_film], *sampler = sensor->attached[BL_KIND_sampler];
    BL_TRY(require_built_in(film));
    BL_TRY(require_built_in(sampler));
    bl_view view = bl_view_of(sensor);
    BL_TRY(require_built_in(view.filter));
    if (!samples) samples = view.samples;
    *out = (bl_film){.size = {view.size[0], view.size[1]},
                     .crop = {(int32_t)view.crop_offset[0], (int32_t)view.crop_offset[1], view.crop_size[0],
                              view.crop_size[1]},
                     .margin = (uint32_t)ceilf(view.filter_radius) + 1,
                     .footprint = (uint32_t)ceilf(2 * view.filter_radius),
                     .filter_radius = view.filter_radius,
                     .colours = view.colours,
                     .bands = bl_band_count(film),
                     .alpha = view.alpha,
                     .half = view.half,
                     .samples =
                         sampler->plugin->round_samples ? sampler->plugin->round_samples(samples) : samples,
                     .seed = seed + view.seed};
    if (out->footprint > BL_WIDEST_FOOTPRINT)
        return bl_fail(BL_UNSUPPORTED, "a filter's radius must be at most %d pixels",
                       BL_WIDEST_FOOTPRINT / 2);
    if (out->samples < samples)
        return bl_fail(BL_INVALID, "%u samples are too many for the sampler \"%s\"", samples,
                       sampler->plugin->name);
    out->sampled = grown(out->crop, view.sample_border ? (uint32_t)ceilf(view.filter_radius - 0.5f) : 0);
    out->sums = grown(out->sampled, out->margin);
    return BL_OK;
}

bl_film bl_film_for_spreading(const bl_film *film) {
    bl_film whole = *film;
    whole.sampled = (bl_rectangle){0, 0, film->size.x, film->size.y};
    whole.seed = ~film->seed;
    return whole;
}

static size_t parts_of(size_t whole, size_t part) { return (whole + part - 1) / part; }

static size_t tile_count(const bl_film *film) {
    return parts_of(film->sampled.width, BL_TILE_SIZE) * parts_of(film->sampled.height, BL_TILE_SIZE);
}

static uint32_t round_samples(const bl_film *film) {
    size_t growth = parts_of(parts_of(film->samples, ROUND_SAMPLES), MOST_ROUNDS);
    return ROUND_SAMPLES * (uint32_t)BL_MAX(1, BL_MIN(growth, MOST_GROWTH));
}

size_t bl_film_job_count(const bl_film *film) {
    return tile_count(film) * parts_of(film->samples, round_samples(film));
}

/* Within the sampled rectangle. */
static bl_rectangle tile_of(const bl_film *film, size_t number) {
    size_t across = parts_of(film->sampled.width, BL_TILE_SIZE), tile = number % tile_count(film);
    uint32_t x = (uint32_t)(tile % across * BL_TILE_SIZE), y = (uint32_t)(tile / across * BL_TILE_SIZE);
    return (bl_rectangle){(int32_t)x, (int32_t)y, BL_MIN(film->sampled.width - x, BL_TILE_SIZE),
                          BL_MIN(film->sampled.height - y, BL_TILE_SIZE)};
}

static uint32_t job_on(bl_job *job, const bl_film *film, bl_rectangle tile, uint32_t first,
                       uint32_t samples) {
    *job = (bl_job){.x = film->sampled.x + tile.x,
                    .y = film->sampled.y + tile.y,
                    .width = tile.width,
                    .first_sample = first,
                    .samples = samples,
                    .all_samples = film->samples,
                    .seed = bl_spread_seed((uint32_t)film->seed, (uint32_t)(film->seed >> 32)),
                    .pixel_size = {1 / (float)film->size.x, 1 / (float)film->size.y},
                    .filter_radius = film->filter_radius,
                    .footprint = film->footprint,
                    .margin = film->margin,
                    .sums = film->sums};
    return tile.width * tile.height * samples;
}

uint32_t bl_film_job(bl_job *job, const bl_film *film, size_t number) {
    uint32_t first = (uint32_t)(number / tile_count(film) * round_samples(film));
    return job_on(job, film, tile_of(film, number), first,
                  BL_MIN(film->samples - first, round_samples(film)));
}

uint32_t bl_film_whole_job(bl_job *job, const bl_film *film, uint32_t first_sample, uint32_t samples) {
    return job_on(job, film, (bl_rectangle){0, 0, film->sampled.width, film->sampled.height}, first_sample,
                  samples);
}

bl_rectangle bl_film_tile(const bl_film *film, size_t number) {
    bl_rectangle at = tile_of(film, number);
    return (bl_rectangle){at.x, at.y, at.width + 2 * film->margin, at.height + 2 * film->margin};
}
