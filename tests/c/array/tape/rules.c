/* Each derivative rule, in both modes, judged by finite differences. */
#include "formula.h"

#include <string.h>

static bl_array_op current;

static array elementwise(array x) {
    array first = current == BL_ARRAY_ACOSH ? OP(ADD, x, number(1)) : x;
    return apply(current, (array[3]){first, OP(COS, x), OP(MUL, x, x)});
}

TEST(every_operation_on_floats_has_its_derivative) {
    static const char *const rows[][2] = {
#define ROW(NAME, name, operands, takes) {#name, takes},
        BL_ARRAY_OPS(ROW)
#undef ROW
    };
    for (current = 0; current < BL_ARRAY_OP_COUNT; current++) {
        bool on_bits = current >= BL_ARRAY_EQ && current <= BL_ARRAY_XOR;
        if (strchr(rows[current][1], 'f') && !on_bits && current != BL_ARRAY_SELECT)
            check_derivatives(elementwise, rows[current][0]);
    }
}

static array large(array x) { return OP(GT, x, number(0.3)); }
static array meeting(void) { return INDICES(1, 3, 1, 1, 0); }

static array broadcast(array x) { return OP(MUL, reduce(BL_REDUCE_ADD, OP(SIN, x), NULL), x); }
static array unused_side(array x) { return OP(SELECT, large(x), OP(SQRT, OP(SUB, x, number(0.3))), x); }
static array lookup(array x) { return gather(OP(EXP, x), meeting(), large(x)); }
static array single(array x) { return gather(reduce(BL_REDUCE_ADD, x, NULL), meeting(), large(x)); }
static array overwrite(array x) { return scattered(OP(SIN, x), BL_REDUCE_NONE, x, meeting(), large(x)); }
static array add_up(array x) { return scattered(OP(SIN, x), BL_REDUCE_ADD, x, meeting(), NULL); }
static array keep_most(array x) { return scattered(OP(SIN, x), BL_REDUCE_MAX, x, meeting(), NULL); }

static array fill(array x) {
    return scattered(x, BL_REDUCE_NONE, reduce(BL_REDUCE_MUL, x, NULL), meeting(), NULL);
}

static array packets(array x) {
    array parts[2], target = bl_array_retain(x);
    if (DO(bl_array_gather_packet(parts, 2, x, INDICES(1, 0, 1), NULL))) {
        array values[] = {OP(MUL, kept(parts[0]), kept(parts[1])), parts[0]};
        ok(bl_array_scatter_packet(&target, BL_REDUCE_NONE, values, 2, INDICES(0, 1, 0), NULL));
    }
    return kept(target);
}

TEST(accesses_have_their_transposes) {
    CHECK_DERIVATIVES(broadcast);
    CHECK_DERIVATIVES(unused_side);
    CHECK_DERIVATIVES(lookup);
    CHECK_DERIVATIVES(single);
    CHECK_DERIVATIVES(overwrite);
    CHECK_DERIVATIVES(add_up);
    CHECK_DERIVATIVES(keep_most);
    CHECK_DERIVATIVES(fill);
    CHECK_DERIVATIVES(packets);
}

static bl_reduce_op reduction;
static uint32_t scan_flags;
static const bl_array_blocks blocks = {.outer = 2, .length = 3, .inner = 2, .block = 2};

static array table(array x) {
    return OP(MUL, gather(x, INDICES(0, 1, 2, 3, 4, 0, 1, 2, 3, 4, 0, 1), NULL),
              FLOATS(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12));
}

static array by_blocks(array x) { return reduce(reduction, table(x), &blocks); }
static array running(array x) { return scan(BL_REDUCE_ADD, table(x), &blocks, scan_flags); }

TEST(reductions_and_scans_have_theirs) {
    for (reduction = BL_REDUCE_ADD; reduction <= BL_REDUCE_MAX; reduction++) CHECK_DERIVATIVES(by_blocks);
    for (scan_flags = 0; scan_flags < 4; scan_flags++) CHECK_DERIVATIVES(running);
}

TEST(a_product_with_a_zero_has_a_gradient) {
    array x = attached(FLOATS(2, 0, 5));
    backward(reduce(BL_REDUCE_MUL, x, NULL));
    EXPECT(gradient(x), 0, 10, 0);
    CHECK_OK(tidy());
}

TEST(a_missing_derivative_is_refused_by_name) {
    backward(scan(BL_REDUCE_MUL, attached(FLOATS(1, 2)), NULL, 0));
    CHECK_FAILS(tidy(), BL_UNSUPPORTED, "running product");
    backward(OP(XOR, attached(FLOATS(1, 2)), number(-0.0)));
    CHECK_FAILS(tidy(), BL_UNSUPPORTED, "bits");
}
