#include "cfront/debug.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

/* The C API has no accessors for these operands of debug nodes. */
enum { BASE_TYPE = 3, MEMBERS = 4, VARIABLE_TYPE = 3, FUNCTION_TYPE = 4, SIGNATURE = 3, RETAINED_TYPES = 5 };
enum { TAG_ARRAY = 0x01, TAG_POINTER = 0x0f, TAG_STRUCT = 0x13, TAG_UNION = 0x17, TAG_BASE = 0x24 };
enum { MAX_INDIRECTION = 16 };

static bl_c_values operands(bl_importer *im, LLVMMetadataRef node) {
    if (!node) return (bl_c_values){0};
    LLVMValueRef value = LLVMMetadataAsValue(im->context, node);
    bl_c_values all = {.count = LLVMGetMDNodeNumOperands(value)};
    all.items = BL_NEW(im->arena, LLVMValueRef, all.count);
    LLVMGetMDNodeOperands(value, all.items);
    return all;
}

static LLVMMetadataRef operand(bl_importer *im, LLVMMetadataRef node, uint32_t index) {
    bl_c_values all = operands(im, node);
    return index < all.count && all.items[index] ? LLVMValueAsMetadata(all.items[index]) : NULL;
}

static bool is_named(LLVMMetadataRef type, const char *name) {
    size_t length = 0;
    const char *text = LLVMDITypeGetName(type, &length);
    return length && length == strlen(name) && memcmp(text, name, length) == 0;
}

/* Looks through typedefs, qualifiers and enums. NULL is void. */
static LLVMMetadataRef underlying(bl_importer *im, LLVMMetadataRef type) {
    while (type && LLVMGetMetadataKind(type) != LLVMDISubroutineTypeMetadataKind) {
        uint16_t tag = LLVMGetDINodeTag(type);
        if (tag == TAG_ARRAY || tag == TAG_POINTER || tag == TAG_STRUCT || tag == TAG_UNION ||
            tag == TAG_BASE)
            return type;
        type = operand(im, type, BASE_TYPE);
    }
    return NULL;
}

static uint64_t size_of(LLVMMetadataRef type) { return type ? LLVMDITypeGetSizeInBits(type) / 8 : 0; }

static LLVMTypeRef scalar_type(bl_importer *im, LLVMMetadataRef type) {
    if (LLVMGetDINodeTag(type) == TAG_POINTER) return LLVMPointerTypeInContext(im->context, 0);
    if (is_named(type, "float")) return LLVMFloatTypeInContext(im->context);
    if (is_named(type, "double")) return LLVMDoubleTypeInContext(im->context);
    if (is_named(type, "_Float16")) return LLVMHalfTypeInContext(im->context);
    return LLVMIntTypeInContext(im->context, 8 * size_of(type));
}

static void add_type(bl_importer *im, bl_c_layout *layout, LLVMMetadataRef type, uint64_t offset);

static void add_member(bl_importer *im, bl_c_layout *layout, LLVMMetadataRef member, uint64_t offset) {
    if (LLVMGetMetadataKind(member) != LLVMDIDerivedTypeMetadataKind) return;
    uint64_t first = LLVMDITypeGetOffsetInBits(member), end = first + LLVMDITypeGetSizeInBits(member);
    if (!(LLVMDITypeGetFlags(member) & LLVMDIFlagBitField)) {
        add_type(im, layout, operand(im, member, BASE_TYPE), offset + first / 8);
        return;
    }
    for (uint64_t at = first / 8; at * 8 < end; at++)
        bl_c_add_leaf(im, layout,
                      (bl_c_leaf){.offset = offset + at, .type = LLVMInt8TypeInContext(im->context)});
}

