/* For math.c: exponentials, logarithms, powers and tanh. */
#define LN2 0.6931471805599453094
#define LOG2E 1.4426950408889634074

/* The high part is short enough that its product with any exponent is exact. */
#define LN2_HIGH EITHER(0x1.62e4p-1F, 0x1.62e42fefa4p-1)
#define LN2_LOW EITHER(0x1.7f7d1cp-20F, -0x1.8432a1b0e2634p-43)

/* Past these, exp and exp2 are zero or infinite. */
#define EXP_LIMIT R(EITHER(105, 746))
#define EXP2_LIMIT R(EITHER(152, 1077))

/* e^z - 1, for |z| <= ln 2 / 2. */
HELPER REAL F(small_expm1)(REAL z) {
    REAL tail = EITHER(P5(z, 0.49999997, 0.166665435, 0.0416672006, 0.00836657919, 0.00138824934),
                       P11(z, 0.5, 0.16666666666666677, 0.041666666666666505, 0.00833333333332161,
                           0.0013888888888962602, 0.00019841269886201047, 2.4801587172391084e-05,
                           2.755724411107565e-06, 2.755740249946529e-07, 2.5109079049388078e-08,
                           2.087545803313615e-09));
    return MUL_ADD(z * z, tail, z);
}

/* x × 2^k, given k + ROUNDER. In two steps, so that the result can be subnormal or overflow. */
HELPER REAL F(scale)(REAL x, REAL rounded) {
    WORD both = F(bits_of)(rounded) - F(bits_of)(ROUNDER) + 2 * EXPONENT_BIAS, first = both >> 1;
    return x * F(from_bits)(first << FRACTION_BITS) * F(from_bits)((both - first) << FRACTION_BITS);
}

/* e^(x + low) = 2^k (1 + excess) */
typedef struct {
    REAL rounded, excess; /* k + ROUNDER */
} F(exponential);

HELPER F(exponential) F(split_exp)(REAL x, REAL low) {
    REAL rounded = MUL_ADD(x, R(LOG2E), ROUNDER), k = rounded - ROUNDER;
    return (F(exponential)){rounded, F(small_expm1)(MUL_ADD(k, -LN2_HIGH, x) - (k * LN2_LOW - low))};
}

HELPER REAL F(exp_of_pair)(F(pair) x) {
    F(exponential) e = F(split_exp)(F(clamp)(x.high, EXP_LIMIT), F(pick)(ABS(x.high) < EXP_LIMIT, x.low, 0));
    return F(scale)(1 + e.excess, e.rounded);
}

REAL F(bl_math_exp)(REAL x) { return F(exp_of_pair)((F(pair)){x, 0}); }

REAL F(bl_math_exp2)(REAL x) {
    REAL clamped = F(clamp)(x, EXP2_LIMIT), rounded = clamped + ROUNDER;
    return F(scale)(1 + F(small_expm1)((clamped - (rounded - ROUNDER)) * R(LN2)), rounded);
}

/* tanh x = t / (t + 2), with t = e^2x - 1. Past 20 it rounds to 1. */
REAL F(bl_math_tanh)(REAL x) {
    F(exponential) e = F(split_exp)(2 * F(pick)(ABS(x) > 20, 20, ABS(x)), 0);
    REAL power = F(from_bits)((F(bits_of)(e.rounded) + EXPONENT_BIAS) << FRACTION_BITS);
    REAL t = power * e.excess + (power - 1);
    return F(__builtin_copysign)(t / (t + 2), x);
}

/* x = 2^k (1 + f), with 1 + f between √½ and √2, for a finite x > 0. */
typedef struct {
    REAL k, f;
} F(factors);

HELPER F(factors) F(factorise)(REAL x) {
    bool subnormal = x < EITHER(0x1p-126F, 0x1p-1022);
    WORD root_half = F(bits_of)(R(0.70710678118654752));
    WORD bits = F(bits_of)(F(pick)(subnormal, x * R(0x1p60), x)) + (F(bits_of)(1) - root_half);
    REAL biased = F(from_bits)(F(bits_of)(ROUNDER) + (bits >> FRACTION_BITS));
    REAL k = biased - F(pick)(subnormal, ROUNDER + EXPONENT_BIAS + 60, ROUNDER + EXPONENT_BIAS);
    return (F(factors)){k, F(from_bits)((bits & (((WORD)1 << FRACTION_BITS) - 1)) + root_half) - 1};
}

