/* Types, constants, operands, and shorthands for LLVM's builder. */
#include "backend/lower/lower.h"

#include <string.h>

LLVMTypeRef ll_scalar_type(bl_lowering *l, bl_type type) {
    if (type == BL_F32) return LLVMFloatTypeInContext(l->context);
    if (type == BL_F64) return LLVMDoubleTypeInContext(l->context);
    return LLVMIntTypeInContext(l->context, bl_type_bits(type));
}

LLVMTypeRef ll_type(bl_lowering *l, bl_type type, bool varies) {
    if (!varies) return ll_scalar_type(l, type);
    return LLVMVectorType(type == BL_BOOL && !l->isa->has_masks ? l->i32 : ll_scalar_type(l, type), l->width);
}

LLVMTypeRef ll_type_of(bl_lowering *l, bl_value v) { return ll_type(l, v->type, ll_varies(l, v)); }

static bool is_vector(LLVMTypeRef type) { return LLVMGetTypeKind(type) == LLVMVectorTypeKind; }

static LLVMTypeRef element_of(LLVMTypeRef type) { return is_vector(type) ? LLVMGetElementType(type) : type; }

LLVMTypeRef ll_shaped_like(LLVMTypeRef element, LLVMValueRef like) {
    LLVMTypeRef type = LLVMTypeOf(like);
    return is_vector(type) ? LLVMVectorType(element, LLVMGetVectorSize(type)) : element;
}

LLVMValueRef ll_i32(bl_lowering *l, uint32_t value) { return LLVMConstInt(l->i32, value, false); }
LLVMValueRef ll_i64(bl_lowering *l, uint64_t value) { return LLVMConstInt(l->i64, value, false); }

static LLVMValueRef fill(LLVMTypeRef type, LLVMValueRef constant) {
    if (!is_vector(type)) return constant;
    LLVMValueRef lanes[BL_MAX_WIDTH];
    for (uint32_t i = 0; i < LLVMGetVectorSize(type); i++) lanes[i] = constant;
    return LLVMConstVector(lanes, LLVMGetVectorSize(type));
}

LLVMValueRef ll_int(LLVMTypeRef type, uint64_t value) {
    return fill(type, LLVMConstInt(element_of(type), value, false));
}

LLVMValueRef ll_real(LLVMTypeRef type, double value) {
    return fill(type, LLVMConstReal(element_of(type), value));
}

LLVMValueRef ll_counting(bl_lowering *l, uint32_t first, uint32_t count) {
    LLVMValueRef lanes[BL_MAX_WIDTH];
    for (uint32_t i = 0; i < count; i++) lanes[i] = ll_i32(l, first + i);
    return LLVMConstVector(lanes, count);
}

void ll_bind(bl_lowering *l, bl_value v, LLVMValueRef value) {
    l->bindings[v->id] = (bl_binding){.value = value, .home = ll_here(l)};
}

void ll_bind_address(bl_lowering *l, bl_value v, LLVMValueRef address, LLVMValueRef on) {
    l->bindings[v->id] = (bl_binding){.address = address, .on = on, .home = ll_here(l)};
}

static LLVMValueRef constant(bl_lowering *l, bl_value v) {
    LLVMTypeRef bits = LLVMIntTypeInContext(l->context, bl_type_bits(v->type));
    return LLVMConstBitCast(ll_int(bits, bl_is_constant(v) ? v->bits : 0), ll_scalar_type(l, v->type));
}

LLVMValueRef ll_value(bl_lowering *l, bl_value v) {
    bl_binding *binding = &l->bindings[v->id];
    if (!v->region && !binding->value) *binding = (bl_binding){.value = constant(l, v), .home = l->entry};
    if (binding->address && binding->value_block != ll_here(l)) {
        LLVMTypeRef type = ll_type_of(l, v);
        binding->value = binding->on ? ll_load_masked(l, type, binding->address, binding->on)
                                     : ll_load(l, type, binding->address);
        binding->value_block = ll_here(l);
    }
    if (!binding->value)
        bl_throw(BL_UNSUPPORTED, "%s uses the address of a local variable as a value", l->func->name);
    return binding->value;
}

LLVMValueRef ll_broadcast(bl_lowering *l, LLVMValueRef value) {
    LLVMValueRef nothing = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(value), l->width));
    LLVMValueRef first = LL(InsertElement, nothing, value, ll_i32(l, 0));
    return LL(ShuffleVector, first, nothing, LLVMConstNull(ll_type(l, BL_I32, true)));
}

/* A broadcast is repeated in each block, where it can fold into its user and holds no register for long. */
LLVMValueRef ll_operand(bl_lowering *l, bl_value v, bool varies) {
    LLVMValueRef value = ll_value(l, v);
    if (!varies || ll_varies(l, v)) return value;
    bl_binding *binding = &l->bindings[v->id];
    if (binding->splat && (!v->region || binding->splat_block == ll_here(l))) return binding->splat;
    if (v->type == BL_BOOL && !l->isa->has_masks) value = LL(SExt, value, l->i32);
    binding->splat = ll_broadcast(l, value);
    binding->splat_block = ll_here(l);
    return binding->splat;
}

LLVMValueRef ll_bits(bl_lowering *l, LLVMValueRef on) {
    if (element_of(LLVMTypeOf(on)) == l->i1) return on;
    return LL(ICmp, LLVMIntSLT, on, LLVMConstNull(LLVMTypeOf(on)));
}

