/* From a source to an object: clang's front end, our changes to its bitcode, and clang's back end. */
#include "cc/driver/driver.h"
#include "cc/host/unit.h"

#include <limits.h>
#include <llvm-c/DebugInfo.h>
#include <unistd.h>
#include <xxhash.h>

void cc_add_conventions(cc_words *words) {
    char self[PATH_MAX] = {0};
    if (readlink("/proc/self/exe", self, sizeof self - 1) > 0) {
        *strrchr(self, '/') = '\0';
        CC_ADD(*words, "-idirafter", CC_FORMAT("%s/../include", self));
        CC_ADD(*words, "-idirafter", CC_FORMAT("%s/../backlight/include", self)); /* from the wheel */
    }
    CC_ADD(*words, "-Qunused-arguments", "-Denzyme_inactive=annotate(\"enzyme_inactive\")",
           "-Denzyme_function_like(name)=annotate(\"enzyme_function_like=\" name)");
}

/* clang would name the list of dependencies and its target after our temporary file. */
static void add_dependency_options(cc_words *words, const cc_command *command, const char *object) {
    cc_add_options(words, command, CC_DEPENDENCY_OPTION);
    if (!cc_has_option(command, "-MD -MMD -Wp,-M*")) return;
    const char *target = command->compiles_only ? object : command->output ? command->output : "a.out";
    const char *dot = strrchr(target, '.');
    int stem = dot && !strchr(dot, '/') ? (int)(dot - target) : (int)strlen(target);
    if (!cc_has_option(command, "-MF* -Wp,-M*")) CC_ADD(*words, "-MF", CC_FORMAT("%.*s.d", stem, target));
    if (!cc_has_option(command, "-MT* -MQ*")) CC_ADD(*words, "-MQ", target);
}

/* The front end always works as if it were optimising, so that derivatives start from the same bitcode at any
 * level. Debug information gives them lines and declared types, and type tests the classes of virtual calls.
 */
static cc_words front_end(const cc_command *command, const cc_argument *input, const char *object) {
    cc_words words = cc_clang();
    cc_add_options(&words, command, CC_OPTION);
    add_dependency_options(&words, command, object);
    cc_add_conventions(&words);
    if (!command->optimises) CC_ADD(words, "-O2");
    CC_ADD(words, "-c", "-x", input->value, input->word);
    return words;
}

static bool is_cxx(const cc_argument *input) {
    if (!cc_equal(input->value, "none")) return cc_is_among(input->value, "c++*");
    return !cc_is_among(strrchr(input->word, '.'), ".c .i");
}

void cc_compile(const cc_command *command, const cc_argument *input, const char *object, const char *label) {
    cc_words words = front_end(command, input, object);
    if (input->kind != CC_SOURCE) {
        CC_ADD(words, "-o", object);
        cc_run(words);
        return;
    }
    const char *plain = cc_temporary(".bc"), *embedded = cc_temporary(".bc"), *native = cc_temporary(".bc");
    CC_ADD(words, "-emit-llvm", "-o", plain, "-Xclang", "-disable-llvm-passes", "-g2", "-fstandalone-debug",
           "-Xclang", "-fwhole-program-vtables", "-Xclang", "-flto-unit");
    cc_run(words);

    bl_text bitcode = cc_read(plain);
    LLVMModuleRef module = cc_load(bitcode.data, bitcode.size);
    uint64_t hash = XXH3_64bits_withSeed(bitcode.data, bitcode.size, XXH3_64bits(label, strlen(label)));
    const char *prefix = CC_FORMAT(CC_PREFIX "%016llx.", (unsigned long long)hash);
    bool has_requests = cc_name_requests(module, prefix);
    cc_share_symbols(module, prefix);
    cc_save(module, embedded);

    cc_make_native(module);
    if (!command->debugs) LLVMStripModuleDebugInfo(module);
    const char *record =
        cc_record_assembly(embedded, is_cxx(input) * CC_IS_CXX | has_requests * CC_HAS_REQUESTS);
    LLVMAppendModuleInlineAsm(module, record, strlen(record));
    cc_save(module, native);
    LLVMDisposeModule(module);
    bl_text_clear(&bitcode);

    words = cc_clang();
    cc_add_options(&words, command, CC_OPTION);
    CC_ADD(words, "-Qunused-arguments", "-c", native, "-o", object);
    cc_run(words);
}
