/* What the verbs of the `backlight` command share.
 * This is a program, not the library: an error prints its sentence and ends the process. */
#pragma once

#include <backlight/backlight.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE __attribute__((format(printf, 1, 2)))

/* --- flags.c --- */

typedef struct words {
    const char **items;
    size_t count;
} words;

void words_add(words *list, const char *word);

typedef struct flag flag;

/* Stores a flag's value, as typed, in `f->into`. */
typedef void flag_reader(const flag *f, const char *value);

/* A table of these ends with an empty one. */
struct flag {
    char letter;       /* or 0 */
    const char *name;  /* without its dashes */
    const char *value; /* what the help calls its value; NULL if it takes none */
    const char *help;
    flag_reader *read;
    void *into;
};

flag_reader read_switch; /* bool */
flag_reader read_text;   /* const char * */
flag_reader read_words;  /* words, to which each use adds */
flag_reader read_count;  /* uint32_t, at least 1 */
flag_reader read_whole;  /* uint64_t */

typedef struct verb {
    const char *name, *summary, *usage, *details;
    void (*run)(int argc, char **argv); /* argv[0] is the verb's name */
} verb;

/* Reads the flags in a NULL-terminated list of tables, and returns the other arguments. Answers --help. */
words read_arguments(const verb *v, int argc, char **argv, const flag *const *tables);

extern const verb cc_verb, demo_verb, fit_verb, info_verb, params_verb, render_verb, run_verb;

/* The command as it was called, before the verb. */
extern const char *program_name;

/* --- stage.c: what every verb that loads a scene takes --- */

extern const flag scene_flags[];
bool is_folder(const char *path);
bl_scene *load_scene(const char *path);
void show_profile(void); /* if the flags asked for one */
/* The only scene file among a verb's arguments. */
const char *only_scene(const verb *v, words arguments);

/* --- show.c --- */

/* Prints a table of the listed parameters, or of all with NULL, and optionally whether each has a gradient.
 */
void show_params(const bl_scene *scene, const size_t *params, size_t count, bool gradients);

/* --- terminal.c --- */

_Noreturn void die(const char *format, ...) PRINTF_LIKE;
void must(bl_status status);
void *need(void *allocated);
/* A line on standard error, which does not run into the progress bar. */
void say(const char *format, ...) PRINTF_LIKE;
double seconds_now(void);

/* Progress shows only on a terminal. A fit that resumes begins above 0. */
bool progress_is_shown(void);
void progress_begin(double fraction);
void progress_show(double fraction, const char *note);
void progress_end(void);

/* From now on Ctrl-C and SIGTERM only ask to stop; asking again ends the process at once. */
void catch_interrupts(void);
bool interrupted(void);
/* Ends the process as the signal would have, so that a shell loop stops too. */
void exit_if_interrupted(void);
