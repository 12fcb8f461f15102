/* The methods of interfaces/edge.h for a mesh, as part of methods.c. Its pieces are its edges. */
#pragma once

#include "plugins/mesh/edges.h"
#include "plugins/shapes/edges.h"

enum { MOST_STEPS = 24 };

static const bl_mesh_edge *rows_of(const bl_mesh *m) { return bl_block_data(m->edges); }

static uint32_t edge_at(const bl_mesh *m, uint32_t side) {
    return ((const uint32_t *)bl_block_data(m->adjacency))[side];
}

static uint32_t start_of(const bl_mesh *m, uint32_t side) {
    return ((const uint32_t *)bl_block_data(m->faces))[side];
}

static bl_vec3 position_of(const bl_mesh *m, uint32_t vertex) {
    return bl_vec3_of(((const bl_float3 *)bl_block_data(m->vertex_positions))[vertex]);
}

/* An edge, and the way from its start to each face's tip. */
typedef struct hinge {
    bl_mesh_edge row;
    bl_vec3 start, along, wings[2];
} hinge;

static hinge hinge_of(const bl_mesh *m, uint32_t edge) {
    bl_mesh_edge row = rows_of(m)[edge];
    bl_vec3 start = position_of(m, row.from);
    return (hinge){row,
                   start,
                   position_of(m, row.to) - start,
                   {position_of(m, row.tips[0]) - start, position_of(m, row.tips[1]) - start}};
}

/* Its s leads into the first face, and its n along the edge. */
static bl_frame frame_of(const hinge *h) {
    bl_vec3 tangent = bl_unit(h->along), up = bl_unit(bl_cross(tangent, h->wings[0]));
    return (bl_frame){bl_cross(up, tangent), up, tangent};
}

/* On which side of the plane through the edge and the viewpoint a face lies, or 0 if it is seen edge-on. */
static float leaning(const hinge *h, bl_viewpoint from, int k) {
    bl_vec3 normal = bl_unit(bl_cross(bl_unit(h->along), h->wings[k]));
    float sine = bl_dot(normal, bl_unit(bl_sight(from, h->start)));
    return fabsf(sine) < 0x1p-20f ? 0 : sine;
}

/* The sides of a box in an orthographic view are edge-on. Then their near edges count, and not those behind.
 */
static bool is_silhouette(const hinge *h, bl_viewpoint from) {
    float first = leaning(h, from, 0), second = leaning(h, from, 1);
    bl_vec3 tangent = bl_unit(h->along), flat = first == 0 ? h->wings[0] : h->wings[1];
    bool recedes = bl_dot(flat - tangent * bl_dot(flat, tangent), bl_sight(from, h->start)) > 0;
    return (h->row.wedge > 0) & ((first == 0) != (second == 0) ? recedes : first * second > 0);
}

static bl_edge edge_on(const bl_mesh *m, const hinge *h, float share, bl_vec3 direction, bl_vec3 inward) {
    bl_rim rim = {h->start + h->along * share, h->along, inward, bl_largest(bl_abs3(h->along))};
    bl_edge edge = bl_edge_on_rim(&rim, direction);
    uint32_t side = h->row.sides[0];
    bool forwards = bl_dot(position_of(m, start_of(m, side)) - h->start - h->along / 2, h->along) < 0;
    float s = forwards ? share : 1 - share;
    edge.primitive = side / 3, edge.part = side % 3;
    edge.uv = edge.within = edge.part == 0   ? (bl_vec2){s, 0}
                            : edge.part == 1 ? (bl_vec2){1 - s, s}
                                             : (bl_vec2){0, 1 - s};
    return edge;
}

static bl_edge edge_seen(const bl_mesh *m, const hinge *h, bl_viewpoint from, float share) {
    bl_vec3 direction = bl_unit(bl_sight(from, h->start + h->along * share));
    return edge_on(m, h, share, direction, h->wings[0] + h->wings[1]);
}

/* --- Any line --- */

static uint32_t search(const bl_mesh *m, float u) {
    uint32_t first = 0;
    for (uint32_t count = m->piece_count; count > 1;) {
        uint32_t half = count / 2;
        first += rows_of(m)[first + half - 1].upto <= u ? half : 0;
        count -= half;
    }
    return first;
}

static float chance_before(const bl_mesh *m, uint32_t edge) { return edge ? rows_of(m)[edge - 1].upto : 0; }

/* u.y gives the angle from the edge. u.z sweeps the wedge from the first face's plane, once for each way
 * along the line. */
