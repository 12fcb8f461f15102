/* Copies a tree into the layout of flat.h. */
#pragma once

#include "bvh/bvh.h"

/* Give the words to bl_free. BL_UNSUPPORTED if they would pass 2 GiB, or the tree is too deep. */
bl_status bl_bvh_flatten(uint32_t **words, size_t *count, const bl_bvh *bvh);
