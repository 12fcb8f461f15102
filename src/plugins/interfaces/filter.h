/* Reconstruction filters. */
#pragma once

#include "plugins/interfaces/common.h"

/* The weight of a sample at `x` pixels from a pixel's centre, for -radius <= x <= radius and beyond. */
float bl_filter_eval(bl_filter filter, float x) BL_NAMED("filter.eval");

/* float eval(const record *m, float x) */
#define BL_FILTER_METHODS(record, eval_) \
    BL_METHOD(float, eval, record m, float x) { return eval_(&m, x); }
