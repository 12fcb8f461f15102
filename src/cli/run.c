/* backlight run */
#include "cli.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

/* pip installs this script beside the command, and writes into it which Python has the package. */
static const char launcher[] = "backlight-run";

static void run(int argc, char **argv) {
    (void)argc;
    char path[PATH_MAX + sizeof launcher] = {0};
    if (readlink("/proc/self/exe", path, PATH_MAX) < 0) die("cannot find myself: %s", strerror(errno));
    char *slash = strrchr(path, '/');
    memcpy(slash ? slash + 1 : path, launcher, sizeof launcher);
    argv[0] = path;
    execv(path, argv);
    if (errno == ENOENT) die("`run` needs the Python package; install Backlight with `pip install`");
    die("cannot start %s: %s", path, strerror(errno));
}

const verb run_verb = {
    .name = "run",
    .summary = "Run a Python program written for Dr.Jit",
    .run = run,
};
