/* Which faces of a mesh meet at each edge, in time that is linear in their number. */
#include "plugins/mesh/edges.h"

#include <string.h>

typedef struct hash_table {
    uint32_t *entries; /* one more than an index, or 0 */
    size_t mask;
} hash_table;

static hash_table new_table(bl_arena *scratch, size_t count) {
    size_t size = 4;
    while (size < count + count / 2) size *= 2;
    return (hash_table){BL_NEW(scratch, uint32_t, size), size - 1};
}

static size_t mix(uint64_t hash, uint32_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 32;
}

static bool coincide(const float *positions, size_t i, size_t j) {
    const float *p = positions + 3 * i, *q = positions + 3 * j;
    return p[0] == q[0] && p[1] == q[1] && p[2] == q[2];
}

static void weld(uint32_t *point_of, bl_outline o, bl_arena *scratch) {
    hash_table table = new_table(scratch, o.vertex_count);
    for (uint32_t i = 0; i < o.vertex_count; i++) {
        size_t at = 0;
        /* Adding zero gives both zeros the same bits. */
        for (size_t k = 0; k < 3; k++)
            at = mix(at, __builtin_bit_cast(uint32_t, o.positions[3 * (size_t)i + k] + 0.0F));
        while (table.entries[at & table.mask] &&
               !coincide(o.positions, i, table.entries[at & table.mask] - 1))
            at++;
        if (!table.entries[at & table.mask]) table.entries[at & table.mask] = i + 1;
        point_of[i] = table.entries[at & table.mask] - 1;
    }
}

static bl_uint2 ends_of(const bl_adjacency *a, bl_outline o, uint32_t side) {
    uint32_t from = a->point_of[o.faces[side]], to = a->point_of[o.faces[bl_side_after(side)]];
    return (bl_uint2){BL_MIN(from, to), BL_MAX(from, to)};
}

static void join_side(bl_adjacency *a, bl_outline o, hash_table table, uint32_t side) {
    bl_uint2 ends = ends_of(a, o, side);
    size_t at = mix(mix(0, ends.x), ends.y);
    for (; table.entries[at & table.mask]; at++) {
        uint32_t first = table.entries[at & table.mask] - 1;
        bl_uint2 others = ends_of(a, o, first);
        if (others.x != ends.x || others.y != ends.y) continue;
        a->edge_of[side] = a->edge_of[first];
        a->next_side[side] = a->next_side[first];
        a->next_side[first] = side;
        return;
    }
    table.entries[at & table.mask] = side + 1;
    a->edge_of[side] = a->edge_count;
    a->first[a->edge_count++] = 2 * side;
}

static void join_sides(bl_adjacency *a, bl_outline o, bl_arena *scratch) {
    hash_table table = new_table(scratch, (size_t)3 * o.count);
    memset(a->edge_of, 0xff, (size_t)6 * o.count * sizeof(uint32_t));
    for (uint32_t side = 0; side < 3 * o.count; side += 3) {
        uint32_t p = a->point_of[o.faces[side]], q = a->point_of[o.faces[side + 1]],
                 r = a->point_of[o.faces[side + 2]];
        for (uint32_t k = 0; k < 3 && p != q && q != r && r != p; k++) join_side(a, o, table, side + k);
    }
}

static size_t words_before_edges(bl_outline o) { return (size_t)6 * o.count + o.vertex_count; }

static bl_adjacency lay_out(uint32_t *words, bl_outline o, size_t count) {
    return (bl_adjacency){words, words + (size_t)3 * o.count, words + (size_t)6 * o.count,
                          words + words_before_edges(o), (uint32_t)(count - words_before_edges(o))};
}

static bool still_holds(const bl_slot *slot, bl_outline o) {
    if (!slot->array) return false;
    const uint32_t *point_of = lay_out(slot->data, o, slot->count).point_of;
    for (uint32_t i = 0; i < o.vertex_count; i++)
        if (point_of[i] != i && !coincide(o.positions, i, point_of[i])) return false;
    return true;
}

bl_adjacency bl_mesh_adjacency(bl_object *object, bl_arena *scratch) {
    bl_outline o = bl_mesh_outline(object);
    bl_slot *slot = BL_SLOT(object, adjacency);
    if (!still_holds(slot, o)) {
        size_t fixed = words_before_edges(o);
        bl_adjacency a = lay_out(BL_NEW(scratch, uint32_t, fixed + (size_t)3 * o.count), o, fixed);
        weld(a.point_of, o, scratch);
        join_sides(&a, o, scratch);
        bl_mesh_order_edges(&a, o, scratch);
        bl_slot_fill(slot, a.edge_of, fixed + a.edge_count);
    }
    return lay_out(slot->data, o, slot->count);
}
