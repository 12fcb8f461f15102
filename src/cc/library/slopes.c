/* The partial derivatives of the functions of libm that ops.def lacks. Each takes the function's arguments
 * and then its results, of which r is the first. They are differentiated in turn for higher orders. */
#include <math.h>

#define DEFINE(real, symbol, k, parameters, slope) \
    real slope_##symbol##_##k parameters __asm__("bl.slope." #real "." #symbol "." #k); \
    real slope_##symbol##_##k parameters { return (real)(slope); }
#define SLOPE(name, k, parameters, slope) \
    DEFINE(double, name, k, parameters(double), slope) DEFINE(float, name##f, k, parameters(float), slope)

#define X(real) (real x, real r)
#define XY(real) (real x, real y, real r)
#define XN(real) (real x, int n, real r)
#define XL(real) (real x, long n, real r)
#define NX(real) (int n, real x, real r)
#define X_AND_EXPONENT(real) (real x, real r, int exponent)

/* By its recurrence up to where the asymptotic series serves, and by reflection below zero (DLMF 5.5, 5.11).
 */
static inline __attribute__((always_inline)) double digamma(double x) {
    double sum = 0;
    if (x <= 0) sum = -M_PI / tan(M_PI * x), x = 1 - x;
    while (x < 16) sum -= 1 / x, x += 1;
    double u = 1 / (x * x);
    return sum + log(x) - 0.5 / x -
           u * (1. / 12 - u * (1. / 120 - u * (1. / 252 - u * (1. / 240 - u / 132))));
}

/* clang-format off */
// NOLINTBEGIN(misc-unused-parameters,performance-type-promotion-in-math-fn)
SLOPE(sinh,      0, X,  cosh(x))
SLOPE(cosh,      0, X,  sinh(x))
SLOPE(asinh,     0, X,  1 / hypot(x, 1))
SLOPE(acosh,     0, X,  1 / (sqrt(x - 1.) * sqrt(x + 1.)))
SLOPE(atanh,     0, X,  1 / ((1. - x) * (1. + x)))
SLOPE(cbrt,      0, X,  1 / (3. * r * r))
SLOPE(exp10,     0, X,  M_LN10 * r)
SLOPE(expm1,     0, X,  exp(x))
SLOPE(log10,     0, X,  M_LOG10E / x)
SLOPE(log1p,     0, X,  1 / (1. + x))
SLOPE(erf,       0, X,  M_2_SQRTPI * exp(-1. * x * x))
SLOPE(erfc,      0, X,  -M_2_SQRTPI * exp(-1. * x * x))
SLOPE(lgamma,    0, X,  digamma(x))
SLOPE(tgamma,    0, X,  r * digamma(x))
SLOPE(j0,        0, X,  -j1(x))
SLOPE(y0,        0, X,  -y1(x))
SLOPE(j1,        0, X,  (j0(x) - jn(2, x)) / 2)
SLOPE(y1,        0, X,  (y0(x) - yn(2, x)) / 2)
SLOPE(jn,        1, NX, (jn(n - 1, x) - jn(n + 1, x)) / 2)
SLOPE(yn,        1, NX, (yn(n - 1, x) - yn(n + 1, x)) / 2)
SLOPE(hypot,     0, XY, r > 0 ? x / r : 0)
SLOPE(hypot,     1, XY, r > 0 ? y / r : 0)
SLOPE(fdim,      0, XY, x > y)
SLOPE(fdim,      1, XY, -(x > y))
SLOPE(fmod,      0, XY, 1)
SLOPE(fmod,      1, XY, rint((r - x) / y))
SLOPE(remainder, 0, XY, 1)
SLOPE(remainder, 1, XY, rint((r - x) / y))
SLOPE(nextafter, 0, XY, 1)
SLOPE(ldexp,     0, XN, ldexp(1, n))
SLOPE(scalbn,    0, XN, ldexp(1, n))
SLOPE(scalbln,   0, XL, scalbln(1, n))
SLOPE(powi,      0, XN, n ? n * __builtin_powi(x, n - 1) : 0)
SLOPE(frexp,     0, X_AND_EXPONENT, ldexp(1, -exponent))
// NOLINTEND(misc-unused-parameters,performance-type-promotion-in-math-fn)
