/* The embedded IR and its derivatives, interpreted, against libm and closed forms in long double. */
#include "array/library/library.h"
#include "ir/eval.h"
#include "ir/interpret.h"
#include "ir/text.h"
#include "passes/ad/ad.h"
#include "support/harness.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { SAMPLES = 3000 };

typedef long double real;
typedef real formula(real);

static const real PI = 3.14159265358979323846264338327950288L;

static real asinh_slope(real x) { return 1 / hypotl(x, 1); }
static real acosh_slope(real x) { return 1 / (sqrtl(x - 1) * sqrtl(x + 1)); }
static real atanh_slope(real x) { return 1 / ((1 - x) * (1 + x)); }
static real log1p_slope(real x) { return 1 / (1 + x); }
static real cbrt_slope(real x) { return 1 / (3 * cbrtl(x) * cbrtl(x)); }
static real erf_slope(real x) { return 2 / sqrtl(PI) * expl(-x * x); }
static real erfc_slope(real x) { return -erf_slope(x); }

/* By Newton's method, which climbs a concave function safely from 0. */
static real erfinv(real x) {
    real a = fabsl(x), y = 0;
    if (!(a < 1)) return a == 1 ? x * INFINITY : NAN;
    for (int i = 0; i < 50; i++) y += (a < 0.5 ? a - erfl(y) : erfcl(y) - (1 - a)) / erf_slope(y);
    return copysignl(y, x);
}

static real erfinv_slope(real x) { return 1 / erf_slope(erfinv(x)); }

/* By reflection, the recurrence, and the asymptotic series. */
static real digamma(real x) {
    if (x < 0) return digamma(1 - x) - PI / tanl(PI * (x - roundl(x)));
    if (x < 100) return digamma(x + 1) - 1 / x;
    real z = 1 / (x * x);
    return logl(x) - 0.5L / x - z * (1 / 12.0L - z * (1 / 120.0L - z * (1 / 252.0L - z / 240)));
}

/* Errors are in units of the last place of the result, or of its `floor` if that is greater. */
typedef struct function {
    const char *name;
    formula *value, *slope;
    double low, high, centre; /* half the samples are uniform, and half at any distance from the centre */
    double value_ulps, slope_ulps, value_floor, slope_floor;
} function;

static const function FUNCTIONS[] = {
    {"sinh", sinhl, coshl, -90, 90, 0, 3, 4, 0, 0},
    {"cosh", coshl, sinhl, -90, 90, 0, 3, 4, 0, 0},
    {"asinh", asinhl, asinh_slope, -5, 5, 0, 3, 8, 0, 0},
    {"acosh", acoshl, acosh_slope, 1, 5, 1, 4, 8, 0, 0},
    {"atanh", atanhl, atanh_slope, -1, 1, 0, 3, 4, 0, 0},
    {"expm1", expm1l, expl, -2, 2, 0, 3, 8, 0, 0},
    {"log1p", log1pl, log1p_slope, -1, 3, 0, 2, 2, 0, 0},
    {"cbrt", cbrtl, cbrt_slope, -30, 30, 0, 1, 24, 0, 0},
    {"erf", erfl, erf_slope, -4, 4, 0, 3, 16, 0, 0},
    {"erfc", erfcl, erfc_slope, -3, 28, 0, 10, 16, 0, 0},
    {"erfinv", erfinv, erfinv_slope, -1, 1, 1, 8, 100, 0, 0},
    {"lgamma", lgammal, digamma, 0, 12, 2, 10, 24, 0, 1},
    {"lgamma", lgammal, digamma, -30, 0, 0, 10, 16, 8, 4},
};

typedef struct routine {
    bl_module module;
    bl_type type;
    const bl_func *plain, *forward, *reverse, *second;
} routine;

static void differentiate(void *argument) {
    routine *r = argument;
    static const bool active[] = {true, true}, first[] = {true, false, false, false};
    r->forward = bl_forward(&r->module, "forward", r->plain, active);
    r->reverse = bl_reverse(&r->module, "reverse", r->plain, active);
    r->second = bl_forward(&r->module, "second", r->reverse, first);
}

static void load(routine *r, const char *name, bl_type type) {
    char symbol[64];
    snprintf(symbol, sizeof symbol, "library.%s.%s", name, bl_type_name(type));
    *r = (routine){.type = type};
    CHECK_OK(bl_module_parse(&r->module, "library", bl_library_ir, strlen(bl_library_ir)));
    CHECK((r->plain = bl_module_find(&r->module, symbol)));
    CHECK_OK(bl_protect(differentiate, r));
}

/* Gives result number `wanted`. Parameters past the first two are 1. */
static double run(const routine *r, const bl_func *func, double a, double b, int wanted) {
    uint64_t one = bl_bits_of_double(r->type, 1), results[8];
    uint64_t args[] = {bl_bits_of_double(r->type, a), bl_bits_of_double(r->type, b), one, one};
    bl_launch launch = {0};
    CHECK_OK(bl_interpret(results, func, args, &launch));
    return bl_double_of_bits(r->type, results[wanted]);
}

static double rounded(bl_type type, real x) { return type == BL_F32 ? (float)x : (double)x; }

static double ulps(bl_type type, double got, real wanted, double floor) {
    if (isnan(wanted) || isnan(got)) return isnan(wanted) && isnan(got) ? 0 : INFINITY;
    if (got == rounded(type, wanted)) return 0;
    int exponent = ilogbl(fmaxl(fmaxl(fabsl(wanted), floor), type == BL_F32 ? FLT_MIN : DBL_MIN));
    return isinf(wanted) ? INFINITY
                         : (double)ldexpl(fabsl(got - wanted), (type == BL_F32 ? 23 : 52) - exponent);
}

