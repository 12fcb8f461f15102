/* Types, constants, and the table of translated values. */
#include "cfront/translate.h"

static bl_type scalar_type(bl_importer *im, LLVMTypeRef type) {
    switch (LLVMGetTypeKind(type)) {
    case LLVMHalfTypeKind: return BL_F16;
    case LLVMFloatTypeKind: return BL_F32;
    case LLVMDoubleTypeKind: return BL_F64;
    case LLVMIntegerTypeKind:
        for (bl_type known = BL_BOOL; known <= BL_I64; known++)
            if (bl_type_bits(known) == LLVMGetIntTypeWidth(type)) return known;
        bl_c_refuse(im, "an integer of %u bits is not supported", LLVMGetIntTypeWidth(type));
    default: bl_c_refuse(im, "the only floating types in kernel C are _Float16, float and double");
    }
}

static void add_types(bl_importer *im, bl_c_types *types, LLVMTypeRef type) {
    if (bl_c_has_parts(type)) {
        for (uint64_t i = 0; i < bl_c_part_count(type); i++) add_types(im, types, bl_c_part_type(type, i));
    } else if (im->host && im->host->add_types(im, types, type)) {
        return;
    } else if (bl_c_is_pointer(type)) {
        BL_APPEND(im->arena, *types, BL_MEM);
        BL_APPEND(im->arena, *types, BL_I32);
    } else if (LLVMGetTypeKind(type) != LLVMVoidTypeKind) {
        BL_APPEND(im->arena, *types, scalar_type(im, type));
    }
}

bl_c_types bl_c_types_of(bl_importer *im, LLVMTypeRef type) {
    bl_c_types types = {0};
    add_types(im, &types, type);
    return types;
}

uint32_t bl_c_count_scalars(bl_importer *im, LLVMTypeRef type) { return bl_c_types_of(im, type).count; }

bl_values bl_c_new_values(bl_translator *t, uint32_t count) {
    return (bl_values){BL_NEW(t->im->arena, bl_value, count), count, count};
}

static bl_values fill(bl_translator *t, LLVMTypeRef type, bl_value (*make)(bl_builder *, bl_type)) {
    bl_c_types types = bl_c_types_of(t->im, type);
    bl_values values = bl_c_new_values(t, types.count);
    for (uint32_t i = 0; i < types.count; i++) values.items[i] = make(t->b, types.items[i]);
    return values;
}

bl_values bl_c_undefined(bl_translator *t, LLVMTypeRef type) { return fill(t, type, bl_undefined); }

void bl_c_bind(bl_translator *t, LLVMValueRef value, bl_values scalars) {
    bl_values *kept = BL_NEW(t->im->arena, bl_values, 1);
    *kept = scalars;
    bl_c_put(t->im->arena, &t->values, value, kept);
}

static bl_value number(bl_translator *t, LLVMValueRef constant) {
    LLVMTypeRef source = LLVMTypeOf(constant);
    bl_type type = scalar_type(t->im, source);
    /* By way of double, a NaN would not keep its bits. */
    LLVMValueRef bits = LLVMConstBitCast(constant, LLVMIntTypeInContext(t->im->context, bl_type_bits(type)));
    return bl_constant(t->b, type, LLVMConstIntGetZExtValue(bits));
}

static _Noreturn void refuse_constant(bl_importer *im, LLVMValueRef value) {
    if (LLVMIsAFunction(value)) bl_c_refuse(im, "function pointers are not supported");
    if (LLVMIsABlockAddress(value)) bl_c_refuse(im, "a computed goto is not supported");
    bl_c_refuse(im, "a cast between a pointer and an integer is not supported");
}

bl_values bl_c_value(bl_translator *t, LLVMValueRef value) {
    const bl_values *known = bl_c_get(&t->values, value);
    if (known) return *known;
    LLVMTypeRef type = LLVMTypeOf(value);
    if (!LLVMIsConstant(value))
        bl_throw_at(BL_INTERNAL, t->im->place, "a value is used before it is translated");
    if (LLVMIsUndef(value)) return bl_c_undefined(t, type);
    if (LLVMIsNull(value)) return fill(t, type, bl_zero);
    bl_values scalars = {0};
    if (t->im->host && t->im->host->constant(t, value, &scalars)) return scalars;
    if (bl_c_is_gep(value)) return bl_c_emit_gep(t, value);
    if (LLVMIsAConstantInt(value) || LLVMIsAConstantFP(value)) {
        BL_APPEND(t->im->arena, scalars, number(t, value));
        return scalars;
    }
    if (!bl_c_has_parts(type) || LLVMIsAConstantExpr(value)) refuse_constant(t->im, value);
    for (uint64_t i = 0; i < bl_c_part_count(type); i++) {
        bl_values part = bl_c_value(t, LLVMGetAggregateElement(value, i));
        for (uint32_t k = 0; k < part.count; k++) BL_APPEND(t->im->arena, scalars, part.items[k]);
    }
    return scalars;
}
