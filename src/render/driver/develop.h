/* From the layers' sums to a picture's channels, and back. All memory is the device's. */
#pragma once

#include "base/pool.h"
#include "render/driver/layers.h"

typedef struct bl_developer {
    bl_device device;
    const bl_film *film;
    const bl_layers *layers;
    bl_pool *pool;
} bl_developer;

/* `sums` has those of each layer. It writes all the pixels. */
bl_status bl_develop(float *pixels, bl_developer d, const bl_mixture *mixture, float *const *sums);

/* The same for the picture, in double precision. */
bl_status bl_develop_precisely(double *pixels, bl_developer d, double *const *sums);

/* The transpose of that for the picture and one layer, given the sums of its weights alone, or NULL for ones.
 * Adds to `sums`. */
bl_status bl_develop_backward(float *sums, bl_developer d, uint32_t layer, const float *adjoint,
                              const float *weights);
