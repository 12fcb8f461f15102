#include "cfront/layout.h"

bool bl_c_has_parts(LLVMTypeRef type) {
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    return kind == LLVMStructTypeKind || kind == LLVMArrayTypeKind || kind == LLVMVectorTypeKind;
}

static bool is_struct(LLVMTypeRef type) { return LLVMGetTypeKind(type) == LLVMStructTypeKind; }

uint64_t bl_c_part_count(LLVMTypeRef type) {
    if (is_struct(type)) return LLVMCountStructElementTypes(type);
    return LLVMGetTypeKind(type) == LLVMArrayTypeKind ? LLVMGetArrayLength2(type) : LLVMGetVectorSize(type);
}

LLVMTypeRef bl_c_part_type(LLVMTypeRef type, uint64_t index) {
    return is_struct(type) ? LLVMStructGetTypeAtIndex(type, index) : LLVMGetElementType(type);
}

uint64_t bl_c_part_offset(const bl_importer *im, LLVMTypeRef type, uint64_t index) {
    return is_struct(type) ? LLVMOffsetOfElement(im->data, type, index)
                           : index * bl_c_size_of(im, LLVMGetElementType(type));
}

static uint64_t end_of(const bl_importer *im, const bl_c_layout *layout) {
    if (!layout->leaves.count) return 0;
    bl_c_leaf last = layout->leaves.items[layout->leaves.count - 1];
    return last.offset + bl_c_size_of(im, last.type);
}

void bl_c_add_leaf(bl_importer *im, bl_c_layout *layout, bl_c_leaf leaf) {
    if (leaf.offset < end_of(im, layout)) return;
    if (layout->leaves.count == BL_C_MAX_LEAVES)
        bl_c_refuse(im, "an object of more than %d scalars cannot be moved whole", BL_C_MAX_LEAVES);
    BL_APPEND(im->arena, layout->leaves, leaf);
}

/* More of the last type where it fits, since what follows three floats is most likely a fourth. */
static void extend(bl_importer *im, bl_c_layout *layout, uint64_t start, uint64_t end) {
    for (uint64_t at = BL_MAX(start, end_of(im, layout)); at < end; at = end_of(im, layout)) {
        LLVMTypeRef byte = LLVMInt8TypeInContext(im->context);
        LLVMTypeRef type = layout->leaves.count ? layout->leaves.items[layout->leaves.count - 1].type : byte;
        uint64_t size = bl_c_size_of(im, type);
        bool fits = !bl_c_is_pointer(type) && at % size == 0 && at + size <= end;
        bl_c_add_leaf(im, layout, (bl_c_leaf){.offset = at, .type = fits ? type : byte});
    }
}

void bl_c_fill_gaps(bl_importer *im, bl_c_layout *layout, uint64_t start, uint64_t end) {
    bl_c_layout old = *layout;
    layout->leaves = (__typeof__(layout->leaves)){0};
    for (uint32_t i = 0; i < old.leaves.count; i++) {
        bl_c_leaf leaf = old.leaves.items[i];
        if (leaf.offset + bl_c_size_of(im, leaf.type) > end) break;
        extend(im, layout, start, leaf.offset);
        bl_c_add_leaf(im, layout, leaf);
    }
    extend(im, layout, start, end);
}

static void add_type(bl_importer *im, bl_c_layout *layout, LLVMTypeRef type, uint64_t offset) {
    uint64_t end = offset + bl_c_size_of(im, type);
    if (!bl_c_has_parts(type)) {
        if (end <= layout->size) bl_c_add_leaf(im, layout, (bl_c_leaf){.offset = offset, .type = type});
        else extend(im, layout, offset, layout->size);
        return;
    }
    if (LLVMGetTypeKind(type) == LLVMVectorTypeKind &&
        LLVMSizeOfTypeInBits(im->data, bl_c_part_type(type, 0)) < 8)
        bl_c_refuse(im, "a vector of bool is not supported");
    uint64_t count = bl_c_part_count(type);
    for (uint64_t i = 0; i < count && offset + bl_c_part_offset(im, type, i) < layout->size; i++)
        add_type(im, layout, bl_c_part_type(type, i), offset + bl_c_part_offset(im, type, i));
    if (!is_struct(type)) layout->longest_array = BL_MAX(layout->longest_array, count);
    const char *name = is_struct(type) ? LLVMGetStructName(type) : NULL;
    if (!name || !bl_c_starts_with(name, "union.")) return;
    /* LLVM knows only one member of a union. */
    uint32_t known = layout->leaves.count;
    bl_c_fill_gaps(im, layout, offset, BL_MIN(end, layout->size));
    layout->has_union = true;
    layout->hides_members |= layout->leaves.count > known;
}

bl_c_layout bl_c_layout_of(bl_importer *im, LLVMTypeRef type, uint64_t limit) {
    bl_c_layout layout = {.size = BL_MIN(bl_c_size_of(im, type), limit)};
    add_type(im, &layout, type, 0);
    return layout;
}

bl_c_address bl_c_read_gep(bl_importer *im, LLVMValueRef gep) {
    bl_c_address a = {.base = LLVMGetOperand(gep, 0), .type = LLVMGetGEPSourceElementType(gep)};
    for (int i = 1; i < LLVMGetNumOperands(gep); i++) {
        LLVMValueRef index = LLVMGetOperand(gep, i);
        uint64_t k = LLVMIsAConstantInt(index) ? LLVMConstIntGetSExtValue(index) : 0;
        a.constant += i == 1 ? k * bl_c_size_of(im, a.type) : bl_c_part_offset(im, a.type, k);
        if (i > 1) a.type = bl_c_part_type(a.type, k);
        if (!LLVMIsAConstantInt(index))
            BL_APPEND(im->arena, a.terms, (bl_c_term){index, bl_c_size_of(im, a.type)});
    }
    return a;
}

bl_c_address bl_c_trace_pointer(bl_importer *im, LLVMValueRef pointer) {
    bl_c_address sum = {.base = pointer};
    while (bl_c_is_gep(sum.base)) {
        bl_c_address step = bl_c_read_gep(im, sum.base);
        sum.base = step.base;
        sum.constant += step.constant;
        for (uint32_t i = 0; i < step.terms.count; i++) BL_APPEND(im->arena, sum.terms, step.terms.items[i]);
    }
    return sum;
}

LLVMValueRef bl_c_build_offset(bl_importer *im, LLVMValueRef pointer, uint64_t offset) {
    if (offset == 0) return pointer;
    LLVMValueRef index = LLVMConstInt(LLVMInt64TypeInContext(im->context), offset, false);
    return LLVMBuildInBoundsGEP2(im->builder, LLVMInt8TypeInContext(im->context), pointer, &index, 1, "");
}
