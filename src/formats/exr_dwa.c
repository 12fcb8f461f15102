/* DWA treats each channel in one of three ways, by rules on its name and type. Colours are coded much as in
 * JPEG: on a perceptual scale, as luma and chroma, by the cosine transforms of 8×8 blocks. Alpha is
 * run-length coded, and the rest is deflated. A chunk holds a `header`, the rules, and then its four streams
 * in the order of their sizes there. */
#include "formats/exr_dwa.h"

#include "base/arena.h"
#include "base/memory.h"
#include "formats/bitmap.h"
#include "formats/exr_huffman.h"

#include <libdeflate.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define IMATH_HALF_NO_LOOKUP_TABLE /* which lives in a C++ library */
#include <half.h>

enum { DEFLATED, LOSSY, RUNS, SCHEME_COUNT };
enum { SIDE = 8, BLOCK = SIDE * SIDE, HALVES = 1 << 16 };

typedef struct header {
    uint64_t version, deflated_size;
    uint64_t deflated_packed, ac_packed, dc_packed, runs_packed;
    uint64_t runs_coded, runs_size, ac_count, dc_count, ac_is_deflated;
} header;

typedef struct channel {
    const exr_attr_chlist_entry_t *about;
    size_t layer_length, size; /* of a value, in bytes */
    uint8_t *first_row;
    uint32_t scheme;
    int colour; /* 0 to 2 for red to blue, or -1 */
    bool done;
} channel;

struct bl_dwa {
    bl_huffman huffman;
    struct libdeflate_decompressor *inflater;
    uint16_t linear[HALVES];
    float basis[SIDE][SIDE]; /* by frequency and place */
    uint8_t zigzag[BLOCK];

    bl_arena scratch; /* this and the rest are of one chunk */
    const exr_chunk_info_t *chunk;
    const uint8_t *at, *end;
    channel *channels;
    size_t channel_count, stride;
    const uint16_t *ac, *ac_end, *dc;
};

static void fill_tables(bl_dwa *d) {
    for (uint32_t bits = 0; bits < HALVES; bits++) {
        float x = imath_half_to_float((uint16_t)bits), size = fabsf(x);
        float linear = size <= 1 ? powf(size, 2.2F) : expf(2.2F * (size - 1));
        d->linear[bits] = isfinite(x) ? imath_float_to_half(x < 0 ? -linear : linear) : 0;
    }
    for (int k = 0; k < SIDE; k++)
        for (int x = 0; x < SIDE; x++)
            d->basis[k][x] = (float)(cos((2 * x + 1) * k * M_PI / 16) * (k ? 0.5 : sqrt(0.125)));
    for (int diagonal = 0, count = 0; count < BLOCK; diagonal++)
        for (int i = BL_MAX(diagonal - SIDE + 1, 0); i <= BL_MIN(diagonal, SIDE - 1); i++)
            d->zigzag[count++] =
                (uint8_t)(diagonal % 2 ? i * SIDE + diagonal - i : (diagonal - i) * SIDE + i);
}

bl_dwa *bl_dwa_new(void) {
    bl_dwa *d = BL_ALLOC(bl_dwa, 1);
    if (!d) bl_rethrow(BL_NO_MEMORY);
    fill_tables(d);
    return d;
}

void bl_dwa_free(bl_dwa *dwa) {
    if (!dwa) return;
    libdeflate_free_decompressor(dwa->inflater);
    bl_arena_clear(&dwa->scratch);
    bl_free(dwa);
}

static void need(const bl_dwa *d, bool sound) {
    if (!sound) bl_throw(BL_INVALID, "the chunk at byte %zu is corrupt", (size_t)d->chunk->data_offset);
}

static const uint8_t *take(bl_dwa *d, uint64_t size) {
    need(d, size <= (size_t)(d->end - d->at));
    d->at += size;
    return d->at - size;
}

