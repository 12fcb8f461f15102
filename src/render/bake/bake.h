/* Objects as kernels read them. A bake is a snapshot: it owns all that it points to, and no later edit or
 * release reaches it. Baking takes time in proportion to the number of objects, and copies no array. */
#pragma once

#include "ir/launch.h"
#include "plugins/interfaces/edge_kinds.h"
#include "render/bake/classes.h"
#include "render/scene/scene.h"
#include "render/tables.h"

#define BL_KIND_BIT(kind) (1U << BL_KIND_##kind)
#define BL_WHOLE_SCENE (BL_KIND_BIT(shape) | BL_KIND_BIT(bsdf) | BL_KIND_BIT(emitter))

typedef struct bl_wanted {
    const bl_object *object;
    uint32_t field;
} bl_wanted;

/* Whether kernels will use the methods of interfaces/edge.h. What moves is what needs a gradient for that. */
typedef enum bl_edges_wanted {
    BL_EDGES_NONE,
    BL_EDGES_IF_SENSOR_MOVES,
    BL_EDGES_IF_ANYTHING_MOVES, /* a sensor, an emitter or a shape */
    BL_EDGES_UNLISTED,          /* of every shape that takes part, but `edged` stays empty */
} bl_edges_wanted;

typedef struct bl_bake_plan {
    const bl_scene *scene;           /* up to date, or NULL */
    bl_variant variant;              /* if there is no scene, which has its own */
    bl_device device;                /* where kernels will run */
    uint32_t parts;                  /* the kinds of its objects that kernels use, as bits */
    uint32_t published;              /* the kinds of which they may look up any published object */
    bl_object *given[BL_KIND_COUNT]; /* what bl_sensor_of(BL_GIVEN) and its kin are. Each may be NULL */

    /* Which parameters need gradients: those with an attached source, or else those listed. */
    bool attached;
    const bl_wanted *wanted;
    size_t wanted_count;

    bl_edges_wanted edges;
    bool inline_rays; /* kernels will walk the tree themselves */
    bool in_picture;  /* parameters are refused as they are in a picture */
    bool for_arrays;  /* kernels will be array functions, whose handles are constants: see pools.h */
} bl_bake_plan;

/* A parameter that needs a gradient. If it has a refusal, kernels take it for a constant. */
typedef struct bl_input {
    const char *key, *refusal;
    size_t count;
    const bl_object *object; /* only while it is being baked */
    const bl_field *field;
    bl_moves moves;
    bl_kind root;     /* of an attached one: the kind of the root through which it was first met */
    bl_array *source; /* NULL if it was listed */
} bl_input;

/* Where an input's derivatives lie in the shadow of `handle`. A shared object has several sites. */
typedef struct bl_site {
    uint32_t handle, offset;
    size_t count;
    uint32_t input;
} bl_site;

/* A shape, as the scene or an instance places it, whose edges kernels may draw. */
typedef struct bl_edged {
    bl_placed placed;
    uint32_t piece_count, kinds; /* 0 if the shape cannot give its edges */
    float weight;                /* its "silhouette_sampling_weight" */
    bool moves;                  /* its geometry, or its instance's, needs a gradient */
} bl_edged;

/* A light that has no size, and so casts sharp shadows. */
typedef struct bl_lamp {
    bl_emitter emitter;
    uint32_t moves;
} bl_lamp;

typedef struct bl_baked {
    bl_arena arena;
    bl_classes classes;
    bl_facts facts; /* but for those of the film, which are the driver's */
    struct bl_geometry *geometry;
    BL_LIST(bl_span) table;     /* by handle, with shadows and what a worker owns left empty */
    BL_LIST(bl_array *) arrays; /* by handle, where the table's memory is an array's */
    bl_span *placed;            /* the table as its device sees it. Not for arrays */
    BL_LIST(bl_input) inputs;   /* those listed in their order, or else as they were met */
    BL_LIST(bl_site) sites;
    BL_LIST(bl_edged) edged; /* all the scene has, or none: see `edges` */
    BL_LIST(bl_lamp) lamps;  /* only if the derivative has a term for shadows */
    bl_span shadow_bodies;   /* likewise: see BL_SHADOW_BODIES */
    BL_LIST(struct bl_pool_layout *) pools;
    BL_LIST(bl_array *) held_arrays;
    BL_LIST(bl_object *) held_objects; /* only for arrays */
} bl_baked;

static inline bl_device bl_baked_device(const bl_baked *baked) {
    return baked->facts.on_card ? BL_DEVICE_CUDA : BL_DEVICE_CPU;
}

/* It may evaluate arrays and trace foreign objects. Whether or not it fails, clear `out` afterwards. It must
 * not move. Fails with BL_UNSUPPORTED if a listed parameter has no gradient, or for arrays an attached one.
 */
bl_status bl_bake(bl_baked *out, const bl_bake_plan *recipe);
void bl_baked_clear(bl_baked *baked);

/* Appends everything that a specialiser with those facts reads. */
void bl_baked_write_key(bl_text *key, const bl_baked *baked, bl_facts facts);

/* Much the same for a person to read, a line for each trait: see context/reasons.h. */
void bl_baked_write_outline(bl_text *out, const bl_baked *baked, bl_facts facts);
