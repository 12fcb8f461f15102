/* Scenes: loading, rendering, parameters and their gradients. */
#ifndef BACKLIGHT_SCENE_H
#define BACKLIGHT_SCENE_H

#include "image.h"
#include "object.h"

/* Loads a scene in Mitsuba's XML format. `options` may be NULL. Fails with BL_IO, BL_INVALID or
 * BL_UNSUPPORTED, and a message that starts with "file:line: ". */
BL_API bl_status bl_scene_load(bl_scene **out, bl_context *context, const char *path,
                               const bl_load_options *options);
BL_API bl_scene *bl_scene_retain(bl_scene *scene);
BL_API void bl_scene_release(bl_scene *scene);

/* Writes one XML file that loads as the scene is now. Edited textures are written beside it as EXR, named
 * as below; other files are referred to where they are. Fails with BL_IO or BL_UNSUPPORTED. */
BL_API bl_status bl_scene_save(const bl_scene *scene, const char *path);

enum { BL_TEXTURE_NAME_SIZE = 205 };

/* The name under which a texture is saved: the characters within the first 200 bytes of its key, with "_" for
 * those of ASCII outside A-Z a-z 0-9 . _ -, and then ".exr". */
static inline void bl_texture_file_name(char name[BL_TEXTURE_NAME_SIZE], const char *key) {
    size_t length = 0;
    while (key[length] && length < BL_TEXTURE_NAME_SIZE - sizeof ".exr") length++;
    while (length && (key[length] & 0xc0) == 0x80) length--; /* inside a character of UTF-8 */
    for (; length--; key++) {
        bool letter = (*key >= 'a' && *key <= 'z') || (*key >= 'A' && *key <= 'Z') || (*key & 0x80);
        *name++ = letter || (*key >= '0' && *key <= '9') || *key == '.' || *key == '-' ? *key : '_';
    }
    for (size_t i = 0; i < sizeof ".exr"; i++) name[i] = ".exr"[i];
}

/* --- Rendering --- */

typedef struct bl_sensor_info {
    uint32_t width, height, channels; /* of the picture it makes */
    uint32_t samples;                 /* for each pixel, as the scene asks */
} bl_sensor_info;

BL_API size_t bl_scene_sensor_count(const bl_scene *scene);
/* Fails with BL_INVALID if there is no such sensor. */
BL_API bl_status bl_scene_sensor(bl_sensor_info *out, const bl_scene *scene, size_t sensor);

/* Called on the calling thread as work advances from 0 to 1. Returns false to stop. */
typedef bool bl_progress_fn(void *user, double fraction);

typedef struct bl_render_options {
    size_t sensor;
    uint32_t samples; /* for each pixel. 0: as the scene asks */
    uint64_t seed;
    bool deterministic; /* gradients of large textures too have the same bits at any thread count */
    bl_progress_fn *progress;
    void *user;
} bl_render_options;

/* Renders a new picture, with the same bits at any thread count. If `progress` stops it, the call succeeds
 * with the samples taken so far. Threads may render one scene at once while none edits it.
 * `options` may be NULL. Fails with BL_INVALID if there is no such sensor. */
BL_API bl_status bl_scene_render(bl_image **out, const bl_scene *scene, const bl_render_options *options);

/* --- Parameters --- */

/* Good until the scene is edited or released. */
typedef struct bl_param {
    const char *key;           /* Mitsuba's, such as "red.reflectance.value" */
    uint32_t rank;             /* 0 for a number, 1 for a colour or a list, 2 for a matrix, 3 for a texture */
    size_t shape[BL_MAX_RANK]; /* a texture's is (height, width, channels) */
    size_t count;              /* the product of the shape */
    bool integer;              /* `values` points to uint32_t, not to float */
    const void *values;
    float low, high;     /* the legal range, possibly infinite */
    const char *refusal; /* why it has no gradient, or NULL if it has one */
} bl_param;

BL_API size_t bl_scene_param_count(const bl_scene *scene);
/* Fails with BL_INVALID if there is no such parameter. */
BL_API bl_status bl_scene_param(bl_param *out, const bl_scene *scene, size_t param);
/* Fails with BL_INVALID, and names the nearest key. */
BL_API bl_status bl_scene_find_param(size_t *out, const bl_scene *scene, const char *key);

/* Replaces all `count` values of a parameter, and whatever is derived from them. Fails with BL_INVALID,
 * changing nothing, if the count differs or a value is not finite or not one the plugin can use. */
BL_API bl_status bl_scene_set_param(bl_scene *scene, size_t param, const void *values, size_t count);

/* --- Gradients --- */

/* Says that a parameter's gradient will be asked for. Some materials then sample what they would leave out,
 * such as a lobe whose weight is zero. The first time, that is an edit. bl_scene_gradient does it too, so
 * call it only to have earlier renders sampled alike, or before threads share the scene. */
BL_API bl_status bl_scene_want_gradient(bl_scene *scene, size_t param);

typedef struct bl_gradient {
    size_t param;
    float *values; /* the parameter's `count` floats, which are added to */
} bl_gradient;

/* Given `adjoint`, the derivative of a loss with respect to each value of the sensor's picture, adds an
 * unbiased estimate of the loss's derivative with respect to each parameter listed. Give it another seed
 * than the render that the loss came from, or their noise correlates and biases the product.
 * Fails with BL_UNSUPPORTED if a parameter has no gradient, BL_INVALID if `adjoint` has another size than
 * the picture, or BL_CANCELLED; then nothing is added. */
BL_API bl_status bl_scene_gradient(const bl_gradient *gradients, size_t count, const bl_scene *scene,
                                   const bl_image *adjoint, const bl_render_options *options);

#endif
