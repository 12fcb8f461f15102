#include "array/integer.h"

#define K(bits) bl_make_bits(m, type, bits)
#define F(name, ...) BL_MAKE(m, name, __VA_ARGS__)

/* Swaps neighbouring bits, then pairs, and so on up to the halves. */
static bl_term *reverse_bits(bl_maker *m, bl_type type, bl_term *x) {
    for (uint32_t run = 1; run < bl_type_bits(type); run *= 2) {
        bl_term *lower = K(UINT64_MAX / ((1ULL << run) + 1)), *shift = K(run);
        bl_term *raised = F(shl, F(and, x, lower), shift);
        x = F(or, raised, F(and, F(lshr, x, shift), lower));
    }
    return x;
}

/* Long multiplication with digits of 32 bits. */
static bl_term *high_word(bl_maker *m, bl_term *a, bl_term *b) {
    bl_type type = BL_I64;
    bl_term *half = K(32), *digit = K(UINT32_MAX);
    bl_term *a0 = F(and, a, digit), *a1 = F(lshr, a, half), *b0 = F(and, b, digit), *b1 = F(lshr, b, half);
    bl_term *carry = F(lshr, F(imul, a0, b0), half);
    bl_term *row = F(iadd, F(imul, a1, b0), carry);
    bl_term *middle = F(iadd, F(imul, a0, b1), F(and, row, digit));
    return F(iadd, F(iadd, F(imul, a1, b1), F(lshr, row, half)), F(lshr, middle, half));
}

static bl_term *high_half(bl_maker *m, bl_type type, bool is_signed, bl_term *a, bl_term *b) {
    if (type != BL_I64) {
        bl_op widen = is_signed ? BL_OP_convert : BL_OP_uconvert;
        bl_term *product = F(imul, bl_make_cast(m, widen, BL_I64, a), bl_make_cast(m, widen, BL_I64, b));
        return bl_make_cast(m, widen, type, F(lshr, product, bl_make_bits(m, BL_I64, bl_type_bits(type))));
    }
    bl_term *high = high_word(m, a, b);
    if (!is_signed) return high;
    /* Read unsigned, a negative factor is too great by 2^64, which added the other factor to the high word.
     */
    high = F(isub, high, F(and, F(ashr, a, K(63)), b));
    return F(isub, high, F(and, F(ashr, b, K(63)), a));
}

bl_term *bl_make_integer_op(bl_maker *m, bl_array_op op, bl_array_type array_type, bl_term *a, bl_term *b,
                            bl_term *c) {
    bl_type type = bl_stored_as(array_type);
    bool is_signed = bl_holds_signed(array_type);
#define BY_SIGN(signed_name, unsigned_name, ...) \
    bl_make_op(m, is_signed ? BL_OP_##signed_name : BL_OP_##unsigned_name, (bl_term *[3]){__VA_ARGS__})
    switch (op) {
    case BL_ARRAY_SELECT: return F(select, a, b, c);
    case BL_ARRAY_NEG: return F(isub, K(0), a);
    case BL_ARRAY_ABS: return is_signed ? F(select, F(slt, a, K(0)), F(isub, K(0), a), a) : a;
    case BL_ARRAY_ADD: return F(iadd, a, b);
    case BL_ARRAY_SUB: return F(isub, a, b);
    case BL_ARRAY_MUL: return F(imul, a, b);
    case BL_ARRAY_DIV: return BY_SIGN(sdiv, udiv, a, b);
    case BL_ARRAY_MOD: return BY_SIGN(srem, urem, a, b);
    case BL_ARRAY_FMA: return F(iadd, F(imul, a, b), c);
    case BL_ARRAY_MUL_HI: return high_half(m, type, is_signed, a, b);
    case BL_ARRAY_MINIMUM:
    case BL_ARRAY_FMIN: return F(select, BY_SIGN(slt, ult, a, b), a, b);
    case BL_ARRAY_MAXIMUM:
    case BL_ARRAY_FMAX: return F(select, BY_SIGN(slt, ult, a, b), b, a);
    case BL_ARRAY_EQ: return F(ieq, a, b);
    case BL_ARRAY_NE: return F(ine, a, b);
    case BL_ARRAY_LT: return BY_SIGN(slt, ult, a, b);
    case BL_ARRAY_LE: return BY_SIGN(sle, ule, a, b);
    case BL_ARRAY_GT: return BY_SIGN(slt, ult, b, a);
    case BL_ARRAY_GE: return BY_SIGN(sle, ule, b, a);
    case BL_ARRAY_NOT: return F(xor, a, K(UINT64_MAX));
    case BL_ARRAY_AND: return F(and, a, b);
    case BL_ARRAY_OR: return F(or, a, b);
    case BL_ARRAY_XOR: return F(xor, a, b);
    case BL_ARRAY_SHL: return F(shl, a, b);
    case BL_ARRAY_SHR: return BY_SIGN(ashr, lshr, a, b);
    case BL_ARRAY_POPCNT: return F(popcount, a);
    case BL_ARRAY_LZCNT: return F(clz, a);
    case BL_ARRAY_TZCNT: return F(ctz, a);
    case BL_ARRAY_BREV: return reverse_bits(m, type, a);
    default: return a; /* a copy, or a rounding */
    }
}
