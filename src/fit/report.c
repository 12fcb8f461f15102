/* report.png: a row of target, start and result for each view that is shown, above the loss curve.
 * It is kept small, since a whole fit can take less time than compressing a large picture. */
#include "base/memory.h"
#include "fit/canvas.h"
#include "fit/preview.h"
#include "fit/state.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

enum { GAP = 6, LINE = BL_LETTER_HEIGHT + GAP, LEAST_COLUMN = 128, PLOT_HEIGHT = 72 };

static const float PAPER[3] = {0.012f, 0.012f, 0.014f}, PLOT[3] = {0.025f, 0.025f, 0.03f};
static const float INK[3] = {0.7f, 0.7f, 0.7f}, CURVE[3] = {1, 0.45f, 0.06f};

static int zoom_of(const bl_image *preview) {
    return BL_MAX(1, 192 / (int)BL_MAX(preview->width, preview->height));
}

static bl_box panel_of(const bl_fit_view *view) {
    bl_image preview = bl_preview_shape(&view->target);
    int zoom = zoom_of(&preview);
    return (bl_box){.width = (int)preview.width * zoom, .height = (int)preview.height * zoom};
}

static bl_status draw_view(bl_image *canvas, const bl_fit *fit, const bl_fit_view *view, int y, int column) {
    static const char *const titles[3] = {"target", "start", "result"};
    bl_image preview = bl_preview_shape(&view->target);
    float *target = BL_ALLOC(float, bl_value_count(&preview));
    if (!target) return BL_NO_MEMORY;
    bl_preview_make(target, &view->target);
    float *panels[3] = {target, fit->state + view->start_at, fit->state + view->result_at};
    for (int i = 0; i < 3; i++) {
        int x = GAP + i * (column + GAP);
        preview.pixels = panels[i];
        bl_canvas_label(canvas, x, y, titles[i], INK);
        bl_canvas_paste(canvas, x, y + LINE, &preview, zoom_of(&preview));
    }
    bl_free(target);
    return BL_OK;
}

static int height_on_log_axis(bl_box plot, double loss, double low, double high) {
    double fraction = high > low ? log(fmin(fmax(loss, low), high) / low) / log(high / low) : 0.5;
    return plot.y + (int)((1 - fraction) * (plot.height - 2));
}

/* The curve under column x: interpolated where entries are sparse, and averaged where they are dense. */
static double loss_at(const bl_curve *curve, int x, int width) {
    uint32_t count = bl_curve_count(curve->steps);
    if (count <= (uint32_t)width) {
        double place = (double)x * (count - 1) / (width - 1);
        uint32_t i = (uint32_t)place;
        return curve->losses[i] + (place - i) * (curve->losses[BL_MIN(i + 1, count - 1)] - curve->losses[i]);
    }
    uint32_t first = x * count / width, end = (x + 1) * count / width;
    double sum = 0;
    for (uint32_t i = first; i < end; i++) sum += curve->losses[i];
    return sum / (end - first);
}

static void label_loss(bl_image *canvas, int y, double loss) {
    char text[32];
    snprintf(text, sizeof text, "%.2e", loss);
    bl_canvas_label(canvas, GAP, y, text, INK);
}

static void draw_curve(bl_image *canvas, const bl_curve *curve, int y) {
    int left = GAP + 9 * BL_LETTER_WIDTH;
    bl_box plot = {left, y, (int)canvas->width - GAP - left, PLOT_HEIGHT};
    bl_canvas_fill(canvas, plot, PLOT);
    double low = FLT_MAX, high = 0;
    for (int x = 0; curve->steps && x < plot.width; x++) {
        double loss = loss_at(curve, x, plot.width);
        if (loss > 0) low = fmin(low, loss), high = fmax(high, loss);
    }
    if (high == 0) return;
    label_loss(canvas, y, high);
    label_loss(canvas, y + PLOT_HEIGHT - BL_LETTER_HEIGHT, low);
    for (int x = 0, before = 0; x < plot.width; x++) {
        int here = height_on_log_axis(plot, loss_at(curve, x, plot.width), low, high);
        if (x == 0) before = here;
        bl_box stroke = {plot.x + x, BL_MIN(here, before), 1, BL_MAX(here - before, before - here) + 2};
        bl_canvas_fill(canvas, stroke, CURVE);
        before = here;
    }
}

static bl_status draw(bl_image *canvas, const bl_fit *fit, size_t shown, int column) {
    bl_canvas_fill(canvas, (bl_box){0, 0, (int)canvas->width, (int)canvas->height}, PAPER);
    int y = GAP;
    for (const bl_fit_view *view = fit->views; view < fit->views + shown; view++) {
        BL_TRY(draw_view(canvas, fit, view, y, column));
        y += LINE + panel_of(view).height + 2 * GAP;
    }
    char title[64];
    snprintf(title, sizeof title, "%s loss over %u steps", bl_loss_name(fit->options.loss), fit->info.step);
    bl_canvas_label(canvas, GAP, y, title, INK);
    draw_curve(canvas, &fit->curve, y + LINE);
    return BL_OK;
}

bl_status bl_fit_write_report(const bl_fit *fit, const char *path) {
    size_t shown = BL_MIN(fit->view_count, BL_FIT_SHOWN_VIEWS);
    int column = LEAST_COLUMN, height = GAP + LINE + PLOT_HEIGHT + GAP;
    for (size_t i = 0; i < shown; i++) {
        bl_box panel = panel_of(&fit->views[i]);
        column = BL_MAX(column, panel.width);
        height += LINE + panel.height + 2 * GAP;
    }
    bl_image *canvas;
    BL_TRY(bl_image_new(&canvas, 3 * column + 4 * GAP, height, 3));
    bl_status status = draw(canvas, fit, shown, column);
    if (status == BL_OK) status = bl_image_write(canvas, path);
    bl_image_release(canvas);
    return status;
}
