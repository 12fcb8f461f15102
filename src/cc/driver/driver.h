/* The compiler driver. docs/cc.md says how a build goes. */
#pragma once

#include "cc/common.h"
#include "configuration.h"

typedef BL_LIST(const char *) cc_words;

#define CC_ADD(words, ...) cc_add(&(words), (const char *[]){__VA_ARGS__, NULL})
void cc_add(cc_words *words, const char *const *more);

/* --- arguments.c --- */

typedef enum cc_argument_kind {
    CC_OPTION,
    CC_DEPENDENCY_OPTION, /* -MD and its kin */
    CC_SOURCE,            /* C or C++ */
    CC_OTHER_INPUT,
} cc_argument_kind;

typedef struct cc_argument {
    cc_argument_kind kind;
    const char *word,
        *value; /* an option's value if it is a word of its own; an input's language, or "none" */
} cc_argument;

typedef struct cc_command {
    BL_LIST(cc_argument) arguments; /* without -c, -o, -x and -flto */
    const char *output;             /* NULL if not given */
    uint32_t input_count;
    bool compiles_only, makes_no_object, optimises, debugs;
} cc_command;

cc_command cc_parse(int argc, char **argv);
bool cc_has_option(const cc_command *command, const char *words);
void cc_add_options(cc_words *words, const cc_command *command, cc_argument_kind kind);

/* --- process.c --- */

/* The start of a command line: the clang whose bitcode this program reads. */
cc_words cc_clang(void);

/* If the program fails, so does this one, with its status. */
void cc_run(cc_words words);
bool cc_run_quietly(cc_words words);
_Noreturn void cc_become(cc_words words);

/* A new path, in a folder that is removed at exit. */
const char *cc_temporary(const char *suffix);
bl_text cc_read(const char *path);

/* --- compile.c --- */

/* The flags that let C use Backlight's header and Enzyme's attributes. */
void cc_add_conventions(cc_words *words);

/* `label` tells the object from the others of a program, and does not change from build to build. */
void cc_compile(const cc_command *command, const cc_argument *input, const char *object, const char *label);

/* --- section.c: the bitcode in objects --- */

#define CC_SECTION ".backlight"

enum { CC_IS_CXX = 1, CC_HAS_REQUESTS = 2 };

typedef struct cc_record {
    const char *bitcode;
    uint64_t size, flags;
} cc_record;

typedef BL_LIST(cc_record) cc_records;

/* The assembly that puts a record into an object. */
const char *cc_record_assembly(const char *bitcode_path, uint64_t flags);
cc_records cc_read_records(const char *elf_path);

/* --- link.c and kernel.c --- */

void cc_link(const cc_command *command);

/* Writes kernel C as the text of its IR. */
void cc_import_kernel(const cc_command *command);
