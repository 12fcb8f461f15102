/* OpenEXR 3.1's C core does this too, but at less than half the speed.
 *
 * PIZ takes a chunk as planes of 16-bit words, two to a float. It replaces each word by its rank among those
 * that occur, applies a Haar wavelet, and codes the result after Huffman. A chunk holds:
 *     u16 first, last         the bytes of the set of words that are stored
 *     u8  set[first..last]
 *     u32 size                of the rest, which is as exr_huffman.c reads it */
#include "formats/exr_piz.h"

#include "base/memory.h"
#include "formats/exr_huffman.h"

#include <string.h>

struct bl_piz {
    bl_huffman huffman;
    uint16_t by_rank[BL_HUFFMAN_WORDS];
    uint16_t words[]; /* the planes, then the rows */
};

bl_piz *bl_piz_new(size_t size) {
    bl_piz *piz = bl_alloc(1, sizeof *piz + 2 * size);
    if (!piz) bl_rethrow(BL_NO_MEMORY);
    return piz;
}

/* Turns means and differences back into pairs, `gap` apart. Ranks that need more than 14 bits were coded
 * modulo 2^16. */
static inline void undo_pairs(uint16_t *at, size_t gap, size_t step, size_t count, bool wide) {
    for (size_t i = 0; i < count; i++) {
        uint16_t mean = at[i * step], difference = at[i * step + gap];
        uint16_t second = mean - (wide ? difference >> 1 : (int16_t)difference >> 1);
        at[i * step] = second + difference + (wide ? 0x8000 : 0);
        at[i * step + gap] = second;
    }
}

/* A level works on every p-th word of every p-th row. A pixel has `parts` words, each transformed alone. */
static inline void undo_level(uint16_t *plane, size_t width, size_t height, size_t parts, size_t p,
                              bool wide) {
    size_t row = width * parts;
    for (size_t part = 0; part < parts; part++) {
        for (size_t y = 0; y + 2 * p <= height; y += 2 * p)
            undo_pairs(plane + y * row + part, p * row, p * parts, width / p, wide);
        for (size_t y = 0; y + p <= height; y += p)
            undo_pairs(plane + y * row + part, p * parts, 2 * p * parts, width / (2 * p), wide);
    }
}

static void undo_wavelet(uint16_t *plane, size_t width, size_t height, size_t parts, bool wide) {
    size_t p = 1;
    while (2 * p <= BL_MIN(width, height)) p *= 2;
    /* The finest level is most of the work, and vectorises once its steps are constants. */
    while (p /= 2)
        if (p == 1 && parts == 1) undo_level(plane, width, height, 1, 1, wide);
        else undo_level(plane, width, height, parts, p, wide);
}

/* Returns how many words there are. Zero is always one of them. */
static size_t list_words(bl_piz *piz, const uint8_t *set, size_t first, size_t size) {
    size_t count = 1;
    for (size_t i = 0; i < size; i++)
        for (unsigned byte = set[i] & (first + i ? 0xff : 0xfe); byte; byte &= byte - 1)
            piz->by_rank[count++] = (uint16_t)(8 * (first + i) + __builtin_ctz(byte));
    return count;
}

/* From planes of ranks to rows of words, in each of which one channel follows another. */
static void interleave(uint16_t *out, const bl_piz *piz, const exr_chunk_info_t *chunk,
                       const exr_attr_chlist_t *channels) {
    for (int32_t y = 0; y < chunk->height; y++) {
        const uint16_t *plane = piz->words;
        for (int c = 0; c < channels->num_channels; c++) {
            const exr_attr_chlist_entry_t *channel = &channels->entries[c];
            bl_exr_plane whole = bl_exr_plane_of(channel, chunk, chunk->height);
            size_t length = whole.width * whole.size / 2;
            const uint16_t *row = plane + bl_exr_plane_of(channel, chunk, y).height * length;
            if (bl_exr_has_row(channel, chunk, y))
                for (size_t i = 0; i < length; i++) *out++ = piz->by_rank[row[i]];
            plane += whole.height * length;
        }
    }
}

const uint8_t *bl_piz_decompress(bl_piz *piz, const uint8_t *packed, const exr_chunk_info_t *chunk,
                                 const exr_attr_chlist_t *channels) {
    uint16_t range[2];
    if (chunk->packed_size < sizeof range) return NULL;
    memcpy(range, packed, sizeof range);
    size_t set_size = range[0] <= range[1] ? range[1] - range[0] + 1 : 0,
           start = sizeof range + set_size + sizeof(uint32_t);
    size_t count = chunk->unpacked_size / 2;
    if (range[1] >= BL_HUFFMAN_WORDS / 8 || start > chunk->packed_size) return NULL;
    if (!bl_huffman_decode(piz->words, count, &piz->huffman, packed + start, chunk->packed_size - start))
        return NULL;
    bool wide = list_words(piz, packed + sizeof range, range[0], set_size) > 1 << 14;

    uint16_t *plane = piz->words, *rows = piz->words + count;
    for (int c = 0; c < channels->num_channels; c++) {
        bl_exr_plane p = bl_exr_plane_of(&channels->entries[c], chunk, chunk->height);
        undo_wavelet(plane, p.width, p.height, p.size / 2, wide);
        plane += p.width * p.height * p.size / 2;
    }
    interleave(rows, piz, chunk, channels);
    return (const uint8_t *)rows;
}