static void *inflated(bl_dwa *d, uint64_t packed, size_t size) {
    const uint8_t *from = take(d, packed);
    void *out = BL_NEW(&d->scratch, uint8_t, size + 1);
    if (!d->inflater && !(d->inflater = libdeflate_alloc_decompressor())) bl_rethrow(bl_fail_no_memory());
    need(d, !size ||
                libdeflate_zlib_decompress(d->inflater, from, packed, out, size, NULL) == LIBDEFLATE_SUCCESS);
    return out;
}

/* --- Which channel goes which way --- */

static uint8_t *lay_out(bl_dwa *d, const exr_attr_chlist_t *list) {
    uint8_t *rows = BL_NEW(&d->scratch, uint8_t, d->chunk->unpacked_size);
    d->channel_count = (size_t)list->num_channels;
    d->channels = BL_NEW(&d->scratch, channel, d->channel_count);
    d->stride = 0;
    for (size_t i = 0; i < d->channel_count; i++) {
        const exr_attr_chlist_entry_t *about = &list->entries[i];
        d->channels[i] = (channel){about,
                                   bl_layer_length(about->name.str),
                                   about->pixel_type == EXR_PIXEL_HALF ? 2 : 4,
                                   rows + d->stride,
                                   DEFLATED,
                                   .colour = -1};
        if (about->x_sampling != 1 || about->y_sampling != 1)
            bl_throw(BL_UNSUPPORTED, "DWA with a subsampled channel, such as \"%s\", is not supported",
                     about->name.str);
        d->stride += d->channels[i].size * (size_t)d->chunk->width;
    }
    return rows;
}

/* A rule is the end of a name, a byte of (colour + 1) << 4 | scheme << 2 | any case, and a type. */
static void apply_rules(bl_dwa *d) {
    const uint8_t *start = take(d, 2), *end = start + (start[0] | start[1] << 8);
    while (d->at < end) {
        const char *ending =
            (const char *)take(d, strnlen((const char *)d->at, (size_t)(d->end - d->at)) + 1);
        const uint8_t *rule = take(d, 2);
        need(d, rule[0] >> 4 <= 3 && (rule[0] >> 2 & 3) < SCHEME_COUNT);
        for (channel *c = d->channels; c < d->channels + d->channel_count; c++) {
            if ((rule[0] & 1 ? strcasecmp : strcmp)(c->about->name.str + c->layer_length, ending) != 0)
                continue;
            if (c->about->pixel_type == rule[1]) c->scheme = rule[0] >> 2 & 3, c->colour = (rule[0] >> 4) - 1;
        }
    }
}

/* --- Colours --- */

/* After its mean a block lists halves, among which 0xffNN stands for NN zeros, and 0xff00 for all the rest.
 */
static void read_block(float out[BLOCK], bl_dwa *d, uint16_t mean) {
    float weights[BLOCK] = {imath_half_to_float(mean)}, across[BLOCK] = {0};
    for (size_t i = 1; i < BLOCK;) {
        need(d, d->ac < d->ac_end);
        uint16_t word = *d->ac++;
        if (word >> 8 == 0xff) i += word & 0xff ? word & 0xff : BLOCK;
        else weights[d->zigzag[i++]] = imath_half_to_float(word);
    }
    memset(out, 0, BLOCK * sizeof *out);
    for (int y = 0; y < SIDE; y++)
        for (int k = 0; k < SIDE; k++)
            for (int x = 0; x < SIDE; x++) across[y * SIDE + x] += weights[y * SIDE + k] * d->basis[k][x];
    for (int y = 0; y < SIDE; y++)
        for (int k = 0; k < SIDE; k++)
            for (int x = 0; x < SIDE; x++) out[y * SIDE + x] += across[k * SIDE + x] * d->basis[k][y];
}

/* As in Rec. 709. */
static void to_rgb(float blocks[3][BLOCK]) {
    for (int i = 0; i < BLOCK; i++) {
        float luma = blocks[0][i], blue = blocks[1][i], red = blocks[2][i];
        blocks[0][i] = luma + 1.5747F * red;
        blocks[1][i] = luma - 0.1873F * blue - 0.4682F * red;
        blocks[2][i] = luma + 1.8556F * blue;
    }
}

