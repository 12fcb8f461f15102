#include "cases.h"
#include "ir/build.h"
#include "ir/interpret.h"

#include <stdlib.h>

static const char every_form[] =
    "func @first.one(%0: i32, %1: f32) -> f32, bool width 8 {\n"
    "  %2: mem = buffer read_only private 1 at \"a \\\"b\\\"\\\\\\n.c\":41\n"
    "  %3: mem = local unset bytes=64 at :7\n"
    "  %4: i32 = size bytes=4 %3\n"
    "  %5: varying i32 = lane\n"
    "  %6: varying bool = ult %5, -1\n"
    "  %7: varying f32, %8: varying i32 = load contiguous stride=8 %2[%0] if %6 at \"mesh.c\":3\n"
    "  store packed %3[0], %7, 1e-07, -0.0, nan, 0x7fc00001:f32, -inf if false\n"
    "  push tape=1 tag=7 %8, 0.1:f64, -128:i8, 2:mem, 0.5:f16, undefined:bool\n"
    "  %9: f32 = switch %4 at \"mesh.c\":4 case 0 {\n"
    "    %10: f32 = call @\"operator+\"(%1, 2.0)\n"
    "    yield %10\n"
    "  } else {\n"
    "    %11: f32 = loop (%12: f32 = %1) {\n"
    "      if true {\n"
    "        call @later()\n"
    "      }\n"
    "      yield false, %12\n"
    "    }\n"
    "    yield %11\n"
    "  }\n"
    "  return %9, true\n"
    "}\n"
    "\n"
    "func @later() {\n"
    "}\n"
    "\n"
    "func @\"operator+\"(f32, f32) -> f32\n";

TEST(every_form_of_text_parses_back) {
    bl_module module = {0};
    parse_valid(&module, every_form);
    check_prints(&module, every_form);
    const bl_inst *buffer = module.funcs.items[0]->body->first;
    assert_string_equal(buffer->place.file, "a \"b\"\\\n.c");
    CHECK(buffer->place.line == 41 && buffer->flags == (BL_READ_ONLY | BL_PRIVATE));
    bl_module_clear(&module);
}

TEST(names_comments_and_layout_do_not_matter) {
    bl_module module = {0};
    parse_valid(&module,
                "; a comment\r\n\r\nfunc @f( %c : bool )->i32{ ; another\n"
                "\t%r: i32 = if %c { %t: i32 = clz 0xff\n yield %t } else { %t: i32 = ctz 4294967295\n"
                "yield %t\n\n}\nreturn %r }");
    check_prints(&module,
                 "func @f(%0: bool) -> i32 {\n  %1: i32 = if %0 {\n    %2: i32 = clz 255\n    yield %2\n"
                 "  } else {\n    %3: i32 = ctz -1\n    yield %3\n  }\n  return %1\n}\n");
    bl_module_clear(&module);
}

enum { CONSTANT_COUNT = 4000 };

static void return_random_constants(void *module) {
    uint64_t seed = 1;
    bl_type types[CONSTANT_COUNT];
    bl_value values[CONSTANT_COUNT];
    for (int i = 0; i < CONSTANT_COUNT; i++) types[i] = i % 2 ? BL_F16 + i % 3 : i / 2 % BL_TYPE_COUNT;
    bl_builder b;
    bl_begin(&b, bl_func_new(module, "f", (bl_signature){.results = types, .result_count = CONSTANT_COUNT}));
    for (int i = 0; i < CONSTANT_COUNT; i++)
        values[i] = bl_constant(&b, types[i], test_random(&seed) >> (i % 5 ? 0 : test_random(&seed) % 64));
    bl_finish(&b, bl_values_at(values, CONSTANT_COUNT));
}

TEST(constants_keep_every_bit) {
    bl_module made = {0}, parsed = {0};
    bl_text text = {0};
    CHECK_OK(bl_protect(return_random_constants, &made));
    bl_module_print(&text, &made);
    const bl_value *got = parse_valid(&parsed, text.data)->body->yields;
    for (int i = 0; i < CONSTANT_COUNT; i++)
        assert_int_equal(got[i]->bits, made.funcs.items[0]->body->yields[i]->bits);
    bl_text_clear(&text);
    bl_module_clear(&made);
    bl_module_clear(&parsed);
}

