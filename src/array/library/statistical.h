/* For special.c: the error function, its kin, and the logarithm of Γ. */
#define PI R(3.14159265358979323846)

HELPER REAL F(small_erf)(REAL x) {
    REAL z = x * x;
    return x * R(0.5) + x * ERF_FIT(z);
}

/* erfc a, for a >= 1/2. The exponential magnifies the rounding of a², which `high`, whose square is exact,
 * finds. */
HELPER REAL F(erfc_tail)(REAL unbounded) {
    REAL a = F(clamp)(unbounded, EITHER(10.125F, 27.3)), square = a * a;
    REAL high = F(__builtin_floor)(a * EITHER(0x1p8F, 0x1p20)) * EITHER(0x1p-8F, 0x1p-20);
    REAL lost = DETACH((high * high - square) + (a - high) * (a + high)), factor = ERFC_FIT(a);
    return EXP(-square) * (factor - factor * lost);
}

ROUTINE(erf, REAL x) { return PICK(ABS(x) < 1, F(small_erf)(x), COPYSIGN(1 - F(erfc_tail)(ABS(x)), x)); }

ROUTINE(erfc, REAL x) {
    REAL tail = F(erfc_tail)(ABS(x));
    return PICK(ABS(x) < R(0.5), 1 - F(small_erf)(x), PICK(x < 0, 2 - tail, tail));
}

/* The variable w is from Giles, "Approximating the erfinv function", 2010. */
ROUTINE(erfinv, REAL x) {
    REAL w = -LOG((1 - x) * (1 + x));
    if (w < 4) return x * ERFINV_FIT(w);
    REAL s = SQRT(w) - 2;
    return x * PICK(w == INFINITE, w, ERFINV_TAIL_FIT(s));
}

/* The zeros at 1 and 2 are factors, so the error near them is relative. Below 1, Γ(a) = Γ(1 + a) / a. */
HELPER REAL F(positive_lgamma)(REAL a, REAL log) {
    REAL t = PICK(a < 1, a, a - 1), near = t * PICK(a < 1, a - 1, a - 2) * LGAMMA_FIT(t);
    REAL inverse = 1 / a, z = inverse * inverse;
    REAL far = (a - R(0.5)) * (log - 1) + (R(0.41893853320467274178) + inverse * STIRLING_FIT(z));
    return PICK(a < 8, near + PICK(a < 1, -log, 0), far);
}

/* Γ(-a) Γ(a) = -π / (a sin πa) */
ROUTINE(lgamma, REAL x) {
    REAL a = ABS(x), log = LOG(a), positive = F(positive_lgamma)(a, log);
    if (!(x < 0)) return positive;
    REAL offset = ABS(a - F(__builtin_nearbyint)(a));
    REAL sine = PICK(offset < R(0x1p-40), offset, F(__builtin_sin)(PI * offset) * (1 / PI));
    return PICK(offset > 0, -LOG(sine) - log - positive, INFINITE);
}
