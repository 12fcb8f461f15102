/* The numbers on which all traversals agree. */
#pragma once

/* Coordinates stay within this, so that no product of two overflows. */
#define BL_BVH_RANGE 1e18F

/* A box is widened by this part of its largest coordinate. */
#define BL_BVH_PADDING 0x1p-20F

/* A box begins this much sooner, for the rounding errors that grow with distance. */
#define BL_BVH_NEAR_SLACK (1 - 0x1p-19F)
