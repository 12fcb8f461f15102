/* The transcendental functions. Their source is compiled twice, natively for the interpreter and into IR
 * for generated code, so every device gets the same bits. */
#pragma once

typedef struct {
    float sin, cos;
} bl_sine_and_cosinef;

typedef struct {
    double sin, cos;
} bl_sine_and_cosine;

bl_sine_and_cosinef bl_math_sincosf(float x);
bl_sine_and_cosine bl_math_sincos(double x);

#define BL_MATH_PARAMETERS_1(type) type
#define BL_MATH_PARAMETERS_2(type) type, type
#define MATH(name, args, ...) \
    float bl_math_##name##f(BL_MATH_PARAMETERS_##args(float)); \
    double bl_math_##name(BL_MATH_PARAMETERS_##args(double));
#include "ops.def"
