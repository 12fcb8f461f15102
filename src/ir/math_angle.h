/* For math.c: taking whole quarter turns out of an angle that is not negative. */

/* quarters × π/2 + high + low, with |high| <= π/4 or a shade more. Only two bits of `quarters` count. */
typedef struct {
    WORD quarters;
    REAL high, low;
} F(angle);

#define HUGE_ANGLE EITHER(0x1p11F, 0x1p20)

/* Cody and Waite's way, with π/2 in four parts. Below HUGE_ANGLE the first three products are exact, and so
 * are the first two differences. */
HELPER F(angle) F(reduce)(REAL x) {
    const REAL third = EITHER(0x1.111p-26F, -0x1.cb3b399ep-55);
    REAL rounded = MUL_ADD(x, R(0.63661977236758134), ROUNDER), k = rounded - ROUNDER;
    REAL r = MUL_ADD(k, EITHER(-0x1.922p0F, -0x1.921fb544p0), x);
    r = MUL_ADD(k, EITHER(0x1.2cp-18F, -0x1.0b462p-34), r);
    REAL high = MUL_ADD(k, -third, r);
    REAL low = MUL_ADD(k, EITHER(0x1.2e7b96p-40F, -0x1.1701b839a252p-88), MUL_ADD(k, -third, r - high));
    return (F(angle)){F(bits_of)(rounded), high, low};
}

/* Huge angles go Payne and Hanek's way ("Radian reduction for trigonometric functions", 1983). For
 * x = m × 2^e, the bits of 2/π above 2^(1 - e) only add whole turns, so m multiplies a window of the rest.
 * The product is fixed-point, and its top two bits count quarters. */
#ifdef DOUBLE_PRECISION
HELPER uint64_t word_of_2_over_pi(uint64_t i) {
    uint64_t word = first_words_of_2_over_pi(i);
    word = word_if(i == 5, 0xb7246e3a424dd2e0, word);
    word = word_if(i == 6, 0x06492eea09d1921c, word);
    word = word_if(i == 7, 0xfe1deb1cb129a73e, word);
    word = word_if(i == 8, 0xe88235f52ebb4484, word);
    word = word_if(i == 9, 0xe99c7026b45f7e41, word);
    word = word_if(i == 10, 0x3991d639835339f4, word);
    word = word_if(i == 11, 0x9c845f8bbdf9283b, word);
    word = word_if(i == 12, 0x1ff897ffde05980f, word);
    word = word_if(i == 13, 0xef2f118b5a0a6d1f, word);
    word = word_if(i == 14, 0x6d367ecf27cb09b7, word);
    word = word_if(i == 15, 0x4f463f669e5fea2d, word);
    word = word_if(i == 16, 0x7527bac7ebe5f17b, word);
    word = word_if(i == 17, 0x3d0739f78a5292ea, word);
    word = word_if(i == 18, 0x6bfb5fb11f8d5d08, word);
    word = word_if(i == 19, 0x56033046fc7b6bab, word);
    return word;
}

HELPER uint64_t high_product(uint64_t a, uint64_t b) {
    uint64_t a0 = a & UINT32_MAX, a1 = a >> 32, b0 = b & UINT32_MAX, b1 = b >> 32;
    uint64_t middle = a1 * b0 + (a0 * b0 >> 32);
    return a1 * b1 + (middle >> 32) + ((a0 * b1 + (middle & UINT32_MAX)) >> 32);
}

HELPER angle reduce_huge(double x) {
    uint64_t m = bits_of(x) << 12 >> 12 | 1ULL << 52, start = (bits_of(x) >> 52) - 1075 + 62;
    uint64_t a = 0, b = 0, c = 0, d = 0;
    for (uint32_t i = 0; i < 4; i++) a = b, b = c, c = d, d = word_of_2_over_pi((start >> 6) + i);
    uint64_t middle = window(b, c, start), carried = high_product(m, window(c, d, start));
    uint64_t low = m * middle + carried;
    uint64_t high = m * window(a, b, start) + high_product(m, middle) + (low < carried);
    /* The signed fraction of a quarter, in pieces that convert exactly. */
    int64_t top = (int64_t)(high << 2) >> 13;
    pair fraction =
        exact_sum((double)top * 0x1p-51, (double)(int64_t)((high & 0x7ff) << 42 | low >> 22) * 0x1p-104);
    fraction.low += (double)(int64_t)(low & 0x3fffff) * 0x1p-126;
    pair r = exact_product(fraction.high, 2 * QUARTER_PI_HIGH);
    r.low += fraction.high * (2 * QUARTER_PI_LOW) + fraction.low * (2 * QUARTER_PI_HIGH);
    return (angle){(high + (1ULL << 61)) >> 62, r.high, r.low};
}
#else
HELPER uint64_t word_if(bool condition, uint64_t yes, uint64_t no) { return condition ? yes : no; }

/* Word 0 is the integer part. */
HELPER uint64_t first_words_of_2_over_pi(uint64_t i) {
    uint64_t word = 0;
    word = word_if(i == 1, 0xa2f9836e4e441529, word);
    word = word_if(i == 2, 0xfc2757d1f534ddc0, word);
    word = word_if(i == 3, 0xdb6295993c439041, word);
    word = word_if(i == 4, 0xfe5163abdebbc561, word);
    return word;
}

/* The 64 bits that start at bit `start` mod 64 of two words. */
HELPER uint64_t window(uint64_t first, uint64_t second, uint64_t start) {
    return first << (start & 63) | second >> 1 >> (~start & 63);
}

HELPER anglef reduce_hugef(float x) {
    uint64_t m = (bits_off(x) & 0x7fffff) | 0x800000, start = (bits_off(x) >> 23) - 150 + 62, i = start >> 6;
    uint64_t a = first_words_of_2_over_pi(i), b = first_words_of_2_over_pi(i + 1);
    uint64_t c = first_words_of_2_over_pi(i + 2);
    uint64_t product = m * window(a, b, start) + (m * (window(b, c, start) >> 32) >> 32);
    pairf r = narrow((double)(int64_t)(product << 2) * (0x1p-64 * 1.5707963267948966192));
    return (anglef){(uint32_t)((product + (1ULL << 61)) >> 62), r.high, r.low};
}
#endif

/* x - x makes an infinite angle NaN. */
HELPER F(angle) F(angle_of)(REAL x) {
    F(angle) a = F(reduce)(x);
    if (x > HUGE_ANGLE) a = F(reduce_huge)(x), a.high += x - x;
    return a;
}