static void expect(const routine *r, const char *what, double x, double got, real wanted, double most,
                   double floor) {
    double error = ulps(r->type, got, wanted, floor);
    if (error > most)
        FAIL("%s: the %s at %.17g is %.17g, %g ulps from %.17Lg", r->plain->name, what, x, got, error,
             wanted);
}

static double any_size(uint64_t *seed, bl_type type) {
    double most = test_random(seed) % 2 ? 54 : type == BL_F32 ? 150 : 1075;
    return rounded(type, copysign(exp2(test_uniform(seed, -most, most)), test_uniform(seed, -1, 1)));
}

static void check_function(const function *f, bl_type type) {
    routine r;
    load(&r, f->name, type);
    uint64_t seed = 1;
    double least = type == BL_F32 ? 0x1p-100 : 0x1p-980;
    for (int i = 0; i < SAMPLES; i++) {
        double x =
            rounded(type, i % 2 ? test_uniform(&seed, f->low, f->high) : f->centre + any_size(&seed, type));
        if (f->slope == digamma && (x < 0) != (f->low < 0)) continue;
        real value = f->value(x);
        expect(&r, "value", x, run(&r, r.plain, x, 0, 0), value, f->value_ulps, f->value_floor);
        if (!isfinite(rounded(type, value)) || !isfinite(x)) continue;
        /* Near the ends of the exponent's range a partial result may leave it first. */
        real slope = f->slope(x);
        if (!(fabsl(slope) < 1 / least)) continue;
        double floor = fmax(f->slope_floor, least);
        expect(&r, "tangent", x, run(&r, r.forward, x, 1, 1), slope, f->slope_ulps, floor);
        expect(&r, "adjoint", x, run(&r, r.reverse, x, 1, 1), slope, f->slope_ulps, floor);
    }
    bl_module_clear(&r.module);
}

#define EACH_FUNCTION(f) for (const function *f = FUNCTIONS; f < FUNCTIONS + BL_COUNT(FUNCTIONS); f++)
#define EACH_PRECISION(type) for (bl_type type = BL_F32; type <= BL_F64; type++)

TEST(values_and_slopes_are_accurate) { EACH_FUNCTION(f) EACH_PRECISION(type) check_function(f, type); }

TEST(special_values_follow_libm) {
    static const double specials[] = {0, -0.0, 1, -1, 2, -2, INFINITY, -INFINITY, NAN};
    EACH_FUNCTION(f) EACH_PRECISION(type) {
        routine r;
        load(&r, f->name, type);
        for (size_t i = 0; i < BL_COUNT(specials); i++) {
            double x = specials[i], got = run(&r, r.plain, x, 0, 0);
            expect(&r, "value", x, got, f->value(x), f->value_ulps, 0);
            if (x == 0 && got == 0) CHECK(!signbit(got) == !signbit(x));
            if (x != 0 || f->slope == digamma || isnan(got)) continue;
            expect(&r, "tangent", x, run(&r, r.forward, x, 1, 1), f->slope(x), 2, 0);
            expect(&r, "adjoint", x, run(&r, r.reverse, x, 1, 1), f->slope(x), 2, 0);
        }
        bl_module_clear(&r.module);
    }
}

TEST(second_derivatives_match_differences_of_the_slope) {
    static const double places[] = {-2.5, -0.9, 0, 0.3, 0.995, 1.5, 9};
    EACH_FUNCTION(f) {
        routine r;
        load(&r, f->name, BL_F64);
        for (size_t i = 0; i < BL_COUNT(places); i++) {
            real x = places[i], h = 1e-7L, wanted = (f->slope(x + h) - f->slope(x - h)) / (2 * h);
            if (!isfinite(f->value(x)) || !isfinite(f->slope(x))) continue;
            expect(&r, "curvature", x, run(&r, r.second, x, 1, 3), wanted, 1e9, 1);
        }
        bl_module_clear(&r.module);
    }
}

TEST(hypot_neither_overflows_nor_underflows) {
    EACH_PRECISION(type) {
        routine r;
        load(&r, "hypot", type);
        uint64_t seed = 2;
        for (int i = 0; i < SAMPLES; i++) {
            double x = any_size(&seed, type), y = rounded(type, x * test_uniform(&seed, -3, 3));
            if (i % 2) y = any_size(&seed, type);
            real length = hypotl(x, y);
            expect(&r, "value", x, run(&r, r.plain, x, y, 0), length, 2, 0);
            if (length == 0 || isinf(length)) continue;
            expect(&r, "first adjoint", x, run(&r, r.reverse, x, y, 1), x / length, 4, 1);
            expect(&r, "second adjoint", y, run(&r, r.reverse, x, y, 2), y / length, 4, 1);
        }
        CHECK(run(&r, r.plain, NAN, -INFINITY, 0) == INFINITY);
        CHECK(run(&r, r.reverse, 0, 0, 1) == 0);
        bl_module_clear(&r.module);
    }
}

TEST(every_row_has_its_routines) {
    bl_module module = {0};
    CHECK_OK(bl_module_parse(&module, "library", bl_library_ir, strlen(bl_library_ir)));
#define HAS(symbol, arguments) \
    { \
        const bl_func *func = bl_module_find(&module, symbol); \
        CHECK(func && func->body && func->signature.param_count == arguments); \
    }
#define HAS_BOTH(name, arguments, results) \
    HAS("library." #name ".f32", arguments) HAS("library." #name ".f64", arguments)
    BL_LIBRARY(HAS_BOTH)
    bl_module_clear(&module);
}
