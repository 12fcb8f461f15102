/* A mesh's methods. As in Mitsuba, a face's own normal follows its winding in the world. */
#include "plugins/alias.h"
#include "plugins/mesh/edge_methods.h"

static bl_face face_of(const bl_mesh *m, uint32_t primitive) {
    return ((const bl_face *)bl_block_data(m->faces))[primitive];
}

/* One row holds it all, but only the parameters themselves carry gradients. */
static bl_mesh_vertex vertex_of(const bl_mesh *m, uint32_t i) {
    bl_mesh_vertex v = ((const bl_mesh_vertex *)bl_block_data(m->vertices))[i];
    if (bl_block_is_active(m->vertex_positions))
        v.position = ((const bl_float3 *)bl_block_data(m->vertex_positions))[i];
    if (bl_block_is_active(m->vertex_normals))
        v.normal = ((const bl_float3 *)bl_block_data(m->vertex_normals))[i];
    if (bl_block_is_active(m->vertex_texcoords)) {
        const float *uv = (const float *)bl_block_data(m->vertex_texcoords) + 2 * i;
        v.u = uv[0], v.v = uv[1];
    }
    return v;
}

static bl_vec3 between(bl_float3 from, bl_float3 to) { return bl_vec3_of(to) - bl_vec3_of(from); }

/* From derivatives along the two edges, across which uv changes as given, to derivatives by uv. */
static void align_tangents(bl_surface *s, bl_vec2 first, bl_vec2 second) {
    /* Used twice, the products are not fused, and a map that is a line has a determinant of zero. */
    float left = first.x * second.y, right = first.y * second.x;
    bool regular = left != right;
    float scale = 1 / (regular ? left - right : 1);
    bl_vec3 ab = s->dp_du, ac = s->dp_dv;
    bl_frame any = bl_frame_around(s->n);
    s->dp_du = regular ? (ab * second.y - ac * first.y) * scale : any.s;
    s->dp_dv = regular ? (ac * first.x - ab * second.x) * scale : any.t;
}

static bl_mesh_corners corners_of(const bl_mesh *m, bl_face face) {
    return (bl_mesh_corners){vertex_of(m, face.a), vertex_of(m, face.b), vertex_of(m, face.c)};
}

static bl_mesh_corners corners_at(const bl_mesh *m, uint32_t primitive) {
    bool active = bl_block_is_active(m->vertex_positions) || bl_block_is_active(m->vertex_normals) ||
                  bl_block_is_active(m->vertex_texcoords);
    if (active || !m->has_corners) return corners_of(m, face_of(m, primitive));
    return ((const bl_mesh_corners *)bl_block_data(m->corners))[primitive];
}

static bl_surface surface_at(const bl_mesh *m, bl_mesh_corners corners, bl_vec2 within) {
    bl_mesh_vertex a = corners.a, b = corners.b, c = corners.c;
    bl_vec3 ab = between(a.position, b.position), ac = between(a.position, c.position),
            flat = bl_cross(ab, ac);
    bl_vec3 n = flat * (m->side / sqrtf(bl_max(bl_dot(flat, flat), FLT_MIN)));
    bl_vec3 bend_b = between(a.normal, b.normal), bend_c = between(a.normal, c.normal);
    bl_vec3 smooth = bl_vec3_of(a.normal) + bend_b * within.x + bend_c * within.y;
    float square = bl_dot(smooth, smooth);
    bl_vec3 shading_normal = smooth * (m->side / sqrtf(bl_max(square, FLT_MIN)));
    bl_vec2 first = {b.u - a.u, b.v - a.v}, second = {c.u - a.u, c.v - a.v};
    bl_surface s = {.p = bl_vec3_of(a.position) + ab * within.x + ac * within.y,
                    .n = n,
                    .shading_normal = square > FLT_MIN ? shading_normal : n,
                    .uv = m->has_uvs ? (bl_vec2){a.u, a.v} + first * within.x + second * within.y : within,
                    .dp_du = ab,
                    .dp_dv = ac,
                    .dn_du = bl_turning(smooth, bend_b) * m->side,
                    .dn_dv = bl_turning(smooth, bend_c) * m->side};
    if (m->has_uvs) align_tangents(&s, first, second);
    return s;
}

static bl_surface surface(const bl_mesh *m, const bl_ray *ray, uint32_t primitive, bl_crossing crossing) {
    (void)ray;
    return surface_at(m, corners_at(m, primitive), (bl_vec2){crossing.u, crossing.v});
}

