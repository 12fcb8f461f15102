/* The Huffman code of 16-bit words that EXR's methods PIZ and DWA share. */
#pragma once

#include "base/status.h"

/* One load gives 57 bits. A code any longer needs more words than a chunk can hold. */
enum { BL_HUFFMAN_WORDS = 1 << 16, BL_HUFFMAN_LONGEST = 57, BL_HUFFMAN_QUICK_BITS = 14 };

/* Working memory. An entry is symbol << 8 | length. */
typedef struct bl_huffman {
    uint32_t quick[1 << BL_HUFFMAN_QUICK_BITS]; /* entries by the next bits, or 0 if it is not so simple */
    /* The codes of one length are consecutive, in the order of their symbols, and below all shorter ones. */
    uint64_t first_code[BL_HUFFMAN_LONGEST + 1];
    uint32_t counts[BL_HUFFMAN_LONGEST + 1], first_sorted[BL_HUFFMAN_LONGEST + 1];
    uint32_t coded[BL_HUFFMAN_WORDS + 1], sorted[BL_HUFFMAN_WORDS + 1]; /* by symbol, and by length */
    uint32_t coded_count, repeat;
} bl_huffman;

/* False unless the data holds exactly `count` words. */
bool bl_huffman_decode(uint16_t *out, size_t count, bl_huffman *h, const uint8_t *data, size_t size);
