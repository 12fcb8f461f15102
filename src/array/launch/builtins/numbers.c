/* Functions of scalars that neither the IR nor the arrays' library has. */
#include "array/launch/builtins/common.h"

#include <math.h>

double library_erfc(double x) __asm__("library.erfc.f64");
double library_erfinv(double x) __asm__("library.erfinv.f64");

/* C's fmod, which is exact. A fused step is so while the quotient is small, and a larger one is first
 * reduced by multiples of the divisor. A quotient that rounded up leaves a negative rest. */
#define REMAINDER(real, suffix, F) \
    HELPER real F(reduced)(real rest, real step) { \
        real left = F(fma)(-F(trunc)(rest / step), step, rest); \
        return left < 0 ? left + step : left; \
    } \
    real F(bl_numbers_remainder)(real a, real b) __asm__("builtin.numbers.remainder." suffix); \
    real F(bl_numbers_remainder)(real a, real b) { \
        real rest = F(fabs)(a), divisor = F(fabs)(b), limit = 0x1p20F; \
        while (rest > divisor * limit && divisor > 0 && rest < INFINITY) { \
            real step = divisor * limit; \
            while (rest > step * limit) step *= limit; \
            rest = F(reduced)(rest, step); \
        } \
        rest = rest < divisor ? rest : F(reduced)(rest, divisor); \
        return signbit(a) ? -rest : rest; \
    }

#define SINGLE(name) name##f
#define DOUBLE(name) name
REMAINDER(float, "f32", SINGLE)
REMAINDER(double, "f64", DOUBLE)

/* In the tails 1 - y would lose y's digits, so there Newton's method solves log erfc x = log y. */
BUILTIN(double, numbers, erfcinv, double y) {
    double tail = y > 1 ? 2 - y : y;
    if (!(tail > 0 && tail < 0.01)) return library_erfinv(1 - y);
    double target = log(tail), x = sqrt(-target - 0.5 * log(-3.14159265358979323846 * target));
    for (int i = 0; i < 4; i++) {
        double found = log(library_erfc(x));
        x += (found - target) * exp(x * x + found) * 0.88622692545275801365; /* √π / 2 */
    }
    return y > 1 ? -x : x;
}
