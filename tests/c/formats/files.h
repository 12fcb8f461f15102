/* Making files, damaging them, and listening for warnings. */
#pragma once

#include "support/harness.h"

#include <backlight/image.h>

#include "base/file.h"
#include "formats/mesh.h"

#include <math.h>
#include <string.h>

/* These return test_path(name). */
const char *write_bytes(const char *name, const void *bytes, size_t size);
const char *write_and_clear(const char *name, bl_text *text);
#define WRITE_LITERAL(name, literal) write_bytes(name, literal, sizeof(literal) - 1)

#define PUT(text, type, ...) bl_text_append(text, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))

void check_near(const float *got, const float *wanted, size_t count, double tolerance, int line);
#define CHECK_FLOATS(got, ...) \
    check_near(got, (float[]){__VA_ARGS__}, BL_COUNT(((float[]){__VA_ARGS__})), 1e-6, __LINE__)
#define CHECK_INDICES(got, ...) \
    CHECK(!memcmp(got, (uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__})))

/* All the warnings since the last call. */
const char *take_warnings(void);

/* Reads a file, frees what it read and returns the status. */
typedef bl_status try_fn(const char *path);
bl_status try_image(const char *path);

/* Cut anywhere before its last `spare` bytes, the file must be refused by name. With bytes changed at random
 * it may load or be refused. It must survive any failed allocation. */
void check_robust(try_fn *try_file, const char *path, size_t spare);

/* Fails the test if the call asks for a block of more than 4 MiB. */
bl_status try_in_little_memory(try_fn *try_file, const char *path);

bl_image *read_image(const char *path, bool raw);
/* Uniform in [0, 1). */
bl_image *random_image(uint32_t width, uint32_t height, uint32_t channels, uint64_t seed);
/* From IEC 61966-2-1. */
double srgb_decoded(double code);
