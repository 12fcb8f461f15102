/* Trees on the card. The host builds one from a copy of the items, and the card refits it level by level. */
#include "array/launch/helper.h"
#include "array/spatial/fit.h"
#include "array/spatial/refit.h"
#include "base/memory.h"

#include <string.h>

/* --- The items --- */

static size_t point_bytes(const bl_spatial_items *items) {
    return 3 * sizeof(float) * (items->kind == BL_SPATIAL_MESH ? items->point_count : items->count);
}

/* The indices or the upper corners, which are of one size. */
static bl_kernel_argument others_of(const bl_spatial_items *items) {
    const void *data = items->kind == BL_SPATIAL_MESH ? (const void *)items->indices : items->uppers;
    return bl_memory_argument(data, 3 * sizeof(float) * items->count);
}

/* `*out` is to be freed even after a failure. */
static bl_status download(void **out, const void *from, size_t bytes) {
    if (!(*out = bl_alloc(bytes, 1))) return BL_NO_MEMORY;
    if (!bytes) return BL_OK;
    BL_TRY(bl_cuda_check_memory(from, bytes));
    return bl_cuda_download(*out, from, bytes);
}

/* --- Building --- */

typedef struct building {
    void *points, *others, *groups, *forest; /* on the host */
    size_t size;
    bl_schedule schedule;
    bl_scheduled_fork *forks;
    size_t fork_count, fork_capacity;
} building;

static bl_status add_fork(building *b, uint32_t tree, uint32_t link) {
    if (!is_fork(link)) return BL_OK;
    BL_TRY(BL_RESERVE(b->forks, b->fork_capacity, b->fork_count + 1));
    b->forks[b->fork_count++] = (bl_scheduled_fork){tree, link};
    return BL_OK;
}

static bl_status add_children(building *b, bl_scheduled_fork parent) {
    const bl_flat_fork *fork = (const bl_flat_fork *)((uint32_t *)b->forest + parent.tree + parent.link);
    BL_TRY(add_fork(b, parent.tree, fork->links[0]));
    return add_fork(b, parent.tree, fork->links[1]);
}

static bl_status make_schedule(building *b) {
    const bl_forest *forest = b->forest;
    for (uint32_t root = 0; root < forest->root_count; root++)
        BL_TRY(add_fork(b, forest->roots[root].offset, 0));
    for (size_t at = 0; at < b->fork_count;) {
        if (b->schedule.level_count == BL_MOST_LEVELS) return bl_fail(BL_INTERNAL, "a tree is too deep");
        size_t end = b->schedule.starts[++b->schedule.level_count] = (uint32_t)b->fork_count;
        for (; at < end; at++) BL_TRY(add_children(b, b->forks[at]));
    }
    return BL_OK;
}

static bl_status build_on_host(building *b, bl_spatial_items items, const int32_t *groups, bool dipoles) {
    bl_kernel_argument others = others_of(&items);
    BL_TRY(download(&b->points, items.points, point_bytes(&items)));
    BL_TRY(download(&b->others, others.data, others.size));
    if (groups) BL_TRY(download(&b->groups, groups, sizeof *groups * items.count));
    items.points = b->points, items.indices = b->others, items.uppers = b->others;
    items.device = BL_DEVICE_CPU;
    BL_TRY(bl_spatial_tree_new(&b->forest, &b->size, &items, b->groups, dipoles));
    return make_schedule(b);
}

static bl_status upload(void **out, size_t *size, const building *b) {
    size_t fork_bytes = b->fork_count * sizeof *b->forks;
    *size = b->size + sizeof b->schedule + fork_bytes;
    if (*size > INT32_MAX) return bl_fail(BL_UNSUPPORTED, "a tree for kernels cannot pass 2 GiB");
    ((bl_forest *)b->forest)->schedule = (uint32_t)(b->size / sizeof(uint32_t));
    BL_TRY(bl_cuda_allocate(out, *size));
    BL_TRY(bl_cuda_upload(*out, b->forest, b->size));
    BL_TRY(bl_cuda_upload((char *)*out + b->size, &b->schedule, sizeof b->schedule));
    return bl_cuda_upload((char *)*out + b->size + sizeof b->schedule, b->forks, fork_bytes);
}

bl_status bl_card_tree_new(void **structure, size_t *size, const bl_spatial_items *items,
                           const int32_t *groups, bool dipoles) {
    building b = {0};
    void *made = NULL;
    bl_status status = build_on_host(&b, *items, groups, dipoles);
    if (status == BL_OK) status = upload(&made, size, &b);
    if (status != BL_OK && made) bl_cuda_free(made, false);
    *structure = status == BL_OK ? made : NULL;
    void *const all[] = {b.points, b.others, b.groups, b.forest, b.forks};
    for (size_t i = 0; i < BL_COUNT(all); i++) bl_free(all[i]);
    return status;
}

/* --- Refitting --- */

/* The kernel only finds that an index is wrong. The host then says which. */
static bl_status check_indices(const bl_spatial_items *items) {
    bl_kernel_argument indices = others_of(items), arguments[] = {indices, {.bits = items->point_count}};
    bl_status status = bl_helper_launch("builtin.build.check", items->count, arguments, BL_COUNT(arguments));
    if (status != BL_OUT_OF_RANGE) return status;
    void *copy;
    status = download(&copy, indices.data, indices.size);
    bl_spatial_items on_host = *items;
    on_host.indices = copy;
    if (status == BL_OK) status = bl_spatial_check(&on_host);
    bl_free(copy);
    return status;
}

static bl_status fit_levels(bl_forest_tally *out, bl_forest_tally *tally, void *structure,
                            const bl_forest *head, const bl_spatial_items *items) {
    bl_schedule schedule;
    size_t start = head->schedule * sizeof(uint32_t);
    BL_TRY(bl_cuda_download(&schedule, (char *)structure + start, sizeof schedule));
    if (schedule.level_count > BL_MOST_LEVELS) return bl_fail(BL_INVALID, "that is not a tree's structure");
    size_t size = start + sizeof schedule + schedule.starts[schedule.level_count] * sizeof(bl_scheduled_fork);
    BL_TRY(bl_cuda_fill(tally, 0, 1, sizeof *tally));
    for (uint32_t level = schedule.level_count; level--;) {
        bl_kernel_argument arguments[] = {
            {.bits = schedule.starts[level]},
            bl_memory_argument(structure, size),
            bl_memory_argument(items->points, point_bytes(items)),
            others_of(items),
            bl_memory_argument(tally, sizeof *tally),
        };
        BL_TRY(bl_helper_launch("builtin.build.fit", schedule.starts[level + 1] - schedule.starts[level],
                                arguments, BL_COUNT(arguments)));
    }
    return bl_cuda_download(out, tally, sizeof *tally);
}

bl_status bl_card_tree_refit(void *structure, const bl_spatial_items *items) {
    bl_forest head;
    BL_TRY(bl_cuda_check_memory(structure, sizeof head));
    BL_TRY(bl_cuda_download(&head, structure, sizeof head));
    BL_TRY(bl_forest_check(&head, items));
    if (!head.schedule) return bl_fail(BL_INVALID, "the tree was not built for the card");
    if (items->kind == BL_SPATIAL_MESH) BL_TRY(check_indices(items));
    void *room;
    BL_TRY(bl_cuda_allocate(&room, sizeof(bl_forest_tally)));
    bl_forest_tally tally = {0};
    bl_status status = fit_levels(&tally, room, structure, &head, items);
    bl_cuda_free(room, false);
    BL_TRY(status);
    bl_forest_conclude(&head, tally);
    return bl_cuda_upload(structure, &head, sizeof head);
}
