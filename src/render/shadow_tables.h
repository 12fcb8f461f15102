/* What the host and the kernels of the shadow and indirect edge term both see. */
#pragma once

#include "plugins/interfaces/edge_kinds.h"
#include "render/tables.h"

/* Its tables, among those of an extra pass. */
enum bl_shadow_table {
    BL_SHADOW_PLAN,    /* one bl_shadow_plan */
    BL_SHADOW_CELLS,   /* bl_cell_of_lines */
    BL_SHADOW_ENDS,    /* double: the chance of each cell and of all before it */
    BL_SHADOW_BODIES,  /* bl_shadow_body, for the scene's own shapes */
    BL_SHADOW_RESULTS, /* by element: a bl_graze, the weight of a piece, or whether a ray hit */
};

typedef struct bl_shadow_body {
    bl_float3 centre;
    uint32_t moves; /* it, or what it places */
} bl_shadow_body;

enum bl_seed_rays { BL_SEEDS_BSDF = 1, BL_SEEDS_LIGHT = 2 };

/* Three ways to draw a line that grazes a shape. */
typedef enum bl_line_family {
    BL_LINES_FREE,  /* in any direction */
    BL_LINES_AIMED, /* through a point of a light that has a size */
    BL_LINES_LAMP,  /* through one light that has none */
} bl_line_family;

/* In clearances. From this far before an edge, rounding still keeps a ray clear of it. */
#define BL_LONGEST_LEAD 0x1p18F

typedef struct bl_shadow_plan {
    uint32_t family, aims; /* the second: there are aimed lines beside the free ones */
    bl_uint2 seed;
    uint32_t count;  /* of the elements */
    uint32_t stride; /* elements for each pixel along the film's first row */
    uint32_t cell_count;
    uint32_t sampler_count;
    int32_t max_depth, rr_depth;
    uint32_t hide_emitters, sees_through; /* the second: and some shape is one */
    uint32_t seed_rays;
    float lower[2], upper[2]; /* the sensor's positions that the picture samples */
    float lead;               /* how many clearances before the edge the ray to the light starts */
    uint32_t lamp_moves;
    bl_emitter lamp; /* if the lines come from one */
} bl_shadow_plan;

/* A box of the numbers that draw a line past one shape. A lamp's lines pass one `piece` of its silhouette,
 * and only their first number counts. For aimed lines `piece` is how many the shape has. */
typedef struct bl_cell_of_lines {
    bl_placed of;
    uint32_t piece;
    float lower[3], size[3];
    float scale; /* of what each of its samples gives */
} bl_cell_of_lines;

/* A line, by the numbers that draw it, and how much it changes the picture. 0: there is none. */
typedef struct bl_graze {
    bl_placed of;
    float u[3];
    float value;
} bl_graze;

/* The lists between the kernels. */
enum { BL_SEGMENTS_DRAWN, BL_SEGMENTS_JOINED, BL_SEGMENTS_SEEN, BL_SEGMENTS_LIT };
enum { BL_SEGMENT_BYTES = 320 };
