/* What a bug report needs. */
#ifndef BACKLIGHT_INFO_H
#define BACKLIGHT_INFO_H

#include "core.h"

/* Its strings last as long as the context. */
typedef struct bl_context_info {
    const char *isa;
    uint32_t lanes, threads;
    const char *cache_dir; /* empty if there is no disk cache */
    uint32_t llvm[3];      /* the version of the one within */
} bl_context_info;

BL_API bl_context_info bl_context_about(const bl_context *context);

#endif
