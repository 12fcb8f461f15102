/* Functions of the IR that stand for something of LLVM's, and what each means to derivatives. */
#include "cc/bridge/bridge.h"
#include "cc/host/unit.h"

static bl_c_map foreigners;

const cc_foreign *cc_foreign_of(const bl_func *func) { return bl_c_get(&foreigners, func); }

const char *cc_describe(const cc_foreign *f) {
    if (f->callee && LLVMGetIntrinsicID(f->callee))
        return CC_FORMAT("the builtin %s has no derivative", bl_c_name(f->callee));
    if (f->callee) {
        const char *why = cc_notes_of(f->callee)->why_opaque;
        return CC_FORMAT("%s %s", cc_readable_name(f->callee),
                         why ? why : "has no body that backlight cc compiled");
    }
    if (cc_is_call(f->model))
        return LLVMIsAInlineAsm(LLVMGetCalledValue(f->model))
                   ? "inline assembly has no derivative"
                   : "a call through a pointer leads to a function that is not known";
    if (LLVMIsAAtomicRMWInst(f->model) || LLVMIsAAtomicCmpXchgInst(f->model))
        return "an atomic operation has no derivative";
    return "an operation on long double, a wide integer or an atomic has no derivative";
}

static bl_values call(bl_builder *b, cc_foreign foreign, bl_values args, bl_c_types results) {
    bl_c_types params = {.items = bl_types_of(b, args), .count = args.count};
    bl_func *func = cc_new_func(foreign.callee ? bl_c_name(foreign.callee) : "foreign", params, results);
    cc_foreign *kept = CC_NEW(cc_foreign, 1);
    *kept = foreign;
    CC_PUT(foreigners, func, kept);
    return bl_values_at(bl_call(b, func, args), results.count);
}

static LLVMTypeRef result_type(LLVMValueRef function) {
    return LLVMGetReturnType(LLVMGlobalGetValueType(function));
}

bl_values cc_call_function(bl_builder *b, LLVMValueRef function, cc_role role, bl_values args) {
    cc_foreign foreign = {role, function, function, .reads = true, .writes = true, .writes_elsewhere = true};
    return call(b, foreign, args, cc_types_of(result_type(function)));
}

bl_value cc_call_runtime(bl_builder *b, const char *name, bl_values args) {
    static const struct {
        const char *names;
        cc_role role;
    } roles[] = {{"copy", CC_COPY}, {"move", CC_MOVE},   {"fill", CC_FILL},
                 {"take", CC_TAKE}, {"defer", CC_DEFER}, {"open create resume", CC_OPEN}};
    LLVMValueRef function = LLVMGetNamedFunction(cc_importer.source, CC_FORMAT(CC_RUNTIME "%s", name));
    cc_foreign foreign = {CC_HARMLESS, function, function,
                          .takes_tape = LLVMCountParams(function) > args.count};
    for (size_t i = 0; i < BL_COUNT(roles); i++)
        if (cc_is_among(name, roles[i].names)) foreign.role = roles[i].role;
    bl_values results = call(b, foreign, args, cc_types_of(result_type(function)));
    return results.count ? results.items[0] : NULL;
}

bl_value cc_stack_memory(bl_builder *b, cc_role role, bl_value size, uint64_t alignment) {
    return call(b, (cc_foreign){.role = role}, BL_VALUES(size, cc_i64(b, alignment)),
                cc_types_of(cc_pointer_type()))
        .items[0];
}

bl_value cc_forget(bl_builder *b, bl_value pointer) {
    return call(b, (cc_foreign){.role = CC_FORGET}, BL_VALUES(pointer), cc_types_of(cc_pointer_type()))
        .items[0];
}

void cc_stop(bl_builder *b, const char *why) {
    LLVMValueRef text = LLVMConstString(why, strlen(why), false);
    LLVMValueRef global = LLVMAddGlobal(cc_importer.source, LLVMTypeOf(text), "");
    LLVMSetInitializer(global, text);
    LLVMSetLinkage(global, LLVMPrivateLinkage);
    LLVMSetGlobalConstant(global, true);
    CC_RUN(b, stop, cc_symbol(b, global));
}

/* --- Symbols. Number 0 is NULL. --- */

static bl_c_values symbols;

bl_value cc_symbol(bl_builder *b, LLVMValueRef constant) {
    static bl_c_map numbers;
    uint64_t *number = bl_c_get(&numbers, constant);
    if (!number) {
        CC_APPEND(symbols, constant);
        *(number = CC_NEW(uint64_t, 1)) = symbols.count;
        CC_PUT(numbers, constant, number);
    }
    return bl_constant(b, BL_PTR, *number);
}

LLVMValueRef cc_symbol_at(uint64_t number) {
    return number ? symbols.items[number - 1] : LLVMConstNull(cc_pointer_type());
}

/* --- Instructions --- */

bool cc_is_argument(LLVMValueRef inst, int operand) {
    LLVMValueRef v = LLVMGetOperand(inst, operand), callee = cc_callee(inst);
    if (cc_is_call(inst) && operand == LLVMGetNumOperands(inst) - 1) return !callee && !LLVMIsAInlineAsm(v);
    if (LLVMGetTypeKind(LLVMTypeOf(v)) == LLVMMetadataTypeKind) return false;
    if (!LLVMIsConstant(v) || bl_c_is_pointer(LLVMTypeOf(v))) return true;
    if (!callee) return LLVMGetInstructionOpcode(inst) == LLVMFRem;
    return !cc_attribute(callee, operand + 1, "immarg");
}

