/* Rendering to arrays, as one operation on the gradient tape.
 *
 *     bl_objects_edit(&(bl_edit){texture, "value", .arrays = &attached, .count = 1}, 1, scene);
 *     bl_array_picture picture;
 *     bl_array_render(&picture, scene, &(bl_array_render_options){.attached = true, .grad_seed = 1});
 *
 * and gradients then flow between `picture.pixels` and `attached`, in either direction. */
#ifndef BACKLIGHT_ARRAY_RENDER_H
#define BACKLIGHT_ARRAY_RENDER_H

#include "bitmap.h"
#include "cuda.h"
#include "render_share.h"
#include "scene.h"

typedef struct bl_array_render_options {
    bl_object *sensor, *integrator; /* which need not be the scene's. NULL: its first */
    uint32_t samples;               /* for each pixel. 0: as the sensor's sampler asks */
    uint64_t seed;

    /* Whether the picture depends on the attached parameters. Its derivative is a second render, of the
     * objects as they are now. Give that another seed, or the noise of a loss and of its gradient correlate.
     */
    bool attached;
    uint32_t grad_samples;
    uint64_t grad_seed;
    bool blank;       /* only the derivative is wanted: the pixels are zeros, and there is no film */
    bl_device device; /* where it and its derivatives run, and their arrays lie */
    bl_render_share share;
} bl_array_render_options;

/* Release both arrays, which are f32 by row, column and channel. */
typedef struct bl_array_picture {
    uint32_t width, height, channels;
    bl_array *pixels;
    bl_array *film; /* detached: the film's own channels, and then one for each AOV */
} bl_array_picture;

/* Renders at once, on the arrays' threads. `options` may be NULL. Fails with BL_INVALID if there is no
 * sensor or the share is incomplete, BL_UNSUPPORTED or BL_CANCELLED. A traversal fails with BL_UNSUPPORTED,
 * and names the parameter, if it needs a derivative that pictures do not have. */
BL_API bl_status bl_array_render(bl_array_picture *out, bl_scene *scene,
                                 const bl_array_render_options *options);

/* A named channel that an integrator adds to the film. */
typedef struct bl_aov_info {
    const char *name; /* good while the integrator lives */
    /* With `member` 0 it is result `value` + 1 of the call "integrator.sample". Otherwise it belongs to
     * member number `member` - 1, and `value` counts that one's R, G, B and A, and then its AOVs. */
    uint32_t member, value;
} bl_aov_info;

/* False past the last. */
BL_API bool bl_integrator_aov(bl_aov_info *out, const bl_object *integrator, size_t index);

/* As bl_scene_render, but gives the film's own channels and then the AOVs, all by name and as floats. */
BL_API bl_status bl_scene_render_film(bl_bitmap **out, const bl_scene *scene,
                                      const bl_render_options *options);

/* How many samples a sampler takes when it is asked for `count`. */
BL_API uint32_t bl_sampler_round(const bl_object *sampler, uint32_t count);

#endif
