/* Where the scalars of a C object lie. */
#pragma once

#include "cfront/importer.h"

enum { BL_C_MAX_LEAVES = 4096 };

typedef struct bl_c_leaf {
    uint64_t offset;
    LLVMTypeRef type;
    LLVMMetadataRef pointee; /* of a pointer, where debug information tells */
} bl_c_leaf;

typedef struct bl_c_layout {
    BL_LIST(bl_c_leaf) leaves; /* in order, and never overlapping */
    uint64_t size;
    bool has_union;
    bool hides_members; /* a union has members where its LLVM type has padding */
    uint64_t longest_array;
} bl_c_layout;

/* Of the object's first `limit` bytes. All the bytes of a union are covered. */
bl_c_layout bl_c_layout_of(bl_importer *im, LLVMTypeRef type, uint64_t limit);

/* Ignores a leaf that starts before the end of the last. */
void bl_c_add_leaf(bl_importer *im, bl_c_layout *layout, bl_c_leaf leaf);

/* Covers the gaps between `start` and `end`, and drops what reaches past `end`. */
void bl_c_fill_gaps(bl_importer *im, bl_c_layout *layout, uint64_t start, uint64_t end);

static inline uint64_t bl_c_size_of(const bl_importer *im, LLVMTypeRef type) {
    return LLVMABISizeOfType(im->data, type);
}

static inline bool bl_c_is_pointer(LLVMTypeRef type) { return LLVMGetTypeKind(type) == LLVMPointerTypeKind; }

/* Structs, arrays and vectors have parts. */
bool bl_c_has_parts(LLVMTypeRef type);
uint64_t bl_c_part_count(LLVMTypeRef type);
LLVMTypeRef bl_c_part_type(LLVMTypeRef type, uint64_t index);
uint64_t bl_c_part_offset(const bl_importer *im, LLVMTypeRef type, uint64_t index);

/* A getelementptr adds `constant` and each index times its stride to its operand, and points at a `type`. */
typedef struct bl_c_term {
    LLVMValueRef index;
    uint64_t stride;
} bl_c_term;

typedef struct bl_c_address {
    LLVMValueRef base;
    LLVMTypeRef type;
    uint64_t constant;
    BL_LIST(bl_c_term) terms;
} bl_c_address;

bl_c_address bl_c_read_gep(bl_importer *im, LLVMValueRef gep);

/* The sum of a whole chain of them, which may be empty. */
bl_c_address bl_c_trace_pointer(bl_importer *im, LLVMValueRef pointer);

/* Builds the address of a leaf. */
LLVMValueRef bl_c_build_offset(bl_importer *im, LLVMValueRef pointer, uint64_t offset);
