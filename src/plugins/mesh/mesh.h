/* Triangle meshes. However they were made, they have one record and one set of methods, without switches,
 * so all of a scene's meshes are one arm of its code. */
#pragma once

#include "formats/mesh.h"
#include "plugins/shapes/shape.h"

typedef struct bl_mesh_vertex {
    bl_float3 position;
    bl_float3 normal; /* zero for that of the face */
    float u, v;
} bl_mesh_vertex;

typedef struct bl_face {
    uint32_t a, b, c;
} bl_face;

/* A row of an alias table. It holds the faces themselves, which spares a lookup. */
typedef struct bl_face_choice {
    float share;
    bl_face own, alias;
} bl_face_choice;

#define BL_THROUGH_VERTICES .refusal = "it reaches the kernel only through a copy made outside it"
#define BL_MESH_FIELDS(X) \
    X(BL_PARAM, bl_block, faces, 0, "Three vertices for each", .integers = true, \
      .refusal = "it is a list of indices") \
    X(BL_DERIVED, bl_block, vertices, 0, "bl_mesh_vertex") \
    X(BL_DERIVED, float, side, 1, "-1 if normals are flipped") \
    X(BL_DERIVED, uint32_t, has_uvs, 0, "If not, uv is the place within a face") \
    X(BL_DERIVED, float, inverse_area, 0, "Only if it emits, as are the next two") \
    X(BL_DERIVED, bl_uint2, grid, 0, "The size of `choices`") \
    X(BL_DERIVED, bl_block, choices, 0, "bl_face_choice, by area") \
    X(BL_PARAM | BL_HOST, bl_block, vertex_positions, 0, "In the world", BL_MOVES_SHAPE) \
    X(BL_PARAM | BL_HOST, bl_block, vertex_normals, 0, "In the world", BL_THROUGH_VERTICES) \
    X(BL_PARAM | BL_HOST, bl_block, vertex_texcoords, 0, "u and v", BL_THROUGH_VERTICES) \
    X(BL_HOST, bl_block, points, 0, "Vertices with one number share a computed normal", .integers = true) \
    X(BL_PARSED | BL_HOST, uint32_t, face_normals, false, "Shade each face flat", BL_BOOLEAN) \
    X(BL_PARSED | BL_HOST, uint32_t, flip_normals, false, "The other side is the front", BL_BOOLEAN) \
    X(BL_HOST, uint32_t, flip_tex_coords, false, "For a file's reader") \
    X(BL_HOST, uint32_t, shape_index, 0, "For a file's reader") \
    X(BL_VALUE | BL_HOST, bl_transform, to_world, 0, "Places it", BL_MOVES_SHAPE)
BL_RECORD_TYPE(bl_mesh, BL_MESH_FIELDS);

extern const bl_field bl_mesh_fields[BL_THIS_FIELD_COUNT];
extern const char bl_mesh_ir[];

typedef bl_status bl_mesh_read_fn(bl_mesh_data *out, const char *path, const bl_mesh_options *options);

/* For a `load` hook, each in the mesh's own space. Afterwards `to_world` is no parameter. */
void bl_mesh_load_file(bl_object *object, bl_mesh_read_fn *read);
void bl_mesh_load_table(bl_object *object, const bl_mesh_vertex *vertices, uint32_t vertex_count,
                        const bl_face *faces, uint32_t face_count);
/* Gives it new positions and normals: these, moved by its `to_world`. */
void bl_mesh_place_table(bl_object *object, const bl_mesh_vertex *vertices, uint32_t count);

/* Gives it new normals, from its faces. */
void bl_mesh_compute_normals(bl_object *object);

void bl_mesh_update(bl_object *object, const bl_slot *edited);
bl_outline bl_mesh_outline(const bl_object *object);
void bl_mesh_save(const bl_object *object, bl_writing *w);

#define BL_MESH_PLUGIN(name, ...) \
    BL_PLUGIN_WITH(shape, name, bl_mesh_fields, bl_mesh_ir, .outline = bl_mesh_outline, \
                   .save = bl_mesh_save, __VA_ARGS__)
