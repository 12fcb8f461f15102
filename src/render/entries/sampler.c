#include "render/entries/entry.h"
#include "render/entries/sequence.h"

BL_ENTRY(float, next_1d, uint32_t sampler, bl_sequence_place place) {
    bl_random random = bl_random_at(bl_sampler_of(sampler), place);
    return bl_next(&random);
}

BL_ENTRY(bl_vec2, next_2d, uint32_t sampler, bl_sequence_place place) {
    bl_random random = bl_random_at(bl_sampler_of(sampler), place);
    return bl_next2(&random);
}