static void add_type(bl_importer *im, bl_c_layout *layout, LLVMMetadataRef type, uint64_t offset) {
    type = underlying(im, type);
    if (!size_of(type)) return;
    uint16_t tag = LLVMGetDINodeTag(type);
    if (tag == TAG_ARRAY) {
        LLVMMetadataRef element = underlying(im, operand(im, type, BASE_TYPE));
        for (uint64_t at = 0; at < size_of(type); at += size_of(element))
            add_type(im, layout, element, offset + at);
    } else if (tag == TAG_STRUCT || tag == TAG_UNION) {
        bl_c_values members = operands(im, operand(im, type, MEMBERS));
        for (uint32_t i = 0; i < members.count; i++)
            add_member(im, layout, LLVMValueAsMetadata(members.items[i]), offset);
        if (tag == TAG_UNION) bl_c_fill_gaps(im, layout, offset, offset + size_of(type));
        layout->has_union |= tag == TAG_UNION;
    } else {
        LLVMMetadataRef pointee = tag == TAG_POINTER ? operand(im, type, BASE_TYPE) : NULL;
        bl_c_add_leaf(im, layout, (bl_c_leaf){offset, scalar_type(im, type), pointee});
    }
}

static bl_c_layout layout_of(bl_importer *im, LLVMMetadataRef type) {
    bl_c_layout layout = {.size = size_of(underlying(im, type))};
    add_type(im, &layout, type, 0);
    return layout;
}

LLVMValueRef bl_c_declared_storage(LLVMValueRef inst) {
    if (!LLVMIsADbgDeclareInst(inst)) return NULL;
    LLVMValueRef wrapped = LLVMGetOperand(inst, 0);
    return LLVMIsAValueAsMetadata(wrapped) ? LLVMIsAAllocaInst(LLVMGetOperand(wrapped, 0)) : NULL;
}

void bl_c_note_variable(bl_importer *im, bl_c_map *variables, LLVMValueRef inst) {
    LLVMMetadataRef variable = LLVMValueAsMetadata(LLVMGetOperand(inst, 1));
    bl_c_put(im->arena, variables, bl_c_declared_storage(inst), operand(im, variable, VARIABLE_TYPE));
}

static LLVMMetadataRef returned_type(bl_importer *im, LLVMValueRef call) {
    LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(call));
    LLVMMetadataRef type = operand(im, callee ? LLVMGetSubprogram(callee) : NULL, FUNCTION_TYPE);
    return operand(im, operand(im, type, SIGNATURE), 0);
}

static LLVMMetadataRef pointee_of(bl_importer *im, const bl_c_map *variables, LLVMValueRef pointer,
                                  int depth) {
    LLVMMetadataRef holder = NULL;
    uint64_t offset = 0;
    if (LLVMIsAAllocaInst(pointer)) return bl_c_get(variables, pointer);
    if (LLVMIsACallInst(pointer)) holder = returned_type(im, pointer);
    if (LLVMIsALoadInst(pointer) && depth < MAX_INDIRECTION) {
        bl_c_address address = bl_c_trace_pointer(im, LLVMGetOperand(pointer, 0));
        holder = pointee_of(im, variables, address.base, depth + 1);
        offset = address.constant;
    }
    bl_c_layout layout = layout_of(im, holder);
    for (uint32_t i = 0; i < layout.leaves.count; i++)
        if (layout.leaves.items[i].offset == offset % layout.size) return layout.leaves.items[i].pointee;
    return NULL;
}

bl_c_layout bl_c_pointee_layout(bl_importer *im, const bl_c_map *variables, LLVMValueRef pointer) {
    return layout_of(im, pointee_of(im, variables, pointer, 0));
}

/* clang calls a struct "struct.<tag>", or after its typedef if it has no tag. */
static LLVMMetadataRef find_struct(bl_importer *im, LLVMTypeRef type) {
    const char *name = LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMGetStructName(type) : NULL;
    if (!name || !bl_c_starts_with(name, "struct.")) return NULL;
    if (LLVMGetNamedMetadataNumOperands(im->source, "llvm.dbg.cu") != 1) return NULL;
    LLVMValueRef unit = NULL;
    LLVMGetNamedMetadataOperands(im->source, "llvm.dbg.cu", &unit);
    bl_c_values types = operands(im, operand(im, LLVMValueAsMetadata(unit), RETAINED_TYPES));
    for (uint32_t i = 0; i < types.count; i++) {
        LLVMMetadataRef known = LLVMValueAsMetadata(types.items[i]);
        LLVMMetadataKind kind = LLVMGetMetadataKind(known);
        if (kind != LLVMDIDerivedTypeMetadataKind && kind != LLVMDICompositeTypeMetadataKind) continue;
        if (is_named(known, name + strlen("struct.")) &&
            size_of(underlying(im, known)) == bl_c_size_of(im, type))
            return known;
    }
    return NULL;
}

