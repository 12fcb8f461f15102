/* A .vol file in memory. */
#pragma once

#include <backlight/volume.h>

size_t bl_grid_file_size(const bl_grid *grid);
/* `file` has room for that many bytes. */
void bl_grid_encode(void *file, const bl_grid *grid);