static bl_edge draw_edge(const bl_mesh *m, bl_vec3 u, uint32_t kinds) {
    if (!(kinds & BL_EDGE_PERIMETER) || !m->piece_count) return (bl_edge){0};
    float ux = bl_min(u.x, 0x1.fffffep-1f), sweep = u.z, way = bl_take_half(&sweep) ? -1 : 1;
    uint32_t index = search(m, ux);
    hinge h = hinge_of(m, index);
    float before = chance_before(m, index), chance = h.row.upto - before;
    if (!(chance > 0)) return (bl_edge){0};
    if (kinds & BL_EDGE_OVER_SPHERE) {
        bl_viewpoint from = {-bl_uniform_direction(u.yz), 0};
        bl_edge edge = edge_seen(m, &h, from, (ux - before) / chance);
        edge.pdf *= is_silhouette(&h, from) ? chance * (BL_INV_PI / 4) : 0;
        return edge;
    }
    bl_frame frame = frame_of(&h);
    bl_vec2 turn = bl_on_circle(sweep * h.row.wedge * (BL_INV_PI / 2));
    bl_vec2 ring = turn * (2 * way * sqrtf(u.y * (1 - u.y)));
    bl_edge edge =
        edge_on(m, &h, (ux - before) / chance, bl_to_world(&frame, (bl_vec3){-ring.x, ring.y, 1 - 2 * u.y}),
                frame.s * turn.y + frame.t * turn.x);
    edge.pdf *= chance / (4 * h.row.wedge);
    return edge;
}

static bl_vec3 undraw_edge(const bl_mesh *m, const bl_edge *edge, uint32_t kinds) {
    uint32_t index =
        edge->primitive < m->face_count ? edge_at(m, 3 * edge->primitive + edge->part % 3) : BL_NONE;
    if (index == BL_NONE) return 0;
    hinge h = hinge_of(m, index);
    bl_frame frame = frame_of(&h);
    bl_vec3 d = bl_to_local(&frame, edge->direction);
    bl_vec2 middle = bl_on_circle(h.row.wedge * (BL_INV_PI / 4));
    bool back = d.y * middle.y < d.x * middle.x;
    float angle = atan2f(back ? bl_max(-d.y, 0) : bl_max(d.y, 0), back ? d.x : -d.x);
    float share = bl_clamp(bl_dot(edge->p - h.start, h.along) / bl_dot(h.along, h.along), 0, 1);
    float before = chance_before(m, index);
    /* The upper ends belong to the next edge, and to the other way. */
    float x = bl_max(bl_min(before + (h.row.upto - before) * share, h.row.upto * 0x1.fffffep-1f), before);
    float sweep = bl_give_half(bl_clamp(angle / h.row.wedge, 0, 0x1.fffffcp-1f), back);
    bl_vec2 way = kinds & BL_EDGE_OVER_SPHERE ? bl_undraw_direction(edge->direction)
                                              : (bl_vec2){bl_undraw_direction(d).x, sweep};
    return (bl_vec3){x, way.x, way.y};
}

/* --- From a viewpoint --- */

/* A plane through the viewpoint and a hit. */
typedef struct slice {
    bl_vec3 p, normal;
    bl_vec3 heading; /* in it, and square to the line of sight */
} slice;

/* It mostly leads the way that the face leans, where a convex shape ends soonest. */
static slice slice_at(const bl_mesh *m, bl_viewpoint from, const bl_edge_seed *seed) {
    bl_vec3 sight = bl_unit(bl_sight(from, seed->p)), a = position_of(m, start_of(m, 3 * seed->primitive));
    bl_vec3 n = bl_unit(bl_cross(position_of(m, start_of(m, 3 * seed->primitive + 1)) - a,
                                 position_of(m, start_of(m, 3 * seed->primitive + 2)) - a));
    bl_frame frame = bl_frame_along(sight, bl_dot(n, sight) < 0 ? n : -n);
    float x = 2 * seed->u - 1;
    bl_vec3 heading = bl_tangent_at(&frame, x * fabsf(x) / 2);
    return (slice){seed->p, bl_cross(sight, heading), heading};
}

/* The side by which the slice leaves a face, or BL_NONE. */
static uint32_t exit_from(const bl_mesh *m, const slice *cut, uint32_t face, uint32_t entry) {
    bl_vec3 corners[3];
    for (uint32_t k = 0; k < 3; k++) corners[k] = position_of(m, start_of(m, 3 * face + k)) - cut->p;
    uint32_t best = BL_NONE;
    float furthest = -INFINITY;
    for (uint32_t k = 0; k < 3; k++) {
        bl_vec3 a = corners[k], b = corners[(k + 1) % 3];
        float here = bl_dot(a, cut->normal), there = bl_dot(b, cut->normal);
        float progress = bl_dot(a * there - b * here, cut->heading) / (there - here);
        if (((here > 0) != (there > 0)) & (3 * face + k != entry) & (progress > furthest))
            furthest = progress, best = 3 * face + k;
    }
    return best;
}

