/* Splits memcpy, memset and accesses to structs and vectors into accesses to typed scalars. Left to itself
 * SROA would move floats as integers. This runs first, while each pointer still shows where it came from. */
#include "cfront/debug.h"
#include "cfront/prepare.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

enum { MAX_UNROLLED = 256, MAX_FORGOTTEN_ARRAY = 4 };

typedef struct pointer {
    LLVMValueRef value;
    uint64_t alignment;
} pointer;

static uint64_t lowest_bit(uint64_t bits) { return bits & -bits; }

static pointer advance(bl_importer *im, pointer p, uint64_t offset) {
    return (pointer){bl_c_build_offset(im, p.value, offset), lowest_bit(p.alignment | offset)};
}

static LLVMValueRef index_of(bl_importer *im, uint64_t index) {
    return LLVMConstInt(LLVMInt32TypeInContext(im->context), index, false);
}

static bool is_vector(LLVMTypeRef type) { return LLVMGetTypeKind(type) == LLVMVectorTypeKind; }

static LLVMValueRef load(bl_importer *im, LLVMTypeRef type, pointer from) {
    if (!bl_c_has_parts(type)) {
        LLVMValueRef scalar = LLVMBuildLoad2(im->builder, type, from.value, "");
        LLVMSetAlignment(scalar, from.alignment);
        return scalar;
    }
    LLVMValueRef whole = LLVMGetUndef(type);
    for (uint64_t i = 0; i < bl_c_part_count(type); i++) {
        LLVMValueRef part =
            load(im, bl_c_part_type(type, i), advance(im, from, bl_c_part_offset(im, type, i)));
        whole = is_vector(type) ? LLVMBuildInsertElement(im->builder, whole, part, index_of(im, i), "")
                                : LLVMBuildInsertValue(im->builder, whole, part, i, "");
    }
    return whole;
}

static void store(bl_importer *im, LLVMValueRef value, pointer to) {
    LLVMTypeRef type = LLVMTypeOf(value);
    if (!bl_c_has_parts(type)) {
        LLVMSetAlignment(LLVMBuildStore(im->builder, value, to.value), to.alignment);
        return;
    }
    for (uint64_t i = 0; i < bl_c_part_count(type); i++) {
        LLVMValueRef part = is_vector(type) ? LLVMBuildExtractElement(im->builder, value, index_of(im, i), "")
                                            : LLVMBuildExtractValue(im->builder, value, i, "");
        store(im, part, advance(im, to, bl_c_part_offset(im, type, i)));
    }
}

/* clang writes `v.y = 1` as a load, an insertion and a store of all of v. */
static bool store_component(bl_importer *im, LLVMValueRef inst, pointer to) {
    LLVMValueRef value = LLVMGetOperand(inst, 0);
    if (!LLVMIsAInsertElementInst(value) || LLVMGetPreviousInstruction(inst) != value) return false;
    LLVMValueRef old = LLVMGetOperand(value, 0), index = LLVMIsAConstantInt(LLVMGetOperand(value, 2));
    if (!index || !LLVMIsALoadInst(old) || LLVMGetPreviousInstruction(value) != old ||
        LLVMGetOperand(old, 0) != to.value)
        return false;
    uint64_t offset = bl_c_part_offset(im, LLVMTypeOf(value), LLVMConstIntGetZExtValue(index));
    store(im, LLVMGetOperand(value, 1), advance(im, to, offset));
    return true;
}

static void split_access(bl_importer *im, LLVMValueRef inst) {
    bool is_load = LLVMIsALoadInst(inst);
    LLVMTypeRef type = LLVMTypeOf(is_load ? inst : LLVMGetOperand(inst, 0));
    bl_c_visit(im, inst);
    if (LLVMGetVolatile(inst)) bl_c_refuse(im, "volatile is not supported in kernel C");
    if (!bl_c_has_parts(type)) return;
    bl_c_build_before(im, inst);
    bl_c_layout_of(im, type, UINT64_MAX); /* refuses what is too large */
    pointer p = {LLVMGetOperand(inst, !is_load), LLVMGetAlignment(inst)};
    if (is_load) LLVMReplaceAllUsesWith(inst, load(im, type, p));
    else if (!store_component(im, inst, p)) store(im, LLVMGetOperand(inst, 0), p);
    LLVMInstructionEraseFromParent(inst);
}

/* --- memcpy, memmove and memset --- */

static pointer argument(LLVMValueRef call, unsigned index) {
    unsigned kind = LLVMGetEnumAttributeKindForName("align", strlen("align"));
    LLVMAttributeRef align = LLVMGetCallSiteEnumAttribute(call, index + 1, kind);
    return (pointer){LLVMGetOperand(call, index), align ? LLVMGetEnumAttributeValue(align) : 1};
}

static LLVMTypeRef shown_type(bl_importer *im, LLVMValueRef p) {
    if (LLVMIsAAllocaInst(p)) return LLVMGetAllocatedType(p);
    if (LLVMIsAGlobalVariable(p)) return LLVMGlobalGetValueType(p);
    return bl_c_is_gep(p) ? bl_c_read_gep(im, p).type : NULL;
}

