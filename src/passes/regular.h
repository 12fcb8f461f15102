/* Kernels whose neighbouring elements do the same to neighbouring places, as stencils and sums over pairs do.
 * Each function takes a scalar kernel(element, parameters...), and throws on failure. */
#pragma once

#include "ir/build.h"

/* How many of the machine's vectors are best run side by side: 1, 2 or 4. */
uint32_t bl_vectors_for(bl_arena *arena, const bl_func *kernel);

/* Whether it can be vectorised with a mask that is always on: each access still happens as often. */
bool bl_is_straight(const bl_func *kernel);

/* A guard is a bounds check outside any branch, which holds for a whole range of elements if it holds at both
 * ends. This is an optimised copy that takes all guards to hold. */
bl_func *bl_without_guards(bl_module *module, const bl_func *kernel);

/* Whether they do from `first` to `last`. `params` are the kernel's other parameters. */
bl_value bl_guards_hold(bl_builder *b, const bl_func *kernel, bl_value first, bl_value last,
                        const bl_value *params);
