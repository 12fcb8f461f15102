/* Every function of libm, in both precisions, and in double to the second order. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "check.h"
#include <complex.h>

#define PARTS(z) (creal(z) + 2 * cimag(z))

/* `f` ends a name, and y is a second argument that depends on x. */
/* clang-format off */
#define FUNCTIONS(X, f) \
    X(sin##f(x)) X(cos##f(x)) X(tan##f(x)) X(asin##f(x)) X(acos##f(x)) X(atan##f(x)) X(atan2##f(x, y)) \
    X(sinh##f(x)) X(cosh##f(x)) X( tanh##f(x)) X(asinh##f(x)) X(acosh##f(y)) X(atanh##f(x)) X(exp##f(x)) \
    X(exp2##f(x)) X(exp10##f(x)) X(expm1##f(x)) X(log##f(x)) X(log2##f(x)) X(log10##f(x)) X(log1p##f(x)) \
    X(pow##f(x, y)) X( sqrt##f(x)) X(cbrt##f(x)) X(hypot##f(x, y)) X(erf##f(x)) X(erfc##f(x)) \
    X(lgamma##f(x)) X(tgamma##f(y)) X(tgamma##f(-x)) X(j0##f(x)) X(j1##f(x)) X(jn##f(2, y)) X(y0##f(x)) \
    X(y1##f(x)) X(yn##f(2, y)) X(fabs##f(-x)) X(copysign##f(x, -y)) X(fmin##f(x, y)) X(fmax##f(x, y)) \
    X(fdim##f(y, x)) X(fma##f(x, y, x)) X(fmod##f(y, x)) X(remainder##f(y, x)) X(remquo##f(y, x, &n) * n) \
    X(ldexp##f(x, k)) X(scalbn##f(x, -3)) X(scalbln##f(x, 2)) X(frexp##f(y, &n) * n) X(modf##f(y, &w) * w) \
    X(x *floor##f(y)) X(x *ceil##f(y)) X(x *round##f(y)) X(x *trunc##f(y)) X(x *rint##f(y)) \
    X(x *nearbyint##f(y)) X(x *lround##f(y)) X(x *lrint##f(y)) X(x *ilogb##f(y)) X(x *logb##f(y)) \
    X(nextafter##f(x, y)) X((sincos##f(x, &w, &y), w * y)) X(__builtin_powi##f(x, k % 5)) X(cabs##f(z)) \
    X(carg##f(z)) X(PARTS(z *z / (z + 1))) X(PARTS(cexp##f(z))) X(PARTS(clog##f(z))) X(PARTS(csqrt##f(z))) \
    X(PARTS(csqrt##f(-z))) X(PARTS(cpow##f(z, z))) X(PARTS(csin##f(z))) X(PARTS(ccos##f(z))) \
    X(PARTS(ctan##f(z))) X(PARTS(csinh##f(z))) X(PARTS(ccosh##f(z))) X(PARTS(ctanh##f(z)))
/* clang-format on */

#define CASE(expression) \
    if (next++ == which) return expression;

#define DEFINE(name, real, f) \
    static real name(real x, int which) { \
        real y = 2 + x * x, w; \
        _Complex real z = x + y * I; \
        int next = 0, n, k = which % 7 + 1; \
        FUNCTIONS(CASE, f) \
        return NAN; \
    }

DEFINE(in_double, double, )
DEFINE(in_float, float, f)

static double slope(double x, int which) { return __enzyme_autodiff((void *)in_double, x, which); }

int main(void) {
#define NAME(expression) #expression,
    static const char *const names[] = {FUNCTIONS(NAME, )};
    for (int i = 0; i < (int)(sizeof names / sizeof *names); i++) {
        int before = failures;
        double x = 0.53;
        SLOPE(slope(x, i), in_double(x, i), x);
        SLOPE(__enzyme_fwddiff((void *)slope, x, 1.0, i), slope(x, i), x);
        NEAR(__enzyme_autodiff((void *)in_float, x, i), slope(x, i), 1e-4);
        if (failures > before) printf("  in %s\n", names[i]);
    }
    return finish();
}
