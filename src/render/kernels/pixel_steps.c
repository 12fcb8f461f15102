/* The card's kernel for each step of pixel_steps.h. Its buffers are 1, 2 and 3. */
#include "render/pixel_steps.h"
#include "render/tables.h"

/* In numbers: to the next pixel, and to the next row. */
typedef struct strides {
    uint32_t pixel, row;
} strides;

#define AT(type, handle, flags, s) \
    ((type *)bl_table(handle, flags) + (i % width * (s).pixel + i / width * (s).row))

#define KERNEL(name, To, From) \
    void name(uint32_t, uint32_t, strides, strides, strides, uint32_t, double) BL_NAMED("pixels." #name); \
    void name(uint32_t i, uint32_t width, strides to, strides from, strides other, uint32_t n, double x) { \
        bl_pixel_##name(AT(To, 1, 0, to), AT(From, 2, 1, from), AT(float, 3, 1, other), n, x); \
    }

BL_PIXEL_STEPS(KERNEL)
