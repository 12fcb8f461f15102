#include "cc/host/program.h"
#include "cc/host/unit.h"
#include "cfront/builtin.h"

/* They take floats or pointers, but change no memory that the program computes with. */
static const char HARMLESS[] =
    "printf fprintf vprintf vfprintf __printf_chk __fprintf_chk puts fputs putchar putc fputc fwrite fflush "
    "perror _ZNSo* _ZStls* _ZSt16__ostream_insert* _ZSt4endl* _ZSt5flush* _ZNKSt5ctypeIcE* _ZNSt9basic_ios* "
    "rand random drand48 lrand48 clock omp_get_* __kmpc_* __cxa_guard_* __cxa_atexit __cxa_thread_atexit "
    "pthread_mutex_lock pthread_mutex_unlock";
static const char INACTIVE[] =
    "rand_r erand48 nrand48 jrand48 random_r snprintf sprintf __snprintf_chk __sprintf_chk vsnprintf";
static const char STEPPED[] = "ilogb* logb logbf lround* llround* lrint* llrint* nan nanf";
static const char RELEASES[] = "free _ZdlPv* _ZdaPv*";

static const struct {
    const char *names;
    uint32_t size_arguments;
} allocators[] = {{"malloc _Znwm* _Znam*", 1}, {"calloc", 3}, {"aligned_alloc memalign", 2}};

cc_notes *cc_notes_of(LLVMValueRef symbol) {
    static bl_c_map all;
    cc_notes *notes = bl_c_get(&all, symbol);
    if (!notes) CC_PUT(all, symbol, notes = CC_NEW(cc_notes, 1));
    return notes;
}

bool cc_is_harmless(LLVMValueRef function) {
    const char *name = bl_c_name(function);
    return cc_is_among(name, STEPPED) ||
           (cc_is_among(name, HARMLESS) &&
            !cc_is_among(name, "__kmpc_fork* __kmpc_omp_task* __kmpc_atomic* __kmpc_copyprivate"));
}

LLVMValueRef cc_slope_of(LLVMModuleRef module, const char *function, LLVMTypeRef type, uint32_t argument) {
    if (type != LLVMFloatType() && type != LLVMDoubleType()) return NULL;
    const char *suffix = "";
    if (bl_c_starts_with(function, "llvm.")) {
        function += strlen("llvm.");
        suffix = type == LLVMFloatType() ? "f" : "";
    }
    const char *precision = type == LLVMFloatType() ? "float" : "double";
    return LLVMGetNamedFunction(module, CC_FORMAT("bl.slope.%s.%.*s%s.%u", precision,
                                                  (int)strcspn(function, "."), function, suffix, argument));
}

static void note_library_function(LLVMModuleRef module, LLVMValueRef f) {
    const char *name = bl_c_name(f);
    cc_notes *notes = cc_notes_of(f);
    for (size_t i = 0; i < BL_COUNT(allocators); i++)
        if (cc_is_among(name, allocators[i].names) && !cc_is_among(name, "_ZnwmPv _ZnamPv"))
            notes->size_arguments = allocators[i].size_arguments;
    notes->releases = cc_is_among(name, RELEASES) && !cc_is_among(name, "_ZdlPvS_ _ZdaPvS_");
    notes->inactive = cc_is_among(name, INACTIVE);
    if (!LLVMIsDeclaration(f) || LLVMGetIntrinsicID(f)) return;
    LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(f));
    /* Without errno these can be moved and merged. */
    if (bl_c_op_named(name) != BL_OP_COUNT || cc_slope_of(module, name, result, 0) ||
        cc_slope_of(module, name, result, 1) || (cc_is_among(name, STEPPED) && name[0] != 'n'))
        cc_mark_pure(f);
}

/* The value of `f` with the derivative of `model`: f(detach x) + (model(x) - detach model(x)). */
static void liken(LLVMModuleRef module, LLVMValueRef f, const char *name) {
    LLVMTypeRef type = LLVMGlobalGetValueType(f), real = LLVMGetReturnType(type);
    bool is_float = real == LLVMFloatType();
    if (is_float && name[strlen(name) - 1] != 'f') name = CC_FORMAT("%sf", name);
    if (bl_c_op_named(name) == BL_OP_COUNT && !cc_slope_of(module, name, real, 0))
        cc_fail("%s is said to be like %s, which is no function of libm with its result", cc_readable_name(f),
                name);
    LLVMValueRef model = LLVMGetNamedFunction(module, name), like = LLVMAddFunction(module, "bl.like", type);
    if (!model) model = LLVMAddFunction(module, name, type);
    if (LLVMGlobalGetValueType(model) != type) cc_fail("%s and %s differ in type", cc_readable_name(f), name);
    cc_mark_pure(model);
    bl_c_values calls = cc_users(f);
    CC_EACH (call, calls)
        if (cc_callee(*call) == f) LLVMSetOperand(*call, LLVMGetNumOperands(*call) - 1, like);
    LLVMValueRef detach = LLVMAddFunction(module, "bl_detach", LLVMFunctionType(real, &real, 1, false));
    LLVMValueRef *params = CC_NEW(LLVMValueRef, LLVMCountParams(like));
    LLVMGetParams(like, params);
    LLVMBuilderRef b = cc_builder_in(like);
    LLVMValueRef value = cc_build_call(b, f, params), moving = cc_build_call(b, model, params);
    LLVMBuildRet(
        b, LLVMBuildFAdd(b, value, LLVMBuildFSub(b, moving, cc_build_call(b, detach, &moving), ""), ""));
    cc_notes_of(f)->inactive = true;
}

