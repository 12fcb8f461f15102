/* Reading a verb's arguments, and its --help, from tables of flags. */
#include "cli.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void words_add(words *list, const char *word) {
    list->items = (const char **)need(reallocarray((void *)list->items, list->count + 1, sizeof word));
    list->items[list->count++] = word;
}

static uint64_t whole_number(const flag *f, const char *value, uint64_t least, uint64_t most) {
    char *end;
    errno = 0;
    uint64_t number = strtoull(value, &end, 10);
    if (!isdigit((unsigned char)*value) || *end || errno || number < least || number > most)
        die("--%s needs a whole number from %llu to %llu, not \"%s\"", f->name, (unsigned long long)least,
            (unsigned long long)most, value);
    return number;
}

void read_switch(const flag *f, const char *value) { (void)value, *(bool *)f->into = true; }
void read_text(const flag *f, const char *value) { *(const char **)f->into = value; }
void read_words(const flag *f, const char *value) { words_add(f->into, value); }
void read_whole(const flag *f, const char *value) {
    *(uint64_t *)f->into = whole_number(f, value, 0, UINT64_MAX);
}
void read_count(const flag *f, const char *value) {
    *(uint32_t *)f->into = (uint32_t)whole_number(f, value, 1, UINT32_MAX);
}

enum { MOST_FLAGS = 32, OPERAND = 1, FIRST_LONG_CODE = 256 };

/* A verb's flags, and the same in the forms that getopt_long and bl_nearest_name take. */
typedef struct grammar {
    size_t count;
    const flag *flags[MOST_FLAGS];
    const char *names[MOST_FLAGS];
    struct option options[MOST_FLAGS + 1];
    char letters[2 * MOST_FLAGS + 3];
} grammar;

static const flag help_flag = {'h', "help", NULL, "Show this help", NULL, NULL};

static void add_flag(grammar *g, const flag *f) {
    if (g->count == MOST_FLAGS) die("a verb has more than %d flags", MOST_FLAGS);
    int code = f->letter ? f->letter : FIRST_LONG_CODE + (int)g->count;
    g->options[g->count] = (struct option){f->name, f->value ? required_argument : no_argument, NULL, code};
    g->names[g->count] = f->name;
    g->flags[g->count++] = f;
    char *end = strchr(g->letters, '\0');
    if (f->letter) *end++ = f->letter;
    if (f->letter && f->value) *end = ':';
}

static const flag *flag_with_code(const grammar *g, int code) {
    for (size_t i = 0; i < g->count; i++)
        if (g->options[i].val == code) return g->flags[i];
    return NULL;
}

static _Noreturn void show_help(const verb *v, const grammar *g) {
    printf("Usage: backlight %s %s\n\n%s.\n%s\n\nOptions:\n", v->name, v->usage, v->summary, v->details);
    for (size_t i = 0; i < g->count; i++) {
        const flag *f = g->flags[i];
        int width = f->letter ? printf("  -%c, ", f->letter) : printf("      ");
        width += printf("--%s %s", f->name, f->value ? f->value : "");
        printf("%*s%s\n", 28 - width, "", f->help);
    }
    exit(EXIT_SUCCESS);
}

/* Explains getopt_long's complaint, which is about optopt, or else about the argument `typed`. */
static _Noreturn void reject(const verb *v, const grammar *g, const char *typed) {
    const flag *f = flag_with_code(g, optopt);
    if (f) die("--%s %s", f->name, f->value ? "needs a value" : "takes no value");
    if (optopt) die("%s has no flag -%c; see `backlight %s --help`", v->name, optopt, v->name);
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(typed + 2, "="), typed + 2);
    die("%s has no flag --%s; did you mean --%s?", v->name, name, bl_nearest_name(name, g->names, g->count));
}

words read_arguments(const verb *v, int argc, char **argv, const flag *const *tables) {
    static words operands;
    grammar g = {.letters = "-:"}; /* hand over operands in place, and print nothing */
    for (; *tables; tables++)
        for (const flag *f = *tables; f->name; f++) add_flag(&g, f);
    add_flag(&g, &help_flag);
    for (int code; (code = getopt_long(argc, argv, g.letters, g.options, NULL)) != -1;) {
        const flag *f = flag_with_code(&g, code);
        if (code == OPERAND) words_add(&operands, optarg);
        else if (!f) reject(v, &g, argv[optind - 1]);
        else if (f == &help_flag) show_help(v, &g);
        else f->read(f, optarg);
    }
    while (optind < argc) words_add(&operands, argv[optind++]);
    return operands;
}
