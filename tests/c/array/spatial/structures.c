/* Building and refitting structures. Their queries are tested from Python. */
#include "array/graph/graph.h"
#include "support/harness.h"

#include <backlight/array_runtime.h>
#include <backlight/spatial.h>
#include <math.h>
#include <string.h>

enum { COUNT = 60 };

static float points[3 * COUNT];
static int32_t indices[3 * COUNT], groups[COUNT];

static bl_spatial_items items_of(bl_spatial_kind kind) {
    for (int i = 0; i < 3 * COUNT; i++) points[i] = sinf((float)(i * i)), indices[i] = i * 7 % COUNT;
    for (int i = 0; i < COUNT; i++) groups[i] = i / 2 % 3 - 1;
    return (bl_spatial_items){kind, COUNT, points, COUNT, indices, .uppers = points};
}

static bl_status stopped(bl_status status) {
    bl_array_trim(true);
    bl_graph_stop();
    return status;
}

static bl_status build_tree(void *items) {
    void *structure;
    size_t size;
    bl_status status = bl_spatial_tree_new(&structure, &size, items, groups, true);
    CHECK((status == BL_OK) == (structure != NULL));
    bl_spatial_tree_free(structure);
    return stopped(status);
}

static bl_status build_grid(void *grid) {
    static uint64_t structure[COUNT + 100];
    size_t size;
    CHECK_OK(bl_spatial_grid_size(&size, grid));
    CHECK(size <= sizeof structure);
    return stopped(bl_spatial_grid_build(structure, grid));
}

TEST(building_survives_any_failed_allocation) {
    bl_spatial_items mesh = items_of(BL_SPATIAL_MESH), boxes = items_of(BL_SPATIAL_BOXES);
    test_fail_each_allocation(build_tree, &mesh, 1);
    test_fail_each_allocation(build_tree, &boxes, 1);
    test_fail_each_allocation(
        build_grid, &(bl_spatial_grid){BL_SPATIAL_GRID_F32, {3, 4, 5}, 0.5, COUNT, points, .groups = groups},
        1);
}

TEST(a_refit_can_be_undone_and_a_refused_one_changes_nothing) {
    static uint32_t copy[1 << 13];
    bl_spatial_items mesh = items_of(BL_SPATIAL_MESH);
    void *built;
    size_t size;
    CHECK_OK(bl_spatial_tree_new(&built, &size, &mesh, groups, true));
    CHECK(size <= sizeof copy);
    memcpy(copy, built, size);
    points[0] += 1, indices[5] = COUNT;
    CHECK_FAILS(bl_spatial_tree_refit(copy, &mesh), BL_INVALID, "triangle 1 uses point 60 of 60");
    CHECK_FAILS(bl_spatial_tree_refit(copy, &(bl_spatial_items){.kind = BL_SPATIAL_MESH}), BL_INVALID,
                "number");
    CHECK(memcmp(copy, built, size) == 0);
    indices[5] = 0;
    CHECK_OK(bl_spatial_tree_refit(copy, &mesh));
    CHECK(memcmp(copy, built, size) != 0);
    mesh = items_of(BL_SPATIAL_MESH);
    CHECK_OK(bl_spatial_tree_refit(copy, &mesh));
    CHECK(memcmp(copy, built, size) == 0);
    bl_spatial_tree_free(built);
    stopped(BL_OK);
}

TEST(a_grid_that_is_too_large_is_refused) {
    size_t size;
    bl_spatial_grid grid = {BL_SPATIAL_GRID_F32, {UINT32_MAX, UINT32_MAX, 2}, .width = 1};
    CHECK_FAILS(bl_spatial_grid_size(&size, &grid), BL_UNSUPPORTED, "2 GiB");
}
