/* Judges derivatives by central differences. A program prints each check that fails, and `finish` counts
 * them. */
#pragma once

#include <backlight/autodiff.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int checks, failures;

static inline void compare(double found, double wanted, double tolerance, const char *what, int line) {
    checks++;
    if (fabs(found - wanted) <= tolerance * (1 + fabs(wanted))) return;
    failures++;
    printf("line %d, %s: found %.12g, wanted %.12g\n", line, what, found, wanted);
}

static inline int finish(void) {
    printf("%d checks\n", checks);
    return failures > 0;
}

#define NEAR(found, wanted, tolerance) compare(found, wanted, tolerance, #found, __LINE__)
#define EQUAL(found, wanted) NEAR(found, wanted, 1e-13)

/* `found` should be the derivative of `expression` by the float or double `x`. */
#define SLOPE(found, expression, x) \
    do { \
        int coarse = sizeof(x) == sizeof(float); \
        double kept = (x), step = coarse ? 1. / 256 : 1e-6; \
        (x) = kept + step; \
        double above = (expression); \
        (x) = kept - step; \
        double below = (expression); \
        (x) = kept; \
        compare(found, (above - below) / (2 * step), coarse ? 3e-3 : 1e-6, #expression, __LINE__); \
    } while (0)

enum { COUNT = 12 };

/* Checks both modes on a `double f(const real *x, int count)`. */
#define CHECK_ARRAY(real, f) \
    do { \
        real x[COUNT], gradient[COUNT] = {0}, direction[COUNT]; \
        for (int i = 0; i < COUNT; i++) x[i] = (real)sin(1 + 2.3 * i * i), direction[i] = (real)cos(i); \
        __enzyme_autodiff((void *)f, x, gradient, COUNT); \
        double along = 0; \
        for (int i = 0; i < COUNT; i++) { \
            SLOPE(gradient[i], f(x, COUNT), x[i]); \
            along += gradient[i] * direction[i]; \
        } \
        compare(__enzyme_fwddiff((void *)f, x, direction, COUNT), along, 1e-5, #f " forwards", __LINE__); \
    } while (0)

/* And on a function of one real. */
#define CHECK_AT(real, f, at) \
    do { \
        real x = at; \
        SLOPE(__enzyme_autodiff((void *)f, x), f(x), x); \
        SLOPE(__enzyme_fwddiff((void *)f, x, 2.0) / 2, f(x), x); \
    } while (0)
