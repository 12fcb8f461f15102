/* Both walks recurse no deeper than BL_FLAT_STACK. */
#include "array/spatial/notes.h"

#include "bvh/vector.h"

#include <math.h>

static bool is_fork(uint32_t link) { return (link & BL_FLAT_KIND_MASK) == BL_FLAT_FORK; }

static size_t order_fork(uint32_t *tree, uint32_t link, uint32_t after) {
    if (!is_fork(link)) return 0;
    bl_flat_fork *fork = (bl_flat_fork *)(tree + link);
    fork->notes[BL_NOTE_AFTER] = after;
    return 1 + order_fork(tree, fork->links[0], link + 1) + order_fork(tree, fork->links[1], after);
}

size_t bl_note_order(uint32_t *tree) { return order_fork(tree, 0, BL_FLAT_NOTHING); }

/* Sums over triangles; `place` is weighted by area. */
typedef struct patch {
    float4 place, moment;
    float area;
} patch;

static patch add(patch a, patch b) { return (patch){a.place + b.place, a.moment + b.moment, a.area + b.area}; }
static float4 point(const float *xyz) { return (float4){xyz[0], xyz[1], xyz[2], 0}; }
static float length(float4 v) { return sqrtf(v.x * v.x + v.y * v.y + v.z * v.z); }

static patch sum_leaf(const uint32_t *tree, uint32_t link) {
    patch sum = {0};
    while (link != BL_FLAT_NOTHING) {
        const bl_flat_triangle *row = (const bl_flat_triangle *)(tree + link - BL_FLAT_TRIANGLE);
        float4 a = point(row->corners[0]), b = point(row->corners[1]), c = point(row->corners[2]);
        float4 moment = ((b - a).yzxw * (c - a).zxyw - (b - a).zxyw * (c - a).yzxw) / 2;
        float area = length(moment);
        if (area > 0) sum = add(sum, (patch){(a + b + c) * (area / 3), moment, area});
        link = row->next;
    }
    return sum;
}

static bl_dipole dipole_of(patch p, const bl_flat_box *box) {
    if (!(p.area > 0)) return (bl_dipole){0};
    float4 centre = p.place / p.area;
    float radius = length(GREATER(centre - point(box->lower), point(box->upper) - centre));
    return (bl_dipole){{centre.x, centre.y, centre.z}, radius, {p.moment.x, p.moment.y, p.moment.z}};
}

static patch sum_below(uint32_t *tree, uint32_t link, uint32_t *offset) {
    if (!is_fork(link)) return sum_leaf(tree, link);
    bl_flat_fork *fork = (bl_flat_fork *)(tree + link);
    bl_dipole *dipoles = (bl_dipole *)(tree + *offset);
    fork->notes[BL_NOTE_DIPOLES] = *offset;
    *offset += 2 * sizeof(bl_dipole) / sizeof(uint32_t);
    patch sum = {0};
    for (int side = 0; side < 2; side++) {
        patch below = sum_below(tree, fork->links[side], offset);
        dipoles[side] = dipole_of(below, &fork->boxes[side]);
        sum = add(sum, below);
    }
    return sum;
}

void bl_note_dipoles(uint32_t *tree, uint32_t offset) { sum_below(tree, 0, &offset); }
