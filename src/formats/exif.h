/* What a camera notes in a picture, as a TIFF structure. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* 1 is upright, 2 to 8 are turned or mirrored, and 0 is not given. */
size_t bl_exif_orientation(const uint8_t *tiff, size_t size);