/* The element that repeats over `size` bytes. Its padding is skipped only if the type is beyond doubt. */
static bl_c_layout element_at(bl_importer *im, const bl_c_map *variables, LLVMValueRef p, uint64_t size) {
    LLVMTypeRef type = shown_type(im, p);
    bool sure = type && size <= bl_c_size_of(im, type);
    while (type && LLVMGetTypeKind(type) == LLVMArrayTypeKind) type = LLVMGetElementType(type);
    bl_c_layout element = type ? bl_c_layout_of(im, type, size) : bl_c_pointee_layout(im, variables, p);
    element.size = BL_MIN(element.size, size);
    if (!sure) bl_c_fill_gaps(im, &element, 0, element.size);
    return element;
}

/* How much a layout tells about the types in the memory at `p`: 0 for nothing. */
static int rank(bl_importer *im, const bl_c_layout *element, pointer p) {
    bool only_bytes = true;
    for (uint32_t i = 0; i < element->leaves.count; i++)
        only_bytes &= bl_c_size_of(im, element->leaves.items[i].type) == 1;
    if (!only_bytes) return element->has_union ? 2 : 3;
    /* One byte that is aligned like more is a char pointer that was cast. */
    return element->leaves.count > 0 && (element->size > 1 || p.alignment == 1 || LLVMIsAAllocaInst(p.value));
}

static LLVMValueRef repeat_byte(bl_importer *im, LLVMValueRef byte, LLVMTypeRef type) {
    if (LLVMIsNull(byte)) return LLVMConstNull(type);
    LLVMTypeRef bits = LLVMIntTypeInContext(im->context, 8 * bl_c_size_of(im, type));
    LLVMValueRef ones =
        LLVMBuildUDiv(im->builder, LLVMConstAllOnes(bits), LLVMConstInt(bits, 255, false), "");
    LLVMValueRef value = LLVMBuildMul(im->builder, LLVMBuildZExt(im->builder, byte, bits, ""), ones, "");
    return (bl_c_is_pointer(type) ? LLVMBuildIntToPtr : LLVMBuildBitCast)(im->builder, value, type, "");
}

/* `from` is a pointer or the byte of a memset. All is read before anything is written, as memmove needs. */
static void move_leaves(bl_importer *im, const bl_c_layout *layout, pointer to, pointer from) {
    LLVMValueRef *values = BL_NEW(im->arena, LLVMValueRef, layout->leaves.count);
    for (uint32_t i = 0; i < layout->leaves.count; i++) {
        bl_c_leaf leaf = layout->leaves.items[i];
        values[i] = bl_c_is_pointer(LLVMTypeOf(from.value))
                        ? load(im, leaf.type, advance(im, from, leaf.offset))
                        : repeat_byte(im, from.value, leaf.type);
    }
    for (uint32_t i = 0; i < layout->leaves.count; i++)
        store(im, values[i], advance(im, to, layout->leaves.items[i].offset));
}

static pointer advance_by(bl_importer *im, pointer p, LLVMValueRef index, uint64_t stride) {
    if (!bl_c_is_pointer(LLVMTypeOf(p.value))) return p;
    LLVMTypeRef element = LLVMArrayType2(LLVMInt8TypeInContext(im->context), stride);
    return (pointer){LLVMBuildGEP2(im->builder, element, p.value, &index, 1, ""),
                     lowest_bit(p.alignment | stride)};
}

/* The C API cannot split a block, so the loop is a function for the inliner to put in place. */
static void move_in_loop(bl_importer *im, LLVMValueRef call, const bl_c_layout *element, uint64_t count) {
    pointer to = argument(call, 0), from = argument(call, 1);
    LLVMValueRef args[] = {to.value, from.value};
    LLVMTypeRef params[] = {LLVMTypeOf(args[0]), LLVMTypeOf(args[1])};
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(im->context), params, 2, false);
    LLVMValueRef function = LLVMAddFunction(im->source, "", type);
    LLVMSetLinkage(function, LLVMInternalLinkage);
    LLVMBuildCall2(im->builder, type, function, args, 2, "");
    LLVMBasicBlockRef blocks[3];
    for (int i = 0; i < 3; i++) blocks[i] = LLVMAppendBasicBlockInContext(im->context, function, "");
    LLVMSetCurrentDebugLocation2(im->builder, NULL);
    LLVMPositionBuilderAtEnd(im->builder, blocks[0]);
    LLVMBuildBr(im->builder, blocks[1]);
    LLVMPositionBuilderAtEnd(im->builder, blocks[1]);
    LLVMValueRef i = LLVMBuildPhi(im->builder, LLVMInt32TypeInContext(im->context), "");
    to.value = LLVMGetParam(function, 0);
    if (!LLVMIsAConstantInt(from.value)) from.value = LLVMGetParam(function, 1);
    move_leaves(im, element, advance_by(im, to, i, element->size), advance_by(im, from, i, element->size));
    LLVMValueRef next = LLVMBuildAdd(im->builder, i, index_of(im, 1), "");
    LLVMAddIncoming(i, (LLVMValueRef[]){index_of(im, 0), next}, blocks, 2);
    LLVMBuildCondBr(im->builder, LLVMBuildICmp(im->builder, LLVMIntULT, next, index_of(im, count), ""),
                    blocks[1], blocks[2]);
    LLVMPositionBuilderAtEnd(im->builder, blocks[2]);
    LLVMBuildRetVoid(im->builder);
}

