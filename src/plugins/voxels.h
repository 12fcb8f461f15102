/* A .vol file as an array of voxels. */
#pragma once

#include "plugins/object.h"

/* Leaves a tensor of z, y, x and channels in the slot. It is the file, whose box goes in `box`, or with
 * `path` NULL the one that the slot has, which may lack the last axis. It throws. */
void bl_load_voxels(bl_slot *slot, float box[6], const char *path);
