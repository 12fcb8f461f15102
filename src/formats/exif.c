#include "formats/exif.h"

enum { ORIENTATION_TAG = 0x112 };

/* A number in a TIFF structure, whose first byte gives its order; 0 if out of bounds. */
static size_t tiff_number(const uint8_t *tiff, size_t size, size_t at, size_t bytes) {
    size_t value = 0;
    for (size_t i = 0; at + bytes <= size && i < bytes; i++)
        value = value << 8 | tiff[at + (tiff[0] == 'M' ? i : bytes - 1 - i)];
    return value;
}

/* The first directory is a count, then entries of 12 bytes: tag, type, count and value. */
size_t bl_exif_orientation(const uint8_t *tiff, size_t size) {
    size_t at = tiff_number(tiff, size, 4, 4);
    for (size_t left = tiff_number(tiff, size, at, 2); left; left--, at += 12)
        if (tiff_number(tiff, size, at + 2, 2) == ORIENTATION_TAG) return tiff_number(tiff, size, at + 10, 2);
    return 0;
}
