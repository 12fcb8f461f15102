/* What libFuzzer calls. BACKLIGHT_PARSER names a parser, and without it they are listed. */
#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char folder[] = "/dev/shm/backlight-fuzz-XXXXXX", path[64];
static const fuzz_parser *chosen;

static void ignore(void *user, bl_log_level level, const char *message) {
    (void)user, (void)level, (void)message;
}

/* With an allocator of the caller's, arenas take a block for each request, so the sanitizer sees its ends. */
static void *allocate(void *user, size_t size) {
    void *memory = NULL;
    return (void)user, posix_memalign(&memory, 64, size) ? NULL : memset(memory, 0, size);
}

static void release(void *user, void *memory) { (void)user, free(memory); }

static void tidy(void) { unlink(path), rmdir(folder); }

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerInitialize(const int *argc, char ***argv) {
    (void)argc, (void)argv;
    const char *name = getenv("BACKLIGHT_PARSER");
    for (const fuzz_parser *p = fuzz_parsers; name && p->name; p++)
        if (!strcmp(name, p->name)) chosen = p;
    if (!chosen) {
        for (const fuzz_parser *p = fuzz_parsers; p->name; p++) puts(p->name);
        exit(name != NULL);
    }
    if (!mkdtemp(folder) || atexit(tidy) != 0) exit(1);
    snprintf(path, sizeof path, "%s/input.%s", folder, name);
    bl_set_log(ignore, NULL);
    bl_set_allocator(&(bl_allocator){allocate, release, NULL});
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed) {
    return (chosen->mutate && seed % 4 ? chosen->mutate : LLVMFuzzerMutate)(bytes, size, room);
}

/* A refusal has to say why, and is never the library's own fault. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0) abort();
    bl_status status = chosen->read(path);
    if (status == BL_INTERNAL || (status != BL_OK && !*bl_last_error())) abort();
    return 0;
}
