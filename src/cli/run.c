/* backlight run and backlight cc, which hand over to programs that are installed beside the command. */
#include "cli.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Returns only if there is no such program. */
static void start_beside(const char *neighbour, const char *program, char **argv) {
    const char *slash = strrchr(neighbour, '/');
    char path[PATH_MAX + NAME_MAX];
    if (!slash) return;
    snprintf(path, sizeof path, "%.*s/%s", (int)(slash - neighbour), neighbour, program);
    argv[0] = path;
    execv(path, argv);
    if (errno != ENOENT) die("cannot start %s: %s", path, strerror(errno));
}

/* From the wheel the command lies among the packages, and is called by the name of a script on PATH. */
static void hand_over(const char *program, char **argv, const char *if_missing) {
    char self[PATH_MAX] = {0};
    if (readlink("/proc/self/exe", self, sizeof self - 1) < 0) die("cannot find myself: %s", strerror(errno));
    start_beside(self, program, argv);
    start_beside(program_name, program, argv);
    die("%s", if_missing);
}

/* pip writes into this script which Python has the package. */
static void run(int argc, char **argv) {
    (void)argc;
    hand_over("backlight-run", argv, "`run` needs the Python package; install Backlight with `pip install`");
}

static void cc(int argc, char **argv) {
    (void)argc;
    hand_over("backlight-cc", argv,
              "`cc` needs backlight-cc in the command's own folder, and it is not there");
}

const verb run_verb = {
    .name = "run",
    .summary = "Run a Python program written for Mitsuba, Dr.Jit or Warp",
    .run = run,
};

const verb cc_verb = {
    .name = "cc",
    .summary = "Compile C and C++, with the derivatives that they ask for",
    .run = cc,
};
