/* What the queries of kernels need to know of a flat tree, beyond what rays do. */
#pragma once

#include "array/spatial/layout.h"

/* Gives each fork its BL_NOTE_AFTER, and returns how many there are. */
size_t bl_note_order(uint32_t *tree);

/* Writes two dipoles for each fork of a tree of triangles, from that offset on. */
void bl_note_dipoles(uint32_t *tree, uint32_t offset);
