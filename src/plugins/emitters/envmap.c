/* A sky from a latitude-longitude picture. In its own frame y is up, the first and last rows lie at the
 * poles, and the picture's left edge looks along -z.
 *
 * Directions follow the bilinear interpolant of each texel's weight, its luminance times sin θ. That
 * interpolant is a sum of tents, one for each texel. So a sample is one texel from an alias table and an
 * offset within its tent, and its density comes from the four texels that its radiance needs anyway. */
#include "array/graph/split.h"
#include "base/memory.h"
#include "plugins/alias.h"
#include "plugins/emitters/emitter.h"
#include "plugins/texels.h"

/* As in Mitsuba, `data` has a further column on either side, a copy of the one at the far edge. They are
 * never read, so that the whole gradient reaches the originals. */
enum { MARGIN = 1 };

#define FIELDS(X) \
    BL_SAMPLING_WEIGHT(X) \
    X(BL_VALUE, float, scale, 1, "Multiplies the radiance", BL_NOT_NEGATIVE) \
    X(BL_PARAM, bl_block, data, 0, "The texels: height, width + 2, 3", BL_NOT_NEGATIVE, .resizable = true) \
    X(BL_DERIVED, bl_block, choices, 0, "A bl_alias for each texel, which names another as x + 65536 y") \
    X(BL_DERIVED, bl_uint2, size, 0, "Without the margin; at least 2 by 3") \
    X(BL_DERIVED, float, threshold, 0, "Taken from a luminance") \
    X(BL_DERIVED, float, least, 0, "The least that is then left of it") \
    X(BL_DERIVED, float, density, 0, "From a weight to a density over θ and φ") \
    X(BL_HOST, uint32_t, fitted, 0, "The table was built for texels that need gradients") \
    X(BL_VALUE, bl_transform, to_world, 0, "Turns and stretches it", BL_MOVES_LIGHT) \
    X(BL_PARSED | BL_HOST, uint32_t, mis_compensation, false, \
      "Sample only what is above the mean (Karlík et al. 2019)", BL_BOOLEAN)
BL_RECORD(envmap, FIELDS);

static float importance(const envmap *m, float y) { return bl_max(y - m->threshold, m->least); }

/* The table does not follow the texels under differentiation, so neither does the density. */
static float importance_of(const envmap *m, bl_vec3 c) { return importance(m, bl_detach(bl_luminance(c))); }

/* Within 0.002 of sin θ. Any such function serves, as long as the table is built with the same. */
static float row_weight(const envmap *m, float row) {
    float last = (float)((int32_t)m->size.y - 1), arch = row * (last - row) * (4 / (last * last));
    return arch * (0.775f + 0.225f * arch);
}

static bl_vec2 texels_per_radian(const envmap *m) {
    return (bl_vec2){(float)(int32_t)m->size.x * (BL_INV_PI / 2),
                     (float)((int32_t)m->size.y - 1) * BL_INV_PI};
}

static float brightness(bl_vec3 c) { return bl_max(0, bl_largest(c)); }

/* As in Mitsuba, spectral mode blends hue and brightness apart. A texel far darker than the blend has less
 * say in the hue, so that nothing jumps as it turns black. */
static bl_vec3 blend(const bl_quad *q, bl_vec2 t) {
    if (!bl_is_spectral()) return bl_blend_quad(q, t);
    bl_quad levels = {brightness(q->top_left), brightness(q->top_right), brightness(q->bottom_left),
                      brightness(q->bottom_right)};
    float level = bl_blend_quad(&levels, t).x, faint = level / 64;
    if (!(level > 0x1p-40f)) return bl_blend_quad(q, t);
    bl_quad hues = {q->top_left / (levels.top_left + faint), q->top_right / (levels.top_right + faint),
                    q->bottom_left / (levels.bottom_left + faint),
                    q->bottom_right / (levels.bottom_right + faint)};
    bl_quad says = {levels.top_left / (levels.top_left + faint),
                    levels.top_right / (levels.top_right + faint),
                    levels.bottom_left / (levels.bottom_left + faint),
                    levels.bottom_right / (levels.bottom_right + faint)};
    return bl_blend_quad(&hues, t) * (level / bl_blend_quad(&says, t).x);
}

/* `at` is in texels from the centre of the first, and at.x may be up to one turn too low. `solid_angle` is
 * per unit of θ and φ. */
