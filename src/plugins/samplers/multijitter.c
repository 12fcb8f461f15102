/* Kensler, "Correlated Multi-Jittered Sampling", Pixar 2013: one sample in each cell of a grid, and in each
 * of as many strips along either axis. */
#include "plugins/samplers/sampler.h"

#define FIELDS(X) BL_SAMPLER_FIELDS(X) BL_JITTER_FIELD(X)
BL_RECORD(multijitter, FIELDS);

static float next_1d(const multijitter *m, bl_random at) { return bl_stratified_1d(m->jitter, at); }

static bl_vec2 next_2d(const multijitter *m, bl_random at) {
    uint32_t rows = bl_root(at.count), columns = bl_quotient(at.count, rows);
    uint32_t cell = bl_shuffle(at.number, at.count, bl_key(at, 0));
    uint32_t column = bl_remainder(cell, columns), row = bl_quotient(cell, columns);
    bl_vec2 offset = bl_jitter(m->jitter, at);
    return (bl_vec2){
        bl_within_cell(column * rows + bl_shuffle(row, rows, bl_key(at, 1)), at.count, offset.x),
        bl_within_cell(row * columns + bl_shuffle(column, columns, bl_key(at, 2)), at.count, offset.y)};
}

static uint32_t round_samples(uint32_t count) {
    uint32_t rows = bl_root(count);
    return ((count - 1) / rows + 1) * rows;
}

BL_SAMPLER_METHODS(multijitter, next_1d, next_2d)
BL_PLUGIN(sampler, multijitter,
          .doc = "A jittered grid that is also even along each axis. The count rises to fill it",
          .also = BL_SAMPLER_ALSO, .configure = bl_sampler_configure, .round_samples = round_samples);
