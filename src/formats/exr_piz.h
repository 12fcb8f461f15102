/* Decompresses PIZ, the method of most environment maps and of all that Mitsuba writes. */
#pragma once

#include "formats/exr.h"

/* Working memory, to be used for one chunk after another. */
typedef struct bl_piz bl_piz;

/* For chunks that unpack to at most `size` bytes. Throws; pair with bl_free. */
bl_piz *bl_piz_new(size_t size);

/* The rows of a chunk, good until the next call. NULL if it is corrupt. */
const uint8_t *bl_piz_decompress(bl_piz *piz, const uint8_t *packed, const exr_chunk_info_t *chunk,
                                 const exr_attr_chlist_t *channels);
