/* The values of operations, judged by C's own arithmetic. */
#include "formula.h"

#include <math.h>

static uint64_t integer_op(bl_array_op op, bl_array_type type, uint64_t a, uint64_t b) {
    array x[3] = {0};
    CHECK_OK(bl_array_opaque(&x[0], type, (bl_array_number){.natural = a}, 1));
    CHECK_OK(bl_array_opaque(&x[1], type, (bl_array_number){.natural = b}, 1));
    kept(x[0]), kept(x[1]);
    bl_array_number result;
    CHECK_OK(bl_array_read(&result, apply(op, x), 0));
    CHECK_OK(tidy());
    return result.natural;
}

TEST(integers_follow_their_sign_and_width) {
    uint64_t seed = 1;
    for (int round = 0; round < 20; round++) {
        uint64_t a = test_random(&seed), b = test_random(&seed);
        CHECK(integer_op(BL_ARRAY_MUL_HI, BL_ARRAY_U64, a, b) == (uint64_t)((__uint128_t)a * b >> 64));
        CHECK(integer_op(BL_ARRAY_MUL_HI, BL_ARRAY_I64, a, b) ==
              (uint64_t)((__int128_t)(int64_t)a * (int64_t)b >> 64));
        CHECK(integer_op(BL_ARRAY_MUL_HI, BL_ARRAY_I32, a, b) ==
              (uint64_t)((int64_t)(int32_t)a * (int32_t)b >> 32));
        CHECK(integer_op(BL_ARRAY_BREV, BL_ARRAY_U64, a, 0) == __builtin_bitreverse64(a));
        CHECK(integer_op(BL_ARRAY_BREV, BL_ARRAY_U8, a, 0) == __builtin_bitreverse8((uint8_t)a));
        CHECK(integer_op(BL_ARRAY_DIV, BL_ARRAY_I32, a, -7) == (uint64_t)((int32_t)a / -7));
        CHECK(integer_op(BL_ARRAY_MOD, BL_ARRAY_U32, a, 7) == (uint32_t)a % 7);
        CHECK(integer_op(BL_ARRAY_SHR, BL_ARRAY_I16, a, 3) == (uint64_t)((int16_t)a >> 3));
        CHECK(integer_op(BL_ARRAY_GT, BL_ARRAY_I64, a, b) == ((int64_t)a > (int64_t)b));
        CHECK(integer_op(BL_ARRAY_MAXIMUM, BL_ARRAY_U64, a, b) == BL_MAX(a, b));
    }
}

TEST(minimum_keeps_a_nan_and_fmin_drops_it) {
    array a = FLOATS(1, NAN, 5), b = FLOATS(NAN, 2, 3);
    CHECK(isnan(at(OP(MINIMUM, a, b), 0)) && isnan(at(OP(MINIMUM, a, b), 1)));
    CHECK(isnan(at(OP(MAXIMUM, a, b), 0)) && isnan(at(OP(MAXIMUM, a, b), 1)));
    EXPECT(OP(FMIN, a, b), 1, 2, 3);
    EXPECT(OP(FMAX, a, b), 1, 2, 5);
    CHECK_OK(tidy());
}

TEST(a_scatter_leaves_other_holders_alone) {
    array before = FLOATS(1, 2, 3);
    EXPECT(scattered(before, BL_REDUCE_NONE, FLOATS(7, 8), INDICES(1, 1), NULL), 1, 8, 3);
    EXPECT(before, 1, 2, 3);
    CHECK_OK(tidy());
}

TEST(a_wide_index_does_not_wrap_into_range) {
    array index = OP(SHL, cast(INDICES(1, 1), BL_ARRAY_U64), cast(whole(32), BL_ARRAY_U64));
    at(gather(FLOATS(1, 2), index, NULL), 0);
    CHECK(tidy() == BL_OUT_OF_RANGE);
}

TEST(sorting_and_compressing_give_indices) {
    array x = FLOATS(3, 1, 2, 9, 8), sorted, order, chosen;
    CHECK_OK(bl_array_sort(&sorted, &order, x, 3, false));
    CHECK_OK(bl_array_compress(&chosen, OP(GT, x, number(2.5))));
    EXPECT(kept(sorted), 1, 2, 3, 8, 9);
    EXPECT(kept(order), 1, 2, 0, 4, 3);
    EXPECT(kept(chosen), 0, 3, 4);
    EXPECT(reduce(BL_REDUCE_MUL, floats(NULL, 0), NULL), 1);
    CHECK_OK(tidy());
}

TEST(wrong_operands_are_named) {
    OP(ADD, FLOATS(1), whole(1));
    CHECK_FAILS(tidy(), BL_INVALID, "f64 and u32");
    OP(SIN, whole(1));
    CHECK_FAILS(tidy(), BL_INVALID, "sin does not take u32");
    gather(FLOATS(1, 2), number(0), NULL);
    CHECK_FAILS(tidy(), BL_INVALID, "index");
    reduce(BL_REDUCE_ADD, FLOATS(1, 2, 3), &(bl_array_blocks){2, 2, 1, 2});
    CHECK_FAILS(tidy(), BL_INVALID, "size 3");
}
