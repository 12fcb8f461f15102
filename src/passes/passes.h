/* The passes that replace a function's body with one that does the same. They throw on failure.
 * A run without faults keeps its every bit, but under `fuse` and `widen`; a run with faults stays safe. */
#pragma once

#include "ir/ir.h"

/* Inlines every call to a function that has a body. Recursion is BL_UNSUPPORTED. */
void bl_pass_inline(bl_func *func);

/* Folds, and unrolls the short loops whose length is constant. */
void bl_pass_fold(bl_func *func);

/* Turns the locals that are only accessed at constant indices into values. Says whether there were any. */
bool bl_pass_promote(bl_func *func);

/* Drops whatever no effect or result depends on. */
void bl_pass_dce(bl_func *func);

/* Joins neighbouring accesses into one, which is checked once and moved as a row. */
void bl_pass_coalesce(bl_func *func);

/* Forms fused multiply-adds. That changes how results are rounded. */
void bl_pass_fuse(bl_func *func);

/* Replaces MATH operations by their definitions in `math`, and drops `dual` and `detach`. */
void bl_pass_expand(bl_func *func, const bl_module *math);

/* A new function, with f64 for every f32 of a scalar one. Memory stays single, but for what is accumulated in
 * the buffers whose constant handles are in the set `double_sums`. */
bl_func *bl_widen(bl_module *module, const bl_func *func, uint64_t double_sums);

/* Fold, promote and dce, until no local is left to promote. */
void bl_optimise(bl_func *func);

/* Takes a scalar function, after any differentiation, to what the vectoriser and the back ends want. */
void bl_legalise(bl_func *func, const bl_module *math, bool fuse);

/* From a legalised kernel(element, parameters...), a new function (first, end, parameters...) that runs it
 * on those elements, `width` at a time. What lanes add to one place may be summed in another order. */
bl_func *bl_vectorise(bl_module *module, const char *name, const bl_func *kernel, uint32_t width);

/* The same in up to twice the code: whole vectors run without masks, and with the bounds checks
 * hoisted that can be. It is worth that if the kernel is mostly accesses. */
bl_func *bl_vectorise_twice(bl_module *module, const char *name, const bl_func *kernel, uint32_t width);