/* f - log(1 + f). With s = f / (2 + f), the logarithm is 2 atanh s = 2s + 2s³ P(s²), and 2s = f - s f. */
HELPER REAL F(log_shortfall)(REAL f) {
    REAL s = f / (2 + f), z = s * s;
    return s * (f - (z + z) * EITHER(P3(z, 0.33333388, 0.199887872, 0.149356186),
                                     P7(z, 0.33333333333333676, 0.19999999999704554, 0.14285714371895603,
                                        0.11111099206671843, 0.0909178670464879, 0.07656899640755749,
                                        0.07399322177049414)));
}

HELPER REAL F(log_or_special)(REAL x, REAL ordinary) {
    return F(pick)(x > 0, F(pick)(x < INFINITE, ordinary, x),
                   F(pick)(x == 0, -INFINITE, F(__builtin_nan)("")));
}

REAL F(bl_math_log)(REAL x) {
    F(factors) p = F(factorise)(x);
    return F(log_or_special)(x, p.k * LN2_HIGH + (p.f - (F(log_shortfall)(p.f) - p.k * LN2_LOW)));
}

REAL F(bl_math_log2)(REAL x) {
    F(factors) p = F(factorise)(x);
    return F(log_or_special)(x, p.k + (p.f + (p.f * R(LOG2E - 1) - F(log_shortfall)(p.f) * R(LOG2E))));
}

/* y log x. An absolute error here is a relative one in the power, so it needs some 10 bits more. */
#ifdef DOUBLE_PRECISION
HELPER pair times_log(double y, factors p) {
    pair below = exact_sum(2, p.f);
    double s = p.f / below.high;
    pair back = exact_product(s, below.high), square = exact_product(s, s),
         cube = exact_product(square.high, s);
    double s_low = (p.f - back.high - back.low - s * below.low) / below.high, z = square.high;
    /* atanh s = s + s³/3 + s⁵ P(s²). Taking away twice the rounded third and then it again is exact. */
    double third = cube.high * (1.0 / 3);
    double third_low = (cube.high - 2 * third - third + (cube.low + square.low * s)) * (1.0 / 3);
    double rest = cube.high * z *
                  P8(z, 0.1999999999999999, 0.14285714285721934, 0.11111111108889297, 0.0909090942286956,
                     0.07692279145133746, 0.06668135193521121, 0.05837825997983113, 0.05991443982204365);
    pair half = exact_sum(s, third), whole = exact_sum(p.k * LN2_HIGH, 2 * half.high);
    double half_low = rest + (half.low + third_low + s_low * (1 + z + z * z));
    pair log = exact_sum(whole.high, 2 * half_low + (whole.low + p.k * LN2_LOW));
    pair product = exact_product(y, log.high);
    return (pair){product.high, product.low + y * log.low};
}
#else
HELPER pairf times_logf(float y, factorsf p) {
    double s = p.f / (2.0 + p.f), z = s * s;
    double half =
        s + s * z * P4(z, 0.3333333282225962, 0.2000016777836268, 0.14268638551328783, 0.11791441653533709);
    return narrow(y * (p.k * LN2 + 2 * half));
}
#endif

REAL F(bl_math_pow)(REAL x, REAL y) {
    /* Beyond 2^70 only a base of 1 gives neither zero nor infinity, and the product could overflow. */
    F(pair) t = F(times_log)(F(clamp)(y, R(0x1p70)), F(factorise)(ABS(x)));
    t.high = F(pick)(x == 0, y * -INFINITE, F(pick)(ABS(x) < INFINITE, t.high, y * ABS(x)));
    REAL power = F(exp_of_pair)(t), half = R(0.5) * y;
    bool whole = F(__builtin_floor)(y) == y, even = F(__builtin_floor)(half) == half;
    power = F(pick)(whole, F(pick)(even, power, F(__builtin_copysign)(power, x)),
                    F(pick)(x < 0, F(pick)(x > -INFINITE, F(__builtin_nan)(""), power), power));
    return F(pick)(x == 1, 1, F(pick)(y == 0, 1, power));
}