static bl_c_layout repeat(bl_importer *im, const bl_c_layout *element, uint64_t size) {
    bl_c_layout all = {.size = size};
    for (uint64_t at = 0; at < size; at += element->size)
        for (uint32_t i = 0; i < element->leaves.count; i++) {
            bl_c_leaf leaf = element->leaves.items[i];
            leaf.offset += at;
            bl_c_add_leaf(im, &all, leaf);
        }
    if (size % element->size) bl_c_fill_gaps(im, &all, size - size % element->size, size);
    return all;
}

static void split_move(bl_importer *im, const bl_c_map *variables, LLVMValueRef call, uint64_t size) {
    pointer to = argument(call, 0), from = argument(call, 1);
    bl_c_layout element = element_at(im, variables, to.value, size), other = {0};
    if (!LLVMIsAMemSetInst(call)) other = element_at(im, variables, from.value, size);
    int best = rank(im, &element, to);
    if (rank(im, &other, from) > best) element = other;
    else if (best == 0)
        bl_c_refuse(im, "the type of the memory that is copied or filled here is unknown; "
                        "reach it through a pointer variable of that type");
    uint64_t count = size / element.size;
    bool can_loop = count > 1 && size % element.size == 0 && !LLVMIsAMemMoveInst(call);
    if (can_loop && count * element.leaves.count > MAX_UNROLLED) {
        move_in_loop(im, call, &element, count);
    } else {
        bl_c_layout all = repeat(im, &element, size);
        move_leaves(im, &all, to, from);
    }
}

static void split_intrinsic(bl_importer *im, const bl_c_map *variables, LLVMValueRef call) {
    bl_c_build_before(im, call);
    LLVMValueRef size = LLVMIsAConstantInt(LLVMGetOperand(call, 2));
    if (!size) bl_c_refuse(im, "memcpy, memmove and memset need a constant size; write a loop");
    if (LLVMConstIntGetZExtValue(size) > INT32_MAX) bl_c_refuse(im, "a pointer cannot reach past 2 GiB");
    if (!LLVMIsNull(size)) split_move(im, variables, call, LLVMConstIntGetZExtValue(size));
    LLVMInstructionEraseFromParent(call);
}

/* A variable has no value when its declaration is reached. Unless LLVM is told, it carries the old one round
 * any loop that the variable is in. Long arrays stay in memory, where this would only cost time. */
static void forget(bl_importer *im, LLVMValueRef variable, LLVMValueRef before) {
    LLVMTypeRef type = LLVMGetAllocatedType(variable);
    if (bl_c_size_of(im, type) > BL_C_MAX_LEAVES || !LLVMIsAConstantInt(LLVMGetOperand(variable, 0))) return;
    bl_c_build_before(im, before);
    bl_c_layout layout = bl_c_layout_of(im, type, UINT64_MAX);
    if (layout.has_union || layout.longest_array > MAX_FORGOTTEN_ARRAY) return;
    store(im, LLVMGetUndef(type), (pointer){variable, LLVMGetAlignment(variable)});
}

void bl_c_split_accesses(bl_importer *im, LLVMValueRef function) {
    bl_c_values all = bl_c_instructions(im, function);
    bl_c_map variables = {0};
    bl_c_visit(im, function);
    for (uint32_t i = 0; i < all.count; i++) {
        LLVMValueRef inst = all.items[i], storage = bl_c_declared_storage(inst);
        if (LLVMIsAAllocaInst(inst)) forget(im, inst, LLVMGetNextInstruction(inst));
        if (storage) bl_c_note_variable(im, &variables, inst);
        /* In the first block the declarations of parameters follow their values. */
        if (storage && LLVMGetInstructionParent(inst) != LLVMGetEntryBasicBlock(function))
            forget(im, storage, inst);
    }
    /* Backwards, so that each instruction finds its operands as clang wrote them. */
    for (uint32_t i = all.count; i-- > 0;) {
        LLVMValueRef inst = all.items[i];
        if (LLVMIsALoadInst(inst) || LLVMIsAStoreInst(inst)) split_access(im, inst);
        else if (LLVMIsAMemIntrinsic(inst)) split_intrinsic(im, &variables, inst);
        else if (LLVMIsADbgInfoIntrinsic(inst)) LLVMInstructionEraseFromParent(inst);
    }
}