LLVMValueRef ll_condition(bl_lowering *l, bl_value v, bool varies) {
    return ll_bits(l, ll_operand(l, v, varies));
}

LLVMValueRef ll_keep(bl_lowering *l, LLVMValueRef on, LLVMValueRef value) {
    LLVMTypeRef type = LLVMTypeOf(value), element = element_of(type);
    bool is_word = element == l->i32 || element == ll_scalar_type(l, BL_F32);
    if (l->isa->has_masks || !is_word) return LL(Select, ll_bits(l, on), value, LLVMConstNull(type));
    return LL(BitCast, LL(And, LL(BitCast, value, LLVMTypeOf(on)), on), type);
}

LLVMValueRef ll_bool(bl_lowering *l, LLVMValueRef condition) {
    return LL(SExtOrBitCast, condition, ll_type(l, BL_BOOL, is_vector(LLVMTypeOf(condition))));
}

LLVMValueRef ll_mask_bits(bl_lowering *l, bl_value mask, bool varies) {
    LLVMTypeRef type = LLVMIntTypeInContext(l->context, varies ? l->width : 1);
    LLVMValueRef bits = ll_varies(l, mask) ? LL(BitCast, ll_condition(l, mask, true), type)
                                           : LL(SExtOrBitCast, ll_value(l, mask), type);
    return LL(ZExtOrBitCast, bits, l->i64);
}

LLVMValueRef ll_overloaded(bl_lowering *l, const char *name, LLVMTypeRef *types, uint32_t type_count,
                           LLVMValueRef *args, uint32_t count) {
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    if (!id) bl_throw(BL_INTERNAL, "this LLVM has no %s", name);
    LLVMValueRef callee = LLVMGetIntrinsicDeclaration(l->module, id, types, type_count);
    return LL(Call2, LLVMGlobalGetValueType(callee), callee, args, count);
}

LLVMValueRef ll_intrinsic(bl_lowering *l, const char *name, LLVMValueRef *args, uint32_t count) {
    return ll_overloaded(l, name, (LLVMTypeRef[]){LLVMTypeOf(args[0])}, 1, args, count);
}

LLVMValueRef ll_offset(bl_lowering *l, LLVMValueRef pointer, uint64_t bytes) {
    return bytes ? LL(GEP2, l->i8, pointer, LL_LIST(ll_i64(l, bytes))) : pointer;
}

LLVMValueRef ll_load(bl_lowering *l, LLVMTypeRef type, LLVMValueRef address) {
    LLVMValueRef load = LL(Load2, type, address);
    LLVMSetAlignment(load, 1);
    return load;
}

LLVMValueRef ll_load_masked(bl_lowering *l, LLVMTypeRef type, LLVMValueRef address, LLVMValueRef on) {
    return ll_overloaded(l, "llvm.masked.load", (LLVMTypeRef[]){type, l->pointer}, 2,
                         LL_LIST(address, ll_i32(l, 1), ll_bits(l, on), LLVMConstNull(type)));
}

static void annotate(bl_lowering *l, LLVMValueRef inst, const char *kind, LLVMMetadataRef *items,
                     size_t count) {
    LLVMSetMetadata(inst, LLVMGetMDKindIDInContext(l->context, kind, strlen(kind)),
                    LLVMMetadataAsValue(l->context, LLVMMDNodeInContext2(l->context, items, count)));
}

LLVMValueRef ll_load_invariant(bl_lowering *l, LLVMTypeRef type, LLVMValueRef pointer, uint64_t offset) {
    LLVMValueRef load = LL(Load2, type, ll_offset(l, pointer, offset));
    annotate(l, load, "invariant.load", NULL, 0);
    return load;
}

void ll_store(bl_lowering *l, LLVMValueRef value, LLVMValueRef address) {
    LLVMSetAlignment(LLVMBuildStore(l->b, value, address), 1);
}

LLVMBasicBlockRef ll_block(bl_lowering *l) {
    return LLVMAppendBasicBlockInContext(l->context, l->function, "");
}

LLVMBasicBlockRef ll_here(bl_lowering *l) { return LLVMGetInsertBlock(l->b); }

/* Goes to the end of the block's work, even if it already has its branch. */
void ll_enter(bl_lowering *l, LLVMBasicBlockRef block) {
    LLVMPositionBuilder(l->b, block, LLVMGetBasicBlockTerminator(block));
}

void ll_expect(bl_lowering *l, LLVMValueRef condition, LLVMBasicBlockRef likely, LLVMBasicBlockRef rare) {
    static const char kind[] = "branch_weights";
    LLVMMetadataRef weights[] = {LLVMMDStringInContext2(l->context, kind, sizeof kind - 1),
                                 LLVMValueAsMetadata(ll_i32(l, 1 << 16)), LLVMValueAsMetadata(ll_i32(l, 1))};
    annotate(l, LLVMBuildCondBr(l->b, condition, likely, rare), "prof", weights, BL_COUNT(weights));
}

LLVMValueRef ll_merge(bl_lowering *l, LLVMValueRef a, LLVMBasicBlockRef from_a, LLVMValueRef b,
                      LLVMBasicBlockRef from_b) {
    LLVMValueRef phi = LL(Phi, LLVMTypeOf(a));
    LLVMAddIncoming(phi, (LLVMValueRef[]){a, b}, (LLVMBasicBlockRef[]){from_a, from_b}, 2);
    return phi;
}
