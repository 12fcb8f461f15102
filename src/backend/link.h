/* A linker for the little that LLVM's object files need of one, so that cached code runs without LLVM. */
#pragma once

#include "base/arena.h"
#include "ir/launch.h"

enum { BL_IMAGE_ALIGNMENT = 4096 }; /* AArch64 addresses data by page */

/* One function and its constants. It runs at any aligned address, once it is bound there. */
typedef struct bl_linked {
    char *bytes;
    uint32_t size;
    uint32_t entry, code_size;
} bl_linked;

/* Links an ELF object that defines one function. Throws on failure. */
bl_linked bl_link(const char *object, bl_arena *arena);

/* Writes this process's addresses of the few library functions that LLVM may call. */
void bl_linked_bind(char *bytes);
