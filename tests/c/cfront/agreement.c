/* Imported code, run by the interpreter, against the same C compiled natively. */
#include "cfront/math_ir.h"
#include "ir/eval.h"
#include "ir/text.h"
#include "kernels/kernel.h"
#include "passes/passes.h"
#include "support.h"

enum { SEEDS = 100, MAX_KERNELS = 2000 };

static struct {
    const char *name;
    kernel_fn *native;
} kernels[MAX_KERNELS];
static size_t kernel_count;

void register_kernel(const char *name, kernel_fn *native) {
    if (kernel_count == MAX_KERNELS) return;
    kernels[kernel_count].name = name;
    kernels[kernel_count++].native = native;
}

static kernel_fn *native_of(const char *name) {
    for (size_t i = 0; i < kernel_count; i++)
        if (strcmp(kernels[i].name, name) == 0) return kernels[i].native;
    FAIL("%s was not compiled natively", name);
}

typedef struct outputs {
    float out[ARRAY_LENGTH];
    uint32_t bits[ARRAY_LENGTH];
} outputs;

static void compare(const bl_func *func, uint32_t seed) {
    float x[ARRAY_LENGTH];
    int32_t n[ARRAY_LENGTH];
    uint64_t random = seed;
    for (int i = 0; i < ARRAY_LENGTH; i++) {
        x[i] = (float)test_uniform(&random, -4, 4);
        n[i] = (int32_t)(test_random(&random) % 16);
    }
    outputs want = {0}, got = {0};
    native_of(func->name)(x, n, want.out, want.bits);
    bl_span buffers[] = {
        {x, sizeof x}, {n, sizeof n}, {got.out, sizeof got.out}, {got.bits, sizeof got.bits}};
    CHECK_OK(run(NULL, func, (uint64_t[]){1, 0, 2, 0, 3, 0, 4, 0}, buffers, 4));
    for (int i = 0; i < ARRAY_LENGTH; i++) {
        if (bits_of(got.out[i]) != bits_of(want.out[i]))
            FAIL("%s, seed %u: out[%d] is %.9g, not %.9g", func->name, seed, i, got.out[i], want.out[i]);
        if (got.bits[i] != want.bits[i])
            FAIL("%s, seed %u: bits[%d] is %u, not %u", func->name, seed, i, got.bits[i], want.bits[i]);
    }
}

static void optimise(void *func) { bl_optimise(func); }

static void compare_file(const char *name) {
    bl_module module = {0};
    CHECK_OK(import_kernel(&module, name));
    CHECK(module.funcs.count > 0);
    for (uint32_t i = 0; i < module.funcs.count; i++) {
        bl_func *func = module.funcs.items[i];
        for (uint32_t seed = 0; seed < SEEDS; seed++) compare(func, seed);
        CHECK_OK(bl_protect(optimise, func));
        for (uint32_t seed = 0; seed < SEEDS; seed++) compare(func, seed);
    }
    bl_module_clear(&module);
}

TEST(branches_loops_and_gotos_agree_with_native_code) { compare_file("flow"); }
TEST(structs_arrays_pointers_and_tables_agree_with_native_code) { compare_file("data"); }
TEST(arithmetic_agrees_with_native_code) { compare_file("arithmetic"); }
TEST(random_control_flow_agrees_with_native_code) { compare_file("random"); }

static void compare_math(const bl_module *math, bl_op op, bl_type type) {
    bl_text name = {0};
    bl_text_printf(&name, "bl_math_%s%s", bl_ops[op].name, type == BL_F32 ? "f" : "");
    const bl_func *func = defined(math, name.data);
    bl_text_clear(&name);
    uint64_t random = op;
    for (int i = 0; i < 1000; i++) {
        uint64_t args[3] = {0}, got = 0;
        for (int k = 0; k < 2; k++)
            args[k] = i % 2 ? test_random(&random) & bl_all_ones(type)
                            : bl_bits_of_double(type, test_uniform(&random, -3, 3));
        CHECK_OK(run(&got, func, args, NULL, 0));
        uint64_t want = bl_eval(op, type, type, args);
        if (got != want && !(isnan(bl_double_of_bits(type, got)) && isnan(bl_double_of_bits(type, want))))
            FAIL("%s differs on input %d", func->name, i);
    }
}

TEST(embedded_math_agrees_with_native_code) {
    bl_module math = {0};
    CHECK_OK(bl_module_parse(&math, "math", bl_math_ir, strlen(bl_math_ir)));
    for (bl_op op = 0; op < BL_OP_COUNT; op++)
        for (bl_type type = BL_F32; type <= BL_F64 && bl_op_is(op, BL_IS_MATH); type++)
            compare_math(&math, op, type);
    bl_module_clear(&math);
}
