#include "formats/curves.h"

#include "base/memory.h"
#include "formats/encoding.h"
#include "formats/number.h"

#include <math.h>
#include <string.h>

typedef struct reader {
    bl_curve_data *out;
    const char *path;
    size_t line, point_room, start_room;
    uint32_t order, run; /* how many points the latest curve has */
} reader;

static const char *skip_blanks(const char *at) { return at + strspn(at, " \t"); }

static bl_status end_curve(reader *r) {
    if (r->run && r->run < r->order)
        return bl_fail(BL_INVALID, "%s:%zu: a curve needs at least %u control points, not %u", r->path,
                       r->line - 1, r->order, r->run);
    r->run = 0;
    return BL_OK;
}

static bl_status read_point(reader *r, const char *at, const char *end) {
    bl_curve_data *c = r->out;
    if (c->point_count == INT32_MAX / 16) return bl_fail(BL_INVALID, "%s: too many control points", r->path);
    BL_TRY(BL_RESERVE(c->points, r->point_room, (size_t)4 * (c->point_count + 1)));
    float *point = c->points + (size_t)4 * c->point_count++;
    for (int k = 0; at && k < 4; k++) {
        double value = 0;
        at = bl_scan_double(&value, at);
        point[k] = (float)value;
        at = at && isfinite(point[k]) ? skip_blanks(at) : NULL;
    }
    if (at != end)
        return bl_fail(BL_INVALID, "%s:%zu: a control point is four finite numbers: x, y, z and a radius",
                       r->path, r->line);
    if (point[3] < 0) return bl_fail(BL_INVALID, "%s:%zu: the radius is negative", r->path, r->line);
    if (++r->run < r->order) return BL_OK;
    BL_TRY(BL_RESERVE(c->starts, r->start_room, c->segment_count + 1));
    c->starts[c->segment_count++] = c->point_count - r->order;
    return BL_OK;
}

static bl_status read_lines(reader *r, const bl_text *file) {
    for (size_t at = 0; at < file->size; r->line++) {
        const char *start = skip_blanks(file->data + at),
                   *end = memchr(file->data + at, '\n', file->size - at);
        if (!end) end = file->data + file->size;
        BL_TRY(start == end ? end_curve(r) : read_point(r, start, end));
        at = (size_t)(end - file->data) + 1;
    }
    BL_TRY(end_curve(r));
    return r->out->point_count ? BL_OK : bl_fail(BL_INVALID, "%s: there are no control points", r->path);
}

bl_status bl_curves_read(bl_curve_data *out, const char *path, uint32_t order) {
    *out = (bl_curve_data){0};
    bl_text file = {0};
    bl_status status = bl_text_read_lines(&file, path);
    if (status == BL_OK) status = read_lines(&(reader){out, path, 1, .order = order}, &file);
    bl_text_clear(&file);
    if (status != BL_OK) bl_curve_data_clear(out);
    return status;
}

bl_status bl_curves_encode(bl_text *out, const bl_curve_data *curves, uint32_t order) {
    for (uint32_t i = 0; i < curves->segment_count; i++) {
        bool goes_on = i && curves->starts[i] == curves->starts[i - 1] + 1;
        if (i && !goes_on) bl_text_append(out, "\n", 1);
        for (size_t k = goes_on ? order - 1 : 0; k < order; k++) {
            const float *p = curves->points + 4 * (curves->starts[i] + k);
            bl_text_printf(out, "%s %s %s %s\n", bl_print_float(p[0]).text, bl_print_float(p[1]).text,
                           bl_print_float(p[2]).text, bl_print_float(fmaxf(p[3], 0)).text);
        }
    }
    return out->status;
}

void bl_curve_data_clear(bl_curve_data *curves) {
    bl_free(curves->points);
    bl_free(curves->starts);
    *curves = (bl_curve_data){0};
}
