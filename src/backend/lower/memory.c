/* Buffers, locals, the frame, and calls of helpers. */
#include "backend/lower/lower.h"

uint32_t ll_take_frame(bl_lowering *l, uint64_t bytes) {
    uint32_t start = l->frame_top;
    if (bytes > INT32_MAX - BL_FRAME_ALIGNMENT - start)
        bl_throw(BL_UNSUPPORTED, "%s has more than 2 GiB of local variables", l->func->name);
    l->frame_top += (bytes + BL_FRAME_ALIGNMENT - 1) & -(uint64_t)BL_FRAME_ALIGNMENT;
    l->out->run_size = BL_MAX(l->out->run_size, l->frame_top);
    return start;
}

void ll_local(bl_lowering *l, const bl_inst *inst) {
    bl_view *view = BL_NEW(l->arena, bl_view, 1);
    view->home = ll_here(l);
    view->base = ll_offset(l, l->run, ll_take_frame(l, inst->bits));
    view->bytes = ll_i64(l, inst->bits);
    l->bindings[inst->results[0]->id].view = view;
    if (!(inst->flags & BL_UNSET))
        LLVMBuildMemSet(l->b, view->base, ll_int(l->i8, 0), view->bytes, BL_FRAME_ALIGNMENT);
}

/* The address of a handle's entry in the launch's table, or of an empty span. */
static LLVMValueRef span_of(bl_lowering *l, LLVMValueRef handle) {
    LLVMValueRef table = ll_load_invariant(l, l->pointer, l->launch, offsetof(bl_launch, buffers));
    LLVMValueRef count = ll_load_invariant(l, l->i32, l->launch, offsetof(bl_launch, buffer_count));
    LLVMValueRef known = LL(ICmp, LLVMIntULT, handle, count);
    LLVMValueRef entry =
        LL(GEP2, LLVMArrayType2(l->i8, sizeof(bl_span)), table, LL_LIST(LL(ZExt, handle, l->i64)));
    return LL(Select, known, entry, l->zeros);
}

/* A buffer is looked up where its handle is defined, and so outside every loop that it can be. */
static bl_view *view_of(bl_lowering *l, bl_value mem) {
    while (bl_is_result_of(mem, BL_OP_buffer) || bl_is_result_of(mem, BL_OP_dual)) mem = mem->inst->args[0];
    bl_binding *binding = &l->bindings[mem->id];
    if (binding->view) return binding->view;
    bl_view *view = BL_NEW(l->arena, bl_view, 1);
    view->home = mem->region ? binding->home : l->entry;
    LLVMBasicBlockRef here = ll_here(l);
    ll_enter(l, view->home);
    LLVMValueRef span = span_of(l, ll_value(l, mem));
    view->base = ll_load_invariant(l, l->pointer, span, offsetof(bl_span, data));
    view->bytes = ll_load_invariant(l, l->i64, span, offsetof(bl_span, size));
    ll_enter(l, here);
    return binding->view = view;
}

static LLVMValueRef elements(bl_lowering *l, LLVMValueRef bytes, uint64_t unit) {
    LLVMValueRef count = LL(UDiv, bytes, ll_i64(l, unit)), most = ll_i64(l, BL_MOST_ELEMENTS);
    return LL(Select, LL(ICmp, LLVMIntULT, count, most), count, most);
}

static LLVMValueRef view_size(bl_lowering *l, bl_view *view, uint64_t unit) {
    for (uint32_t i = 0; i < view->sizes.count; i++)
        if (view->sizes.items[i].unit == unit) return view->sizes.items[i].count;
    LLVMBasicBlockRef here = ll_here(l);
    ll_enter(l, view->home);
    LLVMValueRef count = elements(l, view->bytes, unit);
    ll_enter(l, here);
    BL_APPEND(l->arena, view->sizes, (bl_view_size){unit, count});
    return count;
}

