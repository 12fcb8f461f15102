/* A picture, whose first row is at v = 0. */
#include "plugins/coefficients.h"
#include "plugins/plugin.h"
#include "plugins/residence.h"
#include "plugins/retouch.h"
#include "plugins/texels.h"

#define FIELDS(X) \
    X(BL_PARAM, bl_block, data, 0, "The texels: height, width, channels", .resizable = true, \
      .stays_on_card = true) \
    X(BL_DERIVED, bl_uint2, size, 0, "At least 2 by 2") \
    X(BL_VALUE, bl_uv_transform, to_uv, 0, "Acts on the surface's uv", \
      .refusal = "it moves the texture's edges, which path replay does not see", .in_methods = true) \
    X(BL_FIXED, uint32_t, channels, 0, "1 or 3") \
    X(BL_SWITCH, uint32_t, filter_type, BL_LINEAR, "Between texels", \
      .choices = BL_NAMES("bilinear", "nearest")) \
    BL_WRAP_FIELD(X, BL_REPEAT) \
    X(BL_PARSED | BL_HOST, uint32_t, raw, false, "The file's values are not sRGB", BL_BOOLEAN) \
    X(BL_PARSED | BL_HOST, uint32_t, channel, BL_ALL_CHANNELS, \
      "Which of the file's. Opacity is its alpha, or else its green", \
      .choices = BL_NAMES("all", "r", "g", "b", "a", "opacity")) \
    X(BL_PARSED | BL_HOST, bl_float3, factor, 1, "Multiplies the file's values") \
    X(BL_PARSED | BL_HOST, float, cutoff, 0, \
      "Unless it is 0, values from there on become 1, and the rest 0", BL_NOT_NEGATIVE) \
    X(BL_HOST, bl_block, encoded, 0, "A picture from within a file, until it is loaded", .integers = true)
BL_RECORD(bitmap, FIELDS);

typedef struct place {
    bl_span x, y;
} place;

static place place_of(const bitmap *m, const bl_hit *hit) {
    bl_vec2 uv = bl_transform_uv(&m->to_uv, hit->uv);
    return (place){bl_span_at(uv.x, (int32_t)m->size.x, m->filter_type, m->wrap_mode),
                   bl_span_at(uv.y, (int32_t)m->size.y, m->filter_type, m->wrap_mode)};
}

static bl_quad quad_at(const bitmap *m, place at) {
    int32_t width = (int32_t)m->size.x;
    return bl_fetch_quad(bl_block_data(m->data), m->channels, at.y.first * width, at.y.second * width,
                         at.x.first, at.x.second);
}

static bl_vec3 texel_at(const bitmap *m, const bl_hit *hit) {
    place at = place_of(m, hit);
    if (m->filter_type == BL_NEAREST) {
        int32_t texel = at.y.first * (int32_t)m->size.x + at.x.first;
        return bl_texel((const float *)bl_block_data(m->data) + texel * (int32_t)m->channels, m->channels);
    }
    bl_quad quad = quad_at(m, at);
    return bl_blend_quad(&quad, (bl_vec2){at.x.between, at.y.between});
}

static float number_of(const bitmap *m, bl_vec3 texel) {
    return m->channels == 1 ? texel.x : bl_luminance(texel);
}

static bl_spectrum eval(const bitmap *m, const bl_hit *hit) {
    bl_vec3 texel = texel_at(m, hit);
    return m->channels == 1 ? (bl_spectrum)texel.x : bl_spectrum_of(texel, BL_AS_REFLECTANCE);
}

BL_METHOD(bl_vec3, vector, bitmap m, bl_hit hit) { return texel_at(&m, &hit); }
BL_METHOD(float, number, bitmap m, bl_hit hit) { return number_of(&m, texel_at(&m, &hit)); }

