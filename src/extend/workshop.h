/* A temporary folder with the headers that plugins include, in which the compiler is run. */
#pragma once

#include "base/text.h"

#include <limits.h>

typedef struct bl_workshop {
    char folder[PATH_MAX], tool[PATH_MAX];
} bl_workshop;

/* Close it whether or not this fails. */
bl_status bl_workshop_open(bl_workshop *shop);
void bl_workshop_close(bl_workshop *shop);

/* The path of a file there. */
typedef struct bl_path {
    char text[PATH_MAX + 64];
} bl_path;

bl_path bl_workshop_path(const bl_workshop *shop, const char *name);

/* Runs backlight-cc with those arguments, which end with NULL. Fails with BL_INVALID and what it said. */
bl_status bl_workshop_run(const bl_workshop *shop, const char *const *arguments);

/* Appends the IR of a file of kernel C. */
bl_status bl_workshop_import(bl_text *ir, const bl_workshop *shop, const char *source);
