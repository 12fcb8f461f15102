#include "ir/math.h"

#define ARGS_1 a
#define ARGS_2 a, b
#define PARAMS_1(t) t a
#define PARAMS_2(t) t a, t b
#define MATH(name, args, ...) \
    float bl_math_##name##f(PARAMS_##args(float)) { return __builtin_##name##f(ARGS_##args); } \
    double bl_math_##name(PARAMS_##args(double)) { return __builtin_##name(ARGS_##args); }
#include "ops.def"
