/* What the printer shares with the parser and the verifier. */
#pragma once

#include "ir/ir.h"

/* By the number of the flag's bit. */
static const char *const bl_flag_names[] = {"read_only", "private", "unset", "contiguous",
                                            "packed",    "stable",  "typed", "shadow"};

static inline bool bl_is_name_char(char c) {
    return (unsigned)((c | 0x20) - 'a') < 26 || (unsigned)(c - '0') < 10 || c == '_' || c == '.';
}

static inline bool bl_uses_tape(bl_op op) { return op == BL_OP_push || op == BL_OP_pop; }
static inline bool bl_counts_bytes(bl_op op) { return op == BL_OP_local || op == BL_OP_size; }

/* Appends the instruction's first line as it stands in the text of `func`, which need not be valid. */
void bl_inst_print(bl_text *out, const bl_func *func, const bl_inst *inst);
