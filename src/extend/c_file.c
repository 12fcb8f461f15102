/* A file of kernel C, whose functions become routines when they are first called. */
#include "array/function.h"
#include "base/memory.h"
#include "extend/workshop.h"
#include "ir/text.h"

#include <backlight/extend.h>

typedef struct c_function {
    const bl_func *func;
    bl_routine *routine;
} c_function;

struct bl_c_file {
    bl_module module;
    c_function *functions;
    size_t count;
};

static bl_status read_functions(bl_c_file *file, const char *path, const bl_text *ir) {
    BL_TRY(bl_module_parse(&file->module, path, ir->size ? ir->data : "", ir->size));
    file->functions = BL_ALLOC(c_function, file->module.funcs.count);
    if (!file->functions) return BL_NO_MEMORY;
    for (uint32_t i = 0; i < file->module.funcs.count; i++)
        if (file->module.funcs.items[i]->body)
            file->functions[file->count++].func = file->module.funcs.items[i];
    return BL_OK;
}

bl_status bl_c_file_load(bl_c_file **out, const char *path) {
    bl_c_file *file = *out = BL_ALLOC(bl_c_file, 1);
    if (!file) return BL_NO_MEMORY;
    bl_workshop shop;
    bl_text ir = {0};
    bl_status status = bl_workshop_open(&shop);
    if (status == BL_OK) status = bl_workshop_import(&ir, &shop, path);
    if (status == BL_OK) status = read_functions(file, path, &ir);
    bl_text_clear(&ir);
    bl_workshop_close(&shop);
    if (status == BL_OK) return BL_OK;
    bl_c_file_release(file);
    *out = NULL;
    return status;
}

void bl_c_file_release(bl_c_file *file) {
    if (!file) return;
    for (size_t i = 0; i < file->count; i++) bl_routine_release(file->functions[i].routine);
    bl_free(file->functions);
    bl_module_clear(&file->module);
    bl_free(file);
}

const char *bl_c_file_function(size_t *result_count, const bl_c_file *file, size_t function) {
    const bl_func *func = function < file->count ? file->functions[function].func : NULL;
    *result_count = func ? func->signature.result_count : 0;
    return func ? func->name : NULL;
}

bl_status bl_c_file_call(bl_array **out, bl_c_file *file, size_t function, bl_array **args, size_t count) {
    if (function >= file->count) return bl_fail(BL_INVALID, "the file has no function %zu", function);
    c_function *f = &file->functions[function];
    bl_graph_lock();
    bl_status status = f->routine ? BL_OK : bl_routine_of_c(&f->routine, f->func);
    bl_graph_unlock();
    return status == BL_OK ? bl_routine_call_c(out, f->routine, args, count) : status;
}
