/* A sky from a latitude-longitude picture. In its own frame y is up, the first and last rows lie at the
 * poles, and the picture's left edge looks along -z.
 *
 * Directions follow the bilinear interpolant of each texel's weight, its luminance times sin θ. That
 * interpolant is a sum of tents, one for each texel. So a sample is one texel from an alias table and an
 * offset within its tent, and its density comes from the four texels that its radiance needs anyway. */
#include "base/memory.h"
#include "plugins/alias.h"
#include "plugins/emitters/emitter.h"
#include "plugins/texels.h"
#include "plugins/warp.h"

/* As in Mitsuba, `data` has a further column on either side, a copy of the one at the far edge. They are
 * never read, so that the whole gradient reaches the originals. */
enum { MARGIN = 1 };

#define FIELDS(X) \
    BL_SAMPLING_WEIGHT(X) \
    X(BL_VALUE, float, scale, 1, "Multiplies the radiance", BL_NOT_NEGATIVE) \
    X(BL_PARAM, bl_block, data, 0, "The texels: height, width + 2, 3", BL_NOT_NEGATIVE) \
    X(BL_DERIVED, bl_block, choices, 0, "A bl_alias for each texel, which names another as x + 65536 y") \
    X(BL_DERIVED, bl_uint2, size, 0, "Without the margin; at least 2 by 3") \
    X(BL_DERIVED, float, threshold, 0, "Taken from a luminance") \
    X(BL_DERIVED, float, least, 0, "The least that is then left of it") \
    X(BL_DERIVED, float, density, 0, "From a weight to a density over θ and φ") \
    X(BL_DERIVED, bl_float3, x_axis, 0, "Its frame") \
    X(BL_DERIVED, bl_float3, y_axis, 0, "Its frame") \
    X(BL_DERIVED, bl_float3, z_axis, 0, "Its frame") \
    X(BL_VALUE | BL_HOST, bl_transform, to_world, 0, "Turns it", BL_MOVES_LIGHT) \
    X(BL_PARSED | BL_HOST, uint32_t, mis_compensation, false, \
      "Sample only what is above the mean (Karlík et al. 2019)", BL_BOOLEAN)
BL_RECORD(envmap, FIELDS);

static float luminance(bl_vec3 rgb) { return bl_dot(rgb, (bl_vec3){0.212671f, 0.715160f, 0.072169f}); }

static float importance(const envmap *m, bl_vec3 rgb) {
    return bl_max(luminance(rgb) - m->threshold, m->least);
}

/* Within 0.002 of sin θ. Any such function serves, as long as the table is built with the same. */
static float row_weight(const envmap *m, float row) {
    float last = (float)((int32_t)m->size.y - 1), arch = row * (last - row) * (4 / (last * last));
    return arch * (0.775f + 0.225f * arch);
}

static bl_frame frame_of(const envmap *m) {
    return (bl_frame){bl_vec3_of(m->x_axis), bl_vec3_of(m->y_axis), bl_vec3_of(m->z_axis)};
}

static bl_vec2 texels_per_radian(const envmap *m) {
    return (bl_vec2){(float)(int32_t)m->size.x * (BL_INV_PI / 2),
                     (float)((int32_t)m->size.y - 1) * BL_INV_PI};
}

/* `at` is in texels from the centre of the first, and at.x may be up to one turn too low. */
static bl_emission look_up(const envmap *m, bl_vec2 at, float sin_theta) {
    int32_t width = (int32_t)m->size.x, stride = width + 2 * MARGIN;
    float column = floorf(bl_clamp(at.x, (float)-width, (float)(width - 1)));
    float row = floorf(bl_clamp(at.y, 0, (float)((int32_t)m->size.y - 2)));
    int32_t left = (int32_t)column + (column < 0 ? width : 0), top = (int32_t)row * stride + MARGIN;
    bl_quad q =
        bl_fetch_quad(bl_block_data(m->data), 3, top, top + stride, left, left + 1 == width ? 0 : left + 1);
    bl_vec2 t = {at.x - column, bl_min(at.y - row, 1)}, s = 1 - t;
    float upper = importance(m, q.top_left) * s.x + importance(m, q.top_right) * t.x;
    float lower = importance(m, q.bottom_left) * s.x + importance(m, q.bottom_right) * t.x;
    float weight = upper * row_weight(m, row) * s.y + lower * row_weight(m, row + 1) * t.y;
    return (bl_emission){bl_blend_quad(&q, t) * m->scale,
                         bl_detach(weight * m->density / bl_max(sin_theta, 1e-7f))};
}

static bl_emission meet(const envmap *m, bl_vec3 direction) {
    bl_frame frame = frame_of(m);
    bl_vec3 d = bl_to_local(&frame, direction);
    bl_vec2 at = (bl_vec2){atan2f(d.x, -d.z), acosf(bl_clamp(d.y, -1, 1))} * texels_per_radian(m);
    return look_up(m, at - (bl_vec2){0.5f, 0}, sqrtf(d.x * d.x + d.z * d.z));
}

