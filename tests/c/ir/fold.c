/* Corners of the folder that random programs seldom reach. */
#include "cases.h"
#include "ir/copy.h"
#include "ir/interpret.h"

static void fold(void *func) { bl_rewrite(func, NULL, NULL); }

/* The function (i32, i32) -> i32 gives `wanted`, before and after folding. */
static void check_folds(const char *text, int32_t a, int32_t b, int32_t wanted) {
    bl_module module = {0};
    bl_func *f = parse_valid(&module, text);
    for (int round = 0; round < 3; round++) {
        uint64_t result = 0;
        CHECK_OK(bl_interpret(&result, f, (uint64_t[]){(uint32_t)a, (uint32_t)b}, &(bl_launch){0}));
        assert_int_equal((int32_t)result, wanted);
        CHECK_OK(bl_protect(fold, f));
        CHECK_OK(bl_func_verify(f, "folding"));
    }
    bl_module_clear(&module);
}

TEST(an_offset_whose_terms_are_not_multiples_still_unscales) {
    const char *text = "func @f(%a: i32, %b: i32) -> i32 {\n%s: i32 = iadd %a, %b\n%t: i32 = iadd %s, 12\n"
                       "%r: i32 = unscale %t, 2\nreturn %r }";
    check_folds(text, 5, 3, 5);
    check_folds(text, -9, 1, 1);
    check_folds(text, -41, 1, -7);
}

TEST(an_offset_unscales_into_index_arithmetic) {
    bl_module module = {0};
    CHECK_OK(bl_protect(fold,
                        parse_valid(&module, "func @f(%i: i32) -> i32 {\n%j: i32 = iadd %i, -2\n"
                                             "%o: i32 = imul %j, 12\n%r: i32 = unscale %o, 2\nreturn %r }")));
    bl_value index = module.funcs.items[0]->body->yields[0];
    CHECK(bl_is_result_of(index, BL_OP_iadd) && index->inst->args[1]->bits == (uint32_t)-6);
    CHECK(bl_is_result_of(index->inst->args[0], BL_OP_imul) &&
          index->inst->args[0]->inst->args[1]->bits == 3);
    bl_module_clear(&module);
}

/* %p settles on %b only from the second trip, and %q lags one trip behind it. */
TEST(a_loop_that_yields_an_outer_value_still_starts_with_its_own) {
    const char *text =
        "func @f(%a: i32, %b: i32) -> i32 {\n"
        "%n: i32, %x: i32, %y: i32, %z: i32 = loop (%i: i32 = 0, %p: i32 = 7, %q: i32 = 0, %c: i32 = 3) {\n"
        " %j: i32 = iadd %i, 1\n %go: bool = ult %j, %a\n yield %go, %j, %b, %p, %c\n}\n"
        "%s: i32 = imul %y, 100\n%t: i32 = iadd %s, %x\n%r: i32 = imul %t, %z\nreturn %r }";
    check_folds(text, 1, 5, 3 * 705);
    check_folds(text, 2, 5, 3 * 505);
}
