#include "formats/exr_channels.h"

#include "formats/matrix.h"

#include <math.h>
#include <string.h>
#include <strings.h>

/* The length of "diffuse." in "diffuse.R". */
static size_t layer_length(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot ? (size_t)(dot + 1 - name) : 0;
}

/* The channel `name` in the same layer as `sibling`, or -1. */
static int find(const exr_attr_chlist_t *channels, const char *sibling, const char *name) {
    size_t length = layer_length(sibling);
    for (int i = 0; i < channels->num_channels; i++) {
        const char *other = channels->entries[i].name.str;
        if (!strncmp(other, sibling, length) && !strcasecmp(other + length, name)) return i;
    }
    return -1;
}

static bool select_letters(bl_exr_selection *out, const exr_attr_chlist_t *channels, const char *sibling,
                           const char *letters) {
    bl_exr_selection s = {.xyz = letters[0] == 'X'};
    for (; *letters; letters++)
        if ((s.sources[s.count++] = find(channels, sibling, (char[]){*letters, 0})) < 0) return false;
    s.sources[s.count] = find(channels, sibling, "A");
    s.count += s.sources[s.count] >= 0;
    *out = s;
    return true;
}

static bool select_layer(bl_exr_selection *out, const exr_attr_chlist_t *channels, const char *sibling) {
    if (select_letters(out, channels, sibling, "RGB")) return true;
    if (find(channels, sibling, "RY") >= 0)
        bl_throw(BL_UNSUPPORTED, "EXR in luminance and chroma is not supported; save it as RGB");
    return select_letters(out, channels, sibling, "XYZ") || select_letters(out, channels, sibling, "Y");
}

static bool is_one_layer(const exr_attr_chlist_t *channels) {
    const char *first = channels->entries[0].name.str;
    for (int i = 1; i < channels->num_channels; i++) {
        const char *name = channels->entries[i].name.str;
        if (layer_length(name) != layer_length(first) || strncmp(name, first, layer_length(first)) != 0)
            return false;
    }
    return true;
}

bl_exr_selection bl_exr_select(const exr_attr_chlist_t *channels, const char *path) {
    int count = channels->num_channels;
    if (count < 1) bl_throw(BL_INVALID, "it has no channels");
    const char *first = channels->entries[0].name.str;
    bl_exr_selection s = {.count = 1};
    if (count > 1 && !select_layer(&s, channels, is_one_layer(channels) ? first : ""))
        bl_throw(BL_UNSUPPORTED, "of its %d channels, \"%s\" to \"%s\", none are plain R, G and B, or Y",
                 count, first, channels->entries[count - 1].name.str);
    for (uint32_t c = 0; c < s.count; c++)
        if (channels->entries[s.sources[c]].pixel_type == EXR_PIXEL_UINT)
            bl_throw(BL_UNSUPPORTED, "the channel \"%s\" holds integers, which are not supported",
                     channels->entries[s.sources[c]].name.str);
    for (int i = 0; i < count; i++)
        if (channels->entries[i].x_sampling != 1 || channels->entries[i].y_sampling != 1)
            bl_throw(BL_UNSUPPORTED, "the channel \"%s\" is subsampled, which is not supported",
                     channels->entries[i].name.str);
    if ((uint32_t)count > s.count)
        bl_log(BL_LOG_WARNING, "%s: only %u of its %d channels are read", path, s.count, count);
    return s;
}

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

void bl_exr_convert_colours(bl_image *image, exr_const_context_t exr, bool xyz) {
    primaries stored = srgb;
    if (image->channels < 3 || (!xyz && !has_other_primaries(&stored, exr))) return;
    bl_matrix there = xyz ? bl_matrix_identity() : to_xyz(&stored), back = inverse_of(to_xyz(&srgb));
    bl_matrix both = bl_matrix_multiply(&back, &there);
    for (float *pixel = image->pixels; pixel < bl_image_row(image, image->height); pixel += image->channels) {
        double colour[3] = {pixel[0], pixel[1], pixel[2]};
        bl_matrix_vector(colour, &both, colour);
        for (int c = 0; c < 3; c++) pixel[c] = (float)colour[c];
    }
}
