#include "formats/exr_channels.h"

#include "formats/matrix.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* --- Luminance and chroma: Y, RY = R / Y - 1 and BY = B / Y - 1 --- */

/* The colour that will take a channel's place, or NULL. */
static const char *colour_for(const char *name) {
    return !strcmp(name, "RY") ? "R" : !strcmp(name, "Y") ? "G" : !strcmp(name, "BY") ? "B" : NULL;
}

/* And no colours beside them. */
static bool has_chroma(const exr_attr_chlist_t *channels) {
    int found = 0;
    for (int i = 0; i < channels->num_channels; i++) {
        const char *name = channels->entries[i].name.str;
        if (strlen(name) == 1 && strchr("RGBrgb", *name)) return false;
        found += colour_for(name) != NULL;
    }
    return found == 3;
}

static const char *name_of(const exr_attr_chlist_entry_t *channel, bool chroma) {
    return chroma && colour_for(channel->name.str) ? colour_for(channel->name.str) : channel->name.str;
}

/* `weights` are the luminances of the primaries. */
static void undo_chroma(const bl_bitmap *image, const int rgb[3], const double weights[3]) {
    float *pixel = image->data;
    for (size_t left = (size_t)image->width * image->height; left; left--, pixel += image->channels) {
        float y = pixel[rgb[1]], r = (pixel[rgb[0]] + 1) * y, b = (pixel[rgb[2]] + 1) * y;
        pixel[rgb[0]] = r, pixel[rgb[2]] = b;
        pixel[rgb[1]] = (float)((y - r * weights[0] - b * weights[2]) / weights[1]);
    }
}

/* --- Subsampling --- */

/* Joins every `step`th of `count` values by lines, and repeats the last. */
static void fill_line(float *values, size_t stride, size_t count, size_t step) {
    for (size_t i = 0; step > 1 && i < count; i++) {
        size_t before = i - i % step, after = before + step < count ? before + step : before;
        float t = (float)(i - before) / (float)step;
        if (i != before) values[i * stride] = (1 - t) * values[before * stride] + t * values[after * stride];
    }
}

void bl_exr_fill_gaps(const bl_bitmap *image, const exr_attr_chlist_t *channels, const uint32_t *places) {
    size_t pixel = image->channels, row = pixel * image->width;
    for (size_t c = 0; image->component == BL_COMPONENT_F32 && c < pixel; c++) {
        float *values = (float *)image->data + places[c];
        size_t across = channels->entries[c].x_sampling, down = channels->entries[c].y_sampling;
        for (size_t y = 0; y < image->height; y += down)
            fill_line(values + y * row, pixel, image->width, across);
        for (size_t x = 0; x < image->width; x++) fill_line(values + x * pixel, row, image->height, down);
    }
}

/* --- Order --- */

typedef struct ranked {
    const char *key; /* the name, with a digit for a colour's letter */
    int place;       /* in the file */
} ranked;

static const char *key_of(bl_arena *arena, const char *name) {
    static const char letters[] = "RGBXYZA";
    size_t layer = bl_layer_length(name);
    const char *found =
        strlen(name) == layer + 1 ? strchr(letters, toupper((unsigned char)name[layer])) : NULL;
    return found ? bl_arena_format(arena, "%.*s%td", (int)layer, name, found - letters + 1) : name;
}

static int compare_ranks(const void *a, const void *b) {
    return strcmp(((const ranked *)a)->key, ((const ranked *)b)->key);
}

const uint32_t *bl_exr_order(bl_bitmap *image, const exr_attr_chlist_t *channels) {
    bl_arena *arena = bl_bitmap_arena(image);
    ranked *ranks = BL_NEW(arena, ranked, image->channels);
    const char **names = BL_NEW(arena, const char *, image->channels);
    uint32_t *places = BL_NEW(arena, uint32_t, image->channels);
    bool chroma = has_chroma(channels);
    for (int i = 0; i < channels->num_channels; i++)
        ranks[i] = (ranked){key_of(arena, name_of(&channels->entries[i], chroma)), i};
    qsort(ranks, image->channels, sizeof *ranks, compare_ranks);
    for (uint32_t c = 0; c < image->channels; c++) {
        names[c] = bl_arena_format(arena, "%s", name_of(&channels->entries[ranks[c].place], chroma));
        places[ranks[c].place] = c;
    }
    image->names = names;
    return places;
}

/* --- Colours --- */

/* The x and y of red, green, blue and white. */
typedef struct primaries {
    float xy[4][2];
} primaries;

static const primaries srgb = {{{0.64F, 0.33F}, {0.3F, 0.6F}, {0.15F, 0.06F}, {0.3127F, 0.329F}}};

static bl_matrix inverse_of(bl_matrix matrix) {
    if (!bl_matrix_invert(&matrix, &matrix)) bl_throw(BL_INVALID, "its chromaticities span no colour space");
    return matrix;
}

