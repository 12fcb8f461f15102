/* From one bitmap's channels and type to another's. */
#include "formats/bitmap.h"

#include "base/memory.h"
#include "formats/srgb.h"

#include <ctype.h>
#include <string.h>

enum { RUN = 256 }; /* pixels at a time */

/* How one of the target's channels is made. */
typedef struct recipe {
    int terms; /* with none it is 1 */
    int sources[3];
    double factors[3];
    int weight, alpha; /* the source's channels that it is divided or multiplied by, or -1 */
    bool decode, encode;
} recipe;

static bool find_three(recipe *r, const bl_bitmap *source, const char *name, const char *letters,
                       const float factors[3]) {
    for (int i = 0; i < 3; i++) {
        if ((r->sources[i] = bl_bitmap_find(source, name, letters[i])) < 0) return false;
        r->factors[i] = factors[i];
    }
    r->terms = 3;
    return true;
}

static bool take_one(recipe *r, int channel, double factor) {
    *r = (recipe){.terms = channel >= 0, .sources = {channel}, .factors = {factor}};
    return channel >= 0;
}

static bool find_colour(recipe *r, const bl_bitmap *source, const char *name, int letter) {
    static const char letters[] = "RGBXYZ";
    const char *found = letter ? strchr(letters, letter) : NULL;
    if (!found) return false;
    size_t number = (size_t)(found - letters);
    bool rgb = number < 3;
    const float *row = rgb ? bl_xyz_to_srgb[number] : bl_srgb_to_xyz[number - 3];
    return find_three(r, source, name, rgb ? "XYZ" : "RGB", row) ||
           take_one(r, bl_bitmap_find(source, name, 'Y'), rgb ? 1 : row[0] + row[1] + row[2]);
}

static int find_named(const bl_bitmap *b, const char *name) {
    for (uint32_t c = 0; c < b->channels; c++)
        if (!strcmp(bl_bitmap_name(b, c), name)) return (int)c;
    return -1;
}

static bl_status plan(recipe *r, const bl_bitmap *target, const bl_bitmap *source, const char *name) {
    const char *suffix = name + bl_layer_length(name);
    int letter = strlen(suffix) == 1 ? toupper((unsigned char)*suffix) : 0;
    bool colour = letter != 'A' && letter != 'W';
    if (!take_one(r, find_named(source, name), 1) && colour && !find_colour(r, source, name, letter))
        return bl_fail(BL_INVALID, "the channel \"%s\" cannot be made from those of this picture", name);
    bool scaled = colour && target->premultiplied != source->premultiplied;
    r->weight = r->terms && find_named(target, "W") < 0 ? find_named(source, "W") : -1;
    r->alpha = scaled ? bl_bitmap_find(source, name, 'A') : -1;
    bool computed = r->terms != 1 || r->factors[0] != 1 || r->weight >= 0 || r->alpha >= 0;
    r->decode = colour && source->srgb && (computed || !target->srgb);
    r->encode = colour && target->srgb && (computed || !source->srgb);
    return BL_OK;
}

typedef struct run {
    const bl_bitmap *target, *source;
    size_t first, count; /* of pixels */
} run;

static bl_strand strand_of(const run *at, const bl_bitmap *b, size_t channel) {
    return (bl_strand){at->first * b->channels + channel, b->channels, at->count};
}

static void load(double *out, const run *at, int channel, bool decode) {
    bl_bitmap_load(out, at->source, strand_of(at, at->source, channel), decode);
}

static void mix(double *values, const run *at, const recipe *r) {
    double term[RUN];
    for (size_t i = 0; i < at->count; i++) values[i] = r->terms ? 0 : 1;
    for (int t = 0; t < r->terms; t++) {
        load(term, at, r->sources[t], r->decode);
        for (size_t i = 0; i < at->count; i++) values[i] += r->factors[t] * term[i];
    }
}

static void divide(double *values, const double *by, size_t count) {
    for (size_t i = 0; i < count; i++) values[i] /= by[i] != 0 ? by[i] : 1;
}

static void apply_alpha(double *values, const run *at, const double *alpha) {
    for (size_t i = 0; i < at->count; i++)
        values[i] = at->target->premultiplied ? values[i] * alpha[i]
                    : alpha[i] != 0           ? values[i] / alpha[i]
                                              : 0;
}

static void convert_run(const run *at, const recipe *r, uint32_t channel) {
    double values[RUN], weight[RUN], alpha[RUN];
    bool weighted = r->weight >= 0;
    if (r->terms == 1 && r->factors[0] == 1) load(values, at, r->sources[0], r->decode);
    else mix(values, at, r);
    if (weighted) {
        load(weight, at, r->weight, false);
        divide(values, weight, at->count);
    }
    if (r->alpha >= 0) {
        load(alpha, at, r->alpha, false);
        if (weighted) divide(alpha, weight, at->count);
        apply_alpha(values, at, alpha);
    }
    bl_bitmap_store(at->target, strand_of(at, at->target, channel), values, r->encode);
}

static bool is_copy(const bl_bitmap *target, const bl_bitmap *source, const recipe *recipes) {
    if (target->component != source->component || target->channels != source->channels) return false;
    for (uint32_t c = 0; c < target->channels; c++) {
        const recipe *r = &recipes[c];
        if (r->terms != 1 || r->sources[0] != (int)c || r->factors[0] != 1 || r->weight >= 0 ||
            r->alpha >= 0 || r->decode || r->encode)
            return false;
    }
    return true;
}

static bl_status convert(bl_bitmap *target, const bl_bitmap *source, recipe *recipes) {
    for (uint32_t c = 0; c < target->channels; c++)
        BL_TRY(plan(&recipes[c], target, source, bl_bitmap_name(target, c)));
    if (is_copy(target, source, recipes)) {
        memmove(target->data, source->data, bl_bitmap_bytes(source));
        return BL_OK;
    }
    size_t pixels = (size_t)source->width * source->height;
    for (size_t first = 0; first < pixels; first += RUN)
        for (uint32_t c = 0; c < target->channels; c++)
            convert_run(&(run){target, source, first, BL_MIN(pixels - first, RUN)}, &recipes[c], c);
    return BL_OK;
}

bl_status bl_bitmap_convert(bl_bitmap *target, const bl_bitmap *source) {
    BL_TRY(bl_bitmap_check(target));
    BL_TRY(bl_bitmap_check(source));
    if (target->width != source->width || target->height != source->height)
        return bl_fail(BL_INVALID, "a picture of %ux%u pixels cannot be converted into one of %ux%u",
                       source->width, source->height, target->width, target->height);
    recipe *recipes = BL_ALLOC(recipe, target->channels);
    bl_status status = recipes ? convert(target, source, recipes) : BL_NO_MEMORY;
    bl_free(recipes);
    return status;
}