BL_METHOD(bl_vec2, slope, bitmap m, bl_hit hit) {
    if (m.filter_type == BL_NEAREST) return 0;
    place at = place_of(&m, &hit);
    bl_quad q = quad_at(&m, at);
    bl_vec3 twist = q.top_left - q.top_right - q.bottom_left + q.bottom_right;
    float x = number_of(&m, q.top_right - q.top_left + twist * at.y.between) * at.x.rate;
    float y = number_of(&m, q.bottom_left - q.top_left + twist * at.x.between) * at.y.rate;
    return (bl_vec2){x * m.to_uv.m[0][0] + y * m.to_uv.m[1][0], x * m.to_uv.m[0][1] + y * m.to_uv.m[1][1]};
}

static void configure(bl_object *object, bl_reading *r) {
    bl_ask_picture(r, BL_SLOT(object, data));
    bl_ask_encoded_picture(r, BL_SLOT(object, encoded));
    /* These choose how Mitsuba stores the texels. Here they are always floats. */
    bl_ask_boolean(r, "accel", true);
    enum { BYTES = 4 };
    uint32_t format = bl_ask_choice(r, "format", BL_NAMES("auto", "variant", "fp16", "float16", "uint8"), 0);
    if (format == BYTES && object->variant.colour == BL_SPECTRAL)
        bl_throw_at(BL_INVALID, bl_place_of(r, "format"),
                    "as in Mitsuba, spectral variants have no format \"uint8\"");
}

static void load(bl_object *object) {
    const bitmap *m = object->record;
    bl_slot *data = BL_SLOT(object, data);
    bool done = bl_load_retouched(
        data, object->path, (bl_retouch){m->raw, m->channel, m->factor, m->cutoff, BL_SLOT(object, encoded)});
    bl_load_picture(data, done ? NULL : object->path, (bl_picture_form){.raw = m->raw, .least = {2, 2}});
}

/* From a few of them, which is all that has to leave a card. */
static void survey_texels(bl_object *object, const bl_slot *data) {
    size_t all = data->count / data->channels, count = bl_few_texels(all);
    uint32_t places[BL_FEW_TEXELS];
    bl_float3 texels[BL_FEW_TEXELS];
    for (size_t i = 0; i < count; i++) places[i] = (uint32_t)bl_one_of_few_texels(i, all);
    bl_slot_pick_texels((float *)texels, data, places, count);
    if (object->variant.colour == BL_SPECTRAL && data->channels == 3) bl_warn_of_coefficients(texels, count);
    object->mean = bl_estimate_mean((const float *)texels, count, data->channels);
}

static void update(bl_object *object, const bl_slot *edited) {
    bitmap *m = object->record;
    const bl_slot *data = BL_SLOT(object, data);
    if (!bl_is_stale(data, edited)) return;
    if (data->rank != 3 || data->height < 2 || data->width < 2 ||
        (data->channels != 1 && data->channels != 3))
        bl_throw(BL_INVALID, "a bitmap's data is at least 2 by 2 texels, of 1 or 3 channels");
    if (BL_MAX(data->height, data->width) > UINT16_MAX || data->count > BL_MOST_TEXEL_VALUES)
        bl_throw(BL_UNSUPPORTED, "a bitmap of %u by %u texels is too large", data->width, data->height);
    m->size = (bl_uint2){data->width, data->height};
    m->channels = data->channels;
    survey_texels(object, data);
}

static void save(const bl_object *object, bl_writing *w) {
    static const char *const spent[] = {"image_index", "channel", "factor", "cutoff"};
    for (size_t i = 0; BL_SLOT(object, data)->edited && i < BL_COUNT(spent); i++)
        bl_write_nothing(w, spent[i]);
    bl_write_picture(w, BL_SLOT(object, data), 0);
}

BL_TEXTURE_METHODS(bitmap, eval)
BL_PLUGIN(
    texture, bitmap, .doc = "A picture", .varies = true,
    .also =
        "`filename`, `bitmap` or `data`; `image_index`, of a picture within a glTF file; `accel` and `format` change nothing",
    .configure = configure, .load = load, .update = update, .save = save);
