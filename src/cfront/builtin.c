#include "cfront/builtin.h"

#include <string.h>

/* What libm and LLVM call an operation, apart from the MATH rows, whose names are theirs too. */
static const struct {
    const char *name;
    bl_op op;
} standard_names[] = {
    {"sqrt", BL_OP_sqrt},       {"fabs", BL_OP_abs},       {"copysign", BL_OP_copysign},
    {"fma", BL_OP_fma},         {"floor", BL_OP_floor},    {"ceil", BL_OP_ceil},
    {"trunc", BL_OP_trunc},     {"rint", BL_OP_round},     {"nearbyint", BL_OP_round},
    {"roundeven", BL_OP_round}, {"ctpop", BL_OP_popcount}, {"ctlz", BL_OP_clz},
    {"cttz", BL_OP_ctz},
};

/* No module will define these, so it is kinder to say so now than when the kernel runs. clang turns printf
 * into vprintf. */
static const char *const missing_names[] = {
    "acosh", "asinh",  "atanh",  "cbrt",      "cosh",   "erf",       "erfc",   "exp10",   "expm1",
    "fdim",  "fmod",   "frexp",  "hypot",     "ilogb",  "ldexp",     "lgamma", "log10",   "log1p",
    "logb",  "modf",   "remquo", "nextafter", "scalbn", "remainder", "sincos", "sinh",    "tgamma",
    "abort", "malloc", "calloc", "realloc",   "free",   "exit",      "memcmp", "vprintf", "__assert_fail",
};

bool bl_c_is_builtin(const char *symbol, const char *name) {
    return bl_c_starts_with(symbol, name) && (symbol[strlen(name)] == '\0' || symbol[strlen(name)] == '.');
}

static bool is_standard(const char *symbol, const char *name) {
    if (bl_c_starts_with(symbol, "llvm.")) return bl_c_is_builtin(symbol + strlen("llvm."), name);
    return bl_c_starts_with(symbol, name) &&
           (!symbol[strlen(name)] || strcmp(symbol + strlen(name), "f") == 0);
}

bl_op bl_c_op_named(const char *symbol) {
    bool ours = bl_c_starts_with(symbol, "bl.op.");
    for (bl_op op = 0; op < BL_OP_COUNT; op++)
        if (ours ? bl_c_is_builtin(symbol + strlen("bl.op."), bl_ops[op].name)
                 : bl_op_is(op, BL_IS_MATH) && is_standard(symbol, bl_ops[op].name))
            return op;
    for (size_t i = 0; i < BL_COUNT(standard_names); i++)
        if (is_standard(symbol, standard_names[i].name)) return standard_names[i].op;
    return BL_OP_COUNT;
}

bl_values bl_c_arguments(bl_translator *t, LLVMValueRef call) {
    bl_values all = bl_c_new_values(t, 0);
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        bl_values arg = bl_c_operand(t, call, i);
        for (uint32_t k = 0; k < arg.count; k++) BL_APPEND(t->im->arena, all, arg.items[k]);
    }
    return all;
}

static void require(bl_translator *t, LLVMValueRef call, bool met, const char *usage) {
    if (!met) bl_c_refuse(t->im, "%s %s", bl_c_callee_name(call), usage);
}

/* Whether the types are those listed, as in "mem i32 ". */
static bool are(bl_values values, const char *types) {
    for (uint32_t i = 0; i < values.count; i++) {
        const char *name = bl_type_name(values.items[i]->type);
        if (!bl_c_starts_with(types, name)) return false;
        types += strlen(name) + 1;
    }
    return !*types;
}

static bool fits_arithmetic(bl_op op, const bl_value args[3], bl_type result) {
    bl_type type = args[0]->type;
    for (int i = 1; i < 3; i++)
        if (i < bl_ops[op].arg_count && args[i]->type != type) return false;
    return type != BL_MEM && bl_is_float(type) == bl_op_is(op, BL_ON_FLOATS) &&
           result == (bl_op_is(op, BL_IS_TEST) ? BL_BOOL : type);
}

