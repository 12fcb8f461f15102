/* Mitsuba's text files of curves: x, y, z and a radius on each line, and an empty line between curves. */
#pragma once

#include "base/text.h"

/* Each array is its own bl_alloc block. */
typedef struct bl_curve_data {
    float *points;    /* 4 for each, all finite */
    uint32_t *starts; /* the first point of each segment */
    uint32_t point_count, segment_count;
} bl_curve_data;

/* A segment is `order` points in a row, and each curve has at least one. Fills `out`, or zeroes it and fails
 * with BL_IO or BL_INVALID and a message that names the file and the line. */
bl_status bl_curves_read(bl_curve_data *out, const char *path, uint32_t order);

/* Appends a file. Points that no segment uses are left out. */
bl_status bl_curves_encode(bl_text *out, const bl_curve_data *curves, uint32_t order);

void bl_curve_data_clear(bl_curve_data *curves);
