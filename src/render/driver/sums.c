/* Each batch adds into a tile of its own, and the tiles are added to the film's sums in order. */
#include "base/memory.h"
#include "render/driver/pass.h"

#include <string.h>

typedef struct summing {
    const bl_pass *pass;
    float *sums;
    uint32_t channels;
    size_t tile_floats;
    float **tiles; /* by slot, each made when it is first needed */
} summing;

static bl_status bind_tile(void *user, bl_worker *worker, uint32_t thread, uint32_t slot) {
    (void)thread;
    const summing *s = user;
    if (!s->tiles[slot]) s->tiles[slot] = BL_ALLOC(float, s->tile_floats);
    bool tangents = s->pass->layer->spreads && s->pass->mode == BL_PASS_FORWARD;
    worker->table[tangents ? BL_HANDLE_SHADOW : BL_HANDLE_TILE] =
        (bl_span){s->tiles[slot], s->tile_floats * sizeof(float)};
    return s->tiles[slot] ? BL_OK : BL_NO_MEMORY;
}

static void merge_tile(void *user, size_t job, uint32_t slot) {
    const summing *s = user;
    bl_film_merge(s->sums, &s->pass->film, job, s->tiles[slot], s->channels);
}

static void merge_whole(void *user, size_t batch, uint32_t slot) {
    (void)batch;
    const summing *s = user;
    float *restrict sums = s->sums, *restrict tile = s->tiles[slot];
    for (size_t i = 0; i < s->tile_floats; i++) sums[i] += tile[i];
    memset(tile, 0, s->tile_floats * sizeof(float));
}

static bl_status add_up(float *sums, bl_pass *pass, uint32_t channels, bool weighs) {
    bool roams = bl_pass_roams(pass);
    size_t side = bl_film_tile_side(&pass->film), pixels = roams ? bl_area(pass->film.sums) : side * side;
    summing s = {pass, sums, channels, pixels * channels, BL_ALLOC(float *, pass->slots)};
    if (!s.tiles) return BL_NO_MEMORY;
    bl_status status =
        bl_pass_run(pass, &(bl_pass_steps){bind_tile, roams ? merge_whole : merge_tile, &s, weighs});
    for (uint32_t i = 0; i < pass->slots; i++) bl_free(s.tiles[i]);
    bl_free((void *)s.tiles);
    return status;
}

/* Every path from a light counts for every pixel. */
static void weigh_evenly(float *sums, const bl_pass *pass, uint32_t channels, double done) {
    for (size_t i = 0; i < bl_area(pass->film.sums); i++)
        sums[i * channels] = (float)(pass->film.samples * done);
}

bl_status bl_pass_sum(float *sums, bl_pass *pass) {
    uint32_t channels = bl_layer_channels(pass->layer);
    bl_status status = add_up(sums, pass, channels, false);
    if (pass->layer->spreads)
        weigh_evenly(sums, pass, channels,
                     (double)pass->jobs_merged / (double)bl_film_job_count(&pass->film));
    return status;
}

bl_status bl_pass_weigh(float *weights, bl_pass *pass) {
    if (!pass->layer->spreads) return add_up(weights, pass, 1, true);
    weigh_evenly(weights, pass, 1, 1);
    return BL_OK;
}
