/* Signatures, function bodies and calls. */
#include "cfront/builtin.h"
#include "cfront/translate.h"

#include <string.h>

static LLVMTypeRef result_type(LLVMValueRef function) {
    return LLVMGetReturnType(LLVMGlobalGetValueType(function));
}

/* The places, among the scalars of a function's LLVM result, of those that are not padding. */
typedef BL_LIST(uint32_t) places;

static places result_places(bl_importer *im, LLVMValueRef function) {
    places kept = {0};
    LLVMTypeRef type = result_type(function);
    if (LLVMGetTypeKind(type) == LLVMVoidTypeKind) return kept;
    bl_c_layout all = bl_c_layout_of(im, type, UINT64_MAX), fields = bl_c_fields_of(im, type);
    for (uint32_t i = 0, field = 0, place = 0; field < fields.leaves.count; i++) {
        bool is_field = all.leaves.items[i].offset == fields.leaves.items[field].offset;
        for (uint32_t k = bl_c_count_scalars(im, all.leaves.items[i].type); k > 0; k--, place++)
            if (is_field) BL_APPEND(im->arena, kept, place);
        field += is_field;
    }
    return kept;
}

static bl_signature signature_of(bl_importer *im, LLVMValueRef function) {
    bl_c_types params = {0}, results = {0}, returned = bl_c_types_of(im, result_type(function));
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        bl_c_types types = bl_c_types_of(im, LLVMTypeOf(LLVMGetParam(function, i)));
        for (uint32_t k = 0; k < types.count; k++) BL_APPEND(im->arena, params, types.items[k]);
    }
    places kept = result_places(im, function);
    for (uint32_t i = 0; i < kept.count; i++) BL_APPEND(im->arena, results, returned.items[kept.items[i]]);
    return (bl_signature){params.items, results.items, params.count, results.count};
}

static bool same_types(const bl_type *a, const bl_type *b, uint32_t count) {
    return count == 0 || memcmp(a, b, count * sizeof *a) == 0;
}

bl_func *bl_c_declare(bl_importer *im, LLVMValueRef function) {
    bl_signature s = signature_of(im, function);
    bl_func *func = bl_module_find(im->module, bl_c_name(function));
    if (!func) return bl_func_new(im->module, bl_c_name(function), s);
    bl_signature known = func->signature;
    if (known.param_count != s.param_count || known.result_count != s.result_count ||
        !same_types(known.params, s.params, s.param_count) ||
        !same_types(known.results, s.results, s.result_count))
        bl_throw_at(BL_INVALID, im->place, "%s already has another signature", func->name);
    return func;
}

static LLVMValueRef check_callee(bl_importer *im, LLVMValueRef call) {
    LLVMValueRef callee = LLVMGetCalledValue(call);
    if (LLVMIsAInlineAsm(callee)) bl_c_refuse(im, "inline assembly is not supported");
    if (!LLVMIsAFunction(callee)) bl_c_refuse(im, "a call through a function pointer is not supported");
    if (LLVMGetCalledFunctionType(call) != LLVMGlobalGetValueType(callee))
        bl_c_refuse(im, "this call does not match the type of %s", bl_c_name(callee));
    if (LLVMGetLinkage(callee) == LLVMInternalLinkage)
        bl_c_refuse(im, "a static function cannot be inlined here; recursion is not supported");
    return callee;
}

bl_values bl_c_emit_call(bl_translator *t, LLVMValueRef call) {
    LLVMValueRef callee = check_callee(t->im, call);
    bl_values results = bl_c_undefined(t, LLVMTypeOf(call));
    if (LLVMIsDeclaration(callee) && bl_c_emit_builtin(t, call, &results)) return results;
    bl_value *given = bl_call(t->b, bl_c_declare(t->im, callee), bl_c_arguments(t, call));
    places kept = result_places(t->im, callee);
    for (uint32_t i = 0; i < kept.count; i++) results.items[kept.items[i]] = given[i];
    return results;
}

void bl_c_define(bl_importer *im, bl_func *func, LLVMValueRef function, const bl_c_graph *graph) {
    bl_builder b;
    bl_translator t = {.im = im, .b = &b, .function = function};
    bl_value *params = bl_begin(&b, func);
    for (LLVMValueRef p = LLVMGetFirstParam(function); p; p = LLVMGetNextParam(p)) {
        uint32_t count = bl_c_count_scalars(im, LLVMTypeOf(p));
        bl_c_bind(&t, p, bl_values_at(params, count));
        params += count;
    }
    bl_c_emit_tables(&t);
    bl_c_move_to(&t, function);
    bl_values returned = bl_c_emit_graph(&t, graph);
    places kept = result_places(im, function);
    bl_values results = bl_c_new_values(&t, kept.count);
    for (uint32_t i = 0; i < kept.count; i++) results.items[i] = returned.items[kept.items[i]];
    bl_finish(&b, results);
}