static void read_annotations(LLVMModuleRef module, LLVMValueRef list) {
    static const char like[] = "enzyme_function_like=";
    for (int i = 0; i < LLVMGetNumOperands(list); i++) {
        LLVMValueRef symbol = LLVMGetOperand(LLVMGetOperand(list, i), 0);
        const char *text = cc_text_of(LLVMGetOperand(LLVMGetOperand(list, i), 1));
        if (!text || cc_notes_of(symbol)->inactive) continue;
        if (cc_equal(text, "enzyme_inactive")) cc_notes_of(symbol)->inactive = true;
        if (bl_c_starts_with(text, like) && LLVMIsAFunction(symbol))
            liken(module, symbol, text + strlen(like));
    }
}

static LLVMValueRef entry(LLVMValueRef registration, uint32_t index) {
    LLVMValueRef value = LLVMGetInitializer(registration);
    if (!bl_c_has_parts(LLVMTypeOf(value))) value = index ? NULL : value;
    else value = index < bl_c_part_count(LLVMTypeOf(value)) ? LLVMGetAggregateElement(value, index) : NULL;
    if (!value) cc_fail("%s has too few entries", cc_readable_name(registration));
    return value;
}

static LLVMValueRef function_at(LLVMValueRef registration, uint32_t index) {
    LLVMValueRef f = LLVMIsAFunction(entry(registration, index));
    if (!f) cc_fail("entry %u of %s must be a function", index, cc_readable_name(registration));
    return f;
}

/* {allocator, index of its size, indices to pass on, deallocator} */
static void register_allocator(LLVMValueRef g) {
    LLVMValueRef index = entry(g, 1), allocator = function_at(g, 0);
    if (LLVMIsAConstantExpr(index)) index = LLVMGetOperand(index, 0);
    uint64_t k = LLVMIsNull(index)           ? 0
                 : LLVMIsAConstantInt(index) ? LLVMConstIntGetZExtValue(index)
                                             : UINT64_MAX;
    if (k >= BL_MIN(LLVMCountParams(allocator), 32))
        cc_fail("entry 1 of %s must be the index of the allocator's size", cc_readable_name(g));
    cc_notes_of(allocator)->size_arguments = 1U << k;
    cc_notes_of(function_at(g, 3))->releases = true;
}

static bool read_registration(LLVMModuleRef module, LLVMValueRef g) {
    const char *name = bl_c_name(g);
    if (LLVMIsDeclaration(g)) return false;
    if (cc_equal(name, "llvm.global.annotations")) read_annotations(module, LLVMGetInitializer(g));
    if (bl_c_starts_with(name, "llvm.")) return true;
    if (strstr(name, "__enzyme_register_gradient")) {
        cc_notes_of(function_at(g, 0))->augment = function_at(g, 1);
        cc_notes_of(function_at(g, 0))->gradient = function_at(g, 2);
    } else if (strstr(name, "__enzyme_register_derivative")) {
        cc_notes_of(function_at(g, 0))->derivative = function_at(g, 1);
    } else if (strstr(name, "__enzyme_inactivefn") || strstr(name, "__enzyme_inactive_global")) {
        cc_notes_of(entry(g, 0))->inactive = true;
    } else if (strstr(name, "__enzyme_function_like")) {
        const char *model = cc_text_of(entry(g, 1));
        if (!model) cc_fail("entry 1 of %s must be the name of a function", cc_readable_name(g));
        liken(module, function_at(g, 0), model);
    } else if (strstr(name, "__enzyme_allocation_like")) {
        register_allocator(g);
    } else if (strstr(name, "__enzyme_")) {
        cc_fail("%s is not supported", cc_readable_name(g));
    } else {
        return false;
    }
    return true;
}

void cc_take_notes(LLVMModuleRef module) {
    CC_EACH_FUNCTION (f, module) {
        note_library_function(module, f);
        if (!LLVMIsDeclaration(f)) cc_notes_of(f)->why_opaque = cc_why_opaque(f);
    }
    bl_c_values read = {0};
    CC_EACH_GLOBAL (g, module)
        if (read_registration(module, g)) CC_APPEND(read, g);
    CC_EACH (g, read)
        if (!LLVMGetFirstUse(*g)) LLVMDeleteGlobal(*g);
}
