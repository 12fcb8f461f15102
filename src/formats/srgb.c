#include "formats/srgb.h"

#include <pthread.h>

/* Narrower than the step between the darkest codes, 1 / (255 × 12.92), so a bin spans two codes at most. */
enum { BINS = 4096 };

static float decoded_8[256], scaled_8[256], decoded_16[65536];
static float upper_edges[256]; /* the least value that rounds to the next code */
static uint8_t first_codes[BINS + 1];

static void fill_8(void) {
    for (int code = 0; code < 256; code++) {
        scaled_8[code] = (float)code / 255;
        decoded_8[code] = bl_srgb_to_linear(scaled_8[code]);
        upper_edges[code] = bl_srgb_to_linear(((float)code + 0.5F) / 255);
    }
    for (int bin = 0, code = 0; bin <= BINS; bin++) {
        code += (float)bin / BINS >= upper_edges[code];
        first_codes[bin] = (uint8_t)code;
    }
}

static void fill_16(void) {
    for (int code = 0; code < 65536; code++) decoded_16[code] = bl_srgb_to_linear((float)code / 65535);
}

static pthread_once_t filled_8 = PTHREAD_ONCE_INIT, filled_16 = PTHREAD_ONCE_INIT;

void bl_srgb_decode_8(float *out, const uint8_t *codes, size_t pixels, uint32_t channels, bool raw) {
    pthread_once(&filled_8, fill_8);
    const float *table = raw ? scaled_8 : decoded_8;
    size_t count = pixels * channels;
    for (size_t i = 0; i < count; i++) out[i] = table[codes[i]];
    if (channels % 2) return;
    for (size_t i = channels - 1; i < count; i += channels) out[i] = scaled_8[codes[i]];
}

void bl_srgb_decode_16(float *out, const uint16_t *codes, size_t pixels, uint32_t channels, bool raw) {
    if (!raw) pthread_once(&filled_16, fill_16);
    size_t count = pixels * channels;
    for (size_t i = 0; i < count; i++) out[i] = raw ? (float)codes[i] / 65535 : decoded_16[codes[i]];
    if (channels % 2) return;
    for (size_t i = channels - 1; i < count; i += channels) out[i] = (float)codes[i] / 65535;
}

static float saturate(float value) {
    value = value > 0 ? value : 0;
    return value < 1 ? value : 1;
}

static uint8_t nearest_code(float value) {
    uint8_t code = first_codes[(int)(value * BINS)];
    return code + (value >= upper_edges[code]);
}

void bl_srgb_encode_8(uint8_t *out, const float *values, size_t pixels, uint32_t channels, uint32_t kept) {
    pthread_once(&filled_8, fill_8);
    uint32_t colours = channels < 3 ? 1 : 3;
    for (size_t i = 0; i < pixels; i++, values += channels) {
        for (uint32_t c = 0; c < colours; c++) *out++ = nearest_code(saturate(values[c]));
        if (kept > colours) *out++ = (uint8_t)lrintf(saturate(values[colours]) * 255);
    }
}