TEST(bad_text_gets_its_line_and_cause) {
    static const char *const cases[][2] = {
        {"\nfun @f()", "case.ir:2: expected 'func', not 'fun'"},
        {"func @f() {\n%a: f32 = sqr 1.0\n}", "case.ir:2: unknown operation 'sqr'; the nearest is 'sqrt'"},
        {"func @f() {\n\n%a: f31 = neg 1.0\n}", "case.ir:3: expected a type, not 'f31'"},
        {"func @f() {\n%a: f32 = neg %a\n}", "case.ir:2: %a is not defined here"},
        {"func @f() {\nif true { %a: i32 = clz 1 }\norigin %a\n}", "case.ir:3: %a is not defined here"},
        {"func @f(%a: i32) {}\nfunc @g() { origin %a }", "case.ir:2: %a is not defined here"},
        {"func @f(%a: i32) { %a: i32 = clz 1 }", "%a is defined twice"},
        {"func @f() {}\nfunc @f() {}", "case.ir:2: @f is defined twice"},
        {"func @f(i32)\nfunc @f(f32)", "@f has another signature"},
        {"func @f() { call @f(1) }", "@f has another signature"},
        {"func @f(i32) {}", "parameters need names"},
        {"func @f() { origin 4294967296 }", "'4294967296' is not a constant of type i32"},
        {"func @f() { push -129:i8 }", "'-129' is not a constant of type i8"},
        {"func @f() { push 1.5:i64 }", "not a constant of type i64"},
        {"func @f() { push 1.5.2 }", "not a constant of type f32"},
        {"func @f() { push tape=16 1 }", "16 is more than 15"},
        {"func @f() { %m: mem = local }", "expected 'bytes='"},
        {"func @f() -> i32 {\n}", "must return 1 values, not 0"},
        {"func @f() { %a: i32 = if true { yield 1 } else { yield 1, 2 } }", "must yield 1 values, not 2"},
        {"func @f() { %a: i32 = if true { yield 1 }\n}", "expected 'else' before the end of the line"},
        {"func @f() { switch 1 case 1 {} }", "case 0 must come next"},
        {"func @f() { loop (%i: i32 = 0) { yield false, %i } }", "a result for each parameter"},
        {"func @f() { %r: i32 = loop (%i: i32 = 0.0) { yield false, %i } }", "a value of another type"},
        {"func @f() { origin 1 2 }", "expected the end of the line, not '2'"},
        {"func @f() { origin 1 at \"a.c:1\n}", "a string is not closed"},
        {"func @f() { origin 1 at \"\\q\":1 }", "unknown escape"},
        {"func @f() {\norigin 1\n", "case.ir:3: expected '}' before the end of the text"},
    };
    for (size_t i = 0; i < BL_COUNT(cases); i++) {
        bl_module module = {0};
        CHECK_FAILS(parse(&module, cases[i][0]), BL_INVALID, cases[i][1]);
        bl_module_clear(&module);
    }
}

TEST(nesting_is_limited) {
    for (int depth = BL_MAX_NESTING - 1; depth <= BL_MAX_NESTING; depth++) {
        bl_text text = {0};
        bl_module module = {0};
        for (int i = 0; i <= depth; i++) bl_text_printf(&text, i ? "if true {\n" : "func @f() {\n");
        for (int i = 0; i <= depth; i++) bl_text_printf(&text, "}\n");
        if (depth < BL_MAX_NESTING) parse_valid(&module, text.data);
        else
            CHECK_FAILS(parse(&module, text.data), BL_INVALID,
                        "case.ir:257: regions nest more than 256 deep");
        bl_module_clear(&module);
        bl_text_clear(&text);
    }
}

TEST(a_later_text_defines_what_was_declared_unless_it_fails) {
    bl_module module = {0};
    const char *caller = "func @f() -> i32 {\n  %0: i32 = call @g()\n  return %0\n}\n\nfunc @g() -> i32\n";
    parse_valid(&module, caller);
    CHECK_FAILS(
        parse(&module, "func @g() -> i32 width 4 { return 1 }\nfunc @h() {}\nfunc @i() { call @j()\n?"),
        BL_INVALID, "case.ir:4: expected an operation, not '?'");
    check_prints(&module, caller);
    parse_valid(&module, "func @g() -> i32 { return 7 }");
    uint64_t result = 0;
    CHECK_OK(bl_interpret(&result, module.funcs.items[0], NULL, &(bl_launch){0}));
    CHECK(result == 7 && module.funcs.count == 2);
    bl_module_clear(&module);
}

/* Each text is a block of exactly its size, so that a sanitiser sees any read past the end. */
TEST(cut_or_damaged_text_is_refused_or_harmless) {
    uint64_t seed = 1;
    size_t size = sizeof every_form - 1, refused = 0, verified = 0;
    for (size_t round = 1; round < 6 * size; round++) {
        size_t length = BL_MIN(round, size);
        char *text = malloc(length);
        CHECK(text);
        memcpy(text, every_form, length);
        if (round > size)
            text[test_random(&seed) % size] = every_form[test_random(&seed) % sizeof every_form];
        bl_module module = {0};
        bl_status status = bl_module_parse(&module, "damaged", text, length);
        CHECK(status == BL_OK || (status == BL_INVALID && module.funcs.count == 0));
        refused += status != BL_OK;
        for (uint32_t i = 0; i < module.funcs.count; i++)
            verified += bl_func_verify(module.funcs.items[i], "") == BL_OK;
        bl_module_clear(&module);
        free(text);
    }
    CHECK(refused > 3 * size && verified > 100);
}

static bl_status parse_verify_and_print(void *unused) {
    (void)unused;
    bl_module module = {0};
    bl_text text = {0};
    bl_status status = parse(&module, every_form);
    if (status == BL_OK) status = bl_func_verify(module.funcs.items[0], "the test");
    if (status == BL_OK) bl_module_print(&text, &module), status = text.status;
    if (status == BL_OK) assert_string_equal(text.data, every_form);
    bl_text_clear(&text);
    bl_module_clear(&module);
    return status;
}

TEST(text_survives_any_failed_allocation) { test_fail_each_allocation(parse_verify_and_print, NULL, 1); }