static bl_emission look_up(const envmap *m, bl_vec2 at, float solid_angle) {
    int32_t width = (int32_t)m->size.x, stride = width + 2 * MARGIN;
    float column = floorf(bl_clamp(at.x, (float)-width, (float)(width - 1)));
    float row = floorf(bl_clamp(at.y, 0, (float)((int32_t)m->size.y - 2)));
    int32_t left = (int32_t)column + (column < 0 ? width : 0), top = (int32_t)row * stride + MARGIN;
    bl_quad q =
        bl_fetch_quad(bl_block_data(m->data), 3, top, top + stride, left, left + 1 == width ? 0 : left + 1);
    bl_vec2 t = {at.x - column, bl_min(at.y - row, 1)}, s = 1 - t;
    float upper = importance_of(m, q.top_left) * s.x + importance_of(m, q.top_right) * t.x;
    float lower = importance_of(m, q.bottom_left) * s.x + importance_of(m, q.bottom_right) * t.x;
    float weight = upper * row_weight(m, row) * s.y + lower * row_weight(m, row + 1) * t.y;
    bl_spectrum radiance = bl_spectrum_of(blend(&q, t), BL_AS_LIGHT) * m->scale;
    return (bl_emission){radiance, weight * m->density / bl_max(solid_angle, 1e-7f)};
}

static bl_emission meet(const envmap *m, bl_vec3 direction) {
    bl_turned local = bl_turn_back(&m->to_world, direction);
    bl_vec3 d = local.direction;
    bl_vec2 at = (bl_vec2){atan2f(d.x, -d.z), acosf(bl_clamp(d.y, -1, 1))} * texels_per_radian(m);
    return look_up(m, at - (bl_vec2){0.5f, 0}, sqrtf(d.x * d.x + d.z * d.z) / local.spread);
}

/* What is left of a random number has few bits, and would often land on the tent's rim, which has no density.
 */
static float within_tent(float u) { return bl_tent_offset(bl_max(u, 0x1p-20f)); }

static bl_illumination illuminate(const envmap *m, bl_vec2 u) {
    bl_cell cell = bl_pick_cell(u, m->size);
    bl_alias choice = ((const bl_alias *)bl_block_data(m->choices))[cell.y * (int32_t)m->size.x + cell.x];
    bool kept = cell.rest.x < choice.share;
    int32_t x = kept ? cell.x : (int32_t)(choice.other & 0xffff),
            y = kept ? cell.y : (int32_t)(choice.other >> 16);
    bl_vec2 at = {(float)x + within_tent(bl_after_toss(cell.rest.x, choice.share)),
                  (float)y + within_tent(cell.rest.y)};
    bl_vec2 turns = (at + (bl_vec2){0.5f, 0}) * (BL_INV_PI / 2 / texels_per_radian(m));
    bl_vec2 phi = bl_on_circle(turns.x), theta = bl_on_circle(turns.y);
    bl_turned world = bl_turn(&m->to_world, (bl_vec3){phi.y * theta.y, theta.x, -phi.x * theta.y});
    bl_emission e = look_up(m, at, theta.y * world.spread);
    bl_light light = bl_far_light(world.direction);
    light.uv = turns * (bl_vec2){1, 2};
    return (bl_illumination){{light, e.pdf, false}, e.radiance};
}