static void put_block(const bl_dwa *d, const channel *c, const float *block, size_t left, size_t top,
                      bool perceptual) {
    for (size_t y = 0; y < BL_MIN(SIDE, d->chunk->height - top); y++)
        for (size_t x = 0; x < BL_MIN(SIDE, d->chunk->width - left); x++) {
            uint16_t half = imath_float_to_half(block[y * SIDE + x]);
            if (perceptual) half = d->linear[half];
            float whole = imath_half_to_float(half);
            memcpy(c->first_row + (top + y) * d->stride + (left + x) * c->size,
                   c->size == 2 ? (void *)&half : &whole, c->size);
        }
}

static size_t blocks_along(int32_t pixels) { return ((size_t)pixels + SIDE - 1) / SIDE; }
static size_t block_count(const bl_dwa *d) {
    return blocks_along(d->chunk->width) * blocks_along(d->chunk->height);
}

/* One channel, or red, green and blue. The means lie by channel, and the rest by block. */
static void read_lossy(bl_dwa *d, channel *const *group, size_t count) {
    size_t blocks = block_count(d), across = blocks_along(d->chunk->width);
    for (size_t b = 0; b < blocks; b++) {
        float values[3][BLOCK];
        for (size_t c = 0; c < count; c++) read_block(values[c], d, d->dc[c * blocks + b]);
        if (count == 3) to_rgb(values);
        for (size_t c = 0; c < count; c++)
            put_block(d, group[c], values[c], b % across * SIDE, b / across * SIDE,
                      count == 3 || !group[c]->about->p_linear);
    }
    for (size_t c = 0; c < count; c++) group[c]->done = true;
    d->dc += count * blocks;
}

/* By the layer's name without its dot, and then by colour. */
static int by_layer(const void *a, const void *b) {
    const channel *x = *(channel *const *)a, *y = *(channel *const *)b;
    size_t m = BL_MAX(x->layer_length, 1) - 1, n = BL_MAX(y->layer_length, 1) - 1;
    int order = memcmp(x->about->name.str, y->about->name.str, BL_MIN(m, n));
    return order ? order : m != n ? (m > n) - (m < n) : x->colour - y->colour;
}

static bool is_triple(channel *const *c) {
    return c[0]->colour == 0 && c[1]->colour == 1 && c[2]->colour == 2 &&
           c[0]->layer_length == c[2]->layer_length &&
           !memcmp(c[0]->about->name.str, c[2]->about->name.str, c[0]->layer_length);
}

static void read_colours(bl_dwa *d) {
    channel **coloured = BL_NEW(&d->scratch, channel *, d->channel_count);
    size_t count = 0;
    for (channel *c = d->channels; c < d->channels + d->channel_count; c++)
        if (c->scheme == LOSSY && c->colour >= 0) coloured[count++] = c;
    qsort((void *)coloured, count, sizeof *coloured, by_layer);
    for (size_t i = 0; i + 2 < count; i++)
        if (is_triple(coloured + i)) read_lossy(d, coloured + i, 3);
    for (channel *c = d->channels; c < d->channels + d->channel_count; c++)
        if (c->scheme == LOSSY && !c->done) read_lossy(d, &c, 1);
}

static void unpack_ac(bl_dwa *d, const header *h) {
    need(d, h->ac_count <= h->dc_count * BLOCK && h->ac_is_deflated <= 1);
    uint16_t *words = h->ac_is_deflated ? inflated(d, h->ac_packed, 2 * h->ac_count)
                                        : BL_NEW(&d->scratch, uint16_t, h->ac_count + 1);
    if (!h->ac_is_deflated && h->ac_packed)
        need(d, bl_huffman_decode(words, h->ac_count, &d->huffman, take(d, h->ac_packed), h->ac_packed));
    d->ac = words, d->ac_end = words + h->ac_count;
}

