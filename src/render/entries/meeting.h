/* A contact as arrays hold it. */
#pragma once

#include "render/entries/entry.h"

typedef struct bl_meeting {
    uint32_t shape, instance; /* ids. The shape is 0 for a miss */
    uint32_t primitive;
    bl_crossing crossing;
} bl_meeting;
