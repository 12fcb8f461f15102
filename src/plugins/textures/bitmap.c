/* A picture. Its first row is at v = 0, and its texels' centres lie half a texel inside the unit square. */
#include "plugins/plugin.h"
#include "plugins/texels.h"

enum { BILINEAR, NEAREST };
enum { REPEAT, MIRROR, CLAMP };

#define FIELDS(X) \
    X(BL_PARAM, bl_block, data, 0, "The texels: height, width, channels") \
    X(BL_DERIVED, bl_uint2, size, 0, "At least 2 by 2") \
    X(BL_VALUE, bl_uv_transform, to_uv, 0, "Acts on the surface's uv", \
      .refusal = "it moves the texture's edges, which path replay does not see") \
    X(BL_FIXED, uint32_t, channels, 0, "1 or 3") \
    X(BL_SWITCH, uint32_t, filter_type, BILINEAR, "Between texels", \
      .choices = BL_NAMES("bilinear", "nearest")) \
    X(BL_SWITCH, uint32_t, wrap_mode, REPEAT, "Beyond the edges", \
      .choices = BL_NAMES("repeat", "mirror", "clamp")) \
    X(BL_PARSED | BL_HOST, uint32_t, raw, false, "The file's values are not sRGB", BL_BOOLEAN)
BL_RECORD(bitmap, FIELDS);

/* In texels from the edge. Wrapping in floats spares an integer division; the clamp catches NaN too. */
static float wrap(const bitmap *m, float u, float size) {
    if (m->wrap_mode == REPEAT) u -= floorf(u);
    if (m->wrap_mode == MIRROR) u = fabsf(u - 2 * floorf(0.5f * u + 0.5f));
    return bl_clamp(u, 0, 1) * size;
}

typedef struct span {
    int32_t first, second;
    float between;
} span;

static span span_at(const bitmap *m, float u, int32_t size) {
    float x = wrap(m, u, (float)size);
    if (m->filter_type == NEAREST) return (span){.first = (int32_t)bl_min(x, (float)size - 1)};
    x -= 0.5f;
    if (m->wrap_mode == REPEAT) {
        int32_t first = (int32_t)floorf(x);
        return (span){first < 0 ? size - 1 : first, first == size - 1 ? 0 : first + 1, x - floorf(x)};
    }
    x = bl_clamp(x, 0, (float)size - 1);
    float first = bl_min(floorf(x), (float)size - 2);
    return (span){(int32_t)first, (int32_t)first + 1, x - first};
}

static bl_spectrum eval(const bitmap *m, const bl_hit *hit) {
    const float *data = bl_block_data(m->data);
    bl_vec2 uv = bl_transform_uv(&m->to_uv, hit->uv);
    int32_t width = (int32_t)m->size.x;
    span x = span_at(m, uv.x, width), y = span_at(m, uv.y, (int32_t)m->size.y);
    if (m->filter_type == NEAREST)
        return bl_texel(data + (y.first * width + x.first) * (int32_t)m->channels, m->channels);
    bl_quad quad = bl_fetch_quad(data, m->channels, y.first * width, y.second * width, x.first, x.second);
    return bl_blend_quad(&quad, (bl_vec2){x.between, y.between});
}

static void configure(bl_object *object, bl_reading *r) {
    (void)object;
    bl_ask_file(r);
    /* These choose how Mitsuba stores the texels. Here they are always floats. */
    bl_ask_boolean(r, "accel", true);
    bl_ask_choice(r, "format", BL_NAMES("auto", "variant", "fp16", "float16", "uint8"), 0);
}

static void load(bl_object *object) {
    bitmap *m = object->record;
    bl_slot *data = BL_SLOT(object, data);
    m->size = bl_load_picture(data, object->path, (bl_picture_form){.raw = m->raw, .least = {2, 2}});
    m->channels = data->channels;
}

static void update(bl_object *object, const bl_slot *edited) {
    const bl_slot *data = BL_SLOT(object, data);
    if (!bl_is_stale(data, edited)) return;
    double sum = 0;
    for (size_t i = 0; i < data->count; i++) sum += ((const float *)data->data)[i];
    object->mean = (float)(sum / (double)data->count);
}

static void save(const bl_object *object, bl_writing *w) { bl_write_picture(w, BL_SLOT(object, data), 0); }

BL_TEXTURE_METHODS(bitmap, eval)
BL_PLUGIN(texture, bitmap, .doc = "A picture", .varies = true, .configure = configure, .load = load,
          .update = update, .save = save);
