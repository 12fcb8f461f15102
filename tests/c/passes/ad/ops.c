/* Each operation against its closed form, and the edges where a derivative is easily lost or poisoned. */
#include "subject.h"

#include "ir/eval.h"

#include <math.h>
#include <stdio.h>

/* Runs a derivative of @f, with every parameter active, and gives its result number `k`. */
static double derivative_at(const char *text, mode m, const double inputs[6], uint32_t k) {
    bl_module module = {0};
    bl_func *d = derive(&module, m, parse(&module, text), (bool[]){true, true, true});
    uint64_t args[6];
    CHECK(d->signature.param_count <= BL_COUNT(args));
    for (uint32_t i = 0; i < d->signature.param_count; i++)
        args[i] = bl_bits_of_double(d->signature.params[i], inputs[i]);
    outcome out = {0};
    run(&out, d, args);
    double result = bl_double_of_bits(d->signature.results[k], out.results[k]);
    bl_module_clear(&module);
    return result;
}

static void check_row(bl_op op, const char *type, const double at[3], const double partials[3],
                      double within) {
    static const char *const operands[] = {"", "%a", "%a, %b", "%a, %b, %c"};
    char text[200];
    snprintf(text, sizeof text,
             "func @f(%%a: %s, %%b: %s, %%c: %s) -> %s {\n %%r: %s = %s %s\n return %%r\n}\n", type, type,
             type, type, type, bl_ops[op].name, operands[bl_ops[op].arg_count]);
    for (uint32_t k = 0; k < 3; k++) {
        double inputs[6] = {at[0], at[1], at[2]};
        inputs[3 + k] = 2;
        double tangent = derivative_at(text, FORWARD, inputs, 1);
        inputs[3] = 2;
        double adjoint = derivative_at(text, REVERSE, inputs, 1 + k), wanted = 2 * partials[k];
        if (!(fabs(tangent - wanted) <= within && fabs(adjoint - wanted) <= within))
            FAIL("%s on %s, operand %u: %g and %g, not %g", bl_ops[op].name, type, k, tangent, adjoint,
                 wanted);
    }
}

TEST(every_operation_has_its_closed_form) {
    const double a = 0.375, b = -1.75, c = 3;
    const struct {
        bl_op op;
        double partials[3];
    } rows[] = {
        {BL_OP_add, {1, 1}},
        {BL_OP_sub, {1, -1}},
        {BL_OP_mul, {b, a}},
        {BL_OP_mulz, {b, a}},
        {BL_OP_div, {1 / b, -a / (b * b)}},
        {BL_OP_fma, {b, a, 1}},
        {BL_OP_neg, {-1}},
        {BL_OP_abs, {1}},
        {BL_OP_copysign, {-1}},
        {BL_OP_sqrt, {pow(a, -0.5) / 2}},
        {BL_OP_floor, {0}},
        {BL_OP_ceil, {0}},
        {BL_OP_trunc, {0}},
        {BL_OP_round, {0}},
        {BL_OP_detach, {0}},
        {BL_OP_sin, {cos(a)}},
        {BL_OP_cos, {-sin(a)}},
        {BL_OP_tan, {pow(cos(a), -2)}},
        {BL_OP_asin, {1 / cos(asin(a))}},
        {BL_OP_acos, {-1 / sin(acos(a))}},
        {BL_OP_atan, {pow(cos(atan(a)), 2)}},
        {BL_OP_atan2, {b / pow(hypot(a, b), 2), -a / pow(hypot(a, b), 2)}},
        {BL_OP_exp, {exp(a)}},
        {BL_OP_exp2, {pow(2, a) * log(2)}},
        {BL_OP_log, {1 / a}},
        {BL_OP_log2, {1 / (a * log(2))}},
        {BL_OP_pow, {b * pow(a, b) / a, pow(a, b) * log(a)}},
        {BL_OP_tanh, {pow(cosh(a), -2)}},
    };
    size_t count = 0;
    for (bl_op op = 0; op < BL_OP_COUNT; op++)
        count += bl_op_is(op, BL_ON_FLOATS) && !bl_op_is(op, BL_IS_TEST);
    CHECK(count == BL_COUNT(rows));
    for (size_t i = 0; i < BL_COUNT(rows); i++) {
        check_row(rows[i].op, "f64", (double[]){a, b, c}, rows[i].partials, 1e-12);
        check_row(rows[i].op, "f32", (double[]){a, b, c}, rows[i].partials, 1e-4);
    }
    check_row(BL_OP_abs, "f64", (double[]){b, 0, 0}, (double[3]){-1}, 0);
}

