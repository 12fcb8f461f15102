/* For math.c: bits, selects, polynomials, and numbers held as an unevaluated sum. */
#define FRACTION_BITS EITHER(23, 52)
#define EXPONENT_BIAS EITHER(127, 1023)
#define SIGN_SHIFT EITHER(31, 63)
#define INFINITE F(__builtin_inf)()
#define ABS F(__builtin_fabs)
#define R(x) ((REAL)(x))

/* Adding this rounds a smaller number to an integer, and leaves that integer in the low bits. */
#define ROUNDER EITHER(0x1.8p23F, 0x1.8p52)

/* a × b + c. It is fused only for floats, since a processor without FMA can do that in doubles. */
#ifndef MUL_ADD
#define MUL_ADD(a, b, c) _Generic((a), float: mul_addf, double: mul_add)(a, b, c)
HELPER float mul_addf(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
HELPER double mul_add(double a, double b, double c) { return a * b + c; }
#endif

/* Horner's rule, from the constant term up. Every list of coefficients is a Remez fit that minimises the
 * relative error of the function that it helps to compute. */
#define P1(x, c) ((__typeof__(x))(c))
#define P2(x, c, ...) MUL_ADD(x, P1(x, __VA_ARGS__), P1(x, c))
#define P3(x, c, ...) MUL_ADD(x, P2(x, __VA_ARGS__), P1(x, c))
#define P4(x, c, ...) MUL_ADD(x, P3(x, __VA_ARGS__), P1(x, c))
#define P5(x, c, ...) MUL_ADD(x, P4(x, __VA_ARGS__), P1(x, c))
#define P6(x, c, ...) MUL_ADD(x, P5(x, __VA_ARGS__), P1(x, c))
#define P7(x, c, ...) MUL_ADD(x, P6(x, __VA_ARGS__), P1(x, c))
#define P8(x, c, ...) MUL_ADD(x, P7(x, __VA_ARGS__), P1(x, c))
#define P9(x, c, ...) MUL_ADD(x, P8(x, __VA_ARGS__), P1(x, c))
#define P10(x, c, ...) MUL_ADD(x, P9(x, __VA_ARGS__), P1(x, c))
#define P11(x, c, ...) MUL_ADD(x, P10(x, __VA_ARGS__), P1(x, c))
#define P12(x, c, ...) MUL_ADD(x, P11(x, __VA_ARGS__), P1(x, c))
#define P13(x, c, ...) MUL_ADD(x, P12(x, __VA_ARGS__), P1(x, c))
#define P14(x, c, ...) MUL_ADD(x, P13(x, __VA_ARGS__), P1(x, c))

typedef union {
    REAL real;
    WORD word;
} F(overlay);

HELPER WORD F(bits_of)(REAL x) { return (F(overlay)){.real = x}.word; }
HELPER REAL F(from_bits)(WORD bits) { return (F(overlay)){.word = bits}.real; }

/* Both sides are computed first, so no branch is left for the vectoriser. */
HELPER REAL F(pick)(bool condition, REAL yes, REAL no) { return condition ? yes : no; }

/* NaN stays NaN. */
HELPER REAL F(clamp)(REAL x, REAL limit) { return F(pick)(x < -limit, -limit, F(pick)(x > limit, limit, x)); }

/* Negates x if the lowest bit of `odd` is set. */
HELPER REAL F(flip)(REAL x, WORD odd) { return F(from_bits)(F(bits_of)(x) ^ odd << SIGN_SHIFT); }
HELPER WORD F(sign_bit)(REAL x) { return F(bits_of)(x) >> SIGN_SHIFT; }

typedef struct {
    REAL high, low;
} F(pair);

#ifdef DOUBLE_PRECISION
/* Exact sums and products, after Dekker, "A floating-point technique for extending the available
 * precision", 1971. The sum needs |a| >= |b|, or a = 0. */
HELPER pair exact_sum(double a, double b) { return (pair){a + b, b - ((a + b) - a)}; }

HELPER pair halves(double x) {
    double spread = x * (0x1p27 + 1), high = spread - (spread - x);
    return (pair){high, x - high};
}

HELPER pair exact_product(double a, double b) {
    pair x = halves(a), y = halves(b);
    return (pair){a * b, x.high * y.high - a * b + x.high * y.low + x.low * y.high + x.low * y.low};
}
#else
HELPER pairf narrow(double x) { return (pairf){(float)x, (float)(x - (float)x)}; }
#endif
