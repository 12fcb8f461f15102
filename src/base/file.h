/* Whole files in and out. Failures are BL_IO and name the path. */
#pragma once

#include "base/text.h"

/* Appends the file's bytes to `out`. */
bl_status bl_file_read(bl_text *out, const char *path);

/* Writes beside `path` and renames, so that whatever happens a reader finds the old file or the new one.
 * A link is written through, and a device or pipe is written to directly. */
bl_status bl_file_write(const char *path, const void *bytes, size_t size);

/* Creates the folder and any missing parents. */
bl_status bl_make_folders(const char *path);
