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

typedef struct bl_mesh_corners {
    bl_mesh_vertex a, b, c;
} bl_mesh_corners;

typedef struct bl_face {
    uint32_t a, b, c;
} bl_face;

/* Each attribute has a field of its own, so that it can be a parameter like any other. */
enum { BL_MAX_ATTRIBUTES = 8, BL_ATTRIBUTE_NAME_SIZE = 116 };
#define BL_EACH_ATTRIBUTE(DO, X) DO(X, 0) DO(X, 1) DO(X, 2) DO(X, 3) DO(X, 4) DO(X, 5) DO(X, 6) DO(X, 7)
#define BL_ATTRIBUTE_FIELD(X, k) \
    X(BL_PARAM, bl_block, attribute_##k, 0, "Listed by its own name", .resizable = true)

typedef struct bl_attribute_row {
    uint32_t key, channels, per_face;
    char name[BL_ATTRIBUTE_NAME_SIZE];
} bl_attribute_row;

#define BL_STEERS_LOOKUPS .moves = BL_MOVES_SHADING
#define BL_MESH_FIELDS(X) \
    BL_EDGE_FIELDS(X, BL_EDGE_PERIMETER, 0) \
    X(BL_VALUE | BL_HOST, bl_transform, to_world, 0, "Places it", BL_MOVES_SHAPE) \
    X(BL_PARAM, bl_block, faces, 0, "Three vertices for each", .integers = true, .resizable = true, \
      .refusal = "it is a list of indices") \
    X(BL_DERIVED, bl_block, vertices, 0, "bl_mesh_vertex: a copy of the parameters, in rows") \
    X(BL_DERIVED, bl_block, corners, 0, "bl_mesh_corners of each face, if there are few") \
    X(BL_DERIVED, uint32_t, has_corners, 0, "Whether there are") \
    X(BL_DERIVED, float, side, 1, "-1 if normals are flipped") \
    X(BL_DERIVED, uint32_t, has_uvs, 0, "If not, uv is the place within a face") \
    X(BL_DERIVED, uint32_t, face_count, 0, "How many") \
    X(BL_DERIVED, bl_uint2, grid, 0, "The size of `choices`") \
    X(BL_DERIVED, bl_block, choices, 0, "bl_alias, of the faces by area", .integers = true) \
    X(BL_PARAM, bl_block, vertex_positions, 0, "In the world", .resizable = true, BL_MOVES_SHAPE) \
    X(BL_PARAM, bl_block, vertex_normals, 0, "In the world", .resizable = true, BL_STEERS_LOOKUPS) \
    X(BL_PARAM, bl_block, vertex_texcoords, 0, "u and v", .resizable = true, BL_STEERS_LOOKUPS) \
    X(BL_DERIVED, float, area, 0, "In the world", .only_in_methods = true) \
    X(BL_DERIVED, uint32_t, attribute_count, 0, "How many rows the next has") \
    X(BL_DERIVED, bl_block, attributes, 0, "bl_attribute_row, for each of the next", .integers = true) \
    BL_EACH_ATTRIBUTE(BL_ATTRIBUTE_FIELD, X) \
    X(BL_DERIVED, bl_block, adjacency, 0, "See edges.h", .integers = true) \
    X(BL_DERIVED, bl_block, edges, 0, "bl_mesh_edge", .integers = true) \
    X(BL_HOST, bl_block, points, 0, "Vertices with one number share a computed normal", .integers = true) \
    X(BL_HOST, uint32_t, computed_normals, false, "The normals follow from the positions") \
    X(BL_PARSED | BL_HOST, uint32_t, face_normals, false, "Shade each face flat", BL_BOOLEAN) \
    X(BL_PARSED | BL_HOST, uint32_t, flip_normals, false, "The other side is the front", BL_BOOLEAN) \
    X(BL_HOST, uint32_t, flip_tex_coords, false, "For a file's reader") \
    X(BL_HOST, uint32_t, shape_index, 0, "For a file's reader")
BL_RECORD_TYPE(bl_mesh, BL_MESH_FIELDS);

extern const bl_field bl_mesh_fields[BL_THIS_FIELD_COUNT];
extern const char bl_mesh_ir[];

/* --- load.c --- */

typedef bl_status bl_mesh_read_fn(bl_mesh_data *out, const char *path, const bl_mesh_options *options);

/* For a `load` hook, each in the mesh's own space. Afterwards `to_world` is no parameter. */
void bl_mesh_load_file(bl_object *object, bl_mesh_read_fn *read);
void bl_mesh_load_table(bl_object *object, const bl_mesh_vertex *vertices, uint32_t vertex_count,
                        const bl_face *faces, uint32_t face_count);
/* Gives it new positions and normals: these, moved by its `to_world`. */
void bl_mesh_place_table(bl_object *object, const bl_mesh_vertex *vertices, uint32_t count);

/* --- normals.c --- */

/* Gives it new normals, from its faces. */
void bl_mesh_compute_normals(bl_object *object);

/* --- attributes.c --- */

/* Zeros for a field that is not in use. */
const bl_attribute_row *bl_mesh_attribute_at(const bl_object *object, uint32_t k);

static inline bl_slot *bl_mesh_attribute_slot(const bl_object *object, uint32_t k) {
    return BL_SLOT(object, attribute_0) + k;
}

/* The number of the attribute with that name, or BL_NONE. The empty name finds one not in use. */
uint32_t bl_mesh_find_attribute(const bl_object *object, const char *name);
/* Whether no attribute or other parameter has it. */
bool bl_mesh_name_is_free(const bl_object *object, const char *name);
/* `count` is that of all the values. If these throw, they change nothing. */
void bl_mesh_put_attribute(bl_object *object, const char *name, uint32_t channels, const float *values,
                           size_t count);
void bl_mesh_drop_attribute(bl_object *object, const char *name);
/* Of any shape: warns if a texture on it wants an attribute that it lacks, and so will be black. */
void bl_shape_check_attributes(const bl_object *shape);
/* Gives each attribute's field its name, and hides those that are not in use. */
void bl_mesh_name_attributes(bl_object *object);

/* --- sources.c: these give derived fields their sources, or take those away --- */

void bl_mesh_follow_transform(bl_object *object); /* a rectangle's positions and normals */
void bl_mesh_follow_positions(bl_object *object); /* the area, and computed normals */

/* --- update.c --- */

void bl_mesh_update(bl_object *object, const bl_slot *edited);
void bl_mesh_attach(bl_object *object);
bl_outline bl_mesh_outline(const bl_object *object);

/* --- save.c --- */

/* Appends a PLY file. */
bl_status bl_mesh_encode(bl_text *out, const bl_object *object);
void bl_mesh_save(const bl_object *object, bl_writing *w);

#define BL_MESH_PLUGIN_WITH(name, ...) \
    BL_PLUGIN_WITH(shape, name, bl_mesh_fields, bl_mesh_ir, .outline = bl_mesh_outline, __VA_ARGS__)

/* One whose vertices are its parameters. */
#define BL_MESH_PLUGIN(name, ...) \
    BL_MESH_PLUGIN_WITH(name, .update = bl_mesh_update, .attach = bl_mesh_attach, .save = bl_mesh_save, \
                        __VA_ARGS__)
