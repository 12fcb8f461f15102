/* The part of a derivative that comes from edges which block a path beyond its first vertex. */
#pragma once

#include "render/driver/extra.h"
#include "render/driver/guide.h"

/* Adds it to the sums or the gradients, from that many samples a pixel. The sensor must have `sight`. */
bl_status bl_shadow_edges_run(const bl_extra *x, uint32_t samples);

/* --- Between shadow_edges.c and shadow_guides.c. These throw. --- */

/* One family of lines. */
typedef struct bl_shadow_work {
    const bl_extra *x;
    bl_arena arena;
    bl_shadow_plan plan;
    uint64_t samples;
    uint32_t salt, launches; /* which tell their random numbers apart */
    bl_guide guide;
    double worth; /* as bl_guide_weigh gave it */
} bl_shadow_work;

/* The tables for a launch of `count` elements over the guide's cells, with new random numbers. */
bl_chain bl_shadow_launch(bl_shadow_work *w, uint32_t count, bl_span results);

/* Draws `count` lines from the guide, and gives what each is worth. `out` must start as zeros. */
void bl_shadow_probe(bl_graze *out, bl_shadow_work *w, uint32_t count);

/* Each fills the empty guide, and sets its chances. It may stay empty. */
void bl_shadow_guide_lines(bl_shadow_work *w);
void bl_shadow_guide_lamp(bl_shadow_work *w);
