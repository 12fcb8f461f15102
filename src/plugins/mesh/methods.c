/* A mesh's methods. As in Mitsuba, a face's own normal follows its winding in the world. */
#include "plugins/alias.h"
#include "plugins/mesh/mesh.h"
#include "plugins/warp.h"

static bl_vec3 blend(bl_float3 a, bl_float3 b, bl_float3 c, bl_vec3 weights) {
    return bl_vec3_of(a) * weights.x + bl_vec3_of(b) * weights.y + bl_vec3_of(c) * weights.z;
}

static bl_surface surface_at(const bl_mesh *m, bl_face face, bl_vec2 within) {
    const bl_mesh_vertex *vertices = bl_block_data(m->vertices);
    bl_mesh_vertex a = vertices[face.a], b = vertices[face.b], c = vertices[face.c];
    bl_vec3 weights = {1 - within.x - within.y, within.x, within.y};
    bl_vec3 ab = bl_vec3_of(b.position) - bl_vec3_of(a.position),
            ac = bl_vec3_of(c.position) - bl_vec3_of(a.position);
    bl_vec3 flat = bl_cross(ab, ac), smooth = blend(a.normal, b.normal, c.normal, weights);
    bl_vec3 n = flat * (m->side / sqrtf(bl_max(bl_dot(flat, flat), FLT_MIN)));
    float square = bl_dot(smooth, smooth);
    bl_vec3 shading_normal = smooth * (m->side / sqrtf(bl_max(square, FLT_MIN)));
    bl_vec2 uv = {bl_dot((bl_vec3){a.u, b.u, c.u}, weights), bl_dot((bl_vec3){a.v, b.v, c.v}, weights)};
    return (bl_surface){bl_vec3_of(a.position) + ab * within.x + ac * within.y,
                        n,
                        square > FLT_MIN ? shading_normal : n,
                        m->has_uvs ? uv : within,
                        0,
                        ab,
                        ac};
}

static bl_surface surface(const bl_mesh *m, const bl_ray *ray, uint32_t primitive, bl_crossing crossing) {
    (void)ray;
    const bl_face *faces = bl_block_data(m->faces);
    return surface_at(m, faces[primitive], (bl_vec2){crossing.u, crossing.v});
}

static float pdf(const bl_mesh *m, bl_vec3 from, const bl_light *light) {
    (void)from;
    return bl_per_solid_angle(m->inverse_area, light->distance, bl_dot(light->direction, light->n));
}

static bl_light_sample sample(const bl_mesh *m, bl_vec3 from, bl_vec2 u) {
    const bl_face_choice *choices = bl_block_data(m->choices);
    bl_cell cell = bl_pick_cell(u, m->grid);
    bl_face_choice choice = choices[cell.y * (int32_t)m->grid.x + cell.x];
    bool kept = cell.rest.x < choice.share;
    bl_face face = {kept ? choice.own.a : choice.alias.a, kept ? choice.own.b : choice.alias.b,
                    kept ? choice.own.c : choice.alias.c};
    bl_vec2 square = {bl_after_toss(cell.rest.x, choice.share), cell.rest.y};
    bl_surface s = surface_at(m, face, square.x + square.y > 1 ? 1 - square : square);
    bl_light light = bl_light_at(&s, from);
    return (bl_light_sample){light, pdf(m, from, &light), false};
}

BL_SHAPE_METHODS(bl_mesh, surface, sample, pdf)
