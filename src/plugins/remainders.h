/* A record holds floats, even in a variant of double precision. There each is followed, a whole record later,
 * by what rounding took from it, and kernels add the two. Together they have 48 bits. */
#pragma once

#include "plugins/object.h"

/* By the record's words. They are zeros but for parameters that were given as doubles. */
static inline float *bl_remainders(const bl_object *object) {
    return (float *)object->record + object->plugin->words;
}

static inline float bl_remainder(double value) { return (float)(value - (float)value); }