static bl_illumination illuminate(const envmap *m, bl_vec2 u) {
    bl_cell cell = bl_pick_cell(u, m->size);
    bl_alias choice = ((const bl_alias *)bl_block_data(m->choices))[cell.y * (int32_t)m->size.x + cell.x];
    bool kept = cell.rest.x < choice.share;
    int32_t x = kept ? cell.x : (int32_t)(choice.other & 0xffff),
            y = kept ? cell.y : (int32_t)(choice.other >> 16);
    bl_vec2 at = {(float)x + bl_tent_offset(bl_after_toss(cell.rest.x, choice.share)),
                  (float)y + bl_tent_offset(cell.rest.y)};
    bl_vec2 turns = (at + (bl_vec2){0.5f, 0}) * (BL_INV_PI / 2 / texels_per_radian(m));
    bl_vec2 phi = bl_on_circle(turns.x), theta = bl_on_circle(turns.y);
    bl_frame frame = frame_of(m);
    bl_vec3 d = {phi.y * theta.y, theta.x, -phi.x * theta.y};
    bl_emission e = look_up(m, at, theta.y);
    return (bl_illumination){{bl_far_light(bl_to_world(&frame, d)), e.pdf, false}, e.radiance};
}

BL_METHOD(bl_spectrum, eval, envmap m, bl_light light) { return meet(&m, light.direction).radiance; }

BL_METHOD(bl_emission, meet, envmap m, bl_vec3 from, bl_light light) {
    (void)from;
    return meet(&m, light.direction);
}

BL_METHOD(bl_illumination, illuminate, envmap m, bl_vec3 from, bl_vec2 u) {
    (void)from;
    return illuminate(&m, u);
}

BL_METHOD(bl_light_sample, sample, envmap m, bl_vec3 from, bl_vec2 u) {
    (void)from;
    return illuminate(&m, u).sample;
}

static bl_float3 *row_of(const bl_slot *data, uint32_t y) {
    return (bl_float3 *)data->data + (size_t)y * data->width + MARGIN;
}

static float mean_luminance(const envmap *m, const bl_slot *data) {
    double sum = 0;
    for (uint32_t y = 0; y < m->size.y; y++)
        for (uint32_t x = 0; x < m->size.x; x++) sum += luminance(bl_vec3_of(row_of(data, y)[x]));
    return (float)(sum / m->size.x / m->size.y);
}

static double weigh(float *weights, const envmap *m, const bl_slot *data) {
    double total = 0;
    for (uint32_t y = 0; y < m->size.y; y++) {
        const bl_float3 *texels = row_of(data, y);
        float row = row_weight(m, (float)y);
        for (uint32_t x = 0; x < m->size.x; x++)
            total += *weights++ = importance(m, bl_vec3_of(texels[x])) * row;
    }
    return total;
}

/* A map that is black, or with compensation flat, is sampled evenly. */
static void build_table(bl_object *object) {
    envmap *m = object->record;
    const bl_slot *data = BL_SLOT(object, data);
    uint32_t count = m->size.x * m->size.y;
    bl_alias *choices = bl_slot_renew(BL_SLOT(object, choices), count, sizeof *choices);
    float *weights = BL_ALLOC(float, count);
    if (!weights) bl_rethrow(BL_NO_MEMORY);
    m->threshold = m->mis_compensation ? mean_luminance(m, data) : 0;
    m->least = 0;
    double total = weigh(weights, m, data);
    if (total <= count * (1e-30 + 1e-3 * fabsf(m->threshold))) {
        m->least = bl_max(fabsf(m->threshold), 1);
        total = weigh(weights, m, data);
    }
    bl_status status = bl_alias_build(choices, weights, count);
    bl_free(weights);
    bl_must(status);
    for (uint32_t i = 0; i < count; i++)
        choices[i].other = choices[i].other % m->size.x | choices[i].other / m->size.x << 16;
    m->density = (float)(texels_per_radian(m).x * texels_per_radian(m).y / total);
}

static void update(bl_object *object, const bl_slot *edited) {
    envmap *m = object->record;
    float scale = 0;
    if (!bl_transform_is_similarity(&m->to_world, &scale))
        bl_throw(BL_UNSUPPORTED, "an envmap's \"to_world\" may turn it, but not stretch it");
    m->x_axis = bl_float3_of(bl_normalise(bl_column(&m->to_world, 0)));
    m->y_axis = bl_float3_of(bl_normalise(bl_column(&m->to_world, 1)));
    m->z_axis = bl_float3_of(bl_normalise(bl_column(&m->to_world, 2)));

    const bl_slot *data = BL_SLOT(object, data);
    if (!bl_is_stale(data, edited)) return;
    for (uint32_t y = 0; y < m->size.y; y++) {
        bl_float3 *row = row_of(data, y);
        row[-1] = row[m->size.x - 1];
        row[m->size.x] = row[0];
    }
    build_table(object);
}

static void configure(bl_object *object, bl_reading *r) {
    (void)object;
    bl_ask_file(r);
}

static void load(bl_object *object) {
    bl_picture_form form = {.coloured = true, .least = {2, 3}, .margin = MARGIN};
    ((envmap *)object->record)->size = bl_load_picture(BL_SLOT(object, data), object->path, form);
}

static void save(const bl_object *object, bl_writing *w) {
    bl_write_picture(w, BL_SLOT(object, data), MARGIN);
}

BL_PLUGIN(emitter, envmap, .doc = "A sky from a picture", .environment = true, .configure = configure,
          .load = load, .update = update, .save = save);
