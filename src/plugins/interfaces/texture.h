/* Textures and volumes. */
#pragma once

#include "plugins/interfaces/common.h"

bl_spectrum bl_texture_eval(bl_texture texture, bl_hit hit) BL_NAMED("texture.eval");
float bl_texture_number(bl_texture texture, bl_hit hit) BL_NAMED("texture.number");

static inline bl_spectrum bl_texture_or_white(bl_texture texture, const bl_hit *hit) {
    return BL_HAS(texture) ? bl_texture_eval(texture, *hit) : (bl_spectrum)1;
}

/* bl_spectrum eval(const record *m, const bl_hit *hit) */
#define BL_TEXTURE_METHODS(record, eval_) \
    BL_METHOD(bl_spectrum, eval, record m, bl_hit hit) { return eval_(&m, &hit); }
