#include "files.h"

#include <stdio.h>
#include <stdlib.h>

const char *write_bytes(const char *name, const void *bytes, size_t size) {
    const char *path = test_path(name);
    remove(path); /* replacing a file makes some file systems flush it */
    CHECK_OK(bl_file_write(path, bytes, size));
    test_keep(name, bytes, size);
    return path;
}

const char *write_and_clear(const char *name, bl_text *text) {
    const char *path = write_bytes(name, text->data, text->size);
    bl_text_clear(text);
    return path;
}

void check_near(const float *got, const float *wanted, size_t count, double tolerance, int line) {
    CHECK(got);
    for (size_t i = 0; i < count; i++)
        if (got[i] != wanted[i] && !(fabsf(got[i] - wanted[i]) <= tolerance))
            FAIL("line %d: value %zu is %.9g, not %.9g", line, i, got[i], wanted[i]);
}

static char warnings[4096];

static void on_log(void *user, bl_log_level level, const char *message) {
    (void)user;
    size_t length = strlen(warnings);
    if (level == BL_LOG_WARNING) snprintf(warnings + length, sizeof warnings - length, "%s\n", message);
}

const char *take_warnings(void) {
    static char taken[sizeof warnings];
    bl_set_log(on_log, NULL);
    memcpy(taken, warnings, sizeof taken);
    warnings[0] = '\0';
    return taken;
}

bl_status try_image(const char *path) {
    bl_image *image = NULL;
    bl_status status = bl_image_read(&image, path, NULL);
    CHECK(!image == (status != BL_OK));
    bl_image_release(image);
    return status;
}

typedef struct attempt {
    try_fn *try_file;
    const char *path;
} attempt;

static bl_status run_attempt(void *user) {
    const attempt *a = user;
    return a->try_file(a->path);
}

static void check_damaged(try_fn *try_file, const bl_text *file, size_t size, bool may_load, size_t round) {
    bl_status status = try_file(write_bytes("damaged", file->data, size));
    bool refused = (status == BL_INVALID || status == BL_UNSUPPORTED) && strstr(bl_last_error(), "/damaged:");
    if (!refused && !(may_load && status == BL_OK))
        FAIL("round %zu, with %zu of %zu bytes, gave status %d: %s", round, size, file->size, status,
             bl_last_error());
}

void check_robust(try_fn *try_file, const char *path, size_t spare) {
    CHECK_OK(try_file(path));
    test_fail_each_allocation(run_attempt, &(attempt){try_file, path}, 1);
    bl_text file = {0};
    CHECK_OK(bl_file_read(&file, path));
    test_keep(path, file.data, file.size);
    CHECK(file.size > spare);
    for (size_t size = 0; size < file.size - spare; size += 1 + size / 64)
        check_damaged(try_file, &file, size, false, 0);
    check_damaged(try_file, &file, file.size - spare - 1, false, 0);
    const char *asked = getenv("BACKLIGHT_DAMAGE_ROUNDS");
    size_t rounds = asked ? strtoul(asked, NULL, 10) : 300;
    for (uint64_t round = 1, seed = 1; round <= rounds; round++) {
        char *byte = &file.data[test_random(&seed) % file.size], old = *byte;
        *byte = (char)test_random(&seed);
        check_damaged(try_file, &file, file.size, true, round);
        *byte = old;
    }
    bl_text_clear(&file);
}

static void *allocate_little(void *user, size_t size) {
    void *memory = NULL;
    *(bool *)user |= size > 4 << 20;
    return size > 4 << 20 || posix_memalign(&memory, 64, size) ? NULL : memset(memory, 0, size);
}

static void release_little(void *user, void *memory) { (void)user, free(memory); }

bl_status try_in_little_memory(try_fn *try_file, const char *path) {
    bool greedy = false;
    bl_set_allocator(&(bl_allocator){allocate_little, release_little, &greedy});
    bl_status status = try_file(path);
    bl_set_allocator(NULL);
    CHECK(!greedy);
    return status;
}

bl_image *read_image(const char *path, bool raw) {
    bl_image *image = NULL;
    CHECK_OK(bl_image_read(&image, path, &(bl_image_read_options){.raw = raw}));
    return image;
}

bl_image *random_image(uint32_t width, uint32_t height, uint32_t channels, uint64_t seed) {
    bl_image *image = NULL;
    CHECK_OK(bl_image_new(&image, width, height, channels));
    for (size_t i = 0; i < (size_t)width * height * channels; i++)
        image->pixels[i] = (float)test_uniform(&seed, 0, 1);
    return image;
}

double srgb_decoded(double code) { return code <= 0.04045 ? code / 12.92 : pow((code + 0.055) / 1.055, 2.4); }
