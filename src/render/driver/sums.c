/* On the CPU each batch adds into a tile of its own, and the tiles are added to the film's sums in order. */
#include "base/memory.h"
#include "render/driver/card_pass.h"
#include "render/driver/pixels.h"

#include <string.h>

typedef struct summing {
    const bl_pass *pass;
    float *sums;
    double *precise; /* in double precision, takes the place of those until the end */
    uint32_t channels;
    size_t tile_bytes;
    void **tiles; /* by slot, each made when it is first needed */
} summing;

static bl_status bind_tile(void *user, bl_worker *worker, uint32_t thread, uint32_t slot) {
    (void)thread;
    const summing *s = user;
    if (!s->tiles[slot]) s->tiles[slot] = bl_alloc(s->tile_bytes, 1);
    worker->table[bl_pass_sum_handle(s->pass)] = (bl_span){s->tiles[slot], s->tile_bytes};
    return s->tiles[slot] ? BL_OK : BL_NO_MEMORY;
}

/* The places and the count are in pixels. */
static void add_run(const summing *s, size_t to, const void *tile, size_t from, size_t count) {
    to *= s->channels, from *= s->channels, count *= s->channels;
    if (s->precise) {
        for (size_t i = 0; i < count; i++) s->precise[to + i] += ((const double *)tile)[from + i];
        return;
    }
    float *restrict sums = s->sums + to;
    const float *restrict terms = (const float *)tile + from;
    for (size_t i = 0; i < count; i++) sums[i] += terms[i];
}

static void merge_tile(void *user, size_t job, uint32_t slot) {
    const summing *s = user;
    const bl_film *film = &s->pass->film;
    bl_rectangle at = bl_film_tile(film, job);
    for (size_t y = 0; y < at.height; y++)
        add_run(s, ((size_t)at.y + y) * film->sums.width + (size_t)at.x, s->tiles[slot],
                y * bl_film_tile_side(film), at.width);
    memset(s->tiles[slot], 0, s->tile_bytes);
}

static void merge_whole(void *user, size_t job, uint32_t slot) {
    (void)job;
    const summing *s = user;
    add_run(s, 0, s->tiles[slot], 0, bl_area(s->pass->film.sums));
    memset(s->tiles[slot], 0, s->tile_bytes);
}

static bl_status add_up(float *sums, bl_pass *pass, uint32_t channels, bool weighs) {
    if (bl_pass_is_on_card(pass)) return bl_card_pass_add_up(sums, pass, channels, weighs);
    bool roams = bl_pass_roams(pass), wide = pass->baked->facts.variant.wide;
    size_t side = bl_film_tile_side(&pass->film), area = bl_area(pass->film.sums);
    double *own = wide && !pass->precise ? bl_alloc(area, channels * sizeof(double)) : NULL;
    summing s = {pass,
                 sums,
                 own ? own : pass->precise,
                 channels,
                 (roams ? area : side * side) * channels * bl_pass_sum_size(pass),
                 BL_ALLOC(void *, pass->slots)};
    bl_status status = BL_NO_MEMORY;
    if (s.tiles && (s.precise || !wide))
        status = bl_pass_run(pass, &(bl_pass_steps){bind_tile, roams ? merge_whole : merge_tile, &s, weighs});
    if (status == BL_OK && !pass->chain)
        status = s.precise
                     ? bl_run_add_shares(&pass->run, BL_DEVICE_CPU, s.precise, BL_ARRAY_F64, area * channels)
                     : bl_run_add_shares(&pass->run, BL_DEVICE_CPU, sums, BL_ARRAY_F32, area * channels);
    if (s.precise) (void)bl_add_rounded(BL_DEVICE_CPU, sums, s.precise, area * channels);
    for (uint32_t i = 0; s.tiles && i < pass->slots; i++) bl_free(s.tiles[i]);
    bl_free((void *)s.tiles);
    bl_free(own);
    return status;
}

/* Every path from a light counts for every pixel. */
static bl_status weigh_evenly(float *sums, const bl_pass *pass, uint32_t channels, double done) {
    bl_device device = bl_baked_device(pass->baked);
    bl_pixel_task task = {BL_PIXELS_set, bl_area(pass->film.sums), 1, bl_pixels_in_row(sums, channels),
                          .x = pass->film.samples * done};
    BL_TRY(bl_pixels_run(device, &task));
    task.step = BL_PIXELS_set_precisely, task.to.data = pass->precise;
    return pass->precise ? bl_pixels_run(device, &task) : BL_OK;
}

bl_status bl_pass_sum(float *sums, bl_pass *pass) {
    uint32_t channels = bl_layer_channels(pass->layer);
    bl_status status = add_up(sums, pass, channels, false);
    if (pass->layer->spreads && (status == BL_OK || status == BL_CANCELLED))
        BL_TRY(weigh_evenly(sums, pass, channels, status == BL_OK ? 1 : pass->done));
    return status;
}

bl_status bl_pass_weigh(float *weights, bl_pass *pass) {
    return pass->layer->spreads ? weigh_evenly(weights, pass, 1, 1) : add_up(weights, pass, 1, true);
}
