#include "cases.h"

#include <stdio.h>

TEST(each_broken_rule_is_named) {
    static const char *const cases[][2] = {
        {"%r: f32 = add %x", "wrong number of operands"},
        {"add %x, %x", "wrong number of results"},
        {"%r: f32 = add %x, %i", "operands differ in type"},
        {"%r: i32 = add %i, %i", "takes f32 or f64"},
        {"%r: f16 = neg 1:f16", "takes f32 or f64"},
        {"%r: bool = iadd true, true", "takes integers"},
        {"%r: f32 = lt %x, %x", "result has the wrong type"},
        {"%r: f32 = neg unset %x", "flag of another operation"},
        {"%r: f32 = select %i, %x, %x", "condition has the wrong type"},
        {"%r: f32 = select true, %x, %i", "choices differ"},
        {"%r: bool = convert %x", "do not convert"},
        {"%r: f16 = convert %i", "do not convert"},
        {"%r: i32 = uconvert %m", "do not convert"},
        {"%r: i64 = bitcast %x", "differ in size"},
        {"%r: i32 = bitcast %m", "between an integer and a float"},
        {"%r: mem = buffer %x", "operand has the wrong type"},
        {"%r: i32 = size bytes=0 %m", "no size"},
        {"store %m[0]", "moves no value"},
        {"store %m[0:i64], %x", "an i32 index"},
        {"store %m[0], %x if 1", "a bool mask"},
        {"store %m[0], true", "only integers and floats"},
        {"store %m[0], %x, 1:i64", "values differ in size"},
        {"store stride=4294967296 %m[0], %x", "stride"},
        {"accumulate packed %m[0], %x", "flag of another operation"},
        {"store contiguous packed %m[0], %x", "both contiguous and packed"},
        {"store contiguous %m[%v], %x", "mem and index must be uniform"},
        {"%r: f32 = compare_swap %m[0], %x, %x", "two like integers"},
        {"%r: i32 = compare_swap %m[0], 1, 1:i64", "two like integers"},
        {"%r: i32 = compare_swap %m[0], 1", "wrong number of operands"},
        {"%r: i32 = fetch_add %m[0], %x", "result has the wrong type"},
        {"%r: f32 = load contiguous %m[0]", "result must be varying"},
        {"%r: i32 = iadd %v, 1", "result must be varying"},
        {"%r: varying i32 = iadd %i, 1", "result must be uniform"},
        {"%r: varying i32 = count %c", "result must be uniform"},
        {"%r: varying mem = local bytes=4", "result must be uniform"},
        {"%r: bool = lanes_sum %c", "cannot be added"},
        {"%r: f32 = lanes_max %x", "operand has the wrong type"},
        {"origin %v", "operand must be uniform"},
        {"if %c {}", "condition must be uniform"},
        {"if %i {}", "condition has the wrong type"},
        {"switch true else {}", "condition has the wrong type"},
        {"%r: i32 = if true { yield 1 } else { yield %x }", "yields do not match"},
        {"%r: i32 = if true { yield 1 } else { yield %v }", "result must be varying"},
        {"%r: mem = if true { %l: mem = local bytes=4\nyield %l } else { yield %m }", "a local is yielded"},
        {"loop () { yield 1 }", "yield a bool first"},
        {"loop () { yield %c }", "condition must be uniform"},
        {"%r: i32 = loop (%k: i32 = 0) { yield false, %x }", "do not match"},
        {"%r: i32 = loop (%k: i32 = 0) { yield false, %v }", "uniform parameter gets a varying value"},
        {"%r: i32 = loop (%k: i32 = %v) { yield false, 0 }", "uniform parameter gets a varying value"},
        {"call @g(%v)", "arguments must be uniform"},
        {"push %v\n%r: i32 = pop", "differs from its push"},
        {"push %i\n%r: f32 = pop", "differs from its push"},
    };
    for (size_t i = 0; i < BL_COUNT(cases); i++) {
        char text[512];
        snprintf(text, sizeof text,
                 "func @f(%%x: f32, %%i: i32, %%m: mem) width 4 {\n%%v: varying i32 = lane\n"
                 "%%c: varying bool = ult %%v, 2\n%s\n}",
                 cases[i][0]);
        bl_module module = {0};
        CHECK_OK(parse(&module, text));
        CHECK_FAILS(bl_func_verify(module.funcs.items[0], "a pass"), BL_INTERNAL, cases[i][1]);
        bl_module_clear(&module);
    }
}

TEST(a_function_keeps_to_its_signature) {
    static const char *const cases[][2] = {
        {"func @f() width 3 {}", "no power of two"},
        {"func @f() -> i32 { return 1.0 }", "does not match its signature"},
        {"func @f(%a: varying i32) width 4 {}", "must be uniform"},
        {"func @f() -> i32 width 4 { %v: varying i32 = lane\nreturn %v }", "must be uniform"},
    };
    for (size_t i = 0; i < BL_COUNT(cases); i++) {
        bl_module module = {0};
        CHECK_OK(parse(&module, cases[i][0]));
        CHECK_FAILS(bl_func_verify(module.funcs.items[0], "a pass"), BL_INTERNAL, cases[i][1]);
        bl_module_clear(&module);
    }
}

TEST(the_message_names_the_pass_the_function_and_the_instruction) {
    bl_module module = {0};
    CHECK_OK(parse(&module, "func @f(%x: f32) { if true { %y: f32 = add %x, 1 at \"a.c\":9 } }"));
    CHECK_FAILS(bl_func_verify(module.funcs.items[0], "fuse"), BL_INTERNAL,
                "fuse left @f invalid: its operands differ in type: %1: f32 = add %0, 1 at \"a.c\":9");
    bl_module_clear(&module);
}

/* The damage that a faulty pass could do but text cannot express. Gives words of the rule that it breaks. */
static const char *damage(bl_func *f, int which) {
    bl_inst *first = f->body->first, *branch = first->next, *inner = branch->regions[0]->first,
            *call = branch->next;
    switch (which) {
    case 0: return call->args[0] = inner->results[0], "outside its region";
    case 1: return first->args[0] = first->results[0], "before its definition";
    case 2: return first->args[0] = NULL, "missing";
    case 3: return inner->id = first->id, "used twice";
    case 4: return inner->id = f->id_count, "id_count";
    case 5: return call->previous = first, "links are broken";
    case 6: return f->body->last = first, "last instruction";
    case 7: return branch->regions[1]->parent = branch->regions[0], "put in another";
    case 8: return branch->regions[0]->open = true, "still open";
    case 9: return first->results[0]->inst = inner, "point back";
    case 10: return first->args[0]->bits = UINT64_MAX, "constant is malformed";
    case 11: return first->bits = 1, "no immediate";
    case 12: return branch->region_count = 1, "number of regions";
    case 13: return call->callee = f, "callee's signature";
    case 14: return call->callee = NULL, "have a callee";
    default: return NULL;
    }
}

TEST(broken_links_and_scopes_are_found) {
    const char *rule = "";
    for (int which = 0; rule; which++) {
        bl_module module = {0};
        bl_func *f = parse_valid(&module, "func @g(i32)\nfunc @f() {\n%a: i32 = clz 1\n"
                                          "if true { %b: i32 = ctz %a }\ncall @g(%a)\n}");
        rule = damage(f, which);
        if (rule) CHECK_FAILS(bl_func_verify(f, "a pass"), BL_INTERNAL, rule);
        bl_module_clear(&module);
    }
}