TEST(powers_of_zero_have_finite_derivatives) {
    check_row(BL_OP_pow, "f32", (double[]){0, 2, 0}, (double[3]){0, 0}, 0);
    check_row(BL_OP_pow, "f32", (double[]){0, 1, 0}, (double[3]){1, 0}, 0);
}

TEST(a_product_at_zero_still_has_a_derivative) {
    check_row(BL_OP_mul, "f32", (double[]){0, 3, 0}, (double[3]){3, 0}, 0);
    check_row(BL_OP_mulz, "f32", (double[]){0, 3, 0}, (double[3]){3, 0}, 0);
}

TEST(zero_beats_an_infinite_partial) {
    const char *text = "func @f(%x: f32, %y: f32) -> f32 {\n"
                       "  %root: f32 = sqrt %x\n"
                       "  %r: f32 = add %root, %y\n"
                       "  return %r\n}\n";
    CHECK(derivative_at(text, FORWARD, (double[6]){0, 5, 0, 1}, 1) == 1);
    CHECK(derivative_at(text, REVERSE, (double[6]){0, 5, 0}, 1) == 0);
    CHECK(derivative_at(text, REVERSE, (double[6]){0, 5, 1}, 1) == INFINITY);
}

TEST(the_side_that_is_not_selected_does_not_poison_the_derivative) {
    const char *text = "func @f(%x: f32) -> f32 {\n"
                       "  %positive: bool = lt 0.0, %x\n"
                       "  %root: f32 = sqrt %x\n"
                       "  %huge: f32 = mul %root, inf\n"
                       "  %line: f32 = mul %x, 3.0\n"
                       "  %r: f32 = select %positive, %huge, %line\n"
                       "  return %r\n}\n";
    for (mode m = FORWARD; m <= REVERSE; m++) {
        CHECK(derivative_at(text, m, (double[6]){0, 1}, 1) == 3);
        CHECK(derivative_at(text, m, (double[6]){-1, 1}, 1) == 3);
    }
}

TEST(derivatives_change_precision_with_their_values) {
    const char *text = "func @f(%x: f16) -> f32 {\n"
                       "  %single: f32 = convert %x\n"
                       "  %double: f64 = convert %x\n"
                       "  %wide: f64 = convert %single\n"
                       "  %square: f64 = mul %wide, %double\n"
                       "  %r: f32 = convert %square\n"
                       "  return %r\n}\n";
    for (mode m = FORWARD; m <= REVERSE; m++) CHECK(derivative_at(text, m, (double[6]){1.5, 2}, 1) == 6);
}

TEST(detach_and_whole_numbers_stop_a_derivative) {
    const char *text = "func @f(%x: f32) -> f32 {\n"
                       "  %held: f32 = detach %x\n"
                       "  %bits: i32 = bitcast %held\n"
                       "  %flipped: i32 = xor %bits, -2147483648\n"
                       "  %minus: f32 = bitcast %flipped\n"
                       "  %whole: i32 = convert %x\n"
                       "  %back: f32 = convert %whole\n"
                       "  %r: f32 = fma %x, %minus, %back\n"
                       "  return %r\n}\n";
    for (mode m = FORWARD; m <= REVERSE; m++) CHECK(derivative_at(text, m, (double[6]){2.5, 1}, 1) == -2.5);
}
