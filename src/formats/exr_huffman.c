/* The coded form is:
 *     u32 lowest, highest     symbol; the highest says "repeat", and is followed by a count of 8 bits
 *     u32 unused, bits, unused
 *     each symbol's code length, padded to a byte, and then `bits` of codes, high bit first */
#include "formats/exr_huffman.h"

#include <string.h>

enum {
    WORDS = BL_HUFFMAN_WORDS,
    LONGEST = BL_HUFFMAN_LONGEST,
    QUICK_BITS = BL_HUFFMAN_QUICK_BITS,
    QUICK_PER_LOAD = 4
};

typedef struct bits {
    const uint8_t *data;
    size_t size, at; /* in bytes, and in bits */
} bits;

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
static bool read_lengths(bl_huffman *h, bits *b, uint32_t symbol) {
    memset(h->counts, 0, sizeof h->counts);
    for (h->coded_count = 0; symbol <= h->repeat; symbol++) {
        uint32_t length = take(b, 6);
        if (length >= 59) symbol += length == 63 ? take(b, 8) + 5 : length - 58;
        else if (length > LONGEST) return false;
        else if (length) h->counts[length]++, h->coded[h->coded_count++] = symbol << 8 | length;
    }
    b->at = (b->at + 7) / 8 * 8;
    return symbol == h->repeat + 1;
}

static bool assign_codes(bl_huffman *h) {
    uint32_t filled[LONGEST + 1] = {0}, place = 0;
    uint64_t code = 0;
    for (int length = LONGEST; length > 0; length--, code /= 2) {
        h->first_code[length] = code;
        h->first_sorted[length] = place;
        place += h->counts[length];
        code += h->counts[length];
        if (code > (uint64_t)1 << length) return false;
    }
    memset(h->quick, 0, sizeof h->quick);
    for (uint32_t i = 0; i < h->coded_count; i++) {
        uint32_t entry = h->coded[i], length = entry & 0xff, rank = filled[length]++;
        h->sorted[h->first_sorted[length] + rank] = entry;
        if (length > QUICK_BITS || entry >> 8 == h->repeat) continue;
        size_t span = (size_t)1 << (QUICK_BITS - length);
        uint32_t *slots = h->quick + (h->first_code[length] + rank) * span;
        for (size_t j = 0; j < span; j++) slots[j] = entry;
    }
    return true;
}

/* 0 if `window` starts with no code of `shortest` bits or more. */
static uint32_t look_up(const bl_huffman *h, uint64_t window, int shortest) {
    for (int length = shortest; length <= LONGEST; length++) {
        uint64_t rank = (window >> (64 - length)) - h->first_code[length];
        if (rank < h->counts[length]) return h->sorted[h->first_sorted[length] + rank];
    }
    return 0;
}

static bool read_symbols(uint16_t *out, size_t count, bl_huffman *h, bits b, size_t end) {
    for (size_t done = 0; done < count;) {
        uint64_t window = peek(&b);
        uint32_t entry = 0;
        for (int i = 0; i < QUICK_PER_LOAD && done + QUICK_PER_LOAD <= count; i++) {
            if (!(entry = h->quick[window >> (64 - QUICK_BITS)])) break;
            out[done++] = (uint16_t)(entry >> 8);
            window <<= entry & 63;
            b.at += entry & 63;
        }
        if (entry) continue;
        window = peek(&b);
        entry = look_up(h, window, QUICK_BITS + 1);
        if (!entry && !(entry = look_up(h, window, 1))) return false;
        b.at += entry & 63;
        if (entry >> 8 != h->repeat) {
            out[done++] = (uint16_t)(entry >> 8);
            continue;
        }
        size_t run = take(&b, 8);
        if (!done || run > count - done) return false;
        for (uint16_t word = out[done - 1]; run; run--) out[done++] = word;
    }
    return b.at == end;
}

bool bl_huffman_decode(uint16_t *out, size_t count, bl_huffman *h, const uint8_t *data, size_t size) {
    struct {
        uint32_t lowest, highest, unused, bits, also_unused;
    } header;
    if (size < sizeof header) return false;
    memcpy(&header, data, sizeof header);
    if (header.highest > WORDS || header.lowest > header.highest) return false;
    h->repeat = header.highest;
    bits b = {data + sizeof header, size - sizeof header, 0};
    return read_lengths(h, &b, header.lowest) && assign_codes(h) && b.at + header.bits <= 8 * b.size &&
           read_symbols(out, count, h, b, b.at + header.bits);
}
