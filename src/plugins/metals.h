/* Complex indices of refraction, at even steps across the visible wavelengths. */
#pragma once

enum { BL_METAL_COUNT = 32, BL_METAL_ROWS = 48 };

typedef struct bl_metal {
    const char *name;
    float eta[BL_METAL_ROWS], k[BL_METAL_ROWS];
} bl_metal;

extern const bl_metal bl_metals[BL_METAL_COUNT];
