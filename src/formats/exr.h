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

/* A subsampled channel has values only where x and y are multiples of its steps. */
static inline bool bl_exr_has_row(const exr_attr_chlist_entry_t *channel, const exr_chunk_info_t *chunk,
                                  int32_t row) {
    return ((int64_t)chunk->start_y + row) % channel->y_sampling == 0;
}

typedef struct bl_exr_plane {
    size_t width, height, size; /* the last is of a value, in bytes */
} bl_exr_plane;

/* A channel's values in the first `rows` of a chunk. */
static inline bl_exr_plane bl_exr_plane_of(const exr_attr_chlist_entry_t *channel,
                                           const exr_chunk_info_t *chunk, int32_t rows) {
    int64_t step = channel->y_sampling, first = (step - chunk->start_y % step) % step;
    return (bl_exr_plane){chunk->width / channel->x_sampling, (rows - first + step - 1) / step,
                          channel->pixel_type == EXR_PIXEL_HALF ? 2 : 4};
}
