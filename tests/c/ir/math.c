/* Our transcendental functions against libm's in long double. */
#include "effort.h"
#include "ir/eval.h"
#include "support/harness.h"

#include <float.h>
#include <math.h>

typedef struct function {
    bl_op op;
    long double (*unary)(long double);
    long double (*binary)(long double, long double);
    double ulps; /* the most that is allowed */
} function;

static const function functions[] = {
    {BL_OP_sin, sinl, NULL, 1.5},   {BL_OP_cos, cosl, NULL, 1.5},   {BL_OP_tan, tanl, NULL, 2.5},
    {BL_OP_asin, asinl, NULL, 2.2}, {BL_OP_acos, acosl, NULL, 1.5}, {BL_OP_atan, atanl, NULL, 2},
    {BL_OP_atan2, NULL, atan2l, 2}, {BL_OP_exp, expl, NULL, 1.5},   {BL_OP_exp2, exp2l, NULL, 1.5},
    {BL_OP_log, logl, NULL, 1.5},   {BL_OP_log2, log2l, NULL, 2},   {BL_OP_pow, NULL, powl, 2},
    {BL_OP_tanh, tanhl, NULL, 2.6},
};

static double rounded(bl_type type, long double x) { return type == BL_F32 ? (float)x : (double)x; }

static double ours(bl_op op, bl_type type, double x, double y) {
    uint64_t args[3] = {bl_bits_of_double(type, x), bl_bits_of_double(type, y)};
    return bl_double_of_bits(type, bl_eval(op, type, type, args));
}

/* In units of the last place. NaN, infinity and a true zero must be met exactly, with their signs. */
static double error_of(bl_type type, double got, long double wanted) {
    if (isnan(wanted) || isnan(got)) return isnan(wanted) && isnan(got) ? 0 : INFINITY;
    if (!signbit(got) != !signbit(wanted)) return INFINITY;
    if (isinf(got) || isinf(wanted) || wanted == 0) return got == rounded(type, wanted) ? 0 : INFINITY;
    int exponent = BL_MAX(ilogbl(wanted), (type == BL_F32 ? FLT_MIN_EXP : DBL_MIN_EXP) - 1);
    return (double)ldexpl(fabsl(got - wanted), (type == BL_F32 ? FLT_MANT_DIG : DBL_MANT_DIG) - 1 - exponent);
}

static double check(const function *f, bl_type type, double x, double y) {
    x = rounded(type, x), y = rounded(type, y);
    long double wanted = f->binary ? f->binary(x, y) : f->unary(x);
    double got = ours(f->op, type, x, y), error = error_of(type, got, wanted);
    if (error > f->ulps)
        FAIL("%s %s(%a, %a) is %a, not %La: %.2f ulp", bl_type_name(type), bl_ops[f->op].name, x, y, got,
             wanted, error);
    return error;
}

/* Near 0, near 1, moderate, large, or any bits at all. */
static double random_argument(uint64_t *state, bl_type type) {
    double u = test_uniform(state, -1, 1), tiny = ldexp(u, -(int)(test_random(state) % 50));
    double large = ldexp(u, (int)(test_random(state) % 24));
    double kinds[] = {u, 4 * u, tiny, 1 + tiny, large, bl_double_of_bits(type, test_random(state))};
    return kinds[test_random(state) % BL_COUNT(kinds)];
}

TEST(math_is_accurate_everywhere) {
    for (const function *f = functions; f < functions + BL_COUNT(functions); f++) {
        double worst[2] = {0};
        for (bl_type type = BL_F32; type <= BL_F64; type++) {
            uint64_t seed = f->op;
            for (uint64_t i = test_effort(20000); i > 0; i--) {
                double x = rounded(type, random_argument(&seed, type)), y = random_argument(&seed, type);
                /* The hardest powers come close to overflowing. */
                if (f->op == BL_OP_pow && i % 2)
                    y = test_uniform(&seed, -1, 1) * (type == BL_F32 ? 100 : 740) / log(x);
                worst[type - BL_F32] = fmax(worst[type - BL_F32], check(f, type, x, y));
            }
        }
        if (test_effort(1) > 1) print_message("%-6s %.2f %.2f\n", bl_ops[f->op].name, worst[0], worst[1]);
    }
}

TEST(math_gets_special_values_right) {
    const double values[] = {0,    1,          2,          3,       0.5,      2.5,          INFINITY,
                             NAN,  FLT_MAX,    DBL_MAX,    FLT_MIN, DBL_MIN,  FLT_TRUE_MIN, DBL_TRUE_MIN,
                             88.7, 103.9,      128,        149,     709.7,    745.1,        1024,
                             1074, 0x1p23 + 1, 0x1p52 + 1, 0x1p80,  M_PI / 2, 1 - 0x1p-24,  1 + 0x1p-52};
    for (const function *f = functions; f < functions + BL_COUNT(functions); f++)
        for (size_t i = 0; i < 2 * BL_COUNT(values); i++)
            for (size_t j = 0; j < (f->binary ? 2 * BL_COUNT(values) : 1); j++)
                for (bl_type type = BL_F32; type <= BL_F64; type++)
                    check(f, type, i % 2 ? -values[i / 2] : values[i / 2],
                          j % 2 ? -values[j / 2] : values[j / 2]);
}

TEST(angles_next_to_quarter_turns_keep_their_accuracy) {
    const long double half_pi = acosl(0);
    for (const function *f = functions; f->op <= BL_OP_tan; f++) {
        for (uint64_t k = 1; k < test_effort(3000); k++) {
            check(f, BL_F32, (double)(k * half_pi), 0);
            check(f, BL_F64, (double)(k * half_pi), 0);
            check(f, BL_F64, (double)(k * 331 * half_pi), 0);
        }
        /* The numbers of each type that come closest to one. */
        check(f, BL_F32, ldexp(16367173, 72), 0);
        check(f, BL_F64, ldexp(6381956970095103, 797), 0);
    }
}

TEST(powers_of_two_are_exact) {
    for (bl_type type = BL_F32; type <= BL_F64; type++)
        for (int k = -149; k < 128; k++) {
            CHECK(ours(BL_OP_exp2, type, k, 0) == ldexp(1, k));
            CHECK(ours(BL_OP_pow, type, 2, k) == ldexp(1, k));
            CHECK(ours(BL_OP_log2, type, ldexp(1, k), 0) == k);
        }
}
