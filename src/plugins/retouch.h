/* Making a texture of part of a picture file: one channel, a multiple, or a picture within a glTF file. */
#pragma once

#include "plugins/host.h"

typedef enum bl_channel_choice {
    BL_ALL_CHANNELS,
    BL_RED,
    BL_GREEN,
    BL_BLUE,
    BL_ALPHA,
    BL_OPACITY
} bl_channel_choice;

typedef struct bl_retouch {
    bool raw;
    bl_channel_choice channel;
    bl_float3 factor;
    float cutoff;
    bl_slot *encoded; /* see below */
} bl_retouch;

/* If "image_index" is given, copies that picture's bytes from the object's glTF file, so that any thread can
 * decode them. */
void bl_ask_encoded_picture(bl_reading *r, bl_slot *encoded);

/* Unless there is nothing to do, puts the result in the slot as a picture from memory, and returns true. */
bool bl_load_retouched(bl_slot *slot, const char *path, bl_retouch how);
