/* For math.c: the circular functions and their inverses. */

/* Up to four times the high part is exact. */
#define QUARTER_PI_HIGH EITHER(0x1.921fb8p-1F, 0x1.921fb54442d18p-1)
#define QUARTER_PI_LOW EITHER(-0x1.5dde98p-24F, 0x1.1a62633145c07p-55)

#include "ir/math_angle.h"

HELPER F(bl_sine_and_cosine) F(both)(REAL x) {
    F(angle) a = F(angle_of)(ABS(x));
    REAL r = a.high, z = r * r;
    REAL sin_tail = EITHER(P3(z, -0.166666552, 0.00833218731, -0.000195178975),
                           P6(z, -0.1666666666666663, 0.00833333333332184, -0.0001984126982935852,
                              2.755731353851615e-06, -2.5050734390835443e-08, 1.5895433466001686e-10));
    REAL cos_tail = EITHER(P3(z, 0.0416666456, -0.00138873095, 2.44323273e-05),
                           P6(z, 0.041666666666666595, -0.0013888888888873307, 2.480158728896525e-05,
                              -2.7557314203094125e-07, 2.087570314273729e-09, -1.1358617227340017e-11));
    REAL sin = r + MUL_ADD(r * z, sin_tail, a.low);
    REAL cos = 1 - MUL_ADD(z, R(0.5), MUL_ADD(-z * z, cos_tail, r * a.low));
    bool odd = a.quarters & 1;
    WORD sign = (WORD)1 << SIGN_SHIFT, turned = a.quarters << (SIGN_SHIFT - 1);
    return (F(bl_sine_and_cosine)){
        F(from_bits)(F(bits_of)(F(pick)(odd, cos, sin)) ^ ((turned ^ F(bits_of)(x)) & sign)),
        F(from_bits)(F(bits_of)(F(pick)(odd, sin, cos)) ^ ((turned + (sign >> 1)) & sign))};
}

F(bl_sine_and_cosine) F(bl_math_sincos)(REAL x) { return F(both)(x); }
REAL F(bl_math_sin)(REAL x) { return F(both)(x).sin; }
REAL F(bl_math_cos)(REAL x) { return F(both)(x).cos; }

REAL F(bl_math_tan)(REAL x) {
    F(angle) a = F(angle_of)(ABS(x));
    REAL r = a.high, z = r * r;
    REAL tail =
        EITHER(P7(z, 0.333333492, 0.133326724, 0.0540594459, 0.0212827772, 0.0108376732, 8.39114145e-05,
                  0.00438033696),
               P14(z, 0.33333333333332765, 0.1333333333341647, 0.05396825392575064, 0.02186948963160377,
                   0.008863218838565412, 0.0035922920772020524, 0.0014547394000884242, 0.0005951443322995806,
                   0.00022214077197459074, 0.00013702706566587333, -2.7106154564706077e-05,
                   9.012625950027272e-05, -4.524707596935819e-05, 2.0954007098571947e-05));
    REAL tan = r + (z * (r * tail + a.low) + a.low);
    return F(flip)(F(pick)(a.quarters & 1, -1 / tan, tan), F(sign_bit)(x));
}

/* eighths × π/4 + x + tail */
HELPER REAL F(plus_eighths)(REAL eighths, REAL x, REAL tail) {
    return eighths * QUARTER_PI_HIGH + (x + (tail + eighths * QUARTER_PI_LOW));
}

/* asin x, for x up to ½. Above that asin x = π/2 - 2 asin √((1 - x) / 2), and it gives the second term. */
HELPER F(pair) F(arcsine)(REAL x) {
    bool far = x > R(0.5);
    REAL z = F(pick)(far, R(0.5) - R(0.5) * x, x * x), s = F(pick)(far, -2 * F(__builtin_sqrt)(z), x);
    return (F(pair)){s, s * z *
                            EITHER(P5(z, 0.166667521, 0.0749530941, 0.0454691499, 0.0241847672, 0.0421583243),
                                   P12(z, 0.16666666666665408, 0.07500000000337165, 0.044642856828198345,
                                       0.03038195914239387, 0.022371757919090646, 0.017359706770331183,
                                       0.013885215293121023, 0.01216934685994112, 0.006527376925639663,
                                       0.019529942591417028, -0.01622695015352843, 0.03191416407394041))};
}

REAL F(bl_math_asin)(REAL x) {
    F(pair) s = F(arcsine)(ABS(x));
    REAL eighths = F(pick)(ABS(x) > R(0.5), 2, 0);
    return F(__builtin_copysign)(eighths * QUARTER_PI_HIGH + s.high + (s.low + eighths * QUARTER_PI_LOW), x);
}

/* acos x = π/2 - asin x, with the multiples of π/2 cancelled beforehand. */
REAL F(bl_math_acos)(REAL x) {
    F(pair) s = F(arcsine)(ABS(x));
    REAL sign = F(__builtin_copysign)(1, -x), eighths = F(pick)(ABS(x) > R(0.5), 2 + 2 * sign, 2);
    return F(plus_eighths)(eighths, sign * s.high, sign * s.low);
}

/* Reflects into the first octant. There a slope above ½ is measured from the diagonal instead. */
HELPER REAL F(arctangent)(REAL y, REAL x) {
    bool steep = ABS(y) > ABS(x), behind = F(sign_bit)(x);
    REAL rise = F(pick)(steep, ABS(x), ABS(y)), run = F(pick)(steep, ABS(y), ABS(x));
    bool diagonal = F(pick)(rise == INFINITE, 0, run) < rise + rise;
    REAL shrink = F(pick)(run > 1, R(0.5), 1); /* or the sum could overflow */
    REAL slope =
        F(pick)(diagonal, (rise - run) * shrink, rise) / F(pick)(diagonal, rise * shrink + run * shrink, run);
    REAL t = F(pick)(rise == run, 0, F(pick)(steep != behind, -slope, slope)), z = t * t;
    REAL eighths = F(pick)(diagonal, 1, F(pick)(steep, 2, 0));
    REAL tail =
        t * z *
        EITHER(P5(z, -0.33333233, 0.19994168, -0.141742095, 0.101557881, -0.0512503013),
               P12(z, -0.3333333333333298, 0.19999999999903115, -0.1428571427638647, 0.11111110659665079,
                   -0.09090896245509765, 0.07692073925233936, -0.06663810750010513, 0.05858299826941565,
                   -0.05122009841360478, 0.04186515589008162, -0.027435128149247055, 0.010116970475217469));
    return F(__builtin_copysign)(F(plus_eighths)(F(pick)(behind, 4 - eighths, eighths), t, tail), y);
}

REAL F(bl_math_atan)(REAL x) { return F(arctangent)(x, 1); }
REAL F(bl_math_atan2)(REAL y, REAL x) { return F(arctangent)(y, x); }
