#include "formats/srgb.h"

#include <pthread.h>

static bl_srgb_tables tables_8;
static float table_16[65536];

static void fill_8(void) {
    for (int code = 0; code < 256; code++) {
        tables_8.linear[code] = (float)bl_srgb_to_linear(code / 255.0);
        tables_8.upper_edges[code] = (float)bl_srgb_to_linear((code + 0.5) / 255);
    }
    for (int bin = 0, code = 0; bin <= BL_SRGB_BINS; bin++) {
        code += (float)bin / BL_SRGB_BINS >= tables_8.upper_edges[code];
        tables_8.first_codes[bin] = (uint8_t)code;
    }
}

static void fill_16(void) {
    for (int code = 0; code < 65536; code++) table_16[code] = (float)bl_srgb_to_linear(code / 65535.0);
}

const bl_srgb_tables *bl_srgb_tables_8(void) {
    static pthread_once_t filled = PTHREAD_ONCE_INIT;
    pthread_once(&filled, fill_8);
    return &tables_8;
}

const float *bl_srgb_table_16(void) {
    static pthread_once_t filled = PTHREAD_ONCE_INIT;
    pthread_once(&filled, fill_16);
    return table_16;
}
