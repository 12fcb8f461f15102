/* Links twice: first to learn which objects make up the program, and then with one more that holds their
 * derivatives. */
#include "base/file.h"
#include "cc/derive.h"
#include "cc/driver/driver.h"
#include "cc/host/module.h"

static cc_words inputs_and_options(const cc_command *command) {
    cc_words words = {0};
    CC_EACH (a, command->arguments) {
        if (a->kind == CC_OPTION) CC_ADD(words, a->word, a->value);
        if (a->kind == CC_OTHER_INPUT) CC_ADD(words, "-x", a->value, a->word, "-x", "none");
        if (a->kind != CC_SOURCE) continue;
        const char *object = cc_temporary(".o");
        cc_compile(command, a, object, CC_FORMAT("%u", words.count));
        CC_ADD(words, object);
    }
    CC_ADD(words, "-Qunused-arguments");
    return words;
}

static void add_all(cc_words *words, cc_words more) {
    CC_EACH (word, more) CC_APPEND(*words, *word);
}

/* If this link fails, so will the second, which says why. */
static cc_records find_records(cc_words given) {
    const char *trial = cc_temporary(".out");
    cc_words words = cc_clang();
    add_all(&words, given);
    CC_ADD(words, "-o", trial, "-Wl,--unresolved-symbols=ignore-all,--no-gc-sections,--noinhibit-exec");
    return cc_run_quietly(words) ? cc_read_records(trial) : (cc_records){0};
}

static const char *compile_derivatives(cc_records records) {
    LLVMModuleRef program = NULL;
    CC_EACH (record, records) program = cc_join(program, cc_load(record->bitcode, record->size));
    cc_derive_all(program);
    const char *bitcode = cc_temporary(".bc"), *object = cc_temporary(".o");
    cc_save(program, bitcode);
    cc_words words = cc_clang();
    /* Unswitching takes the test of a constant factor for zero out of a loop. */
    CC_ADD(words, "-O2", "-mllvm", "-enable-nontrivial-unswitch", "-fPIC", "-w", "-c", bitcode, "-o", object);
    cc_run(words);
    return object;
}

/* gold and mold do not know INSERT, so with them the bitcode stays in the program. */
static void discard_records(cc_words *words, const cc_command *command) {
    static const char script[] = "SECTIONS { /DISCARD/ : { *(" CC_SECTION ") } } INSERT AFTER .text;\n";
    if (cc_has_option(command, "-fuse-ld=gold -fuse-ld=mold --ld-path* -T* -Wl,-T*")) return;
    const char *path = cc_temporary(".ld");
    bl_must(bl_file_write(path, script, strlen(script)));
    CC_ADD(*words, "-Xlinker", "-T", "-Xlinker", path);
}

void cc_link(const cc_command *command) {
    cc_words given = inputs_and_options(command), words = cc_clang();
    cc_records records = cc_has_option(command, "-r") ? (cc_records){0} : find_records(given);
    uint64_t flags = 0;
    CC_EACH (record, records) flags |= record->flags;
    if (flags & CC_IS_CXX) CC_ADD(words, "--driver-mode=g++");
    if (flags & CC_HAS_REQUESTS) CC_ADD(words, compile_derivatives(records));
    add_all(&words, given);
    if (flags & CC_HAS_REQUESTS) CC_ADD(words, "-lm");
    if (records.count) discard_records(&words, command);
    if (command->output) CC_ADD(words, "-o", command->output);
    cc_run(words);
}
