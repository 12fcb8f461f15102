/* backlight run and backlight cc, which hand over to programs that are installed beside the command. */
#include "cli.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void hand_over(const char *program, char **argv, const char *if_missing) {
    char path[PATH_MAX + NAME_MAX] = {0};
    if (readlink("/proc/self/exe", path, PATH_MAX) < 0) die("cannot find myself: %s", strerror(errno));
    char *slash = strrchr(path, '/');
    snprintf(slash ? slash + 1 : path, NAME_MAX, "%s", program);
    argv[0] = path;
    execv(path, argv);
    if (errno == ENOENT) die("%s", if_missing);
    die("cannot start %s: %s", path, strerror(errno));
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
    .summary = "Run a Python program written for Dr.Jit",
    .run = run,
};

const verb cc_verb = {
    .name = "cc",
    .summary = "Compile C and C++, with the derivatives that they ask for",
    .run = cc,
};
