#include "plugins/voxels.h"

#include "formats/vol.h"
#include "plugins/factory.h"
#include "plugins/host.h"

#include <string.h>

typedef struct filling {
    bl_slot *slot;
    bl_grid grid;
} filling;

static void fill(void *argument) {
    const filling *f = argument;
    bl_slot_fill(f->slot, f->grid.voxels, bl_grid_count(&f->grid));
    f->slot->rank = 4;
    memcpy(f->slot->shape, f->grid.shape, sizeof f->grid.shape);
}

void bl_load_voxels(bl_slot *slot, float box[6], const char *path) {
    if (!path) {
        if (slot->rank == 3) slot->shape[slot->rank++] = 1;
        return;
    }
    filling f = {.slot = slot};
    bl_must(bl_grid_read(&f.grid, path));
    memcpy(box, f.grid.box, sizeof f.grid.box);
    bl_status status = bl_protect(fill, &f);
    bl_grid_clear(&f.grid);
    bl_must(status);
}

void bl_write_voxels(bl_writing *w, const bl_slot *slot, const float box[6]) {
    bl_grid grid = {.voxels = slot->data};
    memcpy(grid.shape, slot->shape, sizeof grid.shape);
    memcpy(grid.box, box, sizeof grid.box);
    char *file = BL_NEW(w->arena, char, bl_grid_file_size(&grid));
    bl_grid_encode(file, &grid);
    bl_write_file(w, slot, ".vol", file, bl_grid_file_size(&grid));
}
