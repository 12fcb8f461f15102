/* Elementwise operations that go on the tape. Their derivatives are the partials of ops.def. */
#pragma once

#include "array/handle.h"

/* A FLOAT or MATH row, or select. */
bl_taped bl_record(bl_maker *m, bl_op op, bl_taped operands[3]);
#define BL_RECORD(m, name, ...) bl_record(m, BL_OP_##name, (bl_taped[3]){__VA_ARGS__})

/* From one type of float to another. */
bl_taped bl_record_convert(bl_maker *m, bl_type type, bl_taped x);

/* Gives `value` the derivative of `from`, which may be NULL, converted and repeated to fit. */
bl_taped bl_record_copy(bl_maker *m, bl_node *from, bl_term *value, uint64_t trace);

/* Gives `value`, if an operand is attached, a derivative that is refused. */
bl_taped bl_record_refusal(bl_maker *m, bl_term *value, const bl_taped *operands, uint32_t count,
                           uint64_t trace, const char *cause);

static inline bool bl_any_attached(const bl_taped *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (values[i].node) return true;
    return false;
}
