/* A geometry's tree on the card. The host lays it out once for each build, and the card fills it in from the
 * meshes' own arrays, so a mesh that only moves sends nothing but its vertices. */
#include "base/memory.h"
#include "base/profile.h"
#include "bvh/wide_plan.h"
#include "render/card/fixed.h"
#include "render/card/memory.h"
#include "render/refit_tables.h"
#include "render/scene/geometry.h"

#include <backlight/array_cuda.h>

extern const char bl_kernels_refit_ir[];

/* It never changes. */
typedef struct bl_wide_layout {
    atomic_uint references;
    bl_wide_plan plan; /* whose words and nodes have gone to the card */
    void *words, *nodes;
} bl_wide_layout;

bl_wide_layout *bl_wide_layout_retain(bl_wide_layout *layout) {
    if (layout) layout->references++;
    return layout;
}

void bl_wide_layout_release(bl_wide_layout *layout) {
    if (!layout || --layout->references) return;
    bl_free_on(BL_DEVICE_CUDA, layout->words);
    bl_free_on(BL_DEVICE_CUDA, layout->nodes);
    bl_wide_plan_clear(&layout->plan);
    bl_free(layout);
}

bool bl_wide_layout_fits(const bl_wide_layout *layout, const bl_bvh *tree) {
    return layout && tree && bl_wide_plan_fits(&layout->plan, tree);
}

static bl_status move_to_card(void **out, uint32_t **words, size_t count) {
    BL_TRY(bl_cuda_allocate(out, count * sizeof(uint32_t)));
    BL_TRY(bl_cuda_upload(*out, *words, count * sizeof(uint32_t)));
    bl_free(*words);
    *words = NULL;
    return BL_OK;
}

/* Of threads that meet here, the first to finish gives its layout to all. */
static bl_status lay_out(bl_geometry *g) {
    bl_wide_layout *layout = BL_ALLOC(bl_wide_layout, 1), *none = NULL;
    if (!layout) return BL_NO_MEMORY;
    layout->references = 1;
    bl_wide_plan *plan = &layout->plan;
    bl_status status = bl_wide_plan_make(plan, g->tree);
    if (status == BL_OK) status = move_to_card(&layout->words, &plan->words, plan->word_count);
    if (status == BL_OK) status = move_to_card(&layout->nodes, &plan->nodes, plan->node_count);
    if (status != BL_OK || !atomic_compare_exchange_strong(&g->wide_layout, &none, layout))
        bl_wide_layout_release(layout);
    return status;
}

typedef struct refitter {
    const bl_geometry *geometry;
    const bl_wide_layout *layout;
    bl_array *tree;
    bl_span *table;
    void *boxes;
    float *given;
    bl_twin given_there;
    bl_cuda_work *work;
} refitter;

/* The geometry holds the array, which keeps its copy on the card. */
static bl_status find_on_card(bl_span *out, bl_array *array) {
    if (!array) return BL_OK;
    bl_array *keeper;
    BL_TRY(bl_array_export_on(&keeper, (const void **)&out->data, array, BL_DEVICE_CUDA));
    out->size = bl_array_size(keeper) * sizeof(uint32_t);
    bl_array_release(keeper);
    return BL_OK;
}

static bl_status fill_table(refitter *r) {
    const bl_geometry *g = r->geometry;
    const bl_wide_plan *plan = &r->layout->plan;
    for (size_t body = 0; body < g->body_count; body++) {
        BL_TRY(find_on_card(&r->table[BL_REFIT_MESHES + 2 * body], g->origins[body].positions));
        BL_TRY(find_on_card(&r->table[BL_REFIT_MESHES + 2 * body + 1], g->origins[body].faces));
    }
    bl_span *tree = &r->table[BL_REFIT_TREE];
    tree->size = plan->word_count * sizeof(uint32_t);
    BL_TRY(bl_array_allocate_on(&r->tree, &tree->data, BL_ARRAY_U32, plan->word_count, BL_DEVICE_CUDA));
    BL_TRY(bl_cuda_copy(tree->data, r->layout->words, tree->size));
    r->table[BL_REFIT_NODES] = (bl_span){r->layout->nodes, plan->node_count * sizeof(uint32_t)};
    BL_TRY(bl_cuda_allocate(&r->boxes, plan->node_count * sizeof(bl_flat_box)));
    r->table[BL_REFIT_BOXES] = (bl_span){r->boxes, plan->node_count * sizeof(bl_flat_box)};
    if (!plan->given_count) return BL_OK;
    if (!(r->given = BL_ALLOC(float, plan->given_count))) return BL_NO_MEMORY;
    BL_TRY(bl_wide_plan_give(r->given, plan, g->tree));
    BL_TRY(bl_twin_open(&r->given_there, BL_DEVICE_CUDA, r->given, plan->given_count * sizeof(float)));
    r->table[BL_REFIT_GIVEN] = (bl_span){r->given_there.there, r->given_there.bytes};
    return BL_OK;
}

static bl_status refit(refitter *r) {
    static const char *const names[] = {"refit"};
    static bl_fixed_kernels kernels = {bl_kernels_refit_ir, names, BL_COUNT(names), NULL};
    const bl_wide_plan *plan = &r->layout->plan;
    const bl_program *program;
    uint32_t handles = BL_REFIT_MESHES + 2 * r->geometry->body_count;
    if (!(r->table = BL_ALLOC(bl_span, handles))) return BL_NO_MEMORY;
    BL_TRY(bl_fixed_program(&program, &kernels));
    BL_TRY(fill_table(r));
    BL_TRY(bl_cuda_work_new(&r->work, NULL));
    BL_TRY(bl_cuda_work_bind(r->work, r->table, handles));
    for (uint32_t level = plan->level_count; level--;) {
        bl_cuda_range range = {.first = plan->level_starts[level], .end = plan->level_starts[level + 1]};
        BL_TRY(bl_cuda_work_run(r->work, program, 0, range, NULL));
    }
    bl_launch launch = {0};
    BL_TRY(bl_cuda_work_finish(&launch.fault, r->work));
    return bl_launch_check(&launch);
}

bl_status bl_geometry_widen(bl_geometry *g) {
    if (!g->wide_layout) BL_TRY(lay_out(g));
    refitter r = {.geometry = g, .layout = g->wide_layout};
    bl_timer timer = bl_timer_start();
    bl_status status = refit(&r);
    bl_profile_note(timer, "scene", "refit the tree on the card", 0);
    bl_array *none = NULL;
    if (status != BL_OK || !atomic_compare_exchange_strong(&g->wide_tree, &none, r.tree))
        bl_array_release(r.tree);
    if (r.work) bl_cuda_work_free(r.work);
    bl_twin_close(&r.given_there);
    bl_free_on(BL_DEVICE_CUDA, r.boxes);
    bl_free(r.given);
    bl_free(r.table);
    return status;
}
