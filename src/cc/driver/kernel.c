/* `--kernel`: what cmake/Kernels.cmake does at build time, for the kernel C that users bring. */
#include "base/file.h"
#include "cc/driver/driver.h"
#include "cfront/import.h"
#include "ir/text.h"
#include "passes/passes.h"

static const char *compile_for_kernel(const cc_command *command) {
    const char *preprocessed = cc_temporary(".i"), *bitcode = cc_temporary(".bc");
    cc_words words = cc_clang();
    CC_ADD(words, CC_KERNEL_HOST_FLAGS, "-E", "-o", preprocessed);
    CC_EACH (a, command->arguments) CC_ADD(words, a->word, a->kind <= CC_DEPENDENCY_OPTION ? a->value : NULL);
    cc_run(words);
    words = cc_clang();
    CC_ADD(words, CC_KERNEL_FLAGS, "-w", "-emit-llvm", "-c", preprocessed, "-o", bitcode);
    cc_run(words);
    return bitcode;
}

void cc_import_kernel(const cc_command *command) {
    if (command->input_count != 1 || !command->output) cc_fail("--kernel takes one source, and -o");
    bl_text bitcode = cc_read(compile_for_kernel(command)), text = {0};
    bl_module module = {0};
    bl_must(bl_import(&module, bitcode.data, bitcode.size));
    CC_EACH (func, module.funcs) {
        if (!(*func)->body) continue;
        bl_optimise(*func);
        bl_must(bl_check_local_pointers(*func));
    }
    bl_module_print(&text, &module);
    bl_must(text.status);
    bl_must(bl_file_write(command->output, text.data, text.size));
}
