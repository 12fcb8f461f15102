/* The edges of shapes, numbered as Mitsuba's methods on silhouettes number them. `type` is a bl_shape_type.
 */
#include "plugins/interfaces/edge.h"
#include "plugins/mesh/edges.h"
#include "render/entries/entry.h"

uint32_t bl_shape_opposite(bl_shape shape, uint32_t side) BL_NAMED("shape.opposite");
uint32_t bl_shape_piece_of(bl_shape shape, uint32_t side) BL_NAMED("shape.piece_of");

/* A rectangle's edges have its texture coordinates, and those of other meshes the place within a face. */
static bl_edge reported(bl_edge edge, uint32_t type) {
    bl_vec2 w = edge.within;
    if (type == BL_SHAPE_RECTANGLE)
        edge.uv = edge.primitive ? (bl_vec2){1 - w.y, w.x + w.y} : (bl_vec2){1 - w.x - w.y, w.x};
    return edge;
}

/* Within a mesh's wedges, Mitsuba has the last two numbers the other way round. */
static bl_vec3 reordered(bl_vec3 u, uint32_t type, uint32_t kinds) {
    return type == BL_SHAPE_MESH && !(kinds & BL_EDGE_OVER_SPHERE) ? u.xzy : u;
}

BL_ENTRY(bl_edge, sample, uint32_t shape, uint32_t type, bl_vec3 u, uint32_t kinds) {
    return reported(bl_shape_draw_edge(bl_shape_of(shape), reordered(u, type, kinds), kinds), type);
}

BL_ENTRY(bl_vec3, invert, uint32_t shape, uint32_t type, bl_edge edge, uint32_t kinds) {
    return reordered(bl_shape_undraw_edge(bl_shape_of(shape), edge, kinds), type, kinds);
}

BL_ENTRY(bl_edge, project, uint32_t shape, uint32_t type, bl_vec3 from, bl_edge_seed seed) {
    bl_edge edge = bl_shape_edge_near(bl_shape_of(shape), (bl_viewpoint){from, 1}, seed.primitive,
                                      seed.within, seed.p, seed.u, seed.kinds);
    return reported(edge, type);
}

BL_ENTRY(bl_vec3, point, uint32_t shape, uint32_t type, bl_vec3 p, bl_vec2 uv, uint32_t primitive) {
    bl_edge edge = {.p = p, .uv = uv, .primitive = primitive, .within = uv};
    if (type == BL_SHAPE_RECTANGLE) edge.primitive = 0, edge.within = (bl_vec2){uv.y, 1 - uv.x - uv.y};
    return bl_shape_edge_point(bl_shape_of(shape), edge);
}

/* Of a mesh. Only one of an edge's sides has its weight. */
BL_ENTRY(float, side_weight, uint32_t id, bl_vec3 from, uint32_t side) {
    bl_shape shape = bl_shape_of(id);
    bl_viewpoint eye = {from, 1};
    uint32_t piece = bl_shape_piece_of(shape, side);
    if (piece == BL_NONE) return 0;
    bl_edge edge = bl_shape_draw_piece(shape, eye, piece, 0.5f);
    return 3 * edge.primitive + edge.part == side
               ? bl_shape_piece_weight(shape, eye, piece, BL_EDGE_PERIMETER)
               : 0;
}

/* `index` is a side of a mesh, and else a kind of edge, whose pieces u runs through. Where a shape has both
 * kinds, its pieces take turns. A rectangle's sides 1 to 4 are its rim. */
BL_ENTRY(bl_edge, sample_indexed, uint32_t id, uint32_t type, uint32_t kinds, bl_vec3 from, uint32_t index,
         float u) {
    bl_shape shape = bl_shape_of(id);
    bool both = kinds == BL_EDGE_SILHOUETTES;
    uint32_t count = type == BL_SHAPE_RECTANGLE ? 4
                     : type & BL_SHAPE_MESH     ? 1
                                                : bl_shape_piece_count(shape) >> both;
    float at = u * (float)count, whole = bl_max(bl_min(floorf(at), (float)count - 1), 0);
    uint32_t piece = both ? 2 * (uint32_t)whole + (index == BL_EDGE_INTERIOR) : (uint32_t)whole;
    if (type & BL_SHAPE_MESH)
        piece = bl_shape_piece_of(shape, type == BL_SHAPE_RECTANGLE ? 1 + piece : index);
    if (!count) return (bl_edge){0};
    bl_edge edge = bl_shape_draw_piece(shape, (bl_viewpoint){from, 1}, piece, at - whole);
    edge.pdf = edge.kind & (BL_EDGE_CREASE | BL_EDGE_ONLY_TOWARDS) ? 0 : edge.pdf / (float)count;
    edge.kind &= BL_EDGE_SILHOUETTES;
    return reported(edge, type);
}

BL_ENTRY(uint32_t, opposite, uint32_t mesh, uint32_t side) {
    return bl_shape_opposite(bl_shape_of(mesh), side);
}
