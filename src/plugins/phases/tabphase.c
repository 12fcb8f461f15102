/* A table of values at even steps of μ from -1 to 1, joined by lines and scaled to an integral of 1. */
#include "plugins/list.h"
#include "plugins/phases/phase.h"

#define FIELDS(X) \
    X(BL_PARAM, bl_block, values, 0, "From straight back to straight on", BL_NOT_NEGATIVE, \
      .resizable = true) \
    X(BL_DERIVED, bl_block, shares, 0, "The chance of sampling below each value") \
    X(BL_DERIVED, int32_t, steps, 0, "One fewer than the values") \
    X(BL_DERIVED, float, mean, 0, "Of the line") \
    X(BL_DERIVED, float, lift, 0, "Added to the values for sampling, since a zero may have a gradient")
BL_RECORD(tabphase, FIELDS);

/* Summed afresh only for the sake of its gradient. */
static float mean_of(const tabphase *m) {
    if (!bl_block_is_active(m->values)) return m->mean;
    const float *values = bl_block_data(m->values);
    float sum = (values[0] + values[m->steps]) / 2;
    for (int32_t i = 1; i < m->steps; i++) sum += values[i];
    return sum / (float)m->steps;
}

static bl_phase_value within_step(const tabphase *m, int32_t step, float t) {
    const float *values = (const float *)bl_block_data(m->values) + step;
    float value = values[0] * (1 - t) + values[1] * t, mean = mean_of(m);
    return (bl_phase_value){value * (BL_INV_PI / 4) / mean,
                            (value + m->lift) * (BL_INV_PI / 4) / (mean + m->lift)};
}

static bl_phase_value eval(const tabphase *m, const bl_speck *at, bl_vec3 wo) {
    float place = bl_clamp(0.5f + 0.5f * bl_turn_cosine(at, wo), 0, 1) * (float)m->steps;
    float step = bl_min(floorf(place), (float)(m->steps - 1));
    return within_step(m, (int32_t)step, place - step);
}

/* The last step that starts at or below `u`. Every lane takes the same number of trips. */
static int32_t find_step(const float *shares, int32_t steps, float u) {
    int32_t first = 0;
    for (int32_t count = steps; count > 1; count -= count / 2)
        first += shares[first + count / 2] <= u ? count / 2 : 0;
    return first;
}

static bl_phase_sample sample(const tabphase *m, const bl_speck *at, bl_vec3 u) {
    const float *shares = bl_block_data(m->shares), *values = bl_block_data(m->values);
    int32_t step = find_step(shares, m->steps, u.y);
    float rest = (u.y - shares[step]) / bl_max(shares[step + 1] - shares[step], FLT_MIN);
    float scale = 1 / m->mean; /* or the squares in the next line could overflow */
    float t = bl_detach(
        bl_linear_offset(rest, (values[step] + m->lift) * scale, (values[step + 1] + m->lift) * scale));
    bl_phase_value f = within_step(m, step, t);
    /* The direction has no derivative, so the weight has the value's. */
    bl_spectrum weight = f.pdf > 0 ? f.value / bl_detach(f.pdf) : 0;
    return (bl_phase_sample){bl_turned_by(at, 2 * ((float)step + t) / (float)m->steps - 1, u.z), weight,
                             f.pdf};
}

static void configure(bl_object *object, bl_reading *r) {
    bl_ask_list(r, "values", BL_SLOT(object, values));
    bl_one_component(object, BL_PHASE_ANISOTROPIC);
}

static double checked_sum(const float *values, size_t count) {
    if (count < 2 || count > 1 << 24)
        bl_throw(BL_INVALID, "a phase function's table needs from 2 to 2^24 \"values\", not %zu", count);
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        if (values[i] < 0) bl_throw(BL_INVALID, "a phase function's value %zu is negative: %g", i, values[i]);
        if (i) sum += ((double)values[i - 1] + values[i]) / 2;
    }
    if (sum < FLT_MIN * (double)count) bl_throw(BL_INVALID, "a phase function's \"values\" are all zero");
    return sum;
}

static void update(bl_object *object, const bl_slot *edited) {
    (void)edited;
    tabphase *m = object->record;
    const bl_slot *slot = BL_SLOT(object, values);
    const float *values = slot->data;
    double sum = checked_sum(values, slot->count), below = 0;
    m->steps = (int32_t)slot->count - 1;
    m->mean = (float)(sum / m->steps);
    m->lift = bl_slot_is_fitted(slot) ? m->mean / 16 : 0;
    float *shares = bl_slot_renew(BL_SLOT(object, shares), slot->count, sizeof *shares);
    for (int32_t i = 0; i < m->steps; i++) {
        below += ((double)values[i] + values[i + 1]) / 2 + m->lift;
        shares[i + 1] = (float)(below / (sum + (double)m->lift * m->steps));
    }
}

static void save(const bl_object *object, bl_writing *w) {
    bl_write_list(w, "values", BL_SLOT(object, values));
}

BL_PHASE_METHODS(tabphase, eval, sample)
BL_PLUGIN(phase, tabphase, .doc = "A table over the cosine of the angle by which light turns",
          .also = "`values`, a string of two or more numbers", .configure = configure, .update = update,
          .save = save);