/* Where the ray meets the face's plane, by Cramer's rule. */
BL_METHOD(bl_crossing, retrace, bl_mesh m, bl_ray ray, uint32_t primitive, bl_crossing crossing) {
    (void)crossing;
    bl_face face = face_of(&m, primitive);
    bl_float3 a = vertex_of(&m, face.a).position;
    bl_affine basis = {-ray.direction, between(a, vertex_of(&m, face.b).position),
                       between(a, vertex_of(&m, face.c).position), bl_vec3_of(a)};
    bl_vec3 tuv = bl_unmap_point(&basis, ray.origin);
    return (bl_crossing){tuv.x, tuv.y, tuv.z};
}

static bl_patch patch_at(const bl_mesh *m, bl_face face, bl_vec2 within) {
    bl_surface s = surface_at(m, corners_of(m, face), within);
    bl_float3 a = vertex_of(m, face.a).position;
    return (bl_patch){
        s.p, bl_cross(between(a, vertex_of(m, face.b).position), between(a, vertex_of(m, face.c).position)),
        s.uv};
}

BL_METHOD(bl_patch, patch, bl_mesh m, bl_ray ray, uint32_t primitive, bl_crossing crossing) {
    (void)ray;
    return patch_at(&m, face_of(&m, primitive), (bl_vec2){crossing.u, crossing.v});
}

typedef struct drawn_place {
    bl_face face;
    bl_vec2 within;
} drawn_place;

static drawn_place draw_place(const bl_mesh *m, bl_vec2 u) {
    bl_cell cell = bl_pick_cell(u, m->grid);
    uint32_t own = (uint32_t)cell.y * m->grid.x + (uint32_t)cell.x;
    bl_alias row = ((const bl_alias *)bl_block_data(m->choices))[own];
    bl_vec2 square = {bl_after_toss(cell.rest.x, row.share), cell.rest.y};
    return (drawn_place){face_of(m, cell.rest.x < row.share ? own : row.other),
                         square.x + square.y > 1 ? 1 - square : square};
}

BL_METHOD(bl_patch, drawn_patch, bl_mesh m, bl_light light, bl_vec2 u) {
    if (!(m.area > 0)) return (bl_patch){.p = light.p};
    drawn_place at = draw_place(&m, u);
    return patch_at(&m, at.face, at.within);
}

/* For an integrator the face's chance is held fixed, so the density follows that face's area. */
BL_METHOD(bl_surface_sample, sample_point, bl_mesh m, bl_vec2 u) {
    if (!(m.area > 0)) return (bl_surface_sample){0};
    drawn_place at = draw_place(&m, u);
    float stretch = bl_moving() ? bl_relative(bl_length(patch_at(&m, at.face, at.within).area)) : 1;
    return (bl_surface_sample){surface_at(&m, corners_of(&m, at.face), at.within), 1 / (m.area * stretch)};
}

BL_METHOD(float, area, bl_mesh m) { return m.area; }

static bl_vec3 channels_of(const float *values, uint32_t channels, uint32_t item, uint32_t first) {
    const float *v = values + item * channels;
    uint32_t last = channels - 1;
    return (bl_vec3){v[BL_MIN(first, last)], v[BL_MIN(first + 1, last)], v[BL_MIN(first + 2, last)]};
}

static bl_vec3 blend(bl_block array, uint32_t channels, bl_face items, const bl_attribute_query *query) {
    const float *values = bl_block_data(array);
    uint32_t first = query->first_channel;
    bl_vec3 a = channels_of(values, channels, items.a, first);
    return a + (channels_of(values, channels, items.b, first) - a) * query->within.x +
           (channels_of(values, channels, items.c, first) - a) * query->within.y;
}

BL_METHOD(bl_attribute_value, attribute, bl_mesh m, bl_attribute_query query) {
    const bl_attribute_row *rows = bl_block_data(m.attributes);
    uint32_t found = BL_NONE;
    for (uint32_t k = 0; k < m.attribute_count; k++) found = rows[k].key == query.key ? k : found;
    if (found == BL_NONE) return (bl_attribute_value){0};
    uint32_t channels = rows[found].channels, face = query.primitive;
    if (face >= m.face_count) return (bl_attribute_value){.channels = channels};
    bl_face items = rows[found].per_face ? (bl_face){face, face, face} : face_of(&m, face);
    bl_vec3 value = 0;
#define READ_IF_FOUND(unused, k) \
    if (found == (k)) value = blend(m.attribute_##k, channels, items, &query);
    BL_EACH_ATTRIBUTE(READ_IF_FOUND, )
    return (bl_attribute_value){value, channels};
}

BL_METHOD(bl_mesh_vertex, vertex, bl_mesh m, uint32_t i) { return vertex_of(&m, i); }
BL_METHOD(bl_face, face, bl_mesh m, uint32_t i) { return face_of(&m, i); }
BL_SURFACE_METHOD(bl_mesh, surface)
