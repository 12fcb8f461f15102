/* Finding the files that a scene names, for code that runs under bl_protect. */
#pragma once

#include "formats/description.h"

/* The folder that holds `path`; "." if it names none. */
const char *bl_folder_of(bl_arena *arena, const char *path);

/* As bl_document_resolve, but it throws and the result goes in `arena`. `first`, unless it is NULL, is
 * searched before any other folder. */
const char *bl_resolve(bl_arena *arena, const bl_document *document, const char *first, const char *name,
                       bl_place place);
