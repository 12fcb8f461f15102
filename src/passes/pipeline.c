#include "passes/passes.h"

void bl_optimise(bl_func *func) {
    do {
        bl_pass_fold(func);
        bl_pass_dce(func);
    } while (bl_pass_promote(func));
}

void bl_legalise(bl_func *func, const bl_module *math, bool fuse) {
    bl_pass_inline(func);
    bl_optimise(func);
    if (fuse) bl_pass_fuse(func);
    bl_pass_expand(func, math);
    bl_optimise(func);
    bl_pass_coalesce(func);
    bl_pass_dce(func);
}
