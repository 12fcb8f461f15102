#include "support.h"

#include "base/file.h"
#include "cfront/import.h"
#include "ir/verify.h"

#include <stdio.h>
#include <string.h>

bl_status import_kernel(bl_module *module, const char *name) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s.bc", BITCODE_FOLDER, name);
    bl_text bitcode = {0};
    bl_status status = bl_file_read(&bitcode, path);
    if (status == BL_OK) status = bl_import(module, bitcode.data, bitcode.size);
    bl_text_clear(&bitcode);
    for (uint32_t i = 0; status == BL_OK && i < module->funcs.count; i++)
        if (module->funcs.items[i]->body) status = bl_func_verify(module->funcs.items[i], "the importer");
    return status;
}

bl_func *defined(const bl_module *module, const char *name) {
    bl_func *func = bl_module_find(module, name);
    if (!func || !func->body) FAIL("%s is not defined", name);
    return func;
}

uint64_t bits_of(float x) {
    uint32_t bits = 0;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

bl_status run(uint64_t *results, const bl_func *func, const uint64_t *args, const bl_span *buffers,
              uint32_t count) {
    bl_span table[8] = {0};
    CHECK(count < BL_COUNT(table));
    for (uint32_t i = 0; i < count; i++) table[i + 1] = buffers[i];
    bl_launch launch = {.buffers = table, .buffer_count = count + 1};
    bl_status status = bl_interpret(results, func, args, &launch);
    if (status == BL_OK) status = bl_launch_check(&launch);
    bl_launch_clear(&launch);
    return status;
}
