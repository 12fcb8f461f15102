/* Makes kernels of built-in functions, and keeps them. */
#include "array/launch/helper.h"

#include "array/graph/term.h"
#include "array/launch/kernel.h"

#include <string.h>

enum { MOST_HELPERS = 8 };

static struct helper {
    const char *name;
    bl_routine *routine;
} helpers[MOST_HELPERS];

void bl_helpers_forget(void) {
    for (struct helper *h = helpers; h < helpers + MOST_HELPERS; h++) {
        bl_routine_release(h->routine);
        *h = (struct helper){0};
    }
}

/* In kernel C each `mem` is followed by its offset, which here is zero. */
static bl_signature signature_for(bl_arena *arena, bl_signature inner) {
    bl_type *types = BL_NEW(arena, bl_type, BL_COORDINATES + inner.param_count);
    uint32_t count = 0;
    while (count < BL_COORDINATES) types[count++] = BL_I32;
    for (uint32_t i = 1; i < inner.param_count; i++)
        if (inner.params[i - 1] != BL_MEM) types[count++] = inner.params[i];
    return (bl_signature){types, NULL, count, 0};
}

static bl_func *build(bl_module *module, void *name) {
    const bl_func *inner = bl_builtin_named(name);
    if (!inner) bl_throw(BL_INTERNAL, "%s is not defined", (const char *)name);
    bl_signature signature = inner->signature;
    bl_builder b;
    bl_value *params = bl_begin(&b, bl_func_new(module, "thread", signature_for(&module->arena, signature)));
    bl_value *args = BL_NEW(b.scratch, bl_value, signature.param_count), *next = params + BL_COORDINATES;
    args[0] = params[0];
    for (uint32_t i = 1; i < signature.param_count; i++)
        args[i] = signature.params[i - 1] == BL_MEM ? bl_i32(&b, 0) : *next++;
    bl_finish(&b, bl_inline(&b, inner, bl_values_at(args, signature.param_count), NULL, NULL));
    return bl_link_function(module, "kernel", b.func, 0);
}

static bl_status find(bl_routine **out, const char *name) {
    BL_LOCKED;
    struct helper *h = helpers;
    while (h < helpers + MOST_HELPERS && h->name && strcmp(h->name, name) != 0) h++;
    if (h == helpers + MOST_HELPERS) return bl_fail(BL_INTERNAL, "there are too many helper kernels");
    if (!h->name) BL_TRY(bl_routine_new(&h->routine, build, (void *)name));
    h->name = name;
    *out = bl_routine_retain(h->routine);
    return BL_OK;
}

bl_status bl_helper_launch(const char *name, uint32_t threads, const bl_kernel_argument *arguments,
                           size_t count) {
    bl_ir_kernel kernel = {0};
    BL_TRY(find(&kernel.routine, name));
    bl_kernel_launch launch = {.extents = {threads, 1, 1, 1},
                               .arguments = arguments,
                               .argument_count = count,
                               .device = BL_DEVICE_CUDA};
    bl_status status = bl_ir_kernel_launch(&kernel, &launch);
    bl_routine_release(kernel.routine);
    return status;
}
