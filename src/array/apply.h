/* Calling a routine that was not traced, and putting that on the tape. */
#pragma once

#include "array/handle.h"

/* An array's value as an argument of that type. */
bl_taped bl_take_as(bl_maker *m, const bl_array *array, bl_type type);

/* The signed one, where there are two. */
bl_array_type bl_array_type_for(bl_type type);

/* `operands` has one for each parameter. Memory that is written is replaced there by what the call leaves. */
void bl_apply_routine(bl_maker *m, bl_taped *results, bl_routine *routine, bl_taped *operands);
