/* The `backlight` command: finds the verb and runs it. A new verb is a file, and an entry in `verbs`. */
#include "cli.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const verb *const verbs[] = {&render_verb, &params_verb, &fit_verb, &run_verb,
                                    &cc_verb,     &demo_verb,   &info_verb};

const char *program_name;

static void show_help(FILE *to) {
    fprintf(to, "Usage: backlight VERB [OPTION]... FILE\n\n"
                "Renders scenes in Mitsuba's format, and fits their parameters to pictures.\n\nVerbs:\n");
    for (size_t i = 0; i < COUNT(verbs); i++) fprintf(to, "  %-10s%s\n", verbs[i]->name, verbs[i]->summary);
    fprintf(to,
            "\n`backlight VERB --help` lists a verb's options; `backlight --version` names the release.\n");
}

static const verb *find_verb(const char *typed) {
    const char *names[COUNT(verbs) + 2] = {"--help", "--version"};
    for (size_t i = 0; i < COUNT(verbs); i++) {
        if (strcmp(typed, verbs[i]->name) == 0) return verbs[i];
        names[i + 2] = verbs[i]->name;
    }
    if (strstr(typed, ".xml")) die("the verb is missing; did you mean `backlight render %s`?", typed);
    die("there is no verb \"%s\"; did you mean \"%s\"?", typed, bl_nearest_name(typed, names, COUNT(names)));
}

int main(int argc, char **argv) {
    program_name = argv[0];
    if (argc < 2) {
        show_help(stderr);
        return EXIT_FAILURE;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) show_help(stdout);
    else if (strcmp(argv[1], "--version") == 0) printf("backlight %s\n", bl_version());
    else find_verb(argv[1])->run(argc - 1, argv + 1);
    if (fflush(stdout)) die("cannot write to standard output: %s", strerror(errno));
    show_profile();
    exit_if_interrupted();
    return EXIT_SUCCESS;
}
