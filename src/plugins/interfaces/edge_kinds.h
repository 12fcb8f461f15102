/* What the host needs of edge.h, whose bl_edge is not that of <backlight/bitmap.h>. */
#pragma once

#include <stdint.h>

/* The first two are Mitsuba's DiscontinuityFlags. */
enum bl_edge_kind {
    BL_EDGE_PERIMETER = 1 << 0, /* a rim, or an edge of a mesh */
    BL_EDGE_INTERIOR = 1 << 1,  /* a smooth surface, seen edge-on */
    BL_EDGE_SILHOUETTES = BL_EDGE_PERIMETER | BL_EDGE_INTERIOR,
    /* Only among pieces: an edge of a mesh that hides nothing, but across which the shading normal jumps. The
     * shape lies on both sides of it. */
    BL_EDGE_CREASE = 1 << 5,
    /* Beside the kind of a piece's edge, if the shape stops only the rays that leave the viewpoint, or only
     * those that come to it. */
    BL_EDGE_ONLY_AWAY = 1 << 6,
    BL_EDGE_ONLY_TOWARDS = 1 << 7,
};

/* As in a contact. */
typedef struct bl_placed {
    uint32_t body, instance;
} bl_placed;
