/* The refit of a wide tree, in kernel C. A launch takes one level of its nodes. */
#include "bvh/wide_refit.h"
#include "render/refit_tables.h"
#include "render/tables.h"

enum { READ = 1 };

static const float *bl_wide_corner(uint32_t shape, uint32_t primitive, uint32_t corner) {
    const float *positions = bl_table(BL_REFIT_MESHES + 2 * shape, READ);
    const uint32_t *faces = bl_table(BL_REFIT_MESHES + 2 * shape + 1, READ);
    return positions + 3 * faces[3 * primitive + corner];
}

void refit(uint32_t number) BL_NAMED("refit");
void refit(uint32_t number) {
    bl_wide_refit r = {bl_table(BL_REFIT_TREE, 0), bl_table(BL_REFIT_BOXES, 0),
                       bl_table(BL_REFIT_GIVEN, READ)};
    bl_wide_refit_node(&r, ((const uint32_t *)bl_table(BL_REFIT_NODES, READ))[number]);
}