/* Walks from face to face along a slice, which cannot go round in circles. */
static bl_edge edge_near(const bl_mesh *m, bl_viewpoint from, const bl_edge_seed *seed) {
    if (!(seed->kinds & BL_EDGE_PERIMETER) || seed->primitive >= m->face_count) return (bl_edge){0};
    slice cut = slice_at(m, from, seed);
    uint32_t face = seed->primitive, entry = BL_NONE, found = BL_NONE;
    for (int step = 0; step < MOST_STEPS; step++) {
        uint32_t side = exit_from(m, &cut, face, entry), index = side == BL_NONE ? BL_NONE : edge_at(m, side);
        if (index == BL_NONE) break;
        hinge h = hinge_of(m, index);
        if (is_silhouette(&h, from)) {
            found = index;
            break;
        }
        entry = h.row.sides[0] == side ? h.row.sides[1] : h.row.sides[0];
        face = entry / 3;
    }
    if (found == BL_NONE) return (bl_edge){0};
    hinge h = hinge_of(m, found);
    float share = bl_dot(cut.p - h.start, cut.normal) / bl_dot(h.along, cut.normal);
    bl_edge edge = edge_seen(m, &h, from, bl_clamp(share, 0, 1));
    edge.pdf = edge.pdf > 0;
    return edge;
}

static float piece_weight(const bl_mesh *m, bl_viewpoint from, uint32_t piece, uint32_t kinds) {
    hinge h = hinge_of(m, piece);
    bl_vec3 first = bl_sight(from, h.start), last = bl_sight(from, h.start + h.along);
    float spread = bl_length(bl_cross(first, h.along));
    float size = from.finite > 0 ? atan2f(spread, bl_dot(first, last)) : spread / bl_length(first);
    if (!(spread > 0)) return 0;
    if (is_silhouette(&h, from)) return kinds & BL_EDGE_PERIMETER ? size : 0;
    float one = leaning(&h, from, 0), other = leaning(&h, from, 1);
    /* On a face seen nearly edge-on, the rays beside even a faint crease land far apart and may differ
     * wholly. */
    bool grazed = (h.row.crease > 0) & (bl_min(fabsf(one), fabsf(other)) < 0x1p-5f);
    return kinds & BL_EDGE_CREASE && one * other < 0 ? size * bl_clamp(h.row.crease, grazed ? 0x1p-5f : 0, 1)
                                                     : 0;
}

static bl_edge draw_piece(const bl_mesh *m, bl_viewpoint from, uint32_t piece, float u) {
    if (piece >= m->piece_count) return (bl_edge){0};
    hinge h = hinge_of(m, piece);
    bl_edge edge = edge_seen(m, &h, from, u);
    if (!is_silhouette(&h, from)) edge.kind = BL_EDGE_CREASE;
    return edge;
}

static bl_vec3 edge_point(const bl_mesh *m, const bl_edge *edge) {
    bl_vec3 sum = 0, weights = {1 - edge->within.x - edge->within.y, edge->within.x, edge->within.y};
    for (uint32_t k = 0; k < 3; k++)
        sum += position_of(m, start_of(m, 3 * edge->primitive + k)) * bl_detach(weights[k]);
    return sum;
}

BL_EDGE_METHODS(bl_mesh)

/* As in Mitsuba: the side that has the same two vertices the other way round, or BL_NONE. */
BL_METHOD(uint32_t, opposite, bl_mesh m, uint32_t side) {
    uint32_t index = side < 3 * m.face_count ? edge_at(&m, side) : BL_NONE;
    if (index == BL_NONE) return BL_NONE;
    bl_mesh_edge row = rows_of(&m)[index];
    uint32_t other = row.sides[0] == side ? row.sides[1] : row.sides[0];
    bool mirrored = start_of(&m, other) == start_of(&m, bl_side_after(side)) &&
                    start_of(&m, side) == start_of(&m, bl_side_after(other));
    return mirrored ? other : BL_NONE;
}

/* The piece that a side is part of. */
BL_METHOD(uint32_t, piece_of, bl_mesh m, uint32_t side) {
    return side < 3 * m.face_count ? edge_at(&m, side) : BL_NONE;
}
