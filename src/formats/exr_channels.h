/* Which of an EXR file's channels make the picture, and what their colours mean. */
#pragma once

#include "formats/exr.h"

typedef struct bl_exr_selection {
    int sources[4]; /* for each of the picture's channels, its place in the file's list */
    uint32_t count;
    bool xyz;
} bl_exr_selection;

/* Throws if there is no picture among them, and warns of those left over. */
bl_exr_selection bl_exr_select(const exr_attr_chlist_t *channels, const char *path);

/* Converts CIE XYZ, or RGB with other primaries, to those of sRGB. Throws. */
void bl_exr_convert_colours(bl_image *image, exr_const_context_t exr, bool xyz);
