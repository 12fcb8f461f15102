/* The IR has no globals. A load from a short constant table picks among constants, and any other use reads a
 * local that the function fills on entry. */
#include "cfront/translate.h"

enum { MAX_CHOICES = 32, MAX_TABLE_BYTES = BL_C_MAX_LEAVES };

static void fill(bl_translator *t, bl_value mem, LLVMValueRef constant, uint64_t offset) {
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (LLVMIsNull(constant) || LLVMIsUndef(constant)) return;
    if (bl_c_is_pointer(type)) bl_c_refuse(t->im, "a constant table cannot hold a pointer");
    if (bl_c_has_parts(type) && !LLVMIsAConstantExpr(constant)) {
        for (uint64_t i = 0; i < bl_c_part_count(type); i++)
            fill(t, mem, LLVMGetAggregateElement(constant, i), offset + bl_c_part_offset(t->im, type, i));
        return;
    }
    bl_builder *b = t->b;
    bl_value value = bl_c_value(t, constant).items[0];
    uint32_t size = bl_type_size(value->type);
    if (offset % size == 0) bl_write(b, BL_OP_store, mem, bl_i32(b, offset / size), value);
    else
        for (uint32_t i = 0; i < size; i++)
            bl_write(b, BL_OP_store, mem, bl_i32(b, offset + i), bl_constant(b, BL_I8, value->bits >> 8 * i));
}

static void emit_table(bl_translator *t, LLVMValueRef global) {
    const char *name = bl_c_name(global);
    if (!LLVMIsGlobalConstant(global))
        bl_c_refuse(t->im, "%s is a mutable global; make it const, or pass it in a buffer", name);
    if (!LLVMGetInitializer(global)) bl_c_refuse(t->im, "%s is not defined in this file", name);
    uint64_t size = bl_c_size_of(t->im, LLVMGlobalGetValueType(global));
    if (size > MAX_TABLE_BYTES)
        bl_c_refuse(t->im, "the table %s has more than %d bytes; pass it in a buffer", name, MAX_TABLE_BYTES);
    bl_values pointer = bl_c_new_values(t, 2);
    pointer.items[BL_C_MEM] = bl_local(t->b, size, 0);
    pointer.items[BL_C_OFFSET] = bl_i32(t->b, 0);
    fill(t, pointer.items[BL_C_MEM], LLVMGetInitializer(global), 0);
    bl_c_bind(t, global, pointer);
}

static void emit_tables_in(bl_translator *t, LLVMValueRef user) {
    for (int i = 0; i < LLVMGetNumOperands(user); i++) {
        LLVMValueRef v = LLVMGetOperand(user, i);
        if (LLVMIsAGlobalVariable(v) && !bl_c_get(&t->values, v)) emit_table(t, v);
        else if (LLVMIsAConstantExpr(v) || LLVMIsAConstantStruct(v) || LLVMIsAConstantArray(v))
            emit_tables_in(t, v);
    }
}

void bl_c_emit_tables(bl_translator *t) {
    bl_c_values all = bl_c_instructions(t->im, t->function);
    for (uint32_t i = 0; i < all.count; i++) {
        bl_c_move_to(t, all.items[i]);
        emit_tables_in(t, all.items[i]);
    }
}

/* NULL unless a scalar of just this type starts there. */
static LLVMValueRef read_constant(bl_importer *im, LLVMValueRef constant, LLVMTypeRef wanted,
                                  uint64_t offset) {
    LLVMTypeRef type = LLVMTypeOf(constant);
    while (bl_c_has_parts(type) && offset < bl_c_size_of(im, type)) {
        uint64_t i = LLVMGetTypeKind(type) == LLVMStructTypeKind
                         ? LLVMElementAtOffset(im->data, type, offset)
                         : offset / bl_c_size_of(im, LLVMGetElementType(type));
        if (i >= bl_c_part_count(type)) return LLVMGetUndef(wanted);
        offset -= bl_c_part_offset(im, type, i);
        constant = LLVMGetAggregateElement(constant, i);
        type = LLVMTypeOf(constant);
    }
    return type == wanted && offset == 0 ? constant : NULL;
}

static uint64_t common_divisor(uint64_t a, uint64_t b) { return b ? common_divisor(b, a % b) : a; }

typedef struct column {
    bl_value distance; /* in bytes, from the place of `entries[origin]` */
    bl_value entries[MAX_CHOICES];
    uint64_t stride, origin;
} column;

static bl_value pick(bl_builder *b, const column *c, uint64_t first, uint64_t count) {
    if (count == 1) return c->entries[first];
    uint64_t half = count / 2;
    bl_value low = BL_OP(b, slt, c->distance, bl_i32(b, (first + half - c->origin) * c->stride));
    return BL_OP(b, select, low, pick(b, c, first, half), pick(b, c, first + half, count - half));
}

bl_value bl_c_look_up(bl_translator *t, LLVMValueRef load) {
    bl_c_address address = bl_c_trace_pointer(t->im, LLVMGetOperand(load, 0));
    if (!LLVMIsAGlobalVariable(address.base)) return NULL;
    uint64_t size = bl_c_size_of(t->im, LLVMGlobalGetValueType(address.base)), count = 0;
    column c = {0};
    for (uint32_t i = 0; i < address.terms.count; i++)
        c.stride = common_divisor(c.stride, address.terms.items[i].stride);
    if (c.stride == 0 || address.constant >= size) return NULL;
    for (uint64_t at = address.constant % c.stride; at < size; at += c.stride) {
        LLVMValueRef entry = read_constant(t->im, LLVMGetInitializer(address.base), LLVMTypeOf(load), at);
        if (!entry || count == MAX_CHOICES) return NULL;
        c.entries[count++] = bl_c_value(t, entry).items[0];
    }
    /* Without the constant, the fields of one row share their comparisons. */
    c.origin = address.constant / c.stride;
    c.distance =
        BL_OP(t->b, isub, bl_c_operand(t, load, 0).items[BL_C_OFFSET], bl_i32(t->b, address.constant));
    return pick(t->b, &c, 0, count);
}
