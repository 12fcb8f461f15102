/* The edges of shapes in the world (edge.h), in kernel C. */
#include "plugins/shapes/edges.h"
#include "render/tables.h"

static bool is_placed(bl_placed of) { return bl_scene_facts().has_instances && of.instance != BL_NONE; }
static bl_shape shape_of(bl_placed of) { return bl_scene_body(of.body).shape; }
static bl_affine placement_of(bl_placed of) { return bl_shape_placement(bl_scene_body(of.instance).shape); }
static float volume_of(const bl_affine *a) { return fabsf(bl_dot(a->x, bl_cross(a->y, a->z))); }

static bl_viewpoint local_viewpoint(bl_placed of, bl_viewpoint from) {
    if (!is_placed(of)) return from;
    bl_affine a = placement_of(of);
    return (bl_viewpoint){bl_unmap_vector(&a, from.p - a.origin * from.finite), from.finite};
}

/* Enough of it for `undraw_edge` and `edge_point`. */
static bl_edge local_edge(bl_placed of, bl_edge edge) {
    if (!is_placed(of)) return edge;
    bl_affine a = placement_of(of);
    edge.p = bl_detach3(bl_unmap_point(&a, edge.p));
    edge.direction = bl_unit(bl_unmap_vector(&a, edge.direction));
    return edge;
}

typedef enum measure { OF_LINES, OF_POINTS, OF_NOTHING } measure;

/* An affine map keeps what grazes, and which direction is conjugate to the line. It stretches solid angle by
 * det / |d|³, and the angle within a plane by that plane's area over |d|². */
static bl_edge world_edge(bl_placed of, bl_edge edge, measure density) {
    if (!is_placed(of) || !(edge.pdf > 0)) return edge;
    bl_affine a = placement_of(of);
    bl_frame rows = bl_reciprocal_axes(&a);
    bl_vec3 d = bl_map_vector(&a, edge.direction), t = bl_map_vector(&a, edge.tangent);
    bl_vec3 n = bl_to_world(&rows, edge.n);
    float reach = bl_length(d), length = bl_length(t), thinning = bl_length(n), volume = volume_of(&a);
    bool smooth = edge.kind == BL_EDGE_INTERIOR;
    if (density == OF_POINTS) edge.pdf /= length;
    if (density == OF_LINES)
        edge.pdf *=
            smooth ? bl_square(reach / (volume * thinning)) : reach * reach * reach / (volume * length);
    edge.p = bl_map_point(&a, edge.p);
    edge.direction = d / reach, edge.tangent = t / length, edge.n = n / thinning;
    edge.foreshortening = smooth ? edge.foreshortening / (thinning * reach * reach)
                                 : bl_length(bl_cross(edge.direction, edge.tangent));
    edge.clearance = edge.clearance / thinning + bl_clearance_at(edge.p, 0);
    return edge;
}

bl_edge bl_scene_draw_edge(bl_placed of, bl_vec3 u, uint32_t kinds) {
    return world_edge(of, bl_shape_draw_edge(shape_of(of), u, kinds), OF_LINES);
}

bl_vec3 bl_scene_undraw_edge(bl_placed of, bl_edge edge, uint32_t kinds) {
    return bl_shape_undraw_edge(shape_of(of), local_edge(of, edge), kinds);
}

bl_edge bl_scene_edge_near(bl_contact contact, bl_vec3 p, bl_viewpoint from, float u, uint32_t kinds) {
    bl_placed of = {contact.body, contact.instance};
    bl_vec2 within = {contact.crossing.u, contact.crossing.v};
    bl_edge edge = bl_shape_edge_near(shape_of(of), local_viewpoint(of, from), contact.primitive, within,
                                      local_viewpoint(of, (bl_viewpoint){p, 1}).p, u, kinds);
    return world_edge(of, edge, OF_NOTHING);
}

float bl_scene_piece_weight(bl_placed of, bl_viewpoint from, uint32_t piece, uint32_t kinds) {
    float weight = bl_shape_piece_weight(shape_of(of), local_viewpoint(of, from), piece, kinds);
    if (!is_placed(of) || from.finite > 0) return weight;
    bl_affine a = placement_of(of);
    return weight * (bl_length(a.x) + bl_length(a.y) + bl_length(a.z)) / 3;
}

bl_edge bl_scene_draw_piece(bl_placed of, bl_viewpoint from, uint32_t piece, float u) {
    return world_edge(of, bl_shape_draw_piece(shape_of(of), local_viewpoint(of, from), piece, u), OF_POINTS);
}

bl_vec3 bl_scene_edge_point(bl_placed of, bl_edge edge) {
    bl_vec3 p = bl_shape_edge_point(shape_of(of), local_edge(of, edge));
    if (!is_placed(of)) return p;
    bl_affine a = placement_of(of);
    return bl_map_point(&a, p);
}
