/* The special functions that ops.def lacks. They are kernel C, so the compiler differentiates them. */
#pragma once

/* X(name, arguments, results), all of one type. */
#define BL_LIBRARY(X) \
    X(sinh, 1, 1) \
    X(cosh, 1, 1) \
    X(asinh, 1, 1) \
    X(acosh, 1, 1) \
    X(atanh, 1, 1) \
    X(expm1, 1, 1) \
    X(log1p, 1, 1) \
    X(cbrt, 1, 1) \
    X(erf, 1, 1) \
    X(erfc, 1, 1) \
    X(erfinv, 1, 1) \
    X(lgamma, 1, 1) \
    X(hypot, 2, 1)

/* IR text for bl_module_parse, with "library.<name>.f32" and "library.<name>.f64" for each row. They touch no
 * memory and call nothing. */
extern const char bl_library_ir[];
