#include "fit/preview.h"

#include "base/status.h"

#include <string.h>

static uint32_t divide_up(uint32_t a, uint32_t b) { return (a - 1) / b + 1; }

static uint32_t block_side(const bl_image *picture) {
    return divide_up(BL_MAX(picture->width, picture->height), 256);
}

bl_image bl_preview_shape(const bl_image *picture) {
    uint32_t side = block_side(picture);
    return (bl_image){
        .width = divide_up(picture->width, side), .height = divide_up(picture->height, side), .channels = 3};
}

static void average_block(float rgb[3], const bl_image *picture, size_t left, size_t top, size_t side) {
    size_t right = BL_MIN(left + side, picture->width), bottom = BL_MIN(top + side, picture->height);
    size_t coloured = picture->channels >= 3;
    float sum[3] = {0}, share = 1 / (float)((right - left) * (bottom - top));
    for (size_t y = top; y < bottom; y++)
        for (size_t x = left; x < right; x++) {
            const float *pixel = picture->pixels + (y * picture->width + x) * picture->channels;
            for (size_t c = 0; c < 3; c++) sum[c] += pixel[c * coloured];
        }
    for (size_t c = 0; c < 3; c++) rgb[c] = sum[c] * share;
}

void bl_preview_make(float *preview, const bl_image *picture) {
    size_t side = block_side(picture);
    if (side == 1 && picture->channels == 3) { /* small pictures have the quick steps, where this shows */
        memcpy(preview, picture->pixels, 3 * sizeof(float) * picture->width * picture->height);
        return;
    }
    for (size_t top = 0; top < picture->height; top += side)
        for (size_t left = 0; left < picture->width; left += side, preview += 3)
            average_block(preview, picture, left, top, side);
}
