/* Fitting: changing a scene's parameters until its pictures match targets.
 *
 *     bl_fit_new(&fit, scene, &(bl_fit_options){
 *         .targets = &(bl_fit_target){.image = photo}, .target_count = 1,
 *         .params = &(bl_fit_param){.key = "*.reflectance.value"}, .param_count = 1});
 *     while (!bl_fit_peek(fit)->done && bl_fit_step(fit) == BL_OK) continue;
 *     bl_fit_save(fit, "fit");
 *
 * The scene always holds the fit's current values, so read them from it or render it between steps.
 * One thread at a time may use a fit, and a step counts as editing the scene. */
#ifndef BACKLIGHT_FIT_H
#define BACKLIGHT_FIT_H

#include "scene.h"

typedef struct bl_fit bl_fit;

/* Each is a mean over the values of all pictures. A picture's noise adds to the loss that is reported,
 * but does not move the optimum: no weight depends on the samples that it multiplies. */
typedef enum bl_loss {
    BL_LOSS_L2,       /* (picture - target)² */
    BL_LOSS_L1,       /* |picture - target|, which forgives the parts that the scene cannot match */
    BL_LOSS_RELATIVE, /* L2 over target², so that a lamp in view does not outweigh the shadows */
    BL_LOSS_COUNT,
} bl_loss;

/* "l2", "l1" or "relative"; NULL for anything else. */
BL_API const char *bl_loss_name(bl_loss loss);

/* What a sensor should see. If it or the sensor is grey, luminance is compared. Its alpha, if it has any,
 * weights each pixel, so zero masks one out. */
typedef struct bl_fit_target {
    const bl_image *image;
    const char *name; /* for messages; may be NULL */
    bool clipped;     /* 1 stands for "1 or more", as in a PNG or a JPEG */
} bl_fit_target;

/* What to change. Where two of these name one parameter, the later start holds. */
typedef struct bl_fit_param {
    const char *key;    /* or a glob with * ? [...], which leaves out those without a gradient, and warns */
    const float *start; /* one number for all values, one for each of a texture's channels, or every value */
    size_t start_count; /* 0: start where the scene is */
} bl_fit_param;

typedef struct bl_fit_options {
    const bl_fit_target *targets; /* one for each sensor, in the scene's order */
    size_t target_count;
    const bl_fit_param *params;
    size_t param_count;
    uint32_t steps;   /* 0: 300 */
    uint32_t samples; /* for each pixel, in each picture and each gradient. 0: 8 */
    /* Adam's rate, as a fraction of a value's size. That is at least 1, and at most the width of its legal
     * range; for a vertex it is half of its mesh's radius. The rate holds for a third of the steps, and then
     * falls to zero, taking the noise with it. 0: 0.05 */
    float rate;
    bl_loss loss;
    /* How far a gradient at one of a mesh's vertices spreads: the λ of <backlight/smoothing.h>. Finer meshes
     * want more. 0: 19. Negative: not at all. */
    float smoothing;
    uint64_t seed;
    bool deterministic;       /* the same bits at any thread count, and resumed or not */
    bl_progress_fn *progress; /* hears how much of the whole fit is done, and may stop a step */
    void *user;
} bl_fit_options;

/* Prepares a fit, and sets the parameters to their starts. It copies what `options` points to, and borrows
 * `scene` until it is released. Fails with BL_UNSUPPORTED if a key names a parameter without a gradient,
 * or with BL_INVALID: a key matches nothing; a start has the wrong length or leaves the legal range;
 * a target is missing, has another size than its sensor, is not finite, or is all masked out. */
BL_API bl_status bl_fit_new(bl_fit **out, bl_scene *scene, const bl_fit_options *options);
BL_API void bl_fit_release(bl_fit *fit);

/* Renders every sensor, differentiates the loss, and moves the parameters, within their legal ranges.
 * Fails with BL_CANCELLED, or with BL_INVALID if the fit is done or a picture or a gradient is not finite;
 * then the fit and the scene are as they were, and can be saved. */
BL_API bl_status bl_fit_step(bl_fit *fit);

typedef struct bl_fit_info {
    uint32_t step, steps; /* how many have been taken, of how many */
    bool done;
    float loss;           /* of the pictures that the latest step rendered; NaN before the first */
    const size_t *params; /* what is fitted, as rising indices for bl_scene_param */
    size_t param_count;
} bl_fit_info;

/* Stays up to date until the fit is released. */
BL_API const bl_fit_info *bl_fit_peek(const bl_fit *fit);

/* Creates `folder` if need be, and replaces these files in it, each whole or not at all. Renders nothing.
 *     checkpoint   all that bl_fit_resume needs; docs/command.md gives its format
 *     params.json  each key's number, flat list of numbers, or the file name of a texture or a grid
 *     scene.xml    the scene as it is now, with the fitted textures and grids beside it
 *     loss.csv     the loss at each step
 *     report.png   the target, the start, the result and the loss curve
 * Fails with BL_IO, or as bl_scene_save does. */
BL_API bl_status bl_fit_save(const bl_fit *fit, const char *folder);

/* Creates `folder` if need be, and writes nothing in it. Fails with BL_IO if it cannot be written, or with
 * BL_INVALID if it holds a scene.xml that no fit wrote, which saving would destroy. Ask before a long fit. */
BL_API bl_status bl_fit_check_folder(const char *folder);

/* Takes up the fit that was saved in `folder`. If none was, as after a very early kill, it succeeds and
 * changes nothing. Only `steps` and `deterministic` may differ from that fit's options; that the rest of the
 * scene is the same is the caller's business. Fails with BL_IO, with BL_UNSUPPORTED if the checkpoint has
 * a newer format, or with BL_INVALID if it is damaged or another fit's. */
BL_API bl_status bl_fit_resume(bl_fit *fit, const char *folder);

#endif
