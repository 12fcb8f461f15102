/* A derivative is right or refused by name, and what is harmless is not refused. */
#include "subject.h"

#include <stdio.h>

/* The body has the active %x and %data and the inactive %plain and %n, and defines %r. */
static bl_status try_body(mode m, const char *body) {
    char text[1000];
    snprintf(text, sizeof text,
             "func @f(%%x: f32, %%data: mem, %%plain: mem, %%n: i32) -> f32 {\n%s return %%r\n}\n", body);
    bl_module module = {0};
    bl_func *f = parse(&module, text), *d;
    uint32_t count = module.funcs.count;
    bl_status status = try_derive(&d, &module, m, f, (bool[]){true, true, false, false});
    CHECK(module.funcs.count == count + (status == BL_OK));
    bl_module_clear(&module);
    return status;
}

static void check_refused(const char *words, const char *body) {
    for (mode m = FORWARD; m <= REVERSE; m++) {
        CHECK_FAILS(try_body(m, body), BL_UNSUPPORTED, words);
        CHECK_FAILS(try_body(m, body), BL_UNSUPPORTED, "user.c:7: cannot differentiate");
    }
}

static void check_accepted(const char *body) {
    for (mode m = FORWARD; m <= REVERSE; m++) CHECK_OK(try_body(m, body));
}

#define HERE " at \"user.c\":7\n"

TEST(a_float_that_passes_through_an_integer_is_refused) {
    check_refused("integer's bits", "%bits: i32 = bitcast %x" HERE "%half: i32 = lshr %bits, 1\n"
                                    "%y: f32 = bitcast %half\n"
                                    "%r: f32 = add %y, %x\n");
    check_refused("integer's bits", "%l: mem = local bytes=64\n"
                                    "%bits: i32 = bitcast %x" HERE "store %l[%n], %bits\n"
                                    "%r: f32 = load %l[1]\n");
    check_refused("integer's bits", "%bits: i32 = bitcast %x" HERE "store %data[0], %bits\n"
                                    "%r: f32 = neg %x\n");
    check_refused("used as a float", "%bits: i32 = load %data[0]\n"
                                     "%r: f32 = bitcast %bits" HERE);
}

TEST(the_bits_of_a_float_can_steer) {
    check_accepted("%bits: i32 = bitcast %x\n"
                   "%exponent: i32 = lshr %bits, 23\n"
                   "%entry: f32 = load %data[%exponent]\n"
                   "%negative: bool = slt %bits, 0\n"
                   "%r: f32 = select %negative, %entry, %x\n");
}

TEST(an_active_pointer_chosen_at_run_time_is_refused) {
    check_refused("chosen at run time", "%c: bool = ine %n, 0\n"
                                        "%m: mem = select %c, %data, %plain" HERE "%r: f32 = load %m[0]\n");
    check_refused("chosen at run time", "%c: bool = ine %n, 0\n"
                                        "%a: mem = local bytes=8\n"
                                        "%b: mem = local bytes=8\n"
                                        "%m: mem = select %c, %a, %b\n"
                                        "store %m[0], %x" HERE "%r: f32 = load %a[0]\n");
    check_refused("is stored", "%h: i32 = handle %data" HERE "store %plain[%n], %h\n"
                               "%g: i32 = load %plain[0]\n"
                               "%m: mem = buffer %g\n"
                               "%r: f32 = load %m[0]\n");
}

TEST(an_active_pointer_can_be_tested_and_an_inactive_one_chosen) {
    check_accepted("%h: i32 = handle %data\n"
                   "%c: bool = ine %h, 0\n"
                   "%other: mem = buffer 3\n"
                   "%m: mem = select %c, %plain, %other\n"
                   "%y: f32 = load %m[0]\n"
                   "%r: f32 = mul %x, %y\n");
}

