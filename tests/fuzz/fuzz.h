#pragma once

#include "base/status.h"

typedef struct fuzz_parser {
    const char *name; /* the extension of its files */
    bl_status (*read)(const char *path);
    /* For a format with a checksum: changes the bytes so that it still holds, and returns their new size. */
    size_t (*mutate)(uint8_t *bytes, size_t size, size_t room);
} fuzz_parser;

/* The last has no name. */
extern const fuzz_parser fuzz_parsers[];

bl_status fuzz_read_checkpoint(const char *path);

/* libFuzzer's own. */
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);
