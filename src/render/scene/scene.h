/* A loaded scene, as the renderer reads it. */
#pragma once

#include "base/arena.h"
#include "plugins/factory.h"
#include "plugins/keys.h"

#include <backlight/cuda.h>
#include <backlight/scene.h>
#include <pthread.h>

typedef struct bl_scene_shape {
    bl_object *shape;
    uint32_t light; /* in the scene's list, or UINT32_MAX */
} bl_scene_shape;

typedef struct bl_scene_light {
    bl_object *emitter;
    float weight; /* in proportion to which it is sampled */
} bl_scene_light;

typedef enum bl_colours { BL_COLOURS_RGB, BL_COLOURS_XYZ, BL_COLOURS_LUMINANCE } bl_colours;

/* A sensor with its film, filter and sampler. */
typedef struct bl_view {
    bl_object *sensor, *filter;
    float filter_radius; /* in pixels */
    uint32_t size[2], crop_size[2], crop_offset[2];
    bool sample_border; /* samples are also taken as far outside the crop window as the filter reaches */
    bl_colours colours;
    bool alpha, half;
    uint32_t samples, seed;
} bl_view;

typedef struct bl_scene_param_at {
    bl_object *object;
    uint32_t field;
    float low, high;
} bl_scene_param_at;

/* An object that the description puts in the scene itself, under the name that starts its keys. */
typedef struct bl_scene_top {
    bl_object *object; /* retained */
    const char *name;
    bool made_up; /* the author gave it none */
} bl_scene_top;

/* Its lists never change. What is derived from its objects' values is as of the latest bl_scene_refresh. */
struct bl_scene {
    atomic_uint references;
    bl_context *context; /* NULL if it serves only for calls on arrays */
    bl_variant variant;
    bl_device device; /* that its variant names, for the calls of <backlight/scene.h> */
    bl_arena arena;
    BL_LIST(bl_scene_top) tops;
    bl_object_set objects; /* every one that it was made with, retained; each after those that it owns */
    BL_LIST(bl_scene_shape) shapes;
    BL_LIST(bl_scene_light) lights;
    uint32_t environment;       /* in `lights`, or UINT32_MAX */
    BL_LIST(bl_object *) views; /* its sensors */
    bl_object *integrator;      /* retained */
    bool has_integrator;        /* the description gives one */
    atomic_bool ignored_media;  /* an integrator that does not enter media has rendered it */
    BL_LIST(bl_keyed) keys;
    BL_LIST(bl_scene_param_at) params; /* one for each key */
    pthread_mutex_t lock;              /* of a refresh */
    struct bl_geometry *geometry;
    uint64_t shapes_seen, lights_seen; /* the highest version among them, at the last refresh */
    bl_document *document;             /* the XML that it was loaded from, or NULL */
    bl_object **made;                  /* by the index of that document's nodes */
};

/* Brings the geometry and the lights' weights up to date with the objects, however those were
 * edited. `context` builds the geometry. Threads may call it at once. */
bl_status bl_scene_refresh(bl_scene *scene, bl_context *context);

/* The card if the variant names it and it starts. Otherwise, for such a name, the latest error says why
 * not. */
bl_device bl_variant_device(const char *name);

/* Fails unless the variant of that name has the colours, and the polarisation, that it was loaded for. */
bl_status bl_scene_need_variant(const bl_scene *scene, const char *name);

/* The same as bl_scene_refresh, for calls on arrays. Where it can, it keeps their host's lock, so that no
 * other thread edits the objects between this and a bake. */
bl_status bl_scene_refresh_for_arrays(bl_scene *scene);

/* The view of any sensor, as it is now. */
bl_view bl_view_of(bl_object *sensor);

/* For the scene's own files. */

/* Fails if no light could be sampled. */
bl_status bl_scene_check_lights(const bl_scene *scene);

/* The rest throw. */

/* Fills an empty scene from the factory's document. */
void bl_scene_build(bl_scene *scene, bl_factory *factory);
/* Gives each parameter its key and range. The lister has the names of the tops. */
void bl_scene_list_params(bl_scene *scene, bl_lister *lister);