/* As in ZIP: all the low bytes and then all the high ones, each as its difference from the last plus 128. */
static void unpack_dc(bl_dwa *d, const header *h) {
    uint8_t *bytes = inflated(d, h->dc_packed, 2 * h->dc_count);
    uint16_t *words = BL_NEW(&d->scratch, uint16_t, h->dc_count + 1);
    for (size_t i = 1; i < 2 * h->dc_count; i++) bytes[i] += bytes[i - 1] - 128;
    for (size_t i = 0; i < h->dc_count; i++) words[i] = (uint16_t)(bytes[i] | bytes[h->dc_count + i] << 8);
    d->dc = words;
}

/* --- The others --- */

/* A count n ≥ 0 repeats the next byte n + 1 times, and one below 0 is followed by -n bytes. */
static const uint8_t *unpack_runs(bl_dwa *d, const header *h) {
    need(d, h->runs_coded <= 2 * h->runs_size);
    const uint8_t *coded = inflated(d, h->runs_packed, h->runs_coded);
    uint8_t *out = BL_NEW(&d->scratch, uint8_t, h->runs_size + 1);
    for (size_t at = 0, done = 0; done < h->runs_size;) {
        bool run = coded[at] < 128;
        size_t count = run ? coded[at] + 1U : 256U - coded[at], stored = run ? 1 : count;
        need(d, at + 1 + stored <= h->runs_coded && count <= h->runs_size - done);
        for (size_t i = 0; i < count; i++) out[done++] = coded[at + 1 + (run ? 0 : i)];
        at += 1 + stored;
    }
    return out;
}

/* Both streams go by channel. The runs have a plane for each byte of a value. */
static void place_others(const bl_dwa *d, const uint8_t *deflated, const uint8_t *runs) {
    size_t width = (size_t)d->chunk->width, height = (size_t)d->chunk->height;
    for (const channel *c = d->channels; c < d->channels + d->channel_count; c++) {
        for (size_t y = 0; c->scheme == DEFLATED && y < height; y++, deflated += width * c->size)
            memcpy(c->first_row + y * d->stride, deflated, width * c->size);
        for (size_t byte = 0; c->scheme == RUNS && byte < c->size; byte++)
            for (size_t y = 0; y < height; y++)
                for (size_t x = 0; x < width; x++) c->first_row[y * d->stride + x * c->size + byte] = *runs++;
    }
}

static void check_sizes(const bl_dwa *d, const header *h) {
    size_t sizes[SCHEME_COUNT] = {0}, pixels = (size_t)d->chunk->width * (size_t)d->chunk->height;
    for (const channel *c = d->channels; c < d->channels + d->channel_count; c++)
        sizes[c->scheme] += c->scheme == LOSSY ? block_count(d) : pixels * c->size;
    need(d,
         h->dc_count == sizes[LOSSY] && h->runs_size == sizes[RUNS] && h->deflated_size == sizes[DEFLATED]);
}

const uint8_t *bl_dwa_decompress(bl_dwa *dwa, const uint8_t *packed, const exr_chunk_info_t *chunk,
                                 const exr_attr_chlist_t *channels) {
    bl_arena_clear(&dwa->scratch);
    dwa->chunk = chunk, dwa->at = packed, dwa->end = packed + chunk->packed_size;
    header h;
    memcpy(&h, take(dwa, sizeof h), sizeof h);
    if (h.version != 2)
        bl_throw(BL_UNSUPPORTED, "version %llu of DWA is not supported", (unsigned long long)h.version);
    const uint8_t *rows = lay_out(dwa, channels);
    apply_rules(dwa);
    check_sizes(dwa, &h);
    const uint8_t *deflated = inflated(dwa, h.deflated_packed, h.deflated_size);
    unpack_ac(dwa, &h);
    unpack_dc(dwa, &h);
    place_others(dwa, deflated, unpack_runs(dwa, &h));
    read_colours(dwa);
    return rows;
}
