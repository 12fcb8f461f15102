#include "plugins/defaults/default.h"
#include "plugins/wavelengths.h"

#define STEP 0x1p-10f

BL_DEFAULT(float, texture, number, bl_texture texture, bl_hit hit) {
    return bl_is_mono() ? bl_texture_eval(texture, hit).x : bl_dot(bl_texture_vector(texture, hit), 1.0f / 3);
}

BL_DEFAULT(bl_vec3, texture, vector, bl_texture texture, bl_hit hit) {
    bl_spectrum s = bl_texture_eval(texture, hit);
    return bl_is_spectral() ? (bl_vec3)bl_spectrum_mean(s) : bl_rgb_of(s);
}

static float number_beside(bl_texture texture, bl_hit hit, bl_vec2 offset) {
    hit.uv += offset;
    hit.p += hit.dp_du * offset.x + hit.dp_dv * offset.y;
    return bl_texture_number(texture, hit);
}

BL_DEFAULT(bl_vec2, texture, slope, bl_texture texture, bl_hit hit) {
    bl_vec2 du = {STEP, 0}, dv = {0, STEP};
    bl_vec2 rise = {number_beside(texture, hit, du) - number_beside(texture, hit, -du),
                    number_beside(texture, hit, dv) - number_beside(texture, hit, -dv)};
    return rise * (0.5f / STEP);
}

BL_DEFAULT(bl_spectrum, texture, wavelengths, bl_texture texture, bl_spectrum u) {
    (void)texture;
    return BL_FIRST_NM + (BL_LAST_NM - BL_FIRST_NM) * u;
}

BL_DEFAULT(bl_spectrum, texture, density, bl_texture texture, bl_spectrum nm) {
    (void)texture;
    return bl_even_density(nm, BL_FIRST_NM, BL_LAST_NM);
}
