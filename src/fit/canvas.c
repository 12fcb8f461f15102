#include "fit/canvas.h"

#include "base/status.h"

#include <string.h>

/* 3 x 5 dots. Each octal digit is a row, from the top. */
static const uint16_t GLYPHS[128] = {
    ['0'] = 075557, ['1'] = 026227, ['2'] = 071747, ['3'] = 071317, ['4'] = 055711, ['5'] = 074717,
    ['6'] = 074757, ['7'] = 071122, ['8'] = 075757, ['9'] = 075717, ['+'] = 002720, ['-'] = 000700,
    ['.'] = 000002, ['a'] = 025755, ['b'] = 065656, ['c'] = 034443, ['d'] = 065556, ['e'] = 074647,
    ['f'] = 074644, ['g'] = 034553, ['h'] = 055755, ['i'] = 072227, ['j'] = 011152, ['k'] = 055655,
    ['l'] = 044447, ['m'] = 057755, ['n'] = 065555, ['o'] = 025552, ['p'] = 065644, ['q'] = 025563,
    ['r'] = 065655, ['s'] = 034216, ['t'] = 072222, ['u'] = 055557, ['v'] = 055552, ['w'] = 055775,
    ['x'] = 055255, ['y'] = 055222, ['z'] = 071247, [','] = 000024};

void bl_canvas_fill(bl_image *canvas, bl_box box, const float rgb[3]) {
    int right = BL_MIN(box.x + box.width, (int)canvas->width);
    int bottom = BL_MIN(box.y + box.height, (int)canvas->height);
    for (int y = BL_MAX(box.y, 0); y < bottom; y++)
        for (int x = BL_MAX(box.x, 0); x < right; x++)
            memcpy(canvas->pixels + 3 * ((size_t)y * canvas->width + x), rgb, 3 * sizeof(float));
}

void bl_canvas_paste(bl_image *canvas, int x, int y, const bl_image *picture, int zoom) {
    const float *pixel = picture->pixels;
    for (int row = 0; row < (int)picture->height; row++)
        for (int column = 0; column < (int)picture->width; column++, pixel += 3)
            bl_canvas_fill(canvas, (bl_box){x + column * zoom, y + row * zoom, zoom, zoom}, pixel);
}

void bl_canvas_label(bl_image *canvas, int x, int y, const char *text, const float rgb[3]) {
    for (; *text; text++, x += BL_LETTER_WIDTH)
        for (int dot = 0; dot < 15; dot++)
            if (GLYPHS[*text & 127] >> (14 - dot) & 1)
                bl_canvas_fill(canvas, (bl_box){x + dot % 3 * 2, y + dot / 3 * 2, 2, 2}, rgb);
}
