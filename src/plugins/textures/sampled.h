/* Spectra given at a list of wavelengths, and kept as colours. */
#pragma once

#include "plugins/plugin.h"

#define BL_SAMPLED_FIELDS(X) \
    X(BL_DERIVED, bl_float3, colour, 0, "One of the next two, as its holder needs") \
    X(BL_HOST, bl_float3, as_light, 0, "Its colour") \
    X(BL_HOST, bl_float3, as_reflectance, 0, "Its colour in daylight")
BL_RECORD(bl_sampled, BL_SAMPLED_FIELDS);

BL_METHOD(bl_spectrum, eval, bl_sampled m, bl_hit hit) {
    (void)hit;
    return bl_spectrum_of(bl_vec3_of(m.colour), BL_AS_REFLECTANCE);
}

/* In plugins/sampled.c. They read a <spectrum> "value", or else "values" and their wavelengths. */
void bl_configure_regular(bl_object *object, bl_reading *r);
void bl_configure_irregular(bl_object *object, bl_reading *r);
void bl_update_sampled(bl_object *object, const bl_slot *edited);
