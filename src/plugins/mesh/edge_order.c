/* One random number runs through all of a mesh's edges, and guiding pays only if close numbers give similar
 * lines. So the edges are strung into nearly straight chains, as in Yan et al., "Efficient Estimation of
 * Boundary Integrals for Path-Space Differentiable Rendering", SIGGRAPH 2022, which start in Morton order. */
#include "plugins/mesh/edges.h"

#include <string.h>

enum { CELL_BITS = 5, LONGEST_CHAIN = 32, MOST_CANDIDATES = 16 };
#define LEAST_COSINE 0.6F

/* An *end* is twice an edge, plus 1 for its second point. */
typedef struct chains {
    const bl_adjacency *a;
    bl_outline o;
    uint32_t *first_end, *next_end; /* lists by point, of one more than an end */
    uint32_t *place;                /* by edge: one more than its new number, or 0 */
    uint32_t *first, count;         /* the new list */
} chains;

static uint32_t point_at(const chains *c, uint32_t end) {
    uint32_t side = c->a->first[end / 2] / 2;
    return c->a->point_of[c->o.faces[end & 1 ? bl_side_after(side) : side]];
}

static bl_vec3 position_at(const chains *c, uint32_t end) {
    return bl_vec3_of(((const bl_float3 *)c->o.positions)[point_at(c, end)]);
}

static bl_vec3 heading_from(const chains *c, uint32_t end) {
    return bl_normalise(position_at(c, end ^ 1) - position_at(c, end));
}

/* The end at which the straightest free edge goes on, or BL_NONE. */
static uint32_t continuation(const chains *c, uint32_t end) {
    bl_vec3 heading = heading_from(c, end);
    uint32_t best = BL_NONE, link = c->first_end[point_at(c, end ^ 1)];
    float straightest = LEAST_COSINE;
    for (int k = 0; link && k < MOST_CANDIDATES; k++, link = c->next_end[link - 1]) {
        if (c->place[(link - 1) / 2]) continue;
        float cosine = bl_dot(heading, heading_from(c, link - 1));
        if (cosine > straightest) straightest = cosine, best = link - 1;
    }
    return best;
}

static void string_from(chains *c, uint32_t end) {
    for (int k = 0; k < LONGEST_CHAIN && end != BL_NONE; k++, end = continuation(c, end)) {
        c->first[c->count++] = c->a->first[end / 2] | (end & 1);
        c->place[end / 2] = c->count;
    }
}

static uint32_t cell_of(bl_vec3 p, bl_box box) {
    bl_vec3 within = (p - bl_vec3_of(box.lower)) / bl_largest(bl_vec3_of(box.upper) - bl_vec3_of(box.lower));
    uint32_t code = 0;
    for (int axis = 0; axis < 3; axis++) {
        uint32_t step = (uint32_t)bl_clamp(within[axis] * (1 << CELL_BITS), 0, (1 << CELL_BITS) - 1);
        for (int bit = 0; bit < CELL_BITS; bit++) code |= (step >> bit & 1) << (3 * bit + axis);
    }
    return code;
}

static uint32_t *sort_by_cell(const chains *c, bl_arena *scratch) {
    uint32_t count = c->a->edge_count, *cells = BL_NEW(scratch, uint32_t, count);
    uint32_t *starts = BL_NEW(scratch, uint32_t, (1 << 3 * CELL_BITS) + 1);
    uint32_t *sorted = BL_NEW(scratch, uint32_t, count);
    bl_box box = BL_EMPTY_BOX;
    for (uint32_t i = 0; i < c->o.vertex_count; i++) {
        bl_float3 p = ((const bl_float3 *)c->o.positions)[i];
        box = bl_box_join(box, (bl_box){p, p});
    }
    for (uint32_t e = 0; e < count; e++) starts[(cells[e] = cell_of(position_at(c, 2 * e), box)) + 1]++;
    for (uint32_t cell = 0; cell < 1 << 3 * CELL_BITS; cell++) starts[cell + 1] += starts[cell];
    for (uint32_t e = 0; e < count; e++) sorted[starts[cells[e]]++] = e;
    return sorted;
}

void bl_mesh_order_edges(const bl_adjacency *a, bl_outline o, bl_arena *scratch) {
    chains c = {.a = a,
                .o = o,
                .first_end = BL_NEW(scratch, uint32_t, o.vertex_count),
                .next_end = BL_NEW(scratch, uint32_t, (size_t)2 * a->edge_count),
                .place = BL_NEW(scratch, uint32_t, a->edge_count),
                .first = BL_NEW(scratch, uint32_t, a->edge_count)};
    for (uint32_t end = 0; end < 2 * a->edge_count; end++) {
        c.next_end[end] = c.first_end[point_at(&c, end)];
        c.first_end[point_at(&c, end)] = end + 1;
    }
    const uint32_t *seeds = sort_by_cell(&c, scratch);
    for (uint32_t i = 0; i < a->edge_count; i++)
        if (!c.place[seeds[i]]) string_from(&c, 2 * seeds[i]);
    memcpy(a->first, c.first, a->edge_count * sizeof *c.first);
    for (uint32_t side = 0; side < 3 * o.count; side++)
        if (a->edge_of[side] != BL_NONE) a->edge_of[side] = c.place[a->edge_of[side]] - 1;
}