/* NULL if the types do not fit. */
static bl_value apply(bl_builder *b, bl_op op, const bl_value args[3], bl_type result) {
    bl_type type = args[0]->type;
    bool fits = false, numbers = type != BL_MEM && result != BL_MEM;
    switch (op) {
    case BL_OP_convert:
    case BL_OP_uconvert:
        fits = bl_is_float(type) == bl_is_float(result) ||
               (type != BL_F16 && result != BL_F16 && result != BL_BOOL);
        return numbers && fits ? bl_cast(b, op, result, args[0]) : NULL;
    case BL_OP_bitcast:
        return numbers && bl_type_bits(type) == bl_type_bits(result) ? bl_cast(b, op, result, args[0]) : NULL;
    case BL_OP_select: fits = type == BL_BOOL && args[1]->type == result && args[2]->type == result; break;
    case BL_OP_any: fits = type == BL_BOOL && result == BL_BOOL; break;
    case BL_OP_rank:
    case BL_OP_count: fits = type == BL_BOOL && result == BL_I32; break;
    case BL_OP_lane:
    case BL_OP_lanes_max: fits = type == BL_I32 && result == BL_I32; break;
    case BL_OP_lanes_sum: fits = type == result && numbers && type != BL_BOOL && type != BL_F16; break;
    default:
        /* So that a whole struct can be detached. */
        if (op == BL_OP_detach && type == result && !bl_is_float(type)) return args[0];
        fits = bl_op_is(op, BL_ON_FLOATS | BL_ON_INTS) && fits_arithmetic(op, args, result);
        return fits ? bl_c_compute(b, op, args) : NULL;
    }
    return fits ? bl_apply(b, op, args) : NULL;
}

/* Applies the operation to each component. */
static void emit_lanes(bl_translator *t, LLVMValueRef call, bl_op op, bl_values results) {
    bl_values all = bl_c_arguments(t, call);
    uint32_t count = results.count, arity = bl_ops[op].arg_count;
    /* llvm.ctlz and llvm.cttz end with a hint. */
    if (LLVMGetIntrinsicID(LLVMGetCalledValue(call))) all.count = BL_MIN(all.count, count * arity);
    require(t, call, count > 0 && all.count == count * arity, "has the wrong number of operands");
    for (uint32_t lane = 0; lane < count; lane++) {
        bl_value unused = bl_i32(t->b, 0), args[3] = {unused, unused, unused};
        for (uint32_t i = 0; i < arity; i++) args[i] = all.items[i * count + lane];
        results.items[lane] = apply(t->b, op, args, results.items[lane]->type);
        require(t, call, results.items[lane], "does not work on these types");
    }
}

static void emit_op(bl_translator *t, LLVMValueRef call, bl_op op, bl_values results) {
    bl_values args = bl_c_arguments(t, call);
    if (op == BL_OP_origin) {
        require(t, call, are(args, "i32 ") && are(results, ""), "takes an int and gives nothing");
        bl_emit(t->b, &(bl_inst){.op = op, .args = args.items, .arg_count = 1}, NULL);
    } else if (op == BL_OP_handle) {
        require(t, call, are(args, "mem i32 ") && are(results, "i32 "), "takes a pointer and gives an int");
        results.items[0] = BL_OP(t->b, handle, args.items[BL_C_MEM]);
    } else if (op == BL_OP_dual) {
        require(t, call, are(args, "mem i32 mem i32 ") && are(results, "mem i32 "),
                "takes two pointers and gives one");
        require(t, call, args.items[1] == args.items[3],
                "needs pointers at the same offset in their buffers");
        results.items[BL_C_MEM] = BL_OP(t->b, dual, args.items[0], args.items[2]);
        results.items[BL_C_OFFSET] = args.items[1];
    } else {
        bool callable = bl_op_is(op, BL_IS_PURE | BL_GIVES_UNIFORM) && op != BL_OP_buffer && op != BL_OP_size;
        require(t, call, callable, "cannot be called from C");
        emit_lanes(t, call, op, results);
    }
}

