#include "formats/number.h"

#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static locale_t plain_locale;
static void make_locale(void) { plain_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0); }

/* Switches this thread to the C locale, and returns the one to go back to. */
static locale_t enter_c_locale(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_locale);
    return uselocale(plain_locale);
}

static const char *scan_slowly(double *out, const char *text) {
    char *end = NULL;
    locale_t previous = enter_c_locale();
    *out = strtod(text, &end);
    uselocale(previous);
    return end == text ? NULL : end;
}

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static const char *scan_digits(uint64_t *value, const char *at) {
    for (; is_digit(*at); at++) *value = *value * 10 + (uint64_t)(*at - '0');
    return at;
}

/* When the digits and the power of ten are both exact doubles, one operation rounds correctly (Clinger,
 * "How to Read Floating Point Numbers Accurately", 1990). Nearly every number in a mesh is like that. */
const char *bl_scan_double(double *out, const char *text) {
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    uint64_t digits = 0;
    const char *start = text + (*text == '-' || *text == '+'), *point = scan_digits(&digits, start);
    const char *fraction = point + (*point == '.'), *end = scan_digits(&digits, fraction);
    ptrdiff_t decimals = end - fraction, length = point - start + decimals;
    if (length == 0) return (*start | 32) == 'i' || (*start | 32) == 'n' ? scan_slowly(out, text) : NULL;
    int64_t exponent = 0;
    if ((*end | 32) == 'e') end = bl_scan_integer(&exponent, end + 1);
    if (!end || length > 19 || digits >> 53 || exponent < decimals - 22 || exponent > decimals + 22)
        return scan_slowly(out, text);
    exponent -= decimals;
    double size = exponent < 0 ? (double)digits / powers[-exponent] : (double)digits * powers[exponent];
    *out = *text == '-' ? -size : size;
    return end;
}

const char *bl_scan_integer(int64_t *out, const char *text) {
    const char *at = text + (*text == '-' || *text == '+');
    if (!is_digit(*at)) return NULL;
    int64_t value = 0, sign = *text == '-' ? -1 : 1;
    for (; is_digit(*at); at++)
        if (__builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, sign * (*at - '0'), &value))
            return NULL;
    *out = value;
    return at;
}

/* %g drops trailing zeros, so no precision below the one that every decimal survives need be tried. */
static bl_number_text print(double value, bool single) {
    bl_number_text out;
    locale_t previous = enter_c_locale();
    for (int digits = single ? 6 : 15; digits <= 17; digits++) {
        snprintf(out.text, sizeof out.text, "%.*g", digits, value);
        double back = strtod(out.text, NULL);
        if ((single ? (float)back : back) == value) break;
    }
    uselocale(previous);
    return out;
}

bl_number_text bl_print_double(double value) { return print(value, false); }
bl_number_text bl_print_float(float value) { return print(value, true); }
