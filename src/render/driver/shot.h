/* A render that is ready to run: a snapshot of the scene for each of its layers. No later edit reaches it. */
#pragma once

#include "render/driver/terms.h"

typedef struct bl_shot {
    bl_arena arena;
    bl_device device; /* of its kernels, and of the pictures, tangents and gradients below */
    bl_film film;
    bl_render_share share; /* for its runs, which may come long after; zeros unless the caller sets it */
    bl_layers layers;
    bl_baked *baked;            /* by layer */
    bl_terms *terms;            /* likewise */
    BL_LIST(bl_input *) inputs; /* those of each layer in turn */
} bl_shot;

/* Fails with BL_INVALID if the scene has no sensor of that number. */
bl_status bl_shot_find_sensor(bl_object **out, const bl_scene *scene, size_t sensor);

/* The recipe has the scene, the sensor, the integrator and what needs gradients. Whether or not this fails,
 * clear `out` afterwards. */
bl_status bl_shot_prepare(bl_shot *out, bl_bake_plan recipe, uint32_t samples, uint64_t seed);
void bl_shot_clear(bl_shot *shot);

/* Only the film and the layers. */
bl_status bl_shot_plan(bl_shot *out, bl_object *sensor, bl_object *integrator, uint32_t samples,
                       uint64_t seed);

/* Either picture may be NULL. With `tangents`, one for each input, it renders the derivative. After
 * BL_CANCELLED the pictures have the samples taken so far. */
bl_status bl_shot_render(float *picture, float *kept, const bl_shot *shot, bl_run run,
                         const float *const *tangents);

/* For a scene of double precision. */
bl_status bl_shot_render_precisely(double *picture, float *kept, const bl_shot *shot, bl_run run);

/* `gradients` has zeros for each input. */
bl_status bl_shot_backward(float *const *gradients, const bl_shot *shot, bl_run run, const float *adjoint);
