/* Decompresses DWAA and DWAB, which the C core of OpenEXR 3.1.5 lacks. Everything here throws. */
#pragma once

#include "formats/exr.h"

/* Working memory, to be used for one chunk after another. */
typedef struct bl_dwa bl_dwa;

bl_dwa *bl_dwa_new(void);
void bl_dwa_free(bl_dwa *dwa);

/* The rows of a chunk, good until the next call. */
const uint8_t *bl_dwa_decompress(bl_dwa *dwa, const uint8_t *packed, const exr_chunk_info_t *chunk,
                                 const exr_attr_chlist_t *channels);
