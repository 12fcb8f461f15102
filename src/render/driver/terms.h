/* The terms of a layer's derivative. docs/geometry-gradients.md says how they add up. */
#pragma once

#include "render/driver/extra.h"

typedef struct bl_terms {
    uint32_t continuous, seen, indirect; /* samples for each pixel; 0 leaves the term out */
    bl_guiding_settings projective;
    bool by_scene;     /* some active parameter is not the camera's */
    bool by_edges;     /* some shape's edges move, and the integrator follows them */
    bool by_camera;    /* some active parameter is the camera's */
    bool eye_moves;    /* and it moves the point that rays start from */
    uint32_t guessing; /* samples for each pixel of the picture that camera.c subtracts */
    uint32_t views;
    bool has_lens;
    bool box; /* each sample counts for one pixel */
} bl_terms;

/* Refuses the inputs that no term would serve. `samples` is the caller's count, or 0. Throws. */
void bl_terms_plan(bl_terms *out, bl_baked *baked, const bl_layer *layer, bl_object *sensor,
                   uint32_t samples);

/* Whether there is any term but that of the layer's own pass. */
bool bl_terms_have_extras(const bl_terms *terms);

/* These take `x` without sums or adjoint. The first adds the tangents of the pixels' means to `sums`, which
 * have the layer's weights. The second takes the means' adjoints, and spoils them. */
bl_status bl_terms_forward(float *sums, bl_extra x, const bl_terms *terms);
bl_status bl_terms_backward(bl_extra x, const bl_terms *terms, float *adjoint);
