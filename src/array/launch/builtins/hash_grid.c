/* The points in a block of a hash grid's cells, one at a time: x varies fastest, then y, then z. */
#include "array/launch/builtins/spatial.h"

/* Cells along one axis, which wrap round. */
typedef struct stretch {
    uint32_t first, count;
} stretch;

/* What is left of each axis, counting the current row and layer, and of the points that are at hand. */
typedef struct cursor {
    stretch x, y, z;
    uint32_t at, end;
} cursor;

typedef struct block {
    uint32_t object;
    int32_t is_filtered, group;
    stretch x, y;
} block;

typedef struct progress {
    cursor cursor;
    int32_t point; /* -1 at the end */
} progress;

BUILTIN(double, hash_grid, density, uint32_t object) { return ((const bl_grid *)structure_of(object))->density; }

/* From one whole coordinate to another, with no cell twice. */
BUILTIN(stretch, hash_grid, cover, uint32_t object, uint32_t axis, double low, double high) {
    const bl_grid *grid = structure_of(object);
    int32_t cells = (int32_t)grid->cells[axis], count = bl_grid_cube(high) - bl_grid_cube(low) + 1;
    if (cells == 0) return (stretch){0, 0};
    return (stretch){bl_grid_wrap(bl_grid_cube(low), cells), count < 1 ? 1 : count < cells ? count : cells};
}

static const uint32_t *points_of(const bl_grid *grid) {
    return grid->words + (grid->cells[0] * grid->cells[1] * grid->cells[2] + 1);
}

static stretch advance(stretch s, uint32_t steps, uint32_t cells) {
    return (stretch){s.first + steps == cells ? 0 : s.first + steps, s.count - steps};
}

static uint32_t first_beyond(const uint32_t *groups, uint32_t first, uint32_t end, int64_t group) {
    while (first < end) {
        uint32_t middle = (first + end) / 2;
        if (groups[middle] <= group) first = middle + 1;
        else end = middle;
    }
    return first;
}

/* The cells of a row lie side by side until they wrap, so they are taken at once. */
static void take_cells(cursor *c, const block *b, const bl_grid *grid) {
    bool is_filtered = b->is_filtered & grid->has_groups;
    uint32_t room = grid->cells[0] - c->x.first, run = is_filtered ? 1 : c->x.count < room ? c->x.count : room;
    uint32_t cell = (c->z.first * grid->cells[1] + c->y.first) * grid->cells[0] + c->x.first;
    c->at = grid->words[cell], c->end = grid->words[cell + run];
    if (is_filtered) {
        const uint32_t *groups = points_of(grid) + grid->count;
        c->end = first_beyond(groups, c->at, c->end, (uint32_t)b->group);
        c->at = first_beyond(groups, c->at, c->end, (int64_t)(uint32_t)b->group - 1);
    }
    c->x = advance(c->x, run, grid->cells[0]);
    if (c->x.count == 0) c->x = b->x, c->y = advance(c->y, 1, grid->cells[1]);
    if (c->y.count == 0) c->y = b->y, c->z = advance(c->z, 1, grid->cells[2]);
}

BUILTIN(progress, hash_grid, next, block b, cursor c) {
    const bl_grid *grid = structure_of(b.object);
    while ((c.at == c.end) & (c.z.count > 0)) take_cells(&c, &b, grid);
    if (c.at == c.end) return (progress){c, -1};
    int32_t point = (int32_t)points_of(grid)[c.at++];
    return (progress){c, point};
}

/* -1 if the grid has no points, and otherwise -2 for an index out of range. */
BUILTIN(int32_t, hash_grid, point_id, uint32_t object, int32_t index) {
    const bl_grid *grid = structure_of(object);
    return (uint32_t)index < grid->count ? (int32_t)points_of(grid)[index] : grid->count ? -2 : -1;
}
