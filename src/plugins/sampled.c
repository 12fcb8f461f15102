#include "plugins/textures/sampled.h"

#include "formats/number.h"
#include "plugins/colour.h"
#include "plugins/reading.h"

#include <string.h>

#define SEPARATORS ", \t\r\n"

typedef BL_LIST(double) numbers;

static numbers ask_numbers(bl_reading *r, const char *name) {
    numbers list = {0};
    const char *at = bl_ask_string(r, name, "");
    while (*(at += strspn(at, SEPARATORS))) {
        double number = 0;
        at = bl_scan_double(&number, at);
        if (!at || !(fabs(number) <= FLT_MAX))
            bl_throw_at(BL_INVALID, bl_place_of(r, name), "\"%s\" must be a list of finite numbers", name);
        BL_APPEND(r->factory->arena, list, number);
    }
    return list;
}

static void reduce(bl_object *object, const double *nm, const double *values, uint32_t count) {
    if (!nm || count < 2)
        bl_throw_at(BL_INVALID, object->place, "a spectrum needs values at two or more wavelengths");
    for (uint32_t i = 1; i < count; i++)
        if (nm[i] <= nm[i - 1]) bl_throw_at(BL_INVALID, object->place, "a spectrum's wavelengths must rise");
    bl_sampled *m = object->record;
    m->as_light = bl_float3_of(bl_rgb_of_spectrum(nm, values, count, false));
    m->as_reflectance = bl_float3_of(bl_rgb_of_spectrum(nm, values, count, true));
}

static bool ask_spectrum(bl_object *object, bl_reading *r) {
    const bl_property *p = bl_ask(r, "value");
    if (p && p->kind != BL_PROPERTY_SPECTRUM) bl_wrong_type(p, "<spectrum>");
    if (p) reduce(object, p->spectrum.wavelengths, p->spectrum.values, p->spectrum.count);
    return p;
}

void bl_configure_regular(bl_object *object, bl_reading *r) {
    if (ask_spectrum(object, r)) return;
    numbers values = ask_numbers(r, "values");
    double first = bl_ask_number(r, "wavelength_min", NAN), last = bl_ask_number(r, "wavelength_max", NAN);
    if (isnan(first + last))
        bl_throw_at(BL_INVALID, object->place, "\"regular\" needs \"wavelength_min\" and \"wavelength_max\"");
    double *nm = BL_NEW(r->factory->arena, double, values.count);
    for (uint32_t i = 0; i < values.count; i++) nm[i] = first + (last - first) * i / (values.count - 1);
    reduce(object, nm, values.items, values.count);
}

void bl_configure_irregular(bl_object *object, bl_reading *r) {
    if (ask_spectrum(object, r)) return;
    numbers nm = ask_numbers(r, "wavelengths"), values = ask_numbers(r, "values");
    if (nm.count != values.count)
        bl_throw_at(BL_INVALID, object->place, "there are %u \"wavelengths\" for %u \"values\"", nm.count,
                    values.count);
    reduce(object, nm.items, values.items, values.count);
}

void bl_update_sampled(bl_object *object, const bl_slot *edited) {
    (void)edited;
    bl_sampled *m = object->record;
    const bl_field *use = object->holders ? object->holders->field : NULL;
    m->colour = use && use->emissive ? m->as_light : m->as_reflectance;
    object->mean = bl_dot(bl_vec3_of(m->colour), 1.0F / 3);
}
