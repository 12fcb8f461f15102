/* A .vol file as an array of voxels. */
#pragma once

#include "plugins/object.h"

#include <string.h>

/* Leaves a tensor of z, y, x and channels in the slot. It is the file, whose box goes in `box`, or with
 * `path` NULL the one that the slot has, which may lack the last axis. It throws. */
void bl_load_voxels(bl_slot *slot, float box[6], const char *path);

/* Makes them the file of the object being saved. It throws. */
void bl_write_voxels(bl_writing *w, const bl_slot *slot, const float box[6]);

/* That slot of a volume, or NULL if it is no grid. */
static inline const bl_slot *bl_voxels_of(const bl_object *volume) {
    return strcmp(volume->plugin->name, "gridvolume") == 0 ? bl_object_slot(volume, "data") : NULL;
}
