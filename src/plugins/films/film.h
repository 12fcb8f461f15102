/* What films share. Their records begin with BL_FILM_FIELDS. */
#pragma once

#include "plugins/plugin.h"

enum { BL_LONGEST_SIDE = 1 << 16 };

#define BL_SIDE(least) .low = (least), .high = BL_LONGEST_SIDE, .refusal = "it is a count of pixels"
#define BL_FILM_FIELDS(X) \
    X(BL_PARAM, bl_uint2, size, 0, "width and height", BL_SIDE(1)) \
    X(BL_PARAM, bl_uint2, crop_size, 0, "crop_width and crop_height: the part that is rendered", BL_SIDE(1)) \
    X(BL_PARAM, bl_uint2, crop_offset, 0, "crop_offset_x and crop_offset_y", BL_SIDE(0)) \
    X(BL_PARSED, uint32_t, sample_border, false, "Sample as far outside as the filter reaches", BL_BOOLEAN) \
    X(BL_PARSED, uint32_t, component_format, 0, "In an EXR file", \
      .choices = BL_NAMES("float16", "float32", "uint32"))

#define BL_FILM_PROPERTIES \
    "`width` 768 and `height` 576; `crop_width`, `crop_height`, `crop_offset_x` and `crop_offset_y`; " \
    "a filter, by default `gaussian`; `banner` and `compensate` change nothing"

/* The hooks, in plugins/film.c. */
void bl_film_configure(bl_object *object, bl_reading *r);
void bl_film_update(bl_object *object, const bl_slot *edited);
void bl_film_save(const bl_object *object, bl_writing *w);
