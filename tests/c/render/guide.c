#include "render/driver/guide.h"

#include "support/harness.h"

enum { GRAZES = 3000, ROOTS = 3, LEAVES = 500 };

typedef struct growing {
    bl_pool *pool;
    bl_guide guide;
    bl_graze grazes[GRAZES];
} growing;

/* The last root has no graze. */
static void grow(void *argument) {
    growing *g = argument;
    bl_guide_root roots[ROOTS];
    for (uint32_t i = 0; i < ROOTS; i++) roots[i] = (bl_guide_root){{i, BL_NONE}, 0, 1, {1, 1, 1}};
    uint64_t random = 1;
    for (bl_graze *graze = g->grazes; graze < g->grazes + GRAZES; graze++) {
        *graze = (bl_graze){roots[test_random(&random) % (ROOTS - 1)].of, .value = 1};
        for (int k = 0; k < 3; k++) graze->u[k] = (float)(test_random(&random) % 4096) / (float)(4096 << k);
    }
    bl_guide_grow(&g->guide, (bl_guide_roots){roots, ROOTS}, g->grazes, GRAZES, LEAVES, g->pool);
}

static uint32_t count_within(const bl_cell_of_lines *cell, const bl_graze *grazes) {
    uint32_t count = 0;
    for (const bl_graze *g = grazes; g < grazes + GRAZES; g++) {
        bool within = g->of.body == cell->of.body;
        for (int k = 0; k < 3; k++)
            within &= g->u[k] >= cell->lower[k] && g->u[k] < cell->lower[k] + cell->size[k];
        count += within;
    }
    return count;
}

TEST(a_guide_covers_its_roots_with_the_same_cells_at_any_thread_count) {
    static growing alone, together;
    CHECK_OK(bl_pool_new(&together.pool, 5));
    CHECK_OK(bl_protect(grow, &alone));
    CHECK_OK(bl_protect(grow, &together));
    const bl_cell_of_lines *cells = together.guide.cells.items;
    uint32_t count = together.guide.cells.count;
    CHECK(count > LEAVES / 2 && count == alone.guide.cells.count);
    assert_memory_equal(cells, alone.guide.cells.items, count * sizeof *cells);
    double volumes[ROOTS] = {0};
    for (uint32_t i = 0; i < count; i++) {
        volumes[cells[i].of.body] += bl_cell_volume(&cells[i]);
        CHECK(together.guide.notes.items[i].grazes == count_within(&cells[i], together.grazes));
    }
    for (int i = 0; i < ROOTS; i++) CHECK(volumes[i] == 1);
    bl_guide_clear(&alone.guide), bl_guide_clear(&together.guide);
    bl_pool_free(together.pool);
}
