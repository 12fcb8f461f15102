/* Drawing on an RGB picture. Whatever falls outside it is left out. */
#pragma once

#include <backlight/image.h>

typedef struct bl_box {
    int x, y, width, height;
} bl_box;

enum { BL_LETTER_WIDTH = 8, BL_LETTER_HEIGHT = 10 };

void bl_canvas_fill(bl_image *canvas, bl_box box, const float rgb[3]);

/* Each pixel of the RGB picture becomes a square of `zoom` pixels a side. */
void bl_canvas_paste(bl_image *canvas, int x, int y, const bl_image *picture, int zoom);

/* Knows lower-case letters, digits and + - . , and leaves a gap for anything else. */
void bl_canvas_label(bl_image *canvas, int x, int y, const char *text, const float rgb[3]);
