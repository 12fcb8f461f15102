/* A .vol file is this header and then floats, all little-endian. */
#include "formats/vol.h"

#include "base/file.h"
#include "base/memory.h"

#include <math.h>
#include <string.h>

enum { VERSION = 3, FLOAT32 = 1 };

typedef struct header {
    char magic[3];
    uint8_t version;
    uint32_t encoding, x, y, z, channels;
    float box[6];
} header;

static bl_status decode(bl_grid *out, const bl_text *file) {
    header h = {0};
    if (file->size >= sizeof h) memcpy(&h, file->data, sizeof h);
    if (memcmp(h.magic, "VOL", 3) != 0) return bl_fail(BL_INVALID, "this is no .vol file");
    if (h.version != VERSION || h.encoding != FLOAT32)
        return bl_fail(BL_UNSUPPORTED,
                       "version %u with encoding %u is not supported, only version 3 with floats", h.version,
                       h.encoding);
    size_t bytes = file->size - sizeof h;
    if (!bytes || (double)sizeof(float) * h.x * h.y * h.z * h.channels != (double)bytes)
        return bl_fail(BL_INVALID,
                       "%zu bytes are not the %u by %u by %u voxels of %u channels that the header promises",
                       bytes, h.x, h.y, h.z, h.channels);
    *out = (bl_grid){{h.z, h.y, h.x, h.channels}, .voxels = BL_ALLOC(float, bytes / sizeof(float))};
    if (!out->voxels) return BL_NO_MEMORY;
    memcpy(out->box, h.box, sizeof h.box);
    memcpy(out->voxels, file->data + sizeof h, bytes);
    for (size_t i = 0; i < bl_grid_count(out); i++)
        if (!isfinite(out->voxels[i])) return bl_fail(BL_INVALID, "value %zu is not finite", i);
    return BL_OK;
}

bl_status bl_grid_read(bl_grid *out, const char *path) {
    *out = (bl_grid){0};
    bl_text file = {0};
    bl_status status = bl_file_read(&file, path);
    if (status == BL_OK && (status = decode(out, &file)) != BL_OK) {
        bl_grid_clear(out);
        bl_fail(status, "%s: %s", path, bl_last_error());
    }
    bl_text_clear(&file);
    return status;
}

void bl_grid_clear(bl_grid *grid) {
    bl_free(grid->voxels);
    grid->voxels = NULL;
}

size_t bl_grid_file_size(const bl_grid *grid) { return sizeof(header) + bl_grid_count(grid) * sizeof(float); }

void bl_grid_encode(void *file, const bl_grid *grid) {
    header h = {{'V', 'O', 'L'}, VERSION,        FLOAT32,        grid->shape[2],
                grid->shape[1],  grid->shape[0], grid->shape[3], {0}};
    memcpy(h.box, grid->box, sizeof h.box);
    memcpy(file, &h, sizeof h);
    memcpy((char *)file + sizeof h, grid->voxels, bl_grid_count(grid) * sizeof(float));
}

bl_status bl_grid_write(const bl_grid *grid, const char *path) {
    char *file = BL_ALLOC(char, bl_grid_file_size(grid));
    if (!file) return BL_NO_MEMORY;
    bl_grid_encode(file, grid);
    bl_status status = bl_file_write(path, file, bl_grid_file_size(grid));
    bl_free(file);
    return status;
}