LLVMValueRef ll_size(bl_lowering *l, const bl_inst *inst) {
    bl_value mem = inst->args[0];
    if (!ll_varies(l, mem)) return LL(Trunc, view_size(l, view_of(l, mem), inst->bits), l->i32);
    LLVMValueRef sizes = LLVMGetPoison(ll_type(l, BL_I32, true));
    for (uint32_t lane = 0; lane < l->width; lane++) {
        LLVMValueRef span = span_of(l, LL(ExtractElement, ll_value(l, mem), ll_i32(l, lane)));
        LLVMValueRef bytes = ll_load_invariant(l, l->i64, span, offsetof(bl_span, size));
        sizes = LL(InsertElement, sizes, LL(Trunc, elements(l, bytes, inst->bits), l->i32), ll_i32(l, lane));
    }
    return sizes;
}

bl_access ll_access(bl_lowering *l, const bl_inst *inst) {
    bl_access a = {.inst = inst,
                   .mem = inst->args[BL_ARG_MEM],
                   .index = inst->args[BL_ARG_INDEX],
                   .mask = inst->args[BL_ARG_MASK],
                   .values = inst->op == BL_OP_load ? inst->results : inst->args + BL_ARG_VALUES,
                   .type = bl_access_type(inst),
                   .count = bl_access_count(inst)};
    a.bytes = bl_type_size(a.type);
    for (uint32_t k = 0; k < a.count; k++) a.types |= 1 << a.values[k]->type;
    a.flags = bl_mem_flags(a.mem) | (l->width > 1 ? inst->flags : 0);
    a.reach = BL_MIN((a.count - 1) * BL_MIN(inst->bits, BL_MOST_ELEMENTS), BL_MOST_ELEMENTS);
    a.varies = a.flags & (BL_CONTIGUOUS | BL_PACKED);
    for (uint32_t i = 0; i < inst->arg_count; i++) a.varies |= ll_varies(l, inst->args[i]);
    bl_view *view = ll_varies(l, a.mem) ? NULL : view_of(l, a.mem);
    a.base = view ? view->base : LLVMConstNull(l->pointer);
    a.size = view ? view_size(l, view, a.bytes) : ll_i64(l, 0);
    return a;
}

static LLVMValueRef wide_index(bl_lowering *l, const bl_access *a) {
    return ll_varies(l, a->index) ? ll_i64(l, 0) : LL(ZExt, ll_value(l, a->index), l->i64);
}

LLVMValueRef ll_fits(bl_lowering *l, const bl_access *a, uint32_t lanes) {
    return LL(ICmp, LLVMIntULT, LL(Add, wide_index(l, a), ll_i64(l, (uint64_t)a->reach + lanes - 1)),
              a->size);
}

LLVMValueRef ll_first_address(bl_lowering *l, const bl_access *a) {
    /* From an index just below 2^32, the later lanes of a vector wrap round to the start of the memory. */
    bool wraps = a->flags & (BL_CONTIGUOUS | BL_PACKED);
    LLVMValueRef index = LL(IntCast2, ll_value(l, a->index), l->i64, wraps);
    return LL(GEP2, ll_scalar_type(l, a->type), a->base, LL_LIST(index));
}

LLVMValueRef ll_value_address(bl_lowering *l, const bl_access *a, LLVMValueRef first, uint32_t k) {
    return ll_offset(l, first, k * a->inst->bits * a->bytes);
}

LLVMValueRef ll_add(bl_lowering *l, bl_type type, LLVMValueRef a, LLVMValueRef b) {
    if (type != BL_F16) return bl_is_float(type) ? LL(FAdd, a, b) : LL(Add, a, b);
    LLVMTypeRef half = ll_shaped_like(LLVMHalfTypeInContext(l->context), a);
    return LL(BitCast, LL(FAdd, LL(BitCast, a, half), LL(BitCast, b, half)), LLVMTypeOf(a));
}

