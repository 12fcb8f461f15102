/* LLVM's values as lists of the IR's scalars: their types, their bits and their places in memory. */
#include "cc/bridge/bridge.h"

static int64_t bits_of(LLVMTypeRef type) { return (int64_t)LLVMSizeOfTypeInBits(cc_importer.data, type); }

bool cc_is_odd(LLVMTypeRef scalar) {
    switch (LLVMGetTypeKind(scalar)) {
    case LLVMIntegerTypeKind:
        return bits_of(scalar) != 1 &&
               (bits_of(scalar) < 8 || bits_of(scalar) > 64 || __builtin_popcount(bits_of(scalar)) != 1);
    case LLVMBFloatTypeKind:
    case LLVMX86_FP80TypeKind:
    case LLVMFP128TypeKind:
    case LLVMX86_MMXTypeKind: return true;
    default: return false;
    }
}

bool cc_holds_odd(LLVMTypeRef type) {
    if (!bl_c_has_parts(type)) return cc_is_odd(type);
    for (uint64_t i = 0; i < bl_c_part_count(type); i++)
        if (cc_holds_odd(bl_c_part_type(type, i))) return true;
    return false;
}

bool cc_add_types(bl_importer *im, bl_c_types *types, LLVMTypeRef scalar) {
    if (bl_c_is_pointer(scalar)) BL_APPEND(im->arena, *types, BL_PTR);
    for (int64_t bit = 0; cc_is_odd(scalar) && bit < bits_of(scalar); bit += 64)
        BL_APPEND(im->arena, *types, BL_I64);
    return bl_c_is_pointer(scalar) || cc_is_odd(scalar);
}

static void add_leaves(cc_leaves *leaves, LLVMTypeRef type, int64_t offset) {
    if (!bl_c_has_parts(type) && type != LLVMVoidType()) CC_APPEND(*leaves, (cc_leaf){offset, type});
    for (uint64_t i = 0; bl_c_has_parts(type) && i < bl_c_part_count(type); i++)
        add_leaves(leaves, bl_c_part_type(type, i),
                   offset + (int64_t)bl_c_part_offset(&cc_importer, type, i));
}

cc_leaves cc_leaves_of(LLVMTypeRef type) {
    cc_leaves leaves = {0};
    add_leaves(&leaves, type, 0);
    return leaves;
}

/* --- Bits --- */

typedef BL_LIST(int64_t) widths;

static widths widths_of(LLVMTypeRef type) {
    widths all = {0};
    cc_leaves leaves = cc_leaves_of(type);
    CC_EACH (leaf, leaves)
        for (int64_t left = bits_of(leaf->type); left > 0; left -= 64) CC_APPEND(all, BL_MIN(left, 64));
    return all;
}

static bl_type int_like(bl_type type) {
    return type == BL_BOOL ? type : BL_I8 + __builtin_ctz(bl_type_size(type));
}

static bl_value bits_at(bl_builder *b, bl_values parts, widths sizes, int64_t start, int64_t width) {
    bl_value all = cc_i64(b, 0);
    bool overshoots = false;
    for (int64_t i = 0, at = -start; i < parts.count; at += sizes.items[i++]) {
        if (at >= width || at + sizes.items[i] <= 0) continue;
        bl_value part = bl_cast(b, BL_OP_bitcast, int_like(parts.items[i]->type), parts.items[i]);
        part = bl_cast(b, BL_OP_uconvert, BL_I64, part);
        all = BL_OP(b, or, all,
                    at < 0 ? BL_OP(b, lshr, part, cc_i64(b, -at)) : BL_OP(b, shl, part, cc_i64(b, at)));
        overshoots |= at + sizes.items[i] > width;
    }
    return overshoots && width > 0 && width < 64 ? BL_OP(b, and, all, cc_i64(b, (1ULL << width) - 1)) : all;
}

static bl_values take_bits(bl_builder *b, bl_values parts, widths sizes, int64_t start, bl_c_types types,
                           widths wanted) {
    bl_values results = {0};
    for (uint32_t i = 0; i < types.count && i < wanted.count; start += wanted.items[i++]) {
        bl_value bits = bits_at(b, parts, sizes, start, wanted.items[i]);
        bits = bl_cast(b, BL_OP_convert, int_like(types.items[i]), bits);
        CC_APPEND(results, bl_cast(b, BL_OP_bitcast, types.items[i], bits));
    }
    return results;
}

bl_values cc_regroup(bl_builder *b, bl_values scalars, LLVMTypeRef from, int64_t shift, LLVMTypeRef to) {
    return take_bits(b, scalars, widths_of(from), shift, cc_types_of(to), widths_of(to));
}

/* --- Memory --- */

typedef struct pieces {
    bl_c_types types;
    widths sizes;
} pieces;

/* A bool moves as a byte, and an odd integer as the fewest integers that fill its bytes. */
static pieces pieces_of(LLVMTypeRef scalar) {
    pieces p = {0};
    if (!cc_is_odd(scalar) && bits_of(scalar) > 1) return (pieces){cc_types_of(scalar), widths_of(scalar)};
    int64_t left = (bits_of(scalar) + 7) / 8;
    for (bl_type type = BL_I64; type >= BL_I8; type--)
        for (; left >= bl_type_size(type); left -= bl_type_size(type)) {
            CC_APPEND(p.types, type);
            CC_APPEND(p.sizes, bl_type_bits(type));
        }
    return p;
}

static bool moves_whole(LLVMTypeRef scalar) { return !cc_is_odd(scalar) && bits_of(scalar) > 1; }

bl_values cc_read_value(bl_builder *b, bl_value pointer, LLVMTypeRef type, uint32_t flags) {
    bl_values scalars = {0};
    cc_leaves leaves = cc_leaves_of(type);
    CC_EACH (leaf, leaves) {
        pieces p = pieces_of(leaf->type);
        bl_values read = {0};
        for (int64_t i = 0, at = leaf->offset; i < p.types.count; at += bl_type_size(p.types.items[i++]))
            CC_APPEND(read, bl_load(b, p.types.items[i], bl_raw(b, cc_offset(b, pointer, at), flags),
                                    bl_i32(b, 0)));
        if (!moves_whole(leaf->type))
            read = take_bits(b, read, p.sizes, 0, cc_types_of(leaf->type), widths_of(leaf->type));
        CC_EACH (v, read) CC_APPEND(scalars, *v);
    }
    return scalars;
}

void cc_write_value(bl_builder *b, bl_value pointer, LLVMTypeRef type, bl_values scalars, uint32_t flags) {
    cc_leaves leaves = cc_leaves_of(type);
    CC_EACH (leaf, leaves) {
        pieces p = pieces_of(leaf->type);
        bl_values written = bl_values_at(scalars.items, widths_of(leaf->type).count);
        scalars.items += written.count;
        if (!moves_whole(leaf->type))
            written = take_bits(b, written, widths_of(leaf->type), 0, p.types, p.sizes);
        for (int64_t i = 0, at = leaf->offset; i < written.count; at += bl_type_size(p.types.items[i++]))
            bl_write(b, BL_OP_store, bl_raw(b, cc_offset(b, pointer, at), flags), bl_i32(b, 0),
                     written.items[i]);
    }
}