static bool covers(const bl_importer *im, const bl_c_layout *layout, uint64_t offset) {
    for (uint32_t i = 0; i < layout->leaves.count; i++)
        if (offset - layout->leaves.items[i].offset < bl_c_size_of(im, layout->leaves.items[i].type))
            return true;
    return false;
}

bl_c_layout bl_c_fields_of(bl_importer *im, LLVMTypeRef type) {
    bl_c_layout layout = bl_c_layout_of(im, type, UINT64_MAX);
    bool has_bytes = false;
    for (uint32_t i = 0; i < layout.leaves.count; i++)
        has_bytes |= bl_c_size_of(im, layout.leaves.items[i].type) == 1;
    LLVMMetadataRef known = has_bytes ? find_struct(im, type) : NULL;
    if (!known) return layout;
    bl_c_layout declared = layout_of(im, known);
    uint32_t count = 0;
    for (uint32_t i = 0; i < layout.leaves.count; i++) {
        bl_c_leaf leaf = layout.leaves.items[i];
        if (bl_c_size_of(im, leaf.type) > 1 || covers(im, &declared, leaf.offset))
            layout.leaves.items[count++] = leaf;
    }
    layout.leaves.count = count;
    return layout;
}

static bool is_location(LLVMMetadataRef node) {
    return node && LLVMGetMetadataKind(node) == LLVMDILocationMetadataKind;
}

bl_c_extent bl_c_loop_extent(bl_importer *im, LLVMValueRef back_branch) {
    unsigned kind = LLVMGetMDKindIDInContext(im->context, "llvm.loop", strlen("llvm.loop"));
    LLVMValueRef hints = LLVMGetMetadata(back_branch, kind);
    LLVMMetadataRef node = hints ? LLVMValueAsMetadata(hints) : NULL;
    bl_c_extent extent = {operand(im, node, 1), operand(im, node, 2)};
    return is_location(extent.first) && is_location(extent.last) ? extent : (bl_c_extent){0};
}

bl_place bl_c_place_of_loop(bl_importer *im, bl_c_extent extent) {
    unsigned length = 0;
    LLVMMetadataRef file = LLVMDIScopeGetFile(LLVMDILocationGetScope(extent.first));
    const char *name = file ? LLVMDIFileGetFilename(file, &length) : "";
    return (bl_place){bl_module_intern(im->module, name, length), LLVMDILocationGetLine(extent.first)};
}

static uint64_t position(LLVMMetadataRef location) {
    return (uint64_t)LLVMDILocationGetLine(location) << 32 | LLVMDILocationGetColumn(location);
}

bool bl_c_extent_holds(bl_c_extent extent, LLVMBasicBlockRef block) {
    if (!extent.first) return false;
    for (LLVMValueRef inst = LLVMGetFirstInstruction(block); inst; inst = LLVMGetNextInstruction(inst)) {
        LLVMMetadataRef at = LLVMInstructionGetDebugLoc(inst);
        if (!at || LLVMIsAPHINode(inst) || LLVMDILocationGetLine(at) == 0) continue;
        /* Inlined code counts as being where it was called. */
        while (at && LLVMDILocationGetInlinedAt(at) != LLVMDILocationGetInlinedAt(extent.first))
            at = LLVMDILocationGetInlinedAt(at);
        if (!at || position(at) < position(extent.first) || position(at) > position(extent.last))
            return false;
    }
    return true;
}
