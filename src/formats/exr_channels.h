/* The order of an EXR file's channels in a bitmap, and what their colours mean. All of these throw. */
#pragma once

#include "formats/exr.h"

/* The type that holds all the channels. Refuses those that cannot be read. */
bl_component bl_exr_component(exr_const_context_t exr, const exr_attr_chlist_t *channels);

/* Names the bitmap's channels, layer by layer with colours before alpha. Gives the place there of each of
 * the file's channels, in the bitmap's arena. */
const uint32_t *bl_exr_order(bl_bitmap *image, const exr_attr_chlist_t *channels);

/* Interpolates the channels that are subsampled. */
void bl_exr_fill_gaps(const bl_bitmap *image, const exr_attr_chlist_t *channels, const uint32_t *places);

/* Converts luminance and chroma to RGB, and other primaries to those of sRGB. */
void bl_exr_convert_colours(bl_bitmap *image, exr_const_context_t exr, const exr_attr_chlist_t *channels);