static bool is_integer(LLVMTypeRef type) { return LLVMGetTypeKind(type) == LLVMIntegerTypeKind; }

/* The attribute has a bit to read and a bit to write for arguments, for private state, and for the rest. */
static void read_effects(cc_foreign *f) {
    enum { READS = 0x11, WRITES = 0x22, WRITES_ELSEWHERE = 0x20 };
    uint64_t effects = UINT64_MAX;
    LLVMValueRef holders[] = {f->model, f->callee};
    for (int i = 0; i < 2 && holders[i]; i++) {
        LLVMAttributeRef attribute = cc_attribute(holders[i], LLVMAttributeFunctionIndex, "memory");
        if (attribute) effects &= LLVMGetEnumAttributeValue(attribute);
    }
    f->reads = effects & READS;
    f->writes = effects & WRITES;
    f->writes_elsewhere = effects & WRITES_ELSEWHERE;
}

static const cc_declared *repeated(bl_type type) {
    cc_declared *d = CC_NEW(cc_declared, 1);
    *d = (cc_declared){
        .size = bl_type_size(type), .has_integers = type == BL_I8, .is_whole = true, .may_repeat = true};
    if (type != BL_I8) CC_APPEND(d->members, (cc_member){.type = type});
    return d;
}

static void classify_hint(cc_foreign *f, cc_hint hint) {
    static const bl_type types[] = {[CC_HINT_FLOAT] = BL_F32,
                                    [CC_HINT_DOUBLE] = BL_F64,
                                    [CC_HINT_POINTER] = BL_PTR,
                                    [CC_HINT_INTEGER] = BL_I8};
    f->role = hint == CC_HINT_DETACH ? CC_DETACH : hint == CC_HINT_ITERATIONS ? CC_ITERATIONS : CC_DECLARE;
    if (f->role == CC_DECLARE) f->declared = repeated(types[hint]);
}

static void classify_call(cc_foreign *f) {
    read_effects(f);
    if (cc_attribute(f->model, LLVMAttributeFunctionIndex, CC_UNFORESEEN)) f->role = CC_UNKNOWN;
    if (!f->callee) return;
    const cc_notes *n = cc_notes_of(f->callee);
    const char *name = bl_c_name(f->callee);
    f->declared = n->class;
    if (n->inactive) f->role = CC_INACTIVE;
    else if (n->gradient || n->derivative) f->role = CC_RULED;
    else if (n->size_arguments) f->role = CC_ALLOCATE;
    else if (n->releases) f->role = CC_RELEASE;
    else if (n->method) f->role = CC_VIEW;
    else if (cc_hint_of(f->callee)) classify_hint(f, cc_hint_of(f->callee));
    else if (cc_equal(name, "malloc_usable_size")) f->role = CC_MEASURE;
    else if (cc_is_harmless(f->callee) || cc_is_among(name, "llvm.stack* llvm.prefetch* " CC_RUNTIME "*"))
        f->role = CC_HARMLESS;
}

static void classify_other(cc_foreign *f) {
    LLVMValueRef inst = f->model;
    LLVMOpcode op = LLVMGetInstructionOpcode(inst);
    f->writes = op == LLVMStore || op == LLVMAtomicRMW || op == LLVMAtomicCmpXchg;
    f->reads = f->writes || op == LLVMLoad;
    if (op == LLVMFPToSI || op == LLVMFPToUI) f->role = CC_HARMLESS;
    if (f->writes && is_integer(LLVMTypeOf(LLVMGetOperand(inst, op != LLVMStore)))) f->role = CC_COUNTER;
}

static void find_slopes(bl_func *func, cc_foreign *f) {
    const char *name = f->callee                                        ? bl_c_name(f->callee)
                       : LLVMGetInstructionOpcode(f->model) == LLVMFRem ? "llvm.fmod"
                                                                        : NULL;
    bl_signature s = func->signature;
    if (!name || f->role != CC_OPAQUE || !s.result_count) return;
    bl_given_rule *rule = CC_NEW(bl_given_rule, 1);
    rule->slopes = CC_NEW(bl_func *, s.param_count);
    for (uint32_t k = 0; k < s.param_count; k++) {
        LLVMValueRef slope =
            cc_slope_of(cc_importer.source, name, cc_leaves_of(LLVMTypeOf(f->model)).items[0].type, k);
        if (!slope) continue;
        bl_signature wanted = cc_declare(slope)->signature;
        if (wanted.param_count != s.param_count + s.result_count ||
            memcmp(wanted.params, s.params, s.param_count * sizeof *s.params) != 0)
            return;
        rule->slopes[k] = cc_declare(slope);
        func->rule = rule;
        f->role = CC_SLOPED;
    }
}

bl_values cc_call_instruction(bl_translator *t, LLVMValueRef inst, bool is_doomed) {
    cc_foreign foreign = {CC_OPAQUE, inst, cc_callee(inst)};
    (cc_is_call(inst) ? classify_call : classify_other)(&foreign);
    if (is_doomed && foreign.role <= CC_RULED) foreign.role = CC_HARMLESS;
    bl_values args = {0};
    for (int i = 0; i < LLVMGetNumOperands(inst); i++)
        if (cc_is_argument(inst, i)) args = cc_concat(args, bl_c_operand(t, inst, i));
    bl_values results = call(t->b, foreign, args, cc_types_of(LLVMTypeOf(inst)));
    bl_func *func = t->b->region->last->callee;
    find_slopes(func, bl_c_get(&foreigners, func));
    return results;
}
