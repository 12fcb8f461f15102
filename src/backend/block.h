/* Laying out a program's block. */
#pragma once

#include "base/text.h"

#include <string.h>

enum { BL_NOTES_ALIGNMENT = 64 };

/* Appends bytes at a multiple of `alignment`, and gives their offset. */
static inline uint32_t bl_block_put(bl_text *block, const void *bytes, size_t size, size_t alignment) {
    while (block->size % alignment && block->status == BL_OK) bl_text_append(block, "", 1);
    uint32_t offset = block->size;
    if (size) bl_text_append(block, bytes, size);
    return offset;
}

static inline uint32_t bl_block_put_string(bl_text *block, const char *text) {
    return bl_block_put(block, text, strlen(text) + 1, 1);
}

static inline bl_status bl_block_check(const bl_text *block) {
    BL_TRY(block->status);
    return block->size > UINT32_MAX ? bl_fail(BL_UNSUPPORTED, "the program is larger than 4 GiB") : BL_OK;
}
