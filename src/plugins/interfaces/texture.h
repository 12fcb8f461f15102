/* Textures and volumes. A texture needs only the method `eval`. */
#pragma once

#include "plugins/interfaces/common.h"

bl_spectrum bl_texture_eval(bl_texture texture, bl_hit hit) BL_NAMED("texture.eval");
/* As one number, such as a roughness. */
float bl_texture_number(bl_texture texture, bl_hit hit) BL_NAMED("texture.number");
/* As three numbers that are no colour, such as a normal. */
bl_vec3 bl_texture_vector(bl_texture texture, bl_hit hit) BL_NAMED("texture.vector");
/* The derivatives of the number along u and v. */
bl_vec2 bl_texture_slope(bl_texture texture, bl_hit hit) BL_NAMED("texture.slope");

static inline bl_spectrum bl_texture_or_white(bl_texture texture, const bl_hit *hit) {
    return BL_HAS(texture) ? bl_texture_eval(texture, *hit) : (bl_spectrum)1;
}

/* bl_spectrum eval(const record *m, const bl_hit *hit) */
#define BL_TEXTURE_METHODS(record, eval_) \
    BL_METHOD(bl_spectrum, eval, record m, bl_hit hit) { return eval_(&m, &hit); }

/* For a texture that holds linear sRGB: bl_vec3 colour(const record *m, const bl_hit *hit) */
#define BL_COLOUR_TEXTURE_METHODS(record, colour_) \
    BL_METHOD(bl_vec3, vector, record m, bl_hit hit) { return colour_(&m, &hit); } \
    BL_METHOD(bl_spectrum, eval, record m, bl_hit hit) { \
        return bl_spectrum_of(colour_(&m, &hit), BL_AS_REFLECTANCE); \
    }

/* `p` is in world space. */
bl_spectrum bl_volume_eval(bl_volume volume, bl_vec3 p) BL_NAMED("volume.eval");
float bl_volume_number(bl_volume volume, bl_vec3 p) BL_NAMED("volume.number");
float bl_volume_channel(bl_volume volume, bl_vec3 p, uint32_t channel) BL_NAMED("volume.channel");
