/* Fits one fork to its items, once the forks below it are fitted. This is both host C and kernel C. */
#pragma once

#include "array/spatial/layout.h"
#include "bvh/build.h"

typedef struct bl_fitting {
    const float *points, *uppers;
    const int32_t *indices;
    uint32_t *tree;
    bool has_dipoles;
    bl_forest_tally tally;
} bl_fitting;

static inline bool is_fork(uint32_t link) { return (link & BL_FLAT_KIND_MASK) == BL_FLAT_FORK; }
static inline float length(float4 v) { return sqrtf(v.x * v.x + v.y * v.y + v.z * v.z); }
static inline bool all_hold(int4 tests) { return tests.x & tests.y & tests.z; }

/* --- Boxes --- */

static inline bounds fit_triangle(bl_fitting *f, bl_flat_triangle *row) {
    const int32_t *face = f->indices + (size_t)3 * (row->shape + row->primitive);
    float4 a = point_at(f->points + (size_t)3 * face[0]), b = point_at(f->points + (size_t)3 * face[1]),
           c = point_at(f->points + (size_t)3 * face[2]);
    bounds box = {LESSER(LESSER(a, b), c), GREATER(GREATER(a, b), c)};
    if (all_hold((ABS(a) <= BL_BVH_RANGE) & (ABS(b) <= BL_BVH_RANGE) & (ABS(c) <= BL_BVH_RANGE)))
        f->tally.edges += length(b - a) + length(c - b) + length(a - c);
    else a = b = c = NAN, box = no_bounds(), f->tally.lost++;
    for (int axis = 0; axis < 3; axis++)
        row->corners[0][axis] = a[axis], row->corners[1][axis] = b[axis], row->corners[2][axis] = c[axis];
    return box;
}

static inline bounds fit_triangles(bl_fitting *f, uint32_t link) {
    bounds all = no_bounds();
    while (link != BL_FLAT_NOTHING) {
        bl_flat_triangle *row = (bl_flat_triangle *)(f->tree + link - BL_FLAT_TRIANGLE);
        all = join(all, fit_triangle(f, row));
        link = row->next;
    }
    return pad(all);
}

/* It may have no end, as the ground has. */
static inline bounds fit_box(bl_fitting *f, const bl_flat_other *row) {
    size_t at = (size_t)3 * (row->shape + row->primitive);
    float4 a = point_at(f->points + at), b = point_at(f->uppers + at);
    if (all_hold((a <= b) | (b <= a))) return (bounds){LESSER(a, b), GREATER(a, b)};
    f->tally.lost++;
    return no_bounds();
}

static inline bounds bounds_in(const bl_flat_box *box) {
    return (bounds){point_at(box->lower), point_at(box->upper)};
}

static inline bounds fit_leaf(bl_fitting *f, uint32_t link) {
    if ((link & BL_FLAT_KIND_MASK) != BL_FLAT_BOX) return fit_triangles(f, link);
    return fit_box(f, (const bl_flat_other *)(f->tree + link - BL_FLAT_BOX));
}

static inline bounds fit_branch(bl_fitting *f, uint32_t link) {
    if (!is_fork(link)) return fit_leaf(f, link);
    const bl_flat_fork *below = (const bl_flat_fork *)(f->tree + link);
    return join(bounds_in(&below->boxes[0]), bounds_in(&below->boxes[1]));
}

/* --- Dipoles --- */

/* Sums over triangles; `place` is weighted by area. */
typedef struct patch {
    float4 place, moment;
    float area;
} patch;

static inline patch add_patches(patch a, patch b) {
    return (patch){a.place + b.place, a.moment + b.moment, a.area + b.area};
}

static inline patch sum_leaf(const uint32_t *tree, uint32_t link) {
    patch sum = {0, 0, 0};
    while (link != BL_FLAT_NOTHING) {
        const bl_flat_triangle *row = (const bl_flat_triangle *)(tree + link - BL_FLAT_TRIANGLE);
        float4 a = point_at(row->corners[0]), b = point_at(row->corners[1]), c = point_at(row->corners[2]);
        float4 moment = ((b - a).yzxw * (c - a).zxyw - (b - a).zxyw * (c - a).yzxw) / 2;
        float area = length(moment);
        if (area > 0) sum = add_patches(sum, (patch){(a + b + c) * (area / 3), moment, area});
        link = row->next;
    }
    return sum;
}

static inline bl_dipole *dipoles_of(uint32_t *tree, uint32_t link) {
    return (bl_dipole *)(tree + ((const bl_flat_fork *)(tree + link))->notes[BL_NOTE_DIPOLES]);
}

static inline patch patch_of(const bl_dipole *d) {
    return (patch){point_at(d->centre) * d->area, point_at(d->moment), d->area};
}

static inline patch sum_branch(uint32_t *tree, uint32_t link) {
    if (!is_fork(link)) return sum_leaf(tree, link);
    const bl_dipole *below = dipoles_of(tree, link);
    return add_patches(patch_of(below), patch_of(below + 1));
}

static inline bl_dipole dipole_of(patch p, bounds box) {
    float4 centre = p.area > 0 ? p.place / p.area : 0;
    float radius = p.area > 0 ? length(GREATER(centre - box.lower, box.upper - centre)) : 0;
    return (bl_dipole){{centre.x, centre.y, centre.z}, radius, {p.moment.x, p.moment.y, p.moment.z}, p.area};
}

/* --- Forks --- */

static inline void set_side(bl_fitting *f, uint32_t link, int side, bounds b) {
    bl_flat_fork *fork = (bl_flat_fork *)(f->tree + link);
    fork->boxes[side] = (bl_flat_box){{b.lower.x, b.lower.y, b.lower.z}, {b.upper.x, b.upper.y, b.upper.z}};
    if (f->has_dipoles)
        dipoles_of(f->tree, link)[side] = dipole_of(sum_branch(f->tree, fork->links[side]), b);
}

static inline void bl_fit_fork(bl_fitting *f, uint32_t link) {
    const bl_flat_fork *fork = (const bl_flat_fork *)(f->tree + link);
    for (int side = 0; side < 2; side++) set_side(f, link, side, fit_branch(f, fork->links[side]));
}
