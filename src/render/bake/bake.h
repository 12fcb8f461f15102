/* A scene as its kernels read it, for one view and one set of gradients. Baking takes time in proportion to
 * the number of objects, and copies no array. */
#pragma once

#include "ir/launch.h"
#include "render/bake/classes.h"
#include "render/tables.h"

/* Words in the shadow of `handle` that are to be added to `gradient`. A shared object has several sites. */
typedef struct bl_site {
    uint32_t handle, offset;
    size_t count;
    float *gradient;
} bl_site;

typedef struct bl_baked {
    bl_arena arena;
    const bl_scene *scene;
    const bl_view *view;
    bl_classes classes;
    bl_facts facts;
    BL_LIST(bl_span) table; /* by handle, with what a worker owns left empty */
    BL_LIST(bl_site) sites;
    bl_job job; /* with the references filled in */
} bl_baked;

/* Whether or not it fails, clear `out` afterwards. */
bl_status bl_bake(bl_baked *out, const bl_scene *scene, size_t sensor, const bl_gradient *gradients,
                  size_t gradient_count);
void bl_baked_clear(bl_baked *baked);
