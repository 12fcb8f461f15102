/* Why a kernel is compiled: how its outline differs from those of the code that came before it. */
#pragma once

#include "base/text.h"

enum { BL_KEPT_OUTLINES = 128 };

/* An outline is lines of text. The first names the kernel, and each other is a trait of its structure. */
typedef struct bl_outlines {
    struct bl_kept_outline {
        bl_text text;
        uint64_t key_hash;
    } items[BL_KEPT_OUTLINES]; /* a ring */
    size_t count;              /* of all that were ever added */
} bl_outlines;

/* Writes the reason, and takes the outline, which it leaves empty. */
void bl_outlines_add(bl_text *reason, bl_outlines *outlines, bl_text *outline, uint64_t key_hash);
void bl_outlines_clear(bl_outlines *outlines);
