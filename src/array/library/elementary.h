/* For special.c: the hyperbolic functions, their inverses, and roots. */
#define LN2 R(0.6931471805599453094)

/* From here x² + 1 is x², and not much further it overflows. */
#define FAR EITHER(0x1p30F, 0x1p60)

/* log(1 + x), corrected for the rounding of that sum. The negations keep the sign of a zero. */
HELPER REAL F(log_one_plus)(REAL x) {
    REAL sum = 1 + x, lost = (x - (sum - 1)) / sum;
    return -(-LOG(sum) - DETACH(PICK(ABS(lost) <= 1, lost, 0)));
}

ROUTINE(log1p, REAL x) { return F(log_one_plus)(x); }

ROUTINE(expm1, REAL x) { return PICK(ABS(x) < R(0.7), x * (1 + x * EXPM1_FIT(x)), EXP(x) - 1); }

/* (e^a + sign e^-a) / 2, for a >= 1. A great e^a is made in two halves, as it overflows before the result. */
HELPER REAL F(mean_of_powers)(REAL a, REAL sign) {
    bool great = a > 40;
    REAL power = EXP(PICK(great, a * R(0.5), a)), half = power * R(0.5);
    return PICK(great, half * power, half + sign * R(0.5) / power);
}

ROUTINE(sinh, REAL x) {
    REAL z = x * x;
    return PICK(z < 1, x + x * z * SINH_FIT(z), COPYSIGN(F(mean_of_powers)(ABS(x), -1), x));
}

ROUTINE(cosh, REAL x) {
    REAL z = x * x;
    return PICK(z < 1, 1 + z * COSH_FIT(z), F(mean_of_powers)(ABS(x), 1));
}

/* log(1 + excess), or far out log 2a. */
HELPER REAL F(inverse_hyperbolic)(REAL a, REAL excess) {
    return F(log_one_plus)(PICK(a > FAR, a, excess)) + PICK(a > FAR, LN2, 0);
}

ROUTINE(asinh, REAL x) {
    REAL a = ABS(x), z = x * x;
    return COPYSIGN(F(inverse_hyperbolic)(a, a + z / (1 + SQRT(1 + z))), x);
}

ROUTINE(acosh, REAL x) { return F(inverse_hyperbolic)(x, (x - 1) + SQRT(x - 1) * SQRT(x + 1)); }

ROUTINE(atanh, REAL x) { return R(0.5) * (F(log_one_plus)(x) - F(log_one_plus)(-x)); }

HELPER REAL F(closer_to_cbrt)(REAL a, REAL guess) {
    return guess + (a / (guess * guess) - guess) * R(1.0 / 3);
}

/* Newton's method polishes the root and its slope, even where the guess is detached because the logarithm's
 * slope would overflow. At 0 and at infinity the square root has the same value and slope. */
ROUTINE(cbrt, REAL x) {
    REAL a = ABS(x), start = PICK(a < EITHER(0x1p-120F, 0x1p-1000), DETACH(a), a);
    REAL guess = F(__builtin_exp2)(F(__builtin_log2)(start) * R(1.0 / 3));
    REAL root = F(closer_to_cbrt)(a, F(closer_to_cbrt)(a, guess));
    return COPYSIGN(PICK(a == 0 || a == INFINITE, SQRT(a), root), x);
}

/* The scales keep both the squares and the adjoints in range. */
ROUTINE(hypot, REAL x, REAL y) {
    REAL size = ABS(x) + ABS(y), up = EITHER(0x1p86F, 0x1p563), down = EITHER(0x1p-65F, 0x1p-513);
    bool small = size<EITHER(0x1p-60F, 0x1p-500), great = size> EITHER(0x1p63F, 0x1p511);
    REAL scale = PICK(small, up, PICK(great, down, 1)), a = x * scale, b = y * scale;
    REAL length = SQRT(a * a + b * b) * PICK(small, 1 / up, PICK(great, 1 / down, 1));
    return PICK(ABS(x) == INFINITE, ABS(x), PICK(ABS(y) == INFINITE, ABS(y), length));
}
