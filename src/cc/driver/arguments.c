/* Sorts a compiler's arguments. Whatever is not known here is clang's to judge. */
#include "cc/driver/driver.h"

static const char WITH_VALUE[] =
    "-I -D -U -L -l -B -T -u -z -e -include -imacros -include-pch -isystem -iquote -idirafter -isysroot "
    "-iprefix -iwithprefix --sysroot -MF -MT -MQ -MJ -Xlinker -Xclang -Xpreprocessor -Xassembler -mllvm "
    "-target -rpath --param";
static const char WITHOUT_OBJECT[] = "-E -S -M -MM -fsyntax-only -emit-llvm -###";
static const char DEBUG_LEVELS[] = "-g -g1 -g2 -g3 -ggdb* -gdwarf* -gline-tables-only -gmlt -glldb";

void cc_add(cc_words *words, const char *const *more) {
    while (*more) CC_APPEND(*words, *more++);
}

static bool is_source(const char *path, const char *language) {
    if (!cc_equal(language, "none")) return cc_is_among(language, "c c++ cpp-output c++-cpp-output");
    const char *dot = strrchr(path, '.');
    return dot && cc_is_among(dot, ".c .i .cc .cp .cpp .cxx .c++ .C .CPP .ii");
}

static void add_option(cc_command *command, const char *word, const char *value) {
    if (cc_is_among(word, "-O*")) command->optimises = !cc_equal(word, "-O0");
    if (cc_is_among(word, DEBUG_LEVELS)) command->debugs = true;
    if (cc_is_among(word, "-g0 -ggdb0")) command->debugs = false;
    command->makes_no_object |= cc_is_among(word, WITHOUT_OBJECT);
    cc_argument_kind kind = cc_is_among(word, "-M* -Wp,-M*") ? CC_DEPENDENCY_OPTION : CC_OPTION;
    CC_APPEND(command->arguments, (cc_argument){kind, word, value});
}

cc_command cc_parse(int argc, char **argv) {
    cc_command command = {0};
    const char *language = "none";
    for (int i = 1; i < argc; i++) {
        const char *word = argv[i], *value = NULL;
        if (cc_is_among(word, "-o -x") || cc_is_among(word, WITH_VALUE)) {
            if (++i == argc) cc_fail("%s needs a value", word);
            value = argv[i];
        }
        if (word[0] != '-' || !word[1]) {
            cc_argument_kind kind = is_source(word, language) ? CC_SOURCE : CC_OTHER_INPUT;
            CC_APPEND(command.arguments, (cc_argument){kind, word, language});
            command.input_count++;
        } else if (cc_equal(word, "-c")) command.compiles_only = true;
        else if (word[1] == 'o') command.output = value ? value : word + 2;
        else if (word[1] == 'x') language = value ? value : word + 2;
        else if (!cc_is_among(word, "-flto*")) add_option(&command, word, value);
    }
    return command;
}

bool cc_has_option(const cc_command *command, const char *words) {
    CC_EACH (a, command->arguments)
        if (a->kind <= CC_DEPENDENCY_OPTION && cc_is_among(a->word, words)) return true;
    return false;
}

void cc_add_options(cc_words *words, const cc_command *command, cc_argument_kind kind) {
    CC_EACH (a, command->arguments)
        if (a->kind == kind) CC_ADD(*words, a->word, a->value);
}
