/* Whole functions, from LLVM's IR to ours. */
#include "cc/bridge/bridge.h"
#include "cc/host/unit.h"
#include "passes/passes.h"

bl_importer cc_importer;
bl_module cc_ir;

static bl_c_map func_of_function, stub_of_func;
static bl_c_values waiting;
static bl_c_map returning; /* the blocks from which their function can return */

void cc_open_bridge(LLVMModuleRef module) {
    cc_importer = (bl_importer){.host = &cc_host,
                                .module = &cc_ir,
                                .arena = &cc_arena,
                                .context = LLVMGetGlobalContext(),
                                .source = module,
                                .data = LLVMGetModuleDataLayout(module),
                                .builder = LLVMCreateBuilder()};
}

bl_func *cc_new_func(const char *name, bl_c_types params, bl_c_types results) {
    return bl_func_new(&cc_ir, name,
                       (bl_signature){params.items, results.items, params.count, results.count});
}

bl_func *cc_new_func_like(const char *name, LLVMTypeRef function_type) {
    unsigned count = LLVMCountParamTypes(function_type);
    LLVMTypeRef *params = CC_NEW(LLVMTypeRef, count);
    LLVMGetParamTypes(function_type, params);
    return cc_new_func(name, cc_types_of(LLVMStructType(params, count, false)),
                       cc_types_of(LLVMGetReturnType(function_type)));
}

bl_func *cc_declare(LLVMValueRef function) {
    bl_func *func = bl_c_get(&func_of_function, function);
    if (func) return func;
    func = cc_new_func_like(bl_c_name(function), LLVMGlobalGetValueType(function));
    func->outlined = !cc_is_stub(function);
    CC_PUT(func_of_function, function, func);
    if (cc_is_stub(function)) CC_PUT(stub_of_func, func, function);
    else CC_APPEND(waiting, function);
    return func;
}

LLVMValueRef cc_stub_of(const bl_func *func) { return bl_c_get(&stub_of_func, func); }

static void find_returning(const bl_c_graph *graph) {
    bl_c_nodes work = {0};
    CC_EACH (node, graph->nodes)
        if (LLVMIsAReturnInst(LLVMGetBasicBlockTerminator((*node)->block))) CC_APPEND(work, *node);
    while (work.count) {
        const bl_c_node *node = work.items[--work.count];
        if (bl_c_get(&returning, node->block)) continue;
        CC_PUT(returning, node->block, node);
        CC_EACH (previous, node->previous) CC_APPEND(work, *previous);
    }
}

bool cc_is_doomed(LLVMValueRef inst) { return !bl_c_get(&returning, LLVMGetInstructionParent(inst)); }

static bl_values own_copy(bl_translator *t, bl_value original, LLVMTypeRef type) {
    bl_value size = cc_i64(t->b, bl_c_size_of(t->im, type));
    bl_value copy =
        cc_stack_memory(t->b, CC_STACK, size, BL_MAX(LLVMABIAlignmentOfType(t->im->data, type), 16));
    CC_RUN(t->b, copy, copy, original, size);
    return cc_concat(BL_VALUES(copy), BL_NO_VALUES);
}

static void bind_parameters(bl_translator *t, bl_value *params) {
    for (unsigned i = 0; i < LLVMCountParams(t->function); i++) {
        LLVMValueRef param = LLVMGetParam(t->function, i);
        LLVMTypeRef by_value = cc_type_attribute(t->function, i + 1, "byval");
        uint32_t count = cc_types_of(LLVMTypeOf(param)).count;
        bl_c_bind(t, param, by_value ? own_copy(t, *params, by_value) : bl_values_at(params, count));
        params += count;
    }
}

static void define(LLVMValueRef function) {
    bl_c_graph graph;
    if (!bl_c_build_graph(&cc_importer, &graph, function))
        cc_fail("%s has a loop with several entries that LLVM cannot untangle", cc_readable_name(function));
    find_returning(&graph);
    bl_builder b;
    bl_translator t = {.im = &cc_importer, .b = &b, .function = function};
    bind_parameters(&t, bl_begin(&b, cc_declare(function)));
    bl_finish(&b, bl_c_emit_graph(&t, &graph));
    bl_pass_dce(cc_declare(function));
}

bl_func *cc_import(LLVMValueRef function) {
    bl_func *func = cc_declare(function);
    while (waiting.count) define(waiting.items[--waiting.count]);
    return func;
}

void cc_untangle(void) {
    CC_EACH_FUNCTION (f, cc_importer.source) {
        bl_c_graph graph;
        if (LLVMIsDeclaration(f) || bl_c_build_graph(&cc_importer, &graph, f)) continue;
        cc_run_passes(cc_importer.source, "function(lower-switch,break-crit-edges,fix-irreducible,lcssa)");
        return;
    }
}