LLVMValueRef ll_call(bl_lowering *l, bl_helper helper, LLVMValueRef *args, uint32_t count) {
    LLVMTypeRef types[6];
    for (uint32_t i = 0; i < count; i++) types[i] = LLVMTypeOf(args[i]);
    bool gives = helper == BL_HELP_CHECK || helper == BL_HELP_GROW;
    LLVMTypeRef type =
        LLVMFunctionType(gives ? l->i64 : LLVMVoidTypeInContext(l->context), types, count, false);
    LLVMValueRef callee =
        ll_load(l, l->pointer, ll_offset(l, l->run, offsetof(bl_run, helpers) + helper * sizeof(void *)));
    LLVMValueRef call = LL(Call2, type, callee, args, count);
#if defined(__x86_64__)
    static const char saves[] = "no_caller_saved_registers";
    LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex,
                             LLVMCreateStringAttribute(l->context, saves, sizeof saves - 1, "", 0));
#else
    LLVMSetInstructionCallConv(call, LLVMPreserveMostCallConv);
#endif
    return call;
}

static uint32_t put_in_frame(bl_lowering *l, bl_value v) {
    uint32_t offset = ll_take_frame(l, (uint64_t)4 * l->width);
    ll_store(l, ll_value(l, v), ll_offset(l, l->run, offset));
    return offset;
}

/* `site` says where the values are, and the rest is filled in here. */
static LLVMValueRef call_for(bl_lowering *l, const bl_access *a, bl_helper helper, bl_site site) {
    uint32_t frame_top = l->frame_top;
    site.stride = a->inst->bits;
    site.reach = a->reach;
    site.count = a->count;
    site.indices = ll_varies(l, a->index) ? put_in_frame(l, a->index) : 0;
    site.handles = ll_varies(l, a->mem) ? put_in_frame(l, a->mem) : 0;
    site.line = a->inst->place.line;
    site.op = a->inst->op;
    site.type = a->type;
    site.flags = a->flags;
    site.bytes = a->bytes;
    site.width = a->varies ? l->width : 1;
    l->frame_top = frame_top;
    LLVMValueRef number = ll_i64(l, l->out->sites.count), mask = ll_mask_bits(l, a->mask, a->varies);
    LLVMValueRef base = helper == BL_HELP_CHECK ? LLVMGetUndef(l->pointer) : a->base;
    BL_APPEND(l->arena, l->out->sites, (bl_draft_site){site, a->inst->place.file});
    return ll_call(l, helper, LL_LIST(l->run, number, base, a->size, mask, wide_index(l, a)));
}

LLVMValueRef ll_check(bl_lowering *l, const bl_access *a) {
    return call_for(l, a, BL_HELP_CHECK, (bl_site){0});
}

static uint64_t vector_bytes(bl_lowering *l, const bl_access *a) {
    return a->bytes * (a->varies ? l->width : 1);
}

LLVMValueRef ll_result_address(bl_lowering *l, const bl_access *a, uint32_t values, uint32_t k) {
    return ll_offset(l, l->run, values + k * vector_bytes(l, a));
}

uint32_t ll_put_values(bl_lowering *l, const bl_access *a) {
    uint32_t operands = a->inst->arg_count - BL_ARG_VALUES;
    uint32_t values = ll_take_frame(l, BL_MAX(a->count, operands) * vector_bytes(l, a));
    for (uint32_t k = 0; k < operands; k++)
        ll_store(l, ll_operand(l, a->values[k], a->varies), ll_result_address(l, a, values, k));
    return values;
}

static uint32_t put_types(bl_lowering *l, const bl_access *a) {
    uint32_t offset = ll_take_frame(l, a->count);
    for (uint32_t k = 0; k < a->count; k++)
        ll_store(l, ll_int(l->i8, a->values[k]->type), ll_offset(l, l->run, offset + k));
    return offset;
}

uint32_t ll_delegate(bl_lowering *l, const bl_access *a) {
    bl_site site = {.values = ll_put_values(l, a)};
    if (a->inst->op == BL_OP_accumulate && a->types != 1U << a->type) site.types = put_types(l, a);
    call_for(l, a, BL_HELP_GENERAL, site);
    if (!a->inst->result_count) l->frame_top = site.values;
    return site.values;
}
