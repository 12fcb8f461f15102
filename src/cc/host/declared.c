#include "cc/host/declared.h"

#include <llvm-c/DebugInfo.h>

/* The C API has no accessors for these operands of debug nodes. */
enum { BASE_TYPE = 3, ELEMENTS = 4, VTABLE_HOLDER = 5, VARIABLE_TYPE = 3, FUNCTION_TYPE = 4, SIGNATURE = 3 };
enum {
    TAG_ARRAY = 0x01,
    TAG_CLASS = 0x02,
    TAG_MEMBER = 0x0d,
    TAG_POINTER = 0x0f,
    TAG_REFERENCE = 0x10,
    TAG_STRUCT = 0x13,
    TAG_UNION = 0x17,
    TAG_INHERITANCE = 0x1c,
    TAG_MEMBER_POINTER = 0x1f,
    TAG_BASE = 0x24,
    TAG_RVALUE_REFERENCE = 0x42,
};
enum { MAX_MEMBERS = 1 << 16 };

static bool is_pointer(uint16_t tag) {
    return tag == TAG_POINTER || tag == TAG_REFERENCE || tag == TAG_RVALUE_REFERENCE;
}

/* Looks through typedefs, qualifiers and enums. */
static LLVMMetadataRef underlying(LLVMMetadataRef type) {
    while (type && LLVMGetMetadataKind(type) != LLVMDISubroutineTypeMetadataKind) {
        uint16_t tag = LLVMGetDINodeTag(type);
        if (is_pointer(tag) || tag == TAG_ARRAY || tag == TAG_CLASS || tag == TAG_STRUCT ||
            tag == TAG_UNION || tag == TAG_BASE || tag == TAG_MEMBER_POINTER)
            return type;
        type = cc_node_operand(type, BASE_TYPE);
    }
    return NULL;
}

static int64_t size_of(LLVMMetadataRef type) { return type ? (int64_t)LLVMDITypeGetSizeInBits(type) / 8 : 0; }

static void add_member(cc_declared *d, cc_member member) {
    if (d->members.count < MAX_MEMBERS) CC_APPEND(d->members, member);
    else d->is_whole = false;
}

static void add_number(cc_declared *d, LLVMMetadataRef type, int64_t offset) {
    size_t length = 0;
    const char *chars = LLVMDITypeGetName(type, &length),
               *name = CC_FORMAT("%.*s", (int)length, length ? chars : "");
    int64_t size = size_of(type), parts = cc_equal(name, "complex") ? 2 : 1;
    if ((parts == 2 || cc_is_among(name, "float double")) && size / parts <= 8) {
        for (int64_t i = 0; i < parts; i++)
            add_member(d, (cc_member){.offset = offset + i * size / parts,
                                      .type = size / parts == 4 ? BL_F32 : BL_F64});
        return;
    }
    d->has_integers = true;
    if (parts == 2 || cc_equal(name, "long double")) d->is_whole = false;
}

static void add_type(cc_declared *d, LLVMMetadataRef type, int64_t offset);

static void add_array(cc_declared *d, LLVMMetadataRef type, int64_t offset) {
    LLVMMetadataRef element = underlying(cc_node_operand(type, BASE_TYPE));
    d->may_repeat &= size_of(type) > 0;
    for (int64_t at = 0; size_of(element) && at < size_of(type); at += size_of(element)) {
        uint32_t before = d->members.count;
        add_type(d, element, offset + at);
        if (d->members.count == before) break;
    }
}

static void add_fields(cc_declared *d, LLVMMetadataRef type, int64_t offset) {
    LLVMMetadataRef fields = cc_node_operand(type, ELEMENTS);
    d->may_repeat &= !cc_node_operand(type, VTABLE_HOLDER);
    for (uint32_t i = 0; i < cc_node_count(fields); i++) {
        LLVMMetadataRef field = cc_node_operand(fields, i);
        uint16_t tag = LLVMGetDINodeTag(field);
        if (tag != TAG_MEMBER && tag != TAG_INHERITANCE) continue;
        LLVMDIFlags flags = LLVMDITypeGetFlags(field);
        if (flags & LLVMDIFlagVirtual) d->is_whole = false;
        else if (!(flags & LLVMDIFlagStaticMember))
            add_type(d, cc_node_operand(field, BASE_TYPE),
                     offset + (int64_t)LLVMDITypeGetOffsetInBits(field) / 8);
    }
}

