/* What an integrator can ask of the scene and the film.
 *
 * One whose calls to bl_scene_trace and bl_scene_occluded all stand at the top level of one loop, or outside
 * any, is cut into a wavefront. Any other traces each ray where it stands, which is slower in a large scene.
 */
#pragma once

#include "plugins/interfaces/geometry.h"
#include "plugins/plugin.h"

/* Either emitter may be none. */
bl_light_choice bl_scene_environment(void) BL_NAMED("scene.environment");
bl_light_choice bl_scene_choose_light(bl_vec2 u) BL_NAMED("scene.choose_light");

/* Whether any parameter needs a gradient. It is a constant in generated code. */
bool bl_differentiating(void) BL_NAMED("scene.differentiating");

bl_ray bl_detach_ray(bl_ray ray) BL_NAMED("bl.op.detach.ray");

/* The sensor's ray for this sample, had it lain so many pixels away. Where there is no film its limit is 0.
 */
bl_ray bl_film_ray(bl_random random, bl_vec2 shift) BL_NAMED("scene.film_ray");

/* For `spread`. A position is as a sensor's, and the value is that of one path for each pixel of the film. */
bl_sensor bl_film_sensor(void) BL_NAMED("scene.film_sensor");
bool bl_film_reaches(bl_vec2 position) BL_NAMED("scene.film_reaches");
void bl_film_add(bl_vec2 position, bl_spectrum value) BL_NAMED("scene.film_add");

#define BL_HIDE_EMITTERS(X) \
    X(BL_SWITCH, uint32_t, hide_emitters, false, "Look through the lights that the camera sees directly", \
      BL_BOOLEAN)

#define BL_INTEGRATOR_ALSO "`block_size` and `samples_per_pass` change nothing, and a `timeout` is refused"

/* How Mitsuba divides its work changes no picture here. */
static inline void bl_integrator_configure(bl_object *object, bl_reading *r) {
    (void)object;
    bl_ask_integer(r, "block_size", 0, 0, INT32_MAX);
    bl_ask_integer(r, "samples_per_pass", 0, -1, UINT32_MAX);
    if (bl_ask_number(r, "timeout", -1) > 0)
        bl_throw_at(BL_UNSUPPORTED, bl_place_of(r, "timeout"), "a \"timeout\" is not supported");
}
