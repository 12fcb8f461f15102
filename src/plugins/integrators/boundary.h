/* What an integrator with the flag BL_INTEGRATOR_ENTERS_MEDIA can ask of the scene. */
#pragma once

#include "plugins/interfaces/integrator.h"
#include "plugins/interfaces/medium.h"

/* The media on a shape's two sides. If it has neither, a ray that crosses it stays in the medium that it was
 * in. */
typedef struct bl_boundary {
    bl_medium interior, exterior;
    uint32_t sheer; /* its BSDF has a null lobe */
} bl_boundary;

bl_boundary bl_scene_boundary(uint32_t shape_id) BL_NAMED("scene.boundary");
/* The one that the sensor is in. */
bl_medium bl_scene_first_medium(void) BL_NAMED("scene.first_medium");

/* As bl_integrator_sample, for a ray that starts in that medium, which may be none. */
bl_estimate bl_integrator_sample_within(bl_integrator integrator, bl_ray ray, bl_random random,
                                        bl_medium medium) BL_NAMED("integrator.sample_within");

/* These are constants in generated code. The second: a derivative by some medium's σt is being taken. */
bool bl_scene_has_media(void) BL_NAMED("scene.has_media");
bool bl_fitting_extinction(void) BL_NAMED("scene.fitting_extinction");
