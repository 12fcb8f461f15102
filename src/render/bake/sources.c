#include "render/bake/sources.h"

#include "array/library/library.h"

#include <stdio.h>
#include <string.h>

typedef struct source {
    const char *stem, *ir;
} source;

/* The build lists the files of each folder. */
#define KERNEL(stem, ir) extern const char ir[];
#include "defaults.def"
#include "entries.def"
#include "kernels.def"
#undef KERNEL

#define KERNEL(stem, ir) {#stem, ir},
static const source kernels[] = {
#include "kernels.def"
    {0}};
static const source entries[] = {
#include "entries.def"
    {0}};
static const source defaults[] = {
#include "defaults.def"
    {0}};

static const char *named(const source *list, const char *stem, size_t length) {
    while (list->stem && (strlen(list->stem) != length || strncmp(list->stem, stem, length) != 0)) list++;
    return list->ir;
}

/* Searching the text spares parsing the files that a scene does not use. Only a definition opens a body. */
const char *bl_kernel_source(const char *function) {
    if (strncmp(function, "library.", strlen("library.")) == 0) return bl_library_ir;
    char start[128];
    (void)snprintf(start, sizeof start, "func @%s(", function);
    for (const source *s = kernels; s->stem; s++) {
        const char *found = strstr(s->ir, start);
        if (found && found[strcspn(found, "{\n")] == '{') return s->ir;
    }
    return NULL;
}

const char *bl_entry_source(const char *stem, size_t length) { return named(entries, stem, length); }

const char *bl_default_source(bl_kind kind) {
    return named(defaults, bl_kind_name(kind), strlen(bl_kind_name(kind)));
}
