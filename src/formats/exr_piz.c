/* OpenEXR 3.1's C core does this too, but at less than half the speed.
 *
 * PIZ takes a chunk as planes of 16-bit words, two to a float. It replaces each word by its rank among those
 * that occur, applies a Haar wavelet, and codes the result after Huffman. A chunk holds:
 *     u16 first, last         the bytes of the set of words that are stored
 *     u8  set[first..last]
 *     u32 size                of the rest
 *     u32 lowest, highest     symbol; the highest says "repeat", and is followed by a count of 8 bits
 *     u32 unused, bits, unused
 *     each symbol's code length, padded to a byte, and then `bits` of codes, high bit first */
#include "formats/exr_piz.h"

#include "base/memory.h"

#include <string.h>

/* One load gives 57 bits. A code any longer needs more words than a chunk can hold. */
enum { WORDS = 1 << 16, LONGEST = 57, QUICK_BITS = 14, QUICK_PER_LOAD = 4 };

struct bl_piz {
    uint32_t quick[1 << QUICK_BITS]; /* by the next bits: symbol << 8 | length, or 0 if it is not so simple */
    /* The codes of one length are consecutive, in the order of their symbols, and below all shorter ones. */
    uint64_t first_code[LONGEST + 1];
    uint32_t counts[LONGEST + 1], first_sorted[LONGEST + 1];
    uint32_t coded[WORDS + 1], sorted[WORDS + 1]; /* symbol << 8 | length: by symbol, and by length */
    uint32_t coded_count, repeat;
    uint16_t by_rank[WORDS];
    uint16_t words[]; /* the planes, then the rows */
};

typedef struct bits {
    const uint8_t *data;
    size_t size, at; /* in bytes, and in bits */
} bits;

bl_piz *bl_piz_new(size_t size) {
    bl_piz *piz = bl_alloc(1, sizeof *piz + 2 * size);
    if (!piz) bl_rethrow(BL_NO_MEMORY);
    return piz;
}

/* The next bits, at the top. Past the end they are zero. */
static inline uint64_t peek(const bits *b) {
    uint64_t window = 0;
    size_t byte = b->at / 8;
    if (byte + 8 <= b->size) memcpy(&window, b->data + byte, 8);
    else
        for (size_t i = byte; i < b->size; i++) window |= (uint64_t)b->data[i] << 8 * (i - byte);
    return __builtin_bswap64(window) << b->at % 8;
}

static inline uint32_t take(bits *b, int count) {
    uint64_t window = peek(b);
    b->at += count;
    return (uint32_t)(window >> (64 - count));
}

/* Six bits each. 59 to 62 skip two to five symbols, and 63 skips six more than the next eight bits say. */
static bool read_lengths(bl_piz *piz, bits *b, uint32_t symbol) {
    memset(piz->counts, 0, sizeof piz->counts);
    for (piz->coded_count = 0; symbol <= piz->repeat; symbol++) {
        uint32_t length = take(b, 6);
        if (length >= 59) symbol += length == 63 ? take(b, 8) + 5 : length - 58;
        else if (length > LONGEST) return false;
        else if (length) piz->counts[length]++, piz->coded[piz->coded_count++] = symbol << 8 | length;
    }
    b->at = (b->at + 7) / 8 * 8;
    return symbol == piz->repeat + 1;
}

static bool assign_codes(bl_piz *piz) {
    uint32_t filled[LONGEST + 1] = {0}, place = 0;
    uint64_t code = 0;
    for (int length = LONGEST; length > 0; length--, code /= 2) {
        piz->first_code[length] = code;
        piz->first_sorted[length] = place;
        place += piz->counts[length];
        code += piz->counts[length];
        if (code > (uint64_t)1 << length) return false;
    }
    memset(piz->quick, 0, sizeof piz->quick);
    for (uint32_t i = 0; i < piz->coded_count; i++) {
        uint32_t entry = piz->coded[i], length = entry & 0xff, rank = filled[length]++;
        piz->sorted[piz->first_sorted[length] + rank] = entry;
        if (length > QUICK_BITS || entry >> 8 == piz->repeat) continue;
        size_t span = (size_t)1 << (QUICK_BITS - length);
        uint32_t *slots = piz->quick + (piz->first_code[length] + rank) * span;
        for (size_t j = 0; j < span; j++) slots[j] = entry;
    }
    return true;
}

/* 0 if `window` starts with no code of `shortest` bits or more. */
static uint32_t look_up(const bl_piz *piz, uint64_t window, int shortest) {
    for (int length = shortest; length <= LONGEST; length++) {
        uint64_t rank = (window >> (64 - length)) - piz->first_code[length];
        if (rank < piz->counts[length]) return piz->sorted[piz->first_sorted[length] + rank];
    }
    return 0;
}

static bool read_symbols(bl_piz *piz, bits b, size_t end, size_t count) {
    uint16_t *out = piz->words;
    for (size_t done = 0; done < count;) {
        uint64_t window = peek(&b);
        uint32_t entry = 0;
        for (int i = 0; i < QUICK_PER_LOAD && done + QUICK_PER_LOAD <= count; i++) {
            if (!(entry = piz->quick[window >> (64 - QUICK_BITS)])) break;
            out[done++] = (uint16_t)(entry >> 8);
            window <<= entry & 63;
            b.at += entry & 63;
        }
        if (entry) continue;
        window = peek(&b);
        entry = look_up(piz, window, QUICK_BITS + 1);
        if (!entry && !(entry = look_up(piz, window, 1))) return false;
        b.at += entry & 63;
        if (entry >> 8 != piz->repeat) {
            out[done++] = (uint16_t)(entry >> 8);
            continue;
        }
        size_t run = take(&b, 8);
        if (!done || run > count - done) return false;
        for (uint16_t word = out[done - 1]; run; run--) out[done++] = word;
    }
    return b.at == end;
}

static bool read_planes(bl_piz *piz, const uint8_t *data, size_t size, size_t count) {
    struct {
        uint32_t size, lowest, highest, unused, bits, also_unused;
    } header;
    if (size < sizeof header) return false;
    memcpy(&header, data, sizeof header);
    if (header.highest > WORDS || header.lowest > header.highest) return false;
    piz->repeat = header.highest;
    bits b = {data + sizeof header, size - sizeof header, 0};
    return read_lengths(piz, &b, header.lowest) && assign_codes(piz) && b.at + header.bits <= 8 * b.size &&
           read_symbols(piz, b, b.at + header.bits, count);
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
    size_t set_size = range[0] <= range[1] ? range[1] - range[0] + 1 : 0, start = sizeof range + set_size;
    size_t count = chunk->unpacked_size / 2;
    if (range[1] >= WORDS / 8 || start > chunk->packed_size) return NULL;
    if (!read_planes(piz, packed + start, chunk->packed_size - start, count)) return NULL;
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
