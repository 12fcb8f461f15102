/* The elementwise operations on integers and bools, in terms of ops.def. */
#pragma once

#include "array/handle.h"

bl_term *bl_make_integer_op(bl_maker *m, bl_array_op op, bl_array_type type, bl_term *a, bl_term *b,
                            bl_term *c);