static void add_type(cc_declared *d, LLVMMetadataRef type, int64_t offset) {
    type = underlying(type);
    uint16_t tag = type ? LLVMGetDINodeTag(type) : 0;
    if (is_pointer(tag)) add_member(d, (cc_member){offset, BL_PTR, cc_node_operand(type, BASE_TYPE)});
    else if (tag == TAG_BASE) add_number(d, type, offset);
    else if (tag == TAG_ARRAY) add_array(d, type, offset);
    else if (tag == TAG_STRUCT || tag == TAG_CLASS) add_fields(d, type, offset);
    else d->has_integers = true, d->is_whole &= tag != TAG_UNION;
}

const cc_declared *cc_declared_as(LLVMMetadataRef type) {
    static bl_c_map known;
    if (!(type = underlying(type))) return NULL;
    cc_declared *d = bl_c_get(&known, type);
    if (d) return d;
    d = CC_NEW(cc_declared, 1);
    *d = (cc_declared){.size = size_of(type), .is_whole = true, .may_repeat = size_of(type) > 0};
    add_type(d, type, 0);
    CC_PUT(known, type, d);
    return d;
}

const cc_declared *cc_declared_pointee(const cc_declared *holder, int64_t offset) {
    if (!holder) return NULL;
    if (holder->may_repeat) offset = (offset % holder->size + holder->size) % holder->size;
    CC_EACH (member, holder->members)
        if (member->offset == offset) return cc_declared_as(member->pointee);
    return NULL;
}

/* --- Parameters, each of which the front end first stores in its variable --- */

static bl_c_address home_of(LLVMValueRef param) {
    LLVMModuleRef module = LLVMGetGlobalParent(LLVMGetParamParent(param));
    bl_importer im = {.arena = &cc_arena, .data = LLVMGetModuleDataLayout(module)};
    bl_c_values users = cc_users(param);
    CC_EACH (user, users)
        if (LLVMIsAStoreInst(*user) && LLVMGetOperand(*user, 0) == param)
            return bl_c_trace_pointer(&im, LLVMGetOperand(*user, 1));
    return (bl_c_address){0};
}

static const cc_declared *variable_at(LLVMValueRef function, LLVMValueRef storage) {
    bl_c_values all = cc_instructions(function);
    CC_EACH (inst, all) {
        if (!LLVMIsADbgDeclareInst(*inst)) continue;
        if (cc_node_value(LLVMValueAsMetadata(LLVMGetOperand(*inst, 0)), 0) == storage)
            return cc_declared_as(
                cc_node_operand(LLVMValueAsMetadata(LLVMGetOperand(*inst, 1)), VARIABLE_TYPE));
    }
    return NULL;
}

const cc_declared *cc_parameter_pointee(LLVMValueRef param) {
    LLVMValueRef function = LLVMGetParamParent(param);
    if (param == LLVMGetFirstParam(function) && cc_attribute(function, 1, "sret")) {
        LLVMMetadataRef type = cc_node_operand(LLVMGetSubprogram(function), FUNCTION_TYPE);
        return cc_declared_as(cc_node_operand(cc_node_operand(type, SIGNATURE), 0));
    }
    const cc_declared *passed_in_memory = variable_at(function, param);
    if (passed_in_memory) return passed_in_memory;
    bl_c_address home = home_of(param);
    return home.base ? cc_declared_pointee(variable_at(function, home.base), (int64_t)home.constant) : NULL;
}

bool cc_continues_struct(LLVMValueRef param) {
    LLVMValueRef before = LLVMGetPreviousParam(param), home = home_of(param).base;
    return before && home && home == home_of(before).base;
}

bool cc_packs_float(LLVMValueRef param) {
    bl_c_address home = home_of(param);
    const cc_declared *d = home.base ? variable_at(LLVMGetParamParent(param), home.base) : NULL;
    if (!d || LLVMGetTypeKind(LLVMTypeOf(param)) != LLVMIntegerTypeKind) return false;
    CC_EACH (member, d->members)
        if (bl_is_float(member->type) && (uint64_t)member->offset - home.constant < sizeof(uint64_t))
            return true;
    return false;
}
