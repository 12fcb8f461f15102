/* The functions of library/library.h, as calls of routines. */
#pragma once

#include "array/handle.h"

bl_taped bl_record_special(bl_maker *m, const char *name, bl_type type, bl_taped *operands, uint32_t count);

/* Frees the routines, which are made again when needed. */
void bl_special_forget(void);
