/* The value of arithmetic on bits, shared by the folder and the interpreter so that they agree. */
#pragma once

#include "ir/ir.h"

/* For an arithmetic row of ops.def or a conversion. `from` is the operands' type and `to` the result's. */
uint64_t bl_eval(bl_op op, bl_type to, bl_type from, const uint64_t args[3]);

uint64_t bl_bits_of_double(bl_type type, double value);
double bl_double_of_bits(bl_type type, uint64_t bits);

static inline uint64_t bl_all_ones(bl_type type) { return UINT64_MAX >> (64 - bl_type_bits(type)); }

static inline int64_t bl_signed_of_bits(bl_type type, uint64_t bits) {
    uint32_t spare = 64 - bl_type_bits(type);
    return (int64_t)(bits << spare) >> spare;
}