static bl_emitted_ray emit(const envmap *m, bl_vec2 u_position, bl_vec2 u_direction) {
    return bl_far_emit(illuminate(m, u_direction), u_position);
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

typedef struct table {
    envmap *m;
    const bl_slot *data;
    float *weights;
    bl_alias *choices;
} table;

enum { TEXELS_AT_ONCE = 8192 };

static double sum_rows(table *t, bl_term_fn *rows) {
    bl_sum sum;
    bl_graph_sum(&sum, t->m->size.y, 1 + TEXELS_AT_ONCE / t->m->size.x, rows, t);
    return sum.total;
}

static double read_luminances(void *user, size_t first, size_t end) {
    const table *t = user;
    size_t width = t->m->size.x;
    for (size_t y = first; y < end; y++) {
        const bl_float3 *texels = row_of(t->data, (uint32_t)y);
        float *row = t->weights + y * width;
        for (size_t x = 0; x < width; x++) row[x] = bl_luminance(bl_vec3_of(texels[x]));
    }
    return bl_sum_of(t->weights + first * width, (end - first) * width);
}

/* Turns luminances into weights. */
static double weigh(void *user, size_t first, size_t end) {
    const table *t = user;
    envmap m = *t->m;
    for (size_t y = first; y < end; y++) {
        float *row = t->weights + y * m.size.x, weight = row_weight(&m, (float)y);
        for (size_t x = 0; x < m.size.x; x++) row[x] = importance(&m, row[x]) * weight;
    }
    return bl_sum_of(t->weights + first * m.size.x, (end - first) * m.size.x);
}

/* While the texels need gradients, dark ones are sampled too: light samples alone would leave them with
 * none. A map that is black, or with compensation flat, is sampled evenly. */
static double choose_weights(table *t) {
    envmap *m = t->m;
    float mean = (float)(sum_rows(t, read_luminances) / m->size.x / m->size.y);
    m->threshold = m->mis_compensation ? mean : 0;
    m->least = m->fitted ? fabsf(mean) / 32 : 0;
    double total = sum_rows(t, weigh);
    if (!(total <= m->size.x * m->size.y * (1e-30 + 1e-3 * fabsf(m->threshold)))) return total;
    m->least = bl_max(fabsf(m->threshold), 1);
    sum_rows(t, read_luminances);
    return sum_rows(t, weigh);
}

/* Gives each alias as a row and a column, in 16 bits each. */
static void pack_aliases(void *user, size_t first, size_t end) {
    const table *t = user;
    uint32_t width = t->m->size.x;
    double per_row = 1.0 / width; /* spares a division for each texel */
    for (bl_alias *c = t->choices + first, *last = t->choices + end; c < last; c++)
        c->other += (uint32_t)(((int32_t)c->other + 0.5) * per_row) * (0x10000 - width);
}

static void build_table(bl_object *object) {
    envmap *m = object->record;
    uint32_t count = m->size.x * m->size.y;
    table t = {m, BL_SLOT(object, data),
               .choices = bl_slot_renew(BL_SLOT(object, choices), count, sizeof(bl_alias))};
    if (!(t.weights = BL_ALLOC(float, count))) bl_rethrow(BL_NO_MEMORY);
    double total = choose_weights(&t);
    bl_status status = bl_alias_build(t.choices, t.weights, count, total);
    bl_free(t.weights);
    bl_must(status);
    bl_graph_split(count, TEXELS_AT_ONCE, pack_aliases, &t);
    m->density = (float)(texels_per_radian(m).x * texels_per_radian(m).y / total);
}

static bl_uint2 size_of(const bl_slot *data) {
    if (data->channels != 3)
        bl_throw(BL_INVALID, "Environment map data has %u channels, expected 3", data->channels);
    uint32_t width = data->width - 2 * MARGIN;
    if (width < 2 || width > UINT16_MAX || data->height < 3 || data->height > UINT16_MAX)
        bl_throw(BL_INVALID,
                 "an envmap's \"data\" has the shape (%u, %u, 3), outside (3, 4, 3) to (65535, 65537, 3)",
                 data->height, data->width);
    return (bl_uint2){width, data->height};
}

/* What an edit gave is the caller's memory. */
static void fill_margins(bl_slot *data, bl_uint2 size) {
    if (data->given) bl_slot_fill(data, data->data, data->count);
    for (uint32_t y = 0; y < size.y; y++) {
        bl_float3 *row = row_of(data, y);
        row[-1] = row[size.x - 1];
        row[size.x] = row[0];
    }
}

static void update(bl_object *object, const bl_slot *edited) {
    envmap *m = object->record;
    bl_need_volume(&m->to_world);
    bl_slot *data = BL_SLOT(object, data);
    if (!bl_is_stale(data, edited) && m->fitted == (data->source != NULL)) return;
    m->fitted = data->source != NULL;
    m->size = size_of(data);
    if (bl_is_stale(data, edited)) fill_margins(data, m->size);
    build_table(object);
}

static void configure(bl_object *object, bl_reading *r) {
    object->flags = BL_EMITTER_INFINITE | BL_EMITTER_VARYING;
    bl_ask_picture(r, BL_SLOT(object, data));
}

static void load(bl_object *object) {
    bl_picture_form form = {.coloured = true, .least = {2, 3}, .margin = MARGIN};
    bl_load_picture(BL_SLOT(object, data), object->path, form);
}

static void save(const bl_object *object, bl_writing *w) {
    bl_write_picture(w, BL_SLOT(object, data), MARGIN);
}

BL_SAMPLING_WEIGHT_METHOD(envmap)
BL_EMIT_METHOD(envmap, emit)
BL_PLUGIN(emitter, envmap, .doc = "A sky from a picture", .environment = true,
          .also = "`filename` or `bitmap`", .configure = configure, .load = load, .update = update,
          .save = save);
