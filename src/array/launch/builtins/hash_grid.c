/* The points in a block of a hash grid's cells, one at a time: x varies fastest, then y, then z. */
#include "array/launch/builtins/spatial.h"

/* Cells along one axis, which wrap round. */
typedef struct stretch {
    uint32_t first, count;
} stretch;

typedef struct block {
    uint32_t object;
    int32_t is_filtered, group;
    stretch x, y, z;
} block;

/* It is small, because a kernel's lanes carry it round the loop and select it at every branch. */
typedef struct cursor {
    uint32_t steps;   /* into the block, to the next cell: x, y and z in fields as wide as the grid needs */
    uint32_t at, end; /* the grid's words that hold the points at hand */
} cursor;

typedef struct progress {
    cursor cursor;
    int32_t point; /* -1 at the end */
} progress;

BUILTIN(double, hash_grid, density, uint32_t object) {
    return ((const bl_grid *)structure_of(object))->density;
}

/* From one whole coordinate to another, with no cell twice. */
BUILTIN(stretch, hash_grid, cover, uint32_t object, uint32_t axis, double low, double high) {
    const bl_grid *grid = structure_of(object);
    int32_t cells = (int32_t)grid->cells[axis], count = bl_grid_cube(high) - bl_grid_cube(low) + 1;
    if (cells == 0) return (stretch){0, 0};
    return (stretch){bl_grid_wrap(bl_grid_cube(low), cells), count < 1 ? 1 : count < cells ? count : cells};
}

static uint32_t bits_for(uint32_t cells) { return 31 - __builtin_clz(2 * cells - 1); }

static uint32_t cell_at(stretch s, uint32_t steps, uint32_t cells) {
    return s.first + steps < cells ? s.first + steps : s.first + steps - cells;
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
static void take_cells(cursor *c, const block *b, const bl_grid *grid, bl_grid head) {
    uint32_t x_bits = bits_for(head.cells[0]), y_bits = bits_for(head.cells[1]), row = c->steps >> x_bits;
    uint32_t dx = c->steps - (row << x_bits), dz = row >> y_bits, dy = row - (dz << y_bits);
    uint32_t x = cell_at(b->x, dx, head.cells[0]), y = cell_at(b->y, dy, head.cells[1]);
    uint32_t cell = (cell_at(b->z, dz, head.cells[2]) * head.cells[1] + y) * head.cells[0] + x;
    bool is_filtered = b->is_filtered & head.has_groups;
    uint32_t left = b->x.count - dx, room = is_filtered ? 1 : head.cells[0] - x,
             run = left < room ? left : room;
    c->at = grid->words[cell], c->end = grid->words[cell + run];
    if (is_filtered) {
        c->end = first_beyond(grid->words + head.count, c->at, c->end, (uint32_t)b->group);
        c->at = first_beyond(grid->words + head.count, c->at, c->end, (int64_t)(uint32_t)b->group - 1);
    }
    uint32_t next_row = dy + 1 < b->y.count ? row + 1 : (dz + 1) << y_bits;
    c->steps = run < left ? c->steps + run : next_row << x_bits;
}

/* `steps` is this once all cells are taken. */
static uint32_t last_steps(const block *b, bl_grid head) {
    return b->z.count << (bits_for(head.cells[0]) + bits_for(head.cells[1]));
}

BUILTIN(progress, hash_grid, next, block b, cursor c) {
    const bl_grid *grid = structure_of(b.object);
    if (c.at == c.end) {
        bl_grid head = *grid;
        for (bool going = c.steps != last_steps(&b, head); going;) {
            take_cells(&c, &b, grid, head);
            going = (c.at == c.end) & (c.steps != last_steps(&b, head));
        }
    }
    bool found = c.at != c.end;
    int32_t point = found ? (int32_t)grid->words[c.at] : -1;
    c.at += found;
    return (progress){c, point};
}

/* -1 if the grid has no points, and otherwise -2 for an index out of range. */
BUILTIN(int32_t, hash_grid, point_id, uint32_t object, int32_t index) {
    const bl_grid *grid = structure_of(object);
    return (uint32_t)index < grid->count ? (int32_t)grid->words[grid->words[0] + index]
           : grid->count                 ? -2
                                         : -1;
}
