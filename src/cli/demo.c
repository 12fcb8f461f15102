/* backlight demo: photographs a gallery, forgets its painting and the colour of its ball, and recovers both.
 */
#include "cli.h"

#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const unsigned char gallery[] = {
#embed "../../examples/demo/gallery.xml"
};

static const unsigned char painting[] = {
#embed "../../examples/demo/painting.png"
};

static const char *folder = "backlight-demo";

static char *path_of(const char *name, const char *ending) {
    char *path;
    if (asprintf(&path, "%s/%s%s", folder, name, ending) < 0) die("out of memory");
    return path;
}

static void unpack(const char *name, const unsigned char *bytes, size_t size) {
    char *path = path_of(name, ""), *part = path_of(name, ".part");
    FILE *file = fopen(part, "wb");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) || rename(part, path)) {
        int cause = errno;
        unlink(part);
        die("cannot write %s: %s", path, strerror(cause));
    }
    free(path), free(part);
}

/* Shows each command as it could be typed. */
static void perform(const char **argv) {
    for (const char **word = argv; *word; word++) fprintf(stderr, "%s%s", word == argv ? "+ " : " ", *word);
    fputc('\n', stderr);
    pid_t child;
    int status, cause = posix_spawn(&child, "/proc/self/exe", NULL, NULL, (char **)argv, environ);
    if (cause || waitpid(child, &status, 0) < 0)
        die("cannot run `%s`: %s", argv[1], strerror(cause ? cause : errno));
    if (status) exit(EXIT_FAILURE);
}

static void run(int argc, char **argv) {
    static const flag flags[] = {
        {'o', "output", "FOLDER", "Where to work (backlight-demo)", read_text, (void *)&folder}, {0}};
    if (read_arguments(&demo_verb, argc, argv, (const flag *[]){flags, NULL}).count)
        die("`demo` takes no file; -o names its folder");
    if (mkdir(folder, 0777) && errno != EEXIST) die("cannot create %s: %s", folder, strerror(errno));
    unpack("gallery.xml", gallery, sizeof gallery);
    unpack("painting.png", painting, sizeof painting);
    char *scene = path_of("gallery.xml", ""), *photo = path_of("photo.exr", "");
    perform((const char *[]){"backlight", "render", scene, "--spp", "512", "-o", photo, NULL});
    perform((const char *[]){"backlight", "fit", scene, "--target", photo, "--steps", "100", "-o", folder,
                             "--param", "painting.reflectance.data=0.5", "--param",
                             "ball.reflectance.value=0.5", NULL});
    free(scene), free(photo);
}

const verb demo_verb = {
    .name = "demo",
    .summary = "Recover a painting and a colour from a picture",
    .usage = "[-o FOLDER]",
    .details = "Writes a small scene, renders it, and fits two of its parameters to that picture from grey.",
    .run = run,
};
