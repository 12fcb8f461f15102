/* backlight-cc, which `backlight cc` hands over to. It is a program of its own so that the command and the
 * Python extension need not load LLVM's optimiser. */
#include "cc/driver/driver.h"

#include <stdio.h>

static const char help[] =
    "Usage: backlight cc [OPTION]... FILE...\n\n"
    "Compiles and links C and C++ with clang's options, and makes the derivatives that calls of\n"
    "__enzyme_autodiff and __enzyme_fwddiff ask for. Compile every file that they reach with it, and link with\n"
    "it. It can be CC and CXX in Make and CMake. BACKLIGHT_CLANG names the clang " CC_CLANG_MAJOR
    " to use.\n";

static _Noreturn void hand_over(int argc, char **argv, bool with_conventions) {
    cc_words words = cc_clang();
    for (int i = 1; i < argc; i++) CC_APPEND(words, argv[i]);
    if (with_conventions) cc_add_conventions(&words);
    cc_become(words);
}

static const char *object_for(const char *source) {
    const char *slash = strrchr(source, '/'), *name = slash ? slash + 1 : source, *dot = strrchr(name, '.');
    return CC_FORMAT("%.*s.o", (int)(dot ? (size_t)(dot - name) : strlen(name)), name);
}

static void compile_each(const cc_command *command) {
    if (command->output && command->input_count > 1) cc_fail("with -c and -o there must be one input");
    CC_EACH (input, command->arguments) {
        if (input->kind < CC_SOURCE) continue;
        const char *object = command->output ? command->output : object_for(input->word);
        cc_compile(command, input, object, object);
    }
}

typedef struct arguments {
    int count;
    char **words;
} arguments;

static void run(void *argument) {
    const arguments *a = argument;
    const char *mode = a->count > 1 ? a->words[1] : "";
    bool is_kernel = cc_equal(mode, "--kernel");
    if (cc_equal(mode, "--clang")) hand_over(a->count - 1, a->words + 1, false);
    cc_command command = cc_parse(a->count - is_kernel, a->words + is_kernel);
    if (cc_equal(mode, "--help")) fputs(help, stdout);
    else if (is_kernel) cc_import_kernel(&command);
    else if (command.makes_no_object || !command.input_count) hand_over(a->count, a->words, true);
    else if (command.compiles_only) compile_each(&command);
    else cc_link(&command);
}

int main(int argc, char **argv) {
    if (bl_protect(run, &(arguments){argc, argv}) != BL_OK) cc_fail("%s", bl_last_error());
    return 0;
}