static void emit_buffer(bl_translator *t, LLVMValueRef call, bl_values results) {
    bl_values args = bl_c_arguments(t, call);
    require(t, call, are(args, "i32 i32 ") && are(results, "mem i32 "), "takes two ints and gives a pointer");
    bl_value flags = args.items[1];
    require(t, call, bl_is_constant(flags) && flags->bits <= (BL_READ_ONLY | BL_PRIVATE),
            "needs constant flags: 1 for read-only, 2 for private");
    results.items[BL_C_MEM] = bl_buffer(t->b, args.items[0], flags->bits);
    results.items[BL_C_OFFSET] = bl_i32(t->b, 0);
}

static void emit_size(bl_translator *t, LLVMValueRef call, bl_values results) {
    bl_builder *b = t->b;
    bl_values args = bl_c_arguments(t, call);
    require(t, call, (are(args, "mem i32 i32 ") || are(args, "mem i32 i64 ")) && are(results, "i32 "),
            "takes a pointer and a size, and gives an int");
    bl_value each = args.items[2];
    require(t, call, bl_is_constant(each) && each->bits > 0 && each->bits <= INT32_MAX,
            "needs a constant, positive element size");
    bl_inst form = {
        .op = BL_OP_size, .bits = each->bits, .args = args.items, .arg_count = 1, .result_count = 1};
    bl_value offset = args.items[BL_C_OFFSET], whole = bl_emit(b, &form, (bl_type[]){BL_I32})[0];
    /* Rounded up, so that whatever is counted lies inside. */
    bl_value passed =
        BL_OP(b, udiv, BL_OP(b, iadd, offset, bl_i32(b, each->bits - 1)), bl_i32(b, each->bits));
    results.items[0] =
        BL_OP(b, select, BL_OP(b, ult, whole, passed), bl_i32(b, 0), BL_OP(b, isub, whole, passed));
}

static bl_values emit_add(bl_translator *t, LLVMValueRef call, bl_op op) {
    bool shaped = LLVMGetNumArgOperands(call) == 2 && bl_c_is_pointer(LLVMTypeOf(LLVMGetOperand(call, 0)));
    require(t, call, shaped, "takes a pointer, and a number or a vector");
    LLVMTypeRef gives =
        op == BL_OP_fetch_add ? LLVMTypeOf(LLVMGetOperand(call, 1)) : LLVMVoidTypeInContext(t->im->context);
    require(t, call, LLVMTypeOf(call) == gives,
            op == BL_OP_fetch_add ? "gives the type that it adds" : "gives nothing");
    return bl_c_emit_add(t, op, bl_c_operand(t, call, 0), bl_c_operand(t, call, 1));
}

bool bl_c_emit_builtin(bl_translator *t, LLVMValueRef call, bl_values *results) {
    const char *name = bl_c_callee_name(call);
    for (size_t i = 0; i < BL_COUNT(missing_names); i++)
        if (is_standard(name, missing_names[i]))
            bl_c_refuse(t->im, "%s is not among the functions of kernel C", missing_names[i]);
    bl_op op = bl_c_op_named(name);
    if (op != BL_OP_COUNT) emit_op(t, call, op, *results);
    else if (bl_c_is_builtin(name, "bl.buffer")) emit_buffer(t, call, *results);
    else if (bl_c_is_builtin(name, "bl.size")) emit_size(t, call, *results);
    else if (bl_c_is_builtin(name, "bl.accumulate")) *results = emit_add(t, call, BL_OP_accumulate);
    else if (bl_c_is_builtin(name, "bl.fetch_add")) *results = emit_add(t, call, BL_OP_fetch_add);
    else if (bl_c_starts_with(name, "llvm.")) bl_c_emit_intrinsic(t, call, *results);
    else if (bl_c_starts_with(name, "bl.op.")) bl_c_refuse(t->im, "%s names no operation", name);
    else return false;
    return true;
}