TEST(an_active_value_read_back_without_a_shadow_is_refused) {
    check_refused("no shadow", "store %plain[%n], %x" HERE "%r: f32 = load %plain[0]\n");
    check_refused("no shadow", "%r: f32 = loop (%a: f32 = 0.0) {\n"
                               "  %b: f32 = load %plain[0]\n"
                               "  accumulate %plain[%n], %x" HERE "  %again: bool = lt %b, 9.0\n"
                               "  yield %again, %b\n"
                               "}\n");
    check_refused("without the shadow", "%shadow: mem = buffer 3\n"
                                        "%both: mem = dual %plain, %shadow\n"
                                        "store %both[%n], %x\n"
                                        "%r: f32 = load %plain[0]" HERE);
    check_accepted("%y: f32 = load %plain[0]\n"
                   "%r: f32 = mul %x, %y\n"
                   "store %plain[0], %r\n");
}

TEST(an_active_call_without_a_body_is_refused) {
    check_refused("outside has no body", "%r: f32 = call @outside(%x)" HERE);
    check_refused("outside has no body", "%r: f32 = call @outside(%data)" HERE);
    check_refused("at run time", "%l: mem = local bytes=8\n"
                                 "store %l[0], %x" HERE "%r: f32 = call @outside(%l)\n");
    check_accepted("%held: f32 = detach %x\n"
                   "%y: f32 = call @outside(%held, %plain, %n)\n"
                   "%r: f32 = mul %x, %y\n");
}

TEST(what_depends_on_other_threads_is_refused) {
    check_refused("fetch_add", "%r: f32 = fetch_add %data[0], %x" HERE);
    check_refused("compare_swap", "%old: i32 = compare_swap %data[0], 0, 1" HERE "%r: f32 = mul %x, %x\n");
    check_accepted("%old: i32 = compare_swap %plain[0], 0, 1\n%r: f32 = mul %x, %x\n");
    check_refused("across lanes", "%r: f32 = lanes_sum %x" HERE);
}

TEST(shadows_that_cannot_serve_are_refused) {
    check_refused("operand of dual", "%m: mem = dual %data, %plain" HERE "%r: f32 = load %m[0]\n");
    CHECK_FAILS(try_body(REVERSE, "%c: bool = ine %n, 0\n"
                                  "%r: f32 = if %c {\n"
                                  "  %l: mem = local bytes=8" HERE "  %m: mem = dual %plain, %l\n"
                                  "  %y: f32 = load %m[0]\n"
                                  "  yield %y\n"
                                  "} else {\n"
                                  "  yield %x\n"
                                  "}\n"),
                BL_UNSUPPORTED, "user.c:7: cannot differentiate: a shadow is local");
}

TEST(a_refusal_in_a_recursive_callee_leaves_no_function_behind) {
    for (mode m = FORWARD; m <= REVERSE; m++) {
        bl_module module = {0};
        bl_func *d, *f = parse(&module, "func @f(%data: mem, %more: bool) -> mem {\n"
                                        "  if %more at \"user.c\":7 {\n"
                                        "    %m: mem = call @f(%data, false)\n"
                                        "    store %m[0], 1.0\n"
                                        "  }\n"
                                        "  return %data\n}\n");
        CHECK_FAILS(try_derive(&d, &module, m, f, (bool[]){true, false}), BL_UNSUPPORTED,
                    "user.c:7: cannot differentiate: a recursive function returns a pointer");
        CHECK(module.funcs.count == 1);
        bl_module_clear(&module);
    }
}

TEST(a_bad_request_is_refused) {
    bl_module module = {0};
    bl_func *d, *f = parse(&module, "func @g(f32) -> f32\n"
                                    "func @wide() width 8 {\n return\n}\n"
                                    "func @f(%n: i32) {\n return\n}\n");
    for (mode m = FORWARD; m <= REVERSE; m++) {
        CHECK_FAILS(try_derive(&d, &module, m, f, (bool[]){true}), BL_INVALID,
                    "parameter 0 of f has type i32");
        CHECK_FAILS(try_derive(&d, &module, m, bl_module_find(&module, "g"), NULL), BL_UNSUPPORTED,
                    "no body");
        CHECK_FAILS(try_derive(&d, &module, m, bl_module_find(&module, "wide"), NULL), BL_UNSUPPORTED,
                    "vectorised");
    }
    bl_module_clear(&module);
}
