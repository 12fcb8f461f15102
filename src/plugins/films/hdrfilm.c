/* The picture's size and channels. */
#include "plugins/plugin.h"

enum { LONGEST_SIDE = 1 << 16 };

#define SIDE(least) .low = (least), .high = LONGEST_SIDE, .refusal = "it is a count of pixels"
#define FIELDS(X) \
    X(BL_PARAM, bl_uint2, size, 0, "width and height", SIDE(1)) \
    X(BL_PARAM, bl_uint2, crop_size, 0, "crop_width and crop_height: the part that is rendered", SIDE(1)) \
    X(BL_PARAM, bl_uint2, crop_offset, 0, "crop_offset_x and crop_offset_y", SIDE(0)) \
    X(BL_PARSED, uint32_t, sample_border, false, "Sample as far outside as the filter reaches", BL_BOOLEAN) \
    X(BL_PARSED, uint32_t, pixel_format, 0, "Each set of colours, without alpha and then with it", \
      .choices = BL_NAMES("rgb", "rgba", "xyz", "xyza", "luminance", "luminance_alpha")) \
    X(BL_PARSED, uint32_t, component_format, 0, "In an EXR file", \
      .choices = BL_NAMES("float16", "float32", "uint32")) \
    X(BL_PARSED, uint32_t, file_format, 0, "Of Python's film.write. The command goes by its output's name", \
      .choices = BL_NAMES("openexr", "exr", "rgbe", "pfm"))
BL_RECORD(hdrfilm, FIELDS);

static bl_uint2 ask_pair(bl_reading *r, const char *x, const char *y, bl_uint2 fallback, int64_t least) {
    return (bl_uint2){(uint32_t)bl_ask_integer(r, x, fallback.x, least, LONGEST_SIDE),
                      (uint32_t)bl_ask_integer(r, y, fallback.y, least, LONGEST_SIDE)};
}

static void configure(bl_object *object, bl_reading *r) {
    hdrfilm *m = object->record;
    m->size = ask_pair(r, "width", "height", (bl_uint2){768, 576}, 1);
    m->crop_size = ask_pair(r, "crop_width", "crop_height", m->size, 1);
    m->crop_offset = ask_pair(r, "crop_offset_x", "crop_offset_y", (bl_uint2){0, 0}, 0);
    if (m->component_format > 1)
        bl_throw_at(BL_UNSUPPORTED, bl_place_of(r, "component_format"),
                    "the component_format \"uint32\" is not supported");
    /* Mitsuba 3 has no banner either, and sums here need no compensation. */
    bl_ask_boolean(r, "banner", false);
    bl_ask_boolean(r, "compensate", false);
}

static void update(bl_object *object, const bl_slot *edited) {
    hdrfilm *m = object->record;
    if (edited && BL_SLOT(object, size)->changed) {
        if (!BL_SLOT(object, crop_size)->given) m->crop_size = m->size;
        if (!BL_SLOT(object, crop_offset)->given) m->crop_offset = (bl_uint2){0, 0};
    }
    if (m->crop_offset.x + m->crop_size.x > m->size.x || m->crop_offset.y + m->crop_size.y > m->size.y)
        bl_throw(BL_INVALID, "the crop window of %u x %u at (%u, %u) leaves the film of %u x %u",
                 m->crop_size.x, m->crop_size.y, m->crop_offset.x, m->crop_offset.y, m->size.x, m->size.y);
}

static void write_pair(bl_writing *w, const char *x, const char *y, bl_uint2 pair) {
    bl_write_integer(w, x, pair.x);
    bl_write_integer(w, y, pair.y);
}

static void save(const bl_object *object, bl_writing *w) {
    const hdrfilm *m = object->record;
    write_pair(w, "width", "height", m->size);
    write_pair(w, "crop_width", "crop_height", m->crop_size);
    write_pair(w, "crop_offset_x", "crop_offset_y", m->crop_offset);
}

BL_HOST_PLUGIN(
    film, hdrfilm, .doc = "A picture of floats",
    .also =
        "`width` 768 and `height` 576; `crop_width`, `crop_height`, `crop_offset_x` and `crop_offset_y`; a filter, by default `gaussian`; `banner` and `compensate` change nothing",
    .configure = configure, .update = update, .save = save);