/* The primaries are the columns, scaled so that their sum is white with Y = 1. */
static bl_matrix to_xyz(const primaries *p) {
    bl_matrix columns = bl_matrix_identity();
    for (int i = 0; i < 3; i++) {
        columns.m[0][i] = p->xy[i][0];
        columns.m[1][i] = p->xy[i][1];
        columns.m[2][i] = 1.0 - p->xy[i][0] - p->xy[i][1];
    }
    double x = p->xy[3][0], y = p->xy[3][1], weights[3] = {x / y, 1, (1 - x - y) / y};
    bl_matrix inverse = inverse_of(columns);
    bl_matrix_vector(weights, &inverse, weights);
    bl_matrix scale = bl_matrix_scale(weights);
    inverse_of(scale);
    return bl_matrix_multiply(&columns, &scale);
}

static bool has_other_primaries(primaries *out, exr_const_context_t exr) {
    const exr_attribute_t *attribute = NULL;
    if (exr_get_attribute_by_name(exr, 0, "chromaticities", &attribute) != EXR_ERR_SUCCESS ||
        attribute->type != EXR_ATTR_CHROMATICITIES)
        return false;
    memcpy(out, attribute->chromaticities, sizeof *out);
    for (int i = 0; i < 8; i++)
        if (!(fabsf(out->xy[i / 2][i % 2] - srgb.xy[i / 2][i % 2]) < 1e-3F)) return true;
    return false;
}

static void convert_layer(const bl_bitmap *image, const int rgb[3], const bl_matrix *matrix) {
    float *pixel = image->data;
    for (size_t left = (size_t)image->width * image->height; left; left--, pixel += image->channels) {
        double colour[3] = {pixel[rgb[0]], pixel[rgb[1]], pixel[rgb[2]]};
        bl_matrix_vector(colour, matrix, colour);
        for (int c = 0; c < 3; c++) pixel[rgb[c]] = (float)colour[c];
    }
}

/* Layers after the first may hold data that is no colour. */
void bl_exr_convert_colours(bl_bitmap *image, exr_const_context_t exr, const exr_attr_chlist_t *channels) {
    primaries stored = srgb;
    bool other = has_other_primaries(&stored, exr), chroma = has_chroma(channels);
    if (!other && !chroma) return;
    int rgb[3];
    for (int c = 0; c < 3; c++)
        if ((rgb[c] = bl_bitmap_find(image, chroma ? "" : image->names[0], "RGB"[c])) < 0) return;
    bl_matrix there = to_xyz(&stored), back = inverse_of(to_xyz(&srgb));
    bl_matrix both = bl_matrix_multiply(&back, &there);
    if (chroma) undo_chroma(image, rgb, there.m[1]);
    if (other) convert_layer(image, rgb, &both);
}

/* --- Types --- */

static bool is_subsampled(const exr_attr_chlist_entry_t *channel) {
    return channel->x_sampling != 1 || channel->y_sampling != 1;
}

static bool divides(int64_t step, int32_t low, int32_t high) {
    return step > 0 && low % step == 0 && (high + 1LL) % step == 0;
}

static void check_channel(exr_const_context_t exr, const exr_attr_chlist_entry_t *channel, bool chroma) {
    const char *name = channel->name.str;
    if (!strcmp(name + bl_layer_length(name), "BY") && (!chroma || bl_layer_length(name)))
        bl_throw(BL_UNSUPPORTED,
                 "the chroma \"%s\" is supported only beside just \"Y\" and \"RY\", outside any layer", name);
    exr_attr_box2i_t window;
    exr_storage_t storage = EXR_STORAGE_SCANLINE;
    bl_exr_must(exr_get_data_window(exr, 0, &window));
    bl_exr_must(exr_get_storage(exr, 0, &storage));
    if (is_subsampled(channel) &&
        (storage != EXR_STORAGE_SCANLINE || !divides(channel->x_sampling, window.min.x, window.max.x) ||
         !divides(channel->y_sampling, window.min.y, window.max.y)))
        bl_throw(BL_INVALID, "the subsampling of the channel \"%s\" does not fit the picture", name);
}

bl_component bl_exr_component(exr_const_context_t exr, const exr_attr_chlist_t *channels) {
    if (channels->num_channels < 1) bl_throw(BL_INVALID, "it has no channels");
    bool chroma = has_chroma(channels);
    exr_pixel_type_t type = chroma ? EXR_PIXEL_FLOAT : channels->entries[0].pixel_type;
    for (int i = 0; i < channels->num_channels; i++) {
        check_channel(exr, &channels->entries[i], chroma);
        if (channels->entries[i].pixel_type != type || is_subsampled(&channels->entries[i]))
            type = EXR_PIXEL_FLOAT;
    }
    if (type == EXR_PIXEL_FLOAT || has_other_primaries(&(primaries){0}, exr)) return BL_COMPONENT_F32;
    return type == EXR_PIXEL_HALF ? BL_COMPONENT_F16 : BL_COMPONENT_U32;
}
