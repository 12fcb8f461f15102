/* What the EXR reader and writer share: OpenEXR's C core, on our memory and with our failures. */
#pragma once

#include "formats/image_codec.h"

#include <openexr.h>

/* Settings for a new context on this thread, which still lack the functions that read or write. */
exr_context_initializer_t bl_exr_settings(void *user);

/* Throws unless `result` is success. */
void bl_exr_must(exr_result_t result);

/* The header's attributes that fit a note. These throw. */
void bl_exr_read_notes(bl_bitmap *image, exr_const_context_t exr);
void bl_exr_write_notes(exr_context_t exr, const bl_bitmap *image);
