/* Between types. */
#include "backend/cuda/ptx/ptx.h"
#include "ir/eval.h"

#include <math.h>

px_name px_narrow(px_emitter *e, bl_type type, px_name x) {
    return bl_type_bits(type) < 32 ? px_make(e, PX_32, "and.b32 %s, %u", x, (uint32_t)bl_all_ones(type)) : x;
}

px_name px_sign_extend(px_emitter *e, bl_type type, px_name x) {
    return bl_type_bits(type) < 32 ? px_make(e, PX_32, "bfe.s32 %s, 0, %u", x, bl_type_bits(type)) : x;
}

px_name px_convert_float(px_emitter *e, bl_type to, bl_type from, px_name x) {
    if (from == BL_F16) x = px_make(e, PX_16, "cvt.u16.u32 %s", x);
    px_class class = to == BL_F16 ? PX_16 : px_class_of(to);
    x = px_make(e, class, "cvt%s.%s.%s %s", to < from ? ".rn" : "", bl_type_name(to), bl_type_name(from), x);
    return to == BL_F16 ? px_make(e, PX_32, "cvt.u32.u16 %s", x) : x;
}

/* PTX saturates, and ops.def has one value for all that does not fit. */
static px_name int_of_float(px_emitter *e, bl_type to, bl_type from, bool is_signed, px_name x) {
    const char *real = bl_type_name(from);
    px_name end = px_real(e, from, ldexp(1, (int)bl_type_bits(to) - is_signed));
    px_name size = is_signed ? px_make(e, px_class_of(from), "abs.%s %s", real, x) : x;
    px_name fits = px_make(e, PX_PRED, "setp.lt.%s %s, %s", real, size, end);
    if (!is_signed)
        fits = px_make(e, PX_PRED, "setp.gt.and.%s %s, %s, %s", real, x, px_real(e, from, -1), fits);
    px_name whole = px_make(e, px_class_of(to), "cvt.rzi.%s.%s %s", px_typed(to, is_signed), real, x);
    px_name other = px_number(e, is_signed ? bl_all_ones(to) / 2 + 1 : bl_all_ones(to));
    whole = px_narrow(e, to, whole);
    return px_make(e, px_class_of(to), "selp.%s %s, %s, %s", px_untyped(to), whole, other, fits);
}

static px_name from_int(px_emitter *e, bl_type to, bl_type from, bool is_signed, px_name x) {
    if (from == BL_BOOL) x = px_make(e, PX_32, "selp.b32 %d, 0, %s", is_signed ? -1 : 1, x);
    else if (is_signed && to > from) x = px_sign_extend(e, from, x);
    const char *source = px_typed(from, is_signed);
    if (bl_is_float(to)) return px_make(e, px_class_of(to), "cvt.rn.%s.%s %s", bl_type_name(to), source, x);
    if (to == BL_I64) return px_make(e, PX_64, "cvt.%s.%s %s", px_typed(to, is_signed), source, x);
    if (from == BL_I64) x = px_make(e, PX_32, "cvt.u32.u64 %s", x);
    x = px_narrow(e, to, x);
    return to == BL_BOOL ? px_make(e, PX_PRED, "setp.ne.u32 %s, 0", x) : x;
}

px_name px_conversion(px_emitter *e, const bl_inst *inst) {
    bl_value v = inst->args[0];
    bl_type from = v->type, to = inst->results[0]->type;
    bool is_signed = inst->op == BL_OP_convert;
    if (inst->op == BL_OP_bitcast)
        return v->region ? px_value(e, v)
                         : px_make(e, px_class_of(to), "mov.%s %s", px_untyped(to), px_bits(e, v));
    if (!bl_is_float(from)) return from_int(e, to, from, is_signed, px_value(e, v));
    if (bl_is_float(to)) return px_convert_float(e, to, from, px_value(e, v));
    return int_of_float(e, to, from, is_signed, px_value(e, v));
}
