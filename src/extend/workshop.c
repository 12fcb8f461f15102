#include "extend/workshop.h"

#include "base/file.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define TOOL "backlight-cc"

enum { MOST_ARGUMENTS = 24 };

typedef struct header {
    const char *name, *text;
} header;

static const header headers[] = {
#include "headers.def"
};

bl_path bl_workshop_path(const bl_workshop *shop, const char *name) {
    bl_path path;
    (void)snprintf(path.text, sizeof path.text, "%s/%s", shop->folder, name);
    return path;
}

/* --- Opening --- */

static bool try_tool(bl_workshop *shop, const char *neighbour, const char *way) {
    char real[PATH_MAX];
    if (!neighbour || !realpath(neighbour, real)) return false;
    *strrchr(real, '/') = '\0';
    int length = snprintf(shop->tool, sizeof shop->tool, "%s/%s" TOOL, real, way);
    return length < (int)sizeof shop->tool && access(shop->tool, X_OK) == 0;
}

/* From the command, a build's extension, an installed library, or a package in site-packages. */
static void find_tool(bl_workshop *shop) {
    static const char *const ways[] = {"", "../bin/", "../../bin/", "../../../../bin/"};
    Dl_info library = {0};
    dladdr(headers, &library);
    for (size_t i = 0; i < BL_COUNT(ways); i++)
        if (try_tool(shop, library.dli_fname, ways[i])) return;
    if (!try_tool(shop, "/proc/self/exe", "")) memcpy(shop->tool, TOOL, sizeof TOOL);
}

static bl_status write_header(const bl_workshop *shop, const header *h) {
    bl_path path = bl_workshop_path(shop, h->name), folder = path;
    *strrchr(folder.text, '/') = '\0';
    BL_TRY(bl_make_folders(folder.text));
    FILE *file = fopen(path.text, "we"); /* nobody else sees this folder */
    bool written = file && fputs(h->text, file) >= 0;
    if (file && fclose(file) == 0 && written) return BL_OK;
    return bl_fail(BL_IO, "cannot write %s: %s", path.text, strerror(errno));
}

bl_status bl_workshop_open(bl_workshop *shop) {
    const char *temporary = getenv("TMPDIR");
    (void)snprintf(shop->folder, sizeof shop->folder, "%s/backlight-XXXXXX",
                   temporary && *temporary ? temporary : P_tmpdir);
    if (!mkdtemp(shop->folder)) {
        bl_set_error("cannot make the folder %s: %s", shop->folder, strerror(errno));
        shop->folder[0] = '\0';
        return BL_IO;
    }
    find_tool(shop);
    for (size_t i = 0; i < BL_COUNT(headers); i++) BL_TRY(write_header(shop, &headers[i]));
    return BL_OK;
}

static int remove_one(const char *path, const struct stat *about, int type, struct FTW *walk) {
    (void)about, (void)type, (void)walk;
    (void)remove(path);
    return 0;
}

void bl_workshop_close(bl_workshop *shop) {
    if (shop->folder[0]) nftw(shop->folder, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

/* --- Running --- */

static int spawn(pid_t *child, const bl_workshop *shop, const char *const *arguments, const char *log) {
    const char *all[MOST_ARGUMENTS] = {shop->tool};
    for (size_t i = 0; arguments[i] && i + 2 < MOST_ARGUMENTS; i++) all[i + 1] = arguments[i];
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error) return error;
    error =
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    if (!error) error = posix_spawnp(child, shop->tool, &actions, NULL, (char *const *)all, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

/* Warnings may come first, and a message has little room. */
static const char *from_first_error(const char *said) {
    const char *error = strstr(said, "error:");
    while (error && error > said && error[-1] != '\n') error--;
    return error ? error : said;
}

static bl_status pass_on(const char *log, bool failed) {
    bl_text said = {0};
    bl_status status = bl_file_read(&said, log);
    while (said.size && said.data[said.size - 1] == '\n') said.data[--said.size] = '\0';
    if (status == BL_OK && failed)
        status = bl_fail(BL_INVALID, "%s", said.size ? from_first_error(said.data) : "the compiler failed");
    else if (said.size) bl_log(BL_LOG_WARNING, "%s", said.data);
    bl_text_clear(&said);
    return status;
}

bl_status bl_workshop_run(const bl_workshop *shop, const char *const *arguments) {
    bl_path log = bl_workshop_path(shop, "log");
    pid_t child;
    int error = spawn(&child, shop, arguments, log.text), state = 0;
    if (error) return bl_fail(BL_IO, "cannot run %s: %s", shop->tool, strerror(error));
    while (waitpid(child, &state, 0) < 0 && errno == EINTR) {
    }
    return pass_on(log.text, state != 0);
}

bl_status bl_workshop_import(bl_text *ir, const bl_workshop *shop, const char *source) {
    if (access(source, R_OK) != 0) return bl_fail(BL_IO, "cannot read %s: %s", source, strerror(errno));
    bl_path out = bl_workshop_path(shop, "kernel.ir");
    char include[sizeof shop->folder + 2];
    (void)snprintf(include, sizeof include, "-I%s", shop->folder);
    BL_TRY(bl_workshop_run(shop, (const char *[]){"--kernel", source, "-o", out.text, include, NULL}));
    return bl_file_read(ir, out.text);
}
