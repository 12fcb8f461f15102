/* What a variant's name says about the physics. It is fixed when a scene is loaded, and is a constant in
 * generated code. Zeros are plain RGB. */
#pragma once

#include <stdint.h>

enum bl_colour_mode { BL_RGB, BL_MONO, BL_SPECTRAL };

typedef struct bl_variant {
    uint32_t colour; /* a bl_colour_mode */
    uint32_t polarised;
    uint32_t wide; /* double precision */
} bl_variant;
