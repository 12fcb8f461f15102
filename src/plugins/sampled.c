/* The hooks of `regular` and `irregular`. */
#include "plugins/textures/sampled.h"

#include "plugins/colour.h"
#include "plugins/list.h"
#include "plugins/reading.h"

static void fill(bl_slot *slot, const double *numbers, uint32_t count) {
    float *words = bl_slot_renew(slot, count, sizeof *words);
    for (uint32_t i = 0; i < count; i++) words[i] = (float)numbers[i];
}

static void begin(bl_object *object, bool even) {
    ((bl_sampled *)object->record)->even = even;
    if (even) BL_SLOT(object, wavelengths)->name = "range";
    BL_SLOT(object, wavelengths)->hidden = BL_SLOT(object, values)->hidden =
        object->variant.colour != BL_SPECTRAL;
}

static const bl_spectrum_samples *ask_spectrum(bl_object *object, bl_reading *r) {
    const bl_property *p = bl_ask(r, "value");
    if (!p) return NULL;
    if (p->kind != BL_PROPERTY_SPECTRUM) bl_wrong_type(p, "<spectrum>");
    if (!p->spectrum.wavelengths || p->spectrum.count < 2)
        bl_throw_at(BL_INVALID, p->place, "a spectrum needs values at two or more wavelengths");
    fill(BL_SLOT(object, values), p->spectrum.values, p->spectrum.count);
    return &p->spectrum;
}

void bl_configure_regular(bl_object *object, bl_reading *r) {
    begin(object, true);
    const bl_spectrum_samples *s = ask_spectrum(object, r);
    if (s && !bl_is_evenly_spaced(s->wavelengths, s->count))
        bl_throw_at(BL_INVALID, object->place, "\"regular\" needs evenly spaced wavelengths");
    if (!s) bl_ask_list(r, "values", BL_SLOT(object, values));
    double ends[] = {s ? s->wavelengths[0] : bl_ask_number(r, "wavelength_min", NAN),
                     s ? s->wavelengths[s->count - 1] : bl_ask_number(r, "wavelength_max", NAN)};
    if (isnan(ends[0] + ends[1]))
        bl_throw_at(BL_INVALID, object->place, "\"regular\" needs \"wavelength_min\" and \"wavelength_max\"");
    fill(BL_SLOT(object, wavelengths), ends, 2);
}

void bl_configure_irregular(bl_object *object, bl_reading *r) {
    begin(object, false);
    const bl_spectrum_samples *s = ask_spectrum(object, r);
    if (s) {
        fill(BL_SLOT(object, wavelengths), s->wavelengths, s->count);
        return;
    }
    bl_ask_list(r, "wavelengths", BL_SLOT(object, wavelengths));
    bl_ask_list(r, "values", BL_SLOT(object, values));
}

static void check(const bl_slot *nm, const bl_slot *values, bool even) {
    if (even && nm->count != 2) bl_throw(BL_INVALID, "a \"range\" is two wavelengths, not %zu", nm->count);
    if (!even && nm->count != values->count)
        bl_throw(BL_INVALID, "there are %zu \"wavelengths\" for %zu \"values\"", nm->count, values->count);
    if (values->count < 2) bl_throw(BL_INVALID, "a spectrum needs values at two or more wavelengths");
    const float *at = nm->data;
    for (size_t i = 1; i < nm->count; i++) bl_need_wavelengths(at[i - 1], at[i]);
}

/* Leaves their integral in the last row, and gives that. */
static float accumulate(bl_density *rows, int32_t steps) {
    double sum = 0;
    for (int32_t i = 1; i <= steps; i++) {
        sum += 0.5 * ((double)rows[i - 1].density + rows[i].density) * (rows[i].nm - rows[i - 1].nm);
        rows[i].below = (float)sum;
    }
    return (float)sum;
}

/* The density follows the values. That of a black spectrum is even. */
static void tabulate(bl_density *rows, const bl_sampled *m, const float *nm, const float *values) {
    for (int32_t i = 0; i <= m->steps; i++) {
        double t = (double)i / m->steps;
        rows[i] =
            (bl_density){m->even ? (float)(m->first * (1 - t) + m->last * t) : nm[i], fabsf(values[i]), 0};
    }
    if (!isnormal(accumulate(rows, m->steps)))
        for (int32_t i = 0; i <= m->steps; i++) rows[i].density = 1;
    float total = accumulate(rows, m->steps);
    for (int32_t i = 0; i <= m->steps; i++) rows[i].density /= total, rows[i].below /= total;
}

static bl_vec3 colour_of(const bl_object *object, const bl_density *rows) {
    const bl_slot *values = BL_SLOT(object, values);
    const bl_field *use = object->holders ? object->holders->field : NULL;
    bl_samples samples = {&rows->nm, values->data, values->count, sizeof *rows / sizeof rows->nm};
    return bl_rgb_of_samples(samples, !(use && use->emissive));
}

void bl_update_sampled(bl_object *object, const bl_slot *edited) {
    (void)edited;
    bl_sampled *m = object->record;
    const bl_slot *nm = BL_SLOT(object, wavelengths), *values = BL_SLOT(object, values);
    check(nm, values, m->even);
    m->steps = (int32_t)values->count - 1;
    m->first = ((const float *)nm->data)[0];
    m->last = ((const float *)nm->data)[nm->count - 1];
    bl_density *rows = bl_slot_renew(BL_SLOT(object, densities), values->count, sizeof *rows);
    tabulate(rows, m, nm->data, values->data);
    m->colour = bl_float3_of(colour_of(object, rows));
    object->mean = bl_dot(bl_vec3_of(m->colour), 1.0F / 3);
}

/* Both lists, as they may take the place of a <spectrum>. */
void bl_save_sampled(const bl_object *object, bl_writing *w) {
    const bl_sampled *m = object->record;
    bl_slot nm = *BL_SLOT(object, wavelengths), values = *BL_SLOT(object, values);
    nm.edited = values.edited = true;
    bl_write_nothing(w, "value");
    bl_write_list(w, "values", &values);
    if (m->even)
        bl_write_number(w, "wavelength_min", m->first), bl_write_number(w, "wavelength_max", m->last);
    else bl_write_list(w, "wavelengths", &nm);
}
