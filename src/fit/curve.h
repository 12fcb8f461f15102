/* The loss over a whole fit, in bounded memory: a long fit keeps the mean of each run of steps. */
#pragma once

#include <stdint.h>

enum { BL_CURVE_CAPACITY = 1 << 14 };

typedef struct bl_curve {
    uint32_t steps;
    float losses[BL_CURVE_CAPACITY];
} bl_curve;

/* How many steps each entry stands for: the least power of two with which `steps` steps fit. */
uint32_t bl_curve_stride(uint32_t steps);
uint32_t bl_curve_count(uint32_t steps);
void bl_curve_add(bl_curve *curve, float loss);
