/* One sample in each cell of a square grid. Each dimension takes the cells in an order of its own. */
#include "plugins/samplers/sampler.h"

#define FIELDS(X) BL_SAMPLER_FIELDS(X) BL_JITTER_FIELD(X)
BL_RECORD(stratified, FIELDS);

static float next_1d(const stratified *m, bl_random at) { return bl_stratified_1d(m->jitter, at); }

static bl_vec2 next_2d(const stratified *m, bl_random at) {
    uint32_t side = bl_root(at.count), cell = bl_shuffle(at.number, at.count, bl_key(at, 0));
    bl_vec2 offset = bl_jitter(m->jitter, at);
    return (bl_vec2){bl_within_cell(bl_remainder(cell, side), side, offset.x),
                     bl_within_cell(bl_quotient(cell, side), side, offset.y)};
}

static uint32_t round_samples(uint32_t count) { return bl_root_above(count) * bl_root_above(count); }

BL_SAMPLER_METHODS(stratified, next_1d, next_2d)
BL_PLUGIN(sampler, stratified, .doc = "A jittered grid. The count rises to a square", .also = BL_SAMPLER_ALSO,
          .configure = bl_sampler_configure, .round_samples = round_samples);
