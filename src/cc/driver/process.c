/* Other programs, and the files that pass between them. */
#include "base/file.h"
#include "cc/driver/driver.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

cc_words cc_clang(void) {
    const char *chosen = getenv("BACKLIGHT_CLANG");
    cc_words words = {0};
    CC_ADD(words, chosen && *chosen                  ? chosen
                  : access(CC_CLANG_PATH, X_OK) == 0 ? CC_CLANG_PATH
                                                     : "clang-" CC_CLANG_MAJOR);
    return words;
}

static _Noreturn void fail_to_start(const char *program, int error) {
    cc_fail("cannot run %s: %s. Install clang " CC_CLANG_MAJOR ", or set BACKLIGHT_CLANG to its path",
            program, strerror(error));
}

static char **terminated(cc_words words) {
    CC_APPEND(words, NULL);
    return (char **)words.items;
}

static int run(cc_words words, bool quietly) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int file = STDOUT_FILENO; quietly && file <= STDERR_FILENO; file++)
        posix_spawn_file_actions_addopen(&actions, file, "/dev/null", O_WRONLY, 0);
    pid_t child = 0;
    int status = 0, error = posix_spawnp(&child, words.items[0], &actions, NULL, terminated(words), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error) fail_to_start(words.items[0], error);
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR) cc_fail("cannot wait for %s: %s", words.items[0], strerror(errno));
    if (!WIFEXITED(status)) cc_fail("%s was stopped: %s", words.items[0], strsignal(WTERMSIG(status)));
    return WEXITSTATUS(status);
}

void cc_run(cc_words words) {
    int status = run(words, false);
    if (status) exit(status);
}

bool cc_run_quietly(cc_words words) { return run(words, true) == 0; }

void cc_become(cc_words words) {
    execvp(words.items[0], terminated(words));
    fail_to_start(words.items[0], errno);
}

static char *folder;
static cc_words temporaries;

static void clean_up(void) {
    CC_EACH (path, temporaries) unlink(*path);
    rmdir(folder);
}

static void stop(int number) {
    clean_up();
    signal(number, SIG_DFL);
    raise(number);
}

static void make_folder(void) {
    const char *parent = getenv("TMPDIR");
    folder = CC_FORMAT("%s/backlight-XXXXXX", parent && *parent ? parent : "/tmp");
    if (!mkdtemp(folder)) cc_fail("cannot make %s: %s", folder, strerror(errno));
    atexit(clean_up);
    static const int stops[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < BL_COUNT(stops); i++)
        if (signal(stops[i], stop) == SIG_IGN) signal(stops[i], SIG_IGN);
}

const char *cc_temporary(const char *suffix) {
    if (!folder) make_folder();
    CC_APPEND(temporaries, CC_FORMAT("%s/%u%s", folder, temporaries.count, suffix));
    return temporaries.items[temporaries.count - 1];
}

bl_text cc_read(const char *path) {
    bl_text text = {0};
    bl_must(bl_file_read(&text, path));
    return text;
}
