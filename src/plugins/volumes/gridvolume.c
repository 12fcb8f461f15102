/* Voxels that fill the unit cube, from a .vol file or a tensor. */
#include "plugins/plugin.h"
#include "plugins/texels.h"
#include "plugins/voxels.h"

#define FIELDS(X) \
    X(BL_PARAM, bl_block, data, 0, "The voxels: z, y, x, channels", .resizable = true) \
    X(BL_FIXED, uint32_t, channels, 0, "Any number, but a colour is 1 or 3") \
    X(BL_SWITCH, uint32_t, filter_type, BL_LINEAR, "Between voxels", \
      .choices = BL_NAMES("trilinear", "nearest")) \
    BL_WRAP_FIELD(X, BL_CLAMP) \
    X(BL_PARSED | BL_HOST, uint32_t, use_grid_bbox, false, "Fill the file's box, not the unit cube", \
      BL_BOOLEAN) \
    X(BL_PARSED | BL_HOST, bl_transform, to_world, 0, "Places it") \
    X(BL_HOST, bl_float3, lower, 0, "The file's box") \
    X(BL_HOST, bl_float3, upper, 0, "The file's box") \
    X(BL_DERIVED, bl_transform, to_local, 0, "From the world to the unit cube") \
    X(BL_DERIVED, bl_uint2, size, 0, "Along x and y") \
    X(BL_DERIVED, int32_t, depth, 0, "Along z")
BL_RECORD(gridvolume, FIELDS);

static bl_quad fetch_quad(const float *data, uint32_t channels, uint32_t width, int32_t top, int32_t bottom,
                          bl_span x) {
    if (width == channels) return bl_fetch_quad(data, channels, top, bottom, x.first, x.second);
    int32_t n = (int32_t)channels;
    return (bl_quad){data[(top + x.first) * n], data[(top + x.second) * n], data[(bottom + x.first) * n],
                     data[(bottom + x.second) * n]};
}

/* `width` channels from the `first`, which are 1 or 3. */
static bl_vec3 interpolate(const gridvolume *m, bl_vec3 p, uint32_t first, uint32_t width) {
    bl_vec3 q = bl_transform_point(&m->to_local, p), sum = 0;
    int32_t nx = (int32_t)m->size.x, ny = (int32_t)m->size.y;
    bl_span x = bl_span_at(q.x, nx, m->filter_type, m->wrap_mode),
            y = bl_span_at(q.y, ny, m->filter_type, m->wrap_mode),
            z = bl_span_at(q.z, m->depth, m->filter_type, m->wrap_mode);
    const float *data = (const float *)bl_block_data(m->data) + first;
    if (m->filter_type == BL_NEAREST)
        return bl_texel(data + ((z.first * ny + y.first) * nx + x.first) * (int32_t)m->channels, width);
    for (int k = 0; k < 2; k++) {
        int32_t slice = (k ? z.second : z.first) * ny;
        bl_quad quad =
            fetch_quad(data, m->channels, width, (slice + y.first) * nx, (slice + y.second) * nx, x);
        sum += bl_blend_quad(&quad, (bl_vec2){x.between, y.between}) * (k ? z.between : 1 - z.between);
    }
    return sum;
}

BL_METHOD(bl_spectrum, eval, gridvolume m, bl_vec3 p) {
    if (m.channels == 3) return bl_spectrum_of(interpolate(&m, p, 0, 3), BL_AS_AMOUNT);
    return interpolate(&m, p, 0, 1).x;
}

BL_METHOD(float, channel, gridvolume m, bl_vec3 p, uint32_t channel) {
    return interpolate(&m, p, channel < m.channels ? channel : 0, 1).x;
}

BL_METHOD(float, number, gridvolume m, bl_vec3 p) {
    if (m.channels == 3) return bl_luminance(interpolate(&m, p, 0, 3));
    float sum = 0;
    for (uint32_t c = 0; c < m.channels; c++) sum += interpolate(&m, p, c, 1).x;
    return sum / (float)m.channels;
}

static void configure(bl_object *object, bl_reading *r) {
    bl_slot *data = BL_SLOT(object, data);
    bl_forbid_both(r, "filename", "grid");
    bl_forbid_both(r, "filename", "data");
    bl_forbid_both(r, "grid", "data");
    if (!bl_ask_tensor(r, "grid", data) && !bl_ask_tensor(r, "data", data)) bl_ask_file(r);
    else if (((gridvolume *)object->record)->use_grid_bbox)
        bl_throw_at(BL_UNSUPPORTED, bl_place_of(r, "use_grid_bbox"),
                    "\"use_grid_bbox\" needs a \"filename\"");
    /* These concern Mitsuba's storage and its one majorant. */
    bl_ask_boolean(r, "accel", true);
    bl_ask_boolean(r, "raw", false);
    bl_ask_number(r, "max_value", 0);
}

/* The voxels fill `box`, which `to_world` then moves. */
static void place(gridvolume *m, const float box[6]) {
    bl_matrix forward, inverse;
    for (int i = 0; i < 16; i++) forward.m[i / 4][i % 4] = m->to_world.m[i / 4][i % 4];
    bl_matrix cube = bl_matrix_translate((double[]){box[0], box[1], box[2]});
    for (int k = 0; k < 3; k++) cube.m[k][k] = box[k + 3] - box[k];
    forward = bl_matrix_multiply(&forward, &cube);
    if (!bl_matrix_invert(&inverse, &forward)) bl_throw(BL_INVALID, "the volume's box is flat");
    for (int i = 0; i < 16; i++) m->to_local.m[i / 4][i % 4] = (float)inverse.m[i / 4][i % 4];
}

static void load(bl_object *object) {
    static const float unit[6] = {0, 0, 0, 1, 1, 1};
    gridvolume *m = object->record;
    float box[6] = {0, 0, 0, 1, 1, 1};
    bl_load_voxels(BL_SLOT(object, data), box, object->path);
    m->lower = (bl_float3){box[0], box[1], box[2]}, m->upper = (bl_float3){box[3], box[4], box[5]};
    place(m, m->use_grid_bbox ? box : unit);
}

static void update(bl_object *object, const bl_slot *edited) {
    (void)edited;
    gridvolume *m = object->record;
    const bl_slot *data = BL_SLOT(object, data);
    if (data->rank != 4 || !data->count)
        bl_throw(BL_INVALID, "a volume's tensor has the axes z, y, x and channels");
    if (BL_MAX(BL_MAX(data->shape[0], data->shape[1]), data->shape[2]) > UINT16_MAX ||
        data->count > BL_MOST_TEXEL_VALUES)
        bl_throw(BL_UNSUPPORTED, "a volume of %zu values is too large, or too long", data->count);
    m->depth = (int32_t)data->shape[0];
    m->size = (bl_uint2){data->shape[2], data->shape[1]};
    m->channels = data->shape[3];
    object->mean = bl_estimate_mean(data->data, data->count / m->channels, m->channels);
}

static void save(const bl_object *object, bl_writing *w) {
    const gridvolume *m = object->record;
    bl_write_voxels(w, BL_SLOT(object, data),
                    (float[]){m->lower.x, m->lower.y, m->lower.z, m->upper.x, m->upper.y, m->upper.z});
}

BL_PLUGIN(volume, gridvolume, .doc = "A grid of voxels",
          .also = "`filename`, `grid` or `data`; `accel`, `raw` and `max_value` change nothing",
          .configure = configure, .load = load, .update = update, .save = save);
