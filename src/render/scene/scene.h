/* A loaded scene, as the renderer reads it. */
#pragma once

#include "base/arena.h"
#include "plugins/factory.h"

#include <backlight/scene.h>

typedef struct bl_scene_shape {
    bl_object *shape, *bsdf;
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
    bl_param about;
} bl_scene_param_at;

struct bl_scene {
    bl_context *context;
    bl_arena arena;
    BL_LIST(bl_object *) objects; /* every one, children included */
    BL_LIST(bl_scene_shape) shapes;
    BL_LIST(bl_scene_light) lights;
    uint32_t environment; /* in `lights`, or UINT32_MAX */
    BL_LIST(bl_view) views;
    bl_object *integrator;
    BL_LIST(bl_scene_param_at) params;
    struct bl_geometry *geometry; /* made again whenever a shape is edited */
    bl_document *document;        /* what it was loaded from */
};

/* For the scene's own files. */

/* Gives each parameter its key and range, or throws. */
void bl_scene_list_params(bl_scene *scene, const bl_factory *factory, bl_arena *scratch);
/* Fills in a view from its `sensor`. */
void bl_view_refresh(bl_view *view);
/* Copies the lights' weights from their emitters, or fails and changes nothing. */
bl_status bl_scene_weigh_lights(bl_scene *scene);
