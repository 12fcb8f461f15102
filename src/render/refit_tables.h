/* The launch's table in a refit on the card. */
#pragma once

enum bl_refit_handle {
    BL_REFIT_TREE = 1,
    BL_REFIT_NODES, /* their offsets, by number */
    BL_REFIT_BOXES,
    BL_REFIT_GIVEN,
    BL_REFIT_MESHES, /* for each body its positions, and then its faces */
};
