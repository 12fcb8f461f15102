/* The memory that the renderer's kernels and its host code both see. */
#pragma once

#include "plugins/integrators/boundary.h"
#include "plugins/integrators/integrator.h"
#include "plugins/object.h"

/* The launch's table. An array's shadow follows it, as that of the records does. */
enum bl_handle {
    BL_HANDLE_NULL,
    BL_HANDLE_RECORDS,
    BL_HANDLE_RECORD_GRADIENTS,
    BL_HANDLE_BODIES,     /* bl_body */
    BL_HANDLE_LIGHTS,     /* bl_light_row */
    BL_HANDLE_TRIANGLES,  /* bl_triangle_row */
    BL_HANDLE_OTHERS,     /* bl_primitive_row */
    BL_HANDLE_BOUNDARIES, /* bl_boundary: the sensor's, and then the bodies' */
    BL_HANDLE_TREE,
    BL_HANDLE_SETTING, /* one bl_setting */
    BL_HANDLE_JOB,     /* one bl_job */
    BL_HANDLE_TILE,    /* the sums of a job's pixels, and of those that its filter reaches */
    BL_HANDLE_SHADOW,  /* the adjoints of the film's sums, or the tangents of a tile as large as those */
    BL_HANDLE_QUEUE,
    BL_HANDLE_NEXT_QUEUE, /* on a card */
    BL_HANDLE_FINISHED,
    BL_HANDLE_COUNTS,
    BL_HANDLE_CANDIDATES, /* a bl_bvh_candidates, from its rays on */
    BL_HANDLE_CIE,        /* bl_cie_row */
    BL_HANDLE_CURVES,     /* the spectra of colours, in spectral mode */
    BL_HANDLE_EXTRA_0,    /* these and the lists are a chain's: see driver/chain.h */
    BL_HANDLE_EXTRA_1,
    BL_HANDLE_EXTRA_2,
    BL_HANDLE_EXTRA_3,
    BL_HANDLE_EXTRA_4,
    BL_HANDLE_EXTRA_5,
    BL_HANDLE_LIST_0,
    BL_HANDLE_LIST_1,
    BL_HANDLE_LIST_2,
    BL_HANDLE_LIST_3,
    BL_HANDLE_LIST_LENGTHS,
    BL_HANDLE_DIRECTORIES, /* one for each kind */
};

enum { BL_HANDLE_ARRAYS = BL_HANDLE_DIRECTORIES + BL_KIND_COUNT };
enum { BL_EXTRA_TABLE_COUNT = 6, BL_LIST_COUNT = 4 };

/* What is constant in generated code, beside the classes of the objects. */
typedef struct bl_facts {
    bl_variant variant;
    uint32_t small;       /* there is no tree */
    uint32_t light_count; /* 0, 1, or 2 for any more */
    uint32_t has_environment, has_instances;
    uint32_t has_media, fits_extinction;
    uint32_t needs_tangents; /* some BSDF depends on which way the shading frame is turned */
    uint32_t inline_rays;    /* there is no driver to answer them */
    uint32_t on_card;        /* the tree is wide, and a job's tile is all the film's sums */
    uint32_t differentiates; /* some parameter is active */
    uint32_t moves;          /* and one of those moves the paths of the integrator */
    uint32_t footprint;      /* how many pixels a sample reaches along each axis, or 0 for many */
    uint32_t values;         /* the set of an estimate's that the film keeps; empty without a film */
} bl_facts;

typedef struct bl_setting {
    bl_light_choice environment;
    bl_bounds bounds;
} bl_setting;

/* Walker's alias method: choose a row evenly, and then its own light with probability `share`. */
typedef struct bl_light_row {
    float share;
    bl_light_choice own, alias;
} bl_light_row;

typedef struct bl_primitive_row {
    uint32_t body, primitive;
} bl_primitive_row;

/* The line through a and b, in Plücker coordinates. */
typedef struct bl_line {
    bl_float3 moment, direction; /* a × b, b - a */
} bl_line;

/* Neighbouring rows in one plane, such as a wall's, are a run. A ray meets that plane once. */
typedef struct bl_triangle_row {
    bl_float3 normal; /* (b - a) × (c - a) */
    float height;     /* normal · a */
    uint32_t run_end; /* in a run's first row */
    float stretch;    /* the area of that row over this one's */
    bl_line edges[3]; /* opposite each vertex */
    bl_primitive_row is;
} bl_triangle_row;

typedef struct bl_rectangle {
    int32_t x, y;
    uint32_t width, height;
} bl_rectangle;

/* Some samples of each pixel of a tile. Its path p is sample p % samples of pixel p / samples. */
typedef struct bl_job {
    int32_t x, y; /* on the film */
    uint32_t width, first_sample, samples, all_samples;
    bl_uint2 seed;
    float pixel_size[2]; /* as a part of the film */
    float filter_radius;
    uint32_t footprint;
    uint32_t margin;   /* pixels, around a tile */
    bl_rectangle sums; /* the part of the film that has them */
} bl_job;

enum { BL_TILE_SIZE = 16, BL_CANDIDATES = 64, BL_WIDEST_FOOTPRINT = 256 };

/* A card's queues lie in blocks of so many paths: a warp's. */
enum { BL_CARD_BLOCK = 32 };

/* For kernels. The flags are those of the IR's `buffer`. */
void *bl_table(uint32_t handle, uint32_t flags) BL_NAMED("bl.buffer");
#define BL_READ(type, name) ((const type *)bl_table(BL_HANDLE_##name, 1))
#define BL_WRITE(type, name) ((type *)bl_table(BL_HANDLE_##name, 2))
bl_facts bl_scene_facts(void) BL_NAMED("bl.facts");
