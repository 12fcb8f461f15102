#include "render/card/fixed.h"

#include "cfront/math_ir.h"
#include "ir/text.h"
#include "passes/passes.h"

#include <string.h>

typedef struct compiler {
    const bl_fixed_kernels *kernels;
    bl_module module, math;
    bl_program *program;
} compiler;

static void compile(void *argument) {
    compiler *c = argument;
    const bl_fixed_kernels *kernels = c->kernels;
    bl_must(bl_module_parse(&c->module, "embedded IR", kernels->ir, strlen(kernels->ir)));
    bl_must(bl_module_parse(&c->math, "embedded IR", bl_math_ir, strlen(bl_math_ir)));
    bl_func **funcs = BL_NEW(&c->module.arena, bl_func *, kernels->count);
    for (size_t i = 0; i < kernels->count; i++) {
        funcs[i] = bl_module_find(&c->module, kernels->names[i]);
        bl_legalise(funcs[i], &c->math, false);
    }
    bl_must(bl_program_compile(&c->program, &bl_cuda_target, funcs, kernels->count, (bl_span){0}, NULL));
}

/* Of threads that meet here, the first to finish gives its program to all. */
bl_status bl_fixed_program(const bl_program **out, bl_fixed_kernels *kernels) {
    if ((*out = kernels->program)) return BL_OK;
    compiler c = {.kernels = kernels};
    bl_status status = bl_protect(compile, &c);
    bl_module_clear(&c.module), bl_module_clear(&c.math);
    BL_TRY(status);
    bl_program *none = NULL;
    if (!atomic_compare_exchange_strong(&kernels->program, &none, c.program)) bl_program_free(c.program);
    *out = kernels->program;
    return BL_OK;
}
