/* Triangle meshes from OBJ, PLY, STL and Mitsuba's `serialized` files, as plain arrays in the file's own
 * space. */
#pragma once

#include "base/text.h"

/* Further values of the vertices or faces, such as colours. */
typedef struct bl_mesh_attribute {
    char *name; /* Mitsuba's: "vertex_color", "face_weight" */
    bool per_face;
    uint32_t channels;
    float *values; /* `channels` for each vertex or triangle */
} bl_mesh_attribute;

/* There is at least one face, every index is in range, and positions, normals and uvs are finite.
 * Each array is its own bl_alloc block: to keep one, take the pointer and leave NULL. */
typedef struct bl_mesh_data {
    uint32_t vertex_count, face_count;
    float *positions; /* 3 for each vertex */
    float *normals;   /* 3 for each vertex, as stored: not normalised, and zero where a file gives none for
                         that vertex. NULL if it gives none at all */
    float *uvs;       /* 2 for each vertex, or NULL */
    uint32_t *faces;  /* 3 for each face */
    /* A `serialized` file may say that several vertices are one point of the surface, and so must share
     * a computed normal. This numbers each vertex's point; it is NULL if every vertex is its own. */
    uint32_t *points;
    uint32_t point_count;
    bool face_normals; /* the file asks for flat shading, unless the scene says otherwise */
    bl_mesh_attribute *attributes;
    uint32_t attribute_count;
} bl_mesh_data;

typedef struct bl_mesh_options {
    bool face_normals;    /* the file's normals are not wanted */
    bool flip_tex_coords; /* v becomes 1 - v. Mitsuba's default is true for OBJ and false for PLY */
    uint32_t shape_index; /* which mesh of a `serialized` file */
} bl_mesh_options;

/* Each fills `out`, or zeroes it and fails with BL_IO, BL_INVALID or BL_UNSUPPORTED and a message that names
 * the file and the line or byte. `options` may be NULL. Threads may read meshes at once. */
bl_status bl_mesh_read_obj(bl_mesh_data *out, const char *path, const bl_mesh_options *options);
bl_status bl_mesh_read_ply(bl_mesh_data *out, const char *path, const bl_mesh_options *options);
bl_status bl_mesh_read_stl(bl_mesh_data *out, const char *path, const bl_mesh_options *options);
bl_status bl_mesh_read_serialized(bl_mesh_data *out, const char *path, const bl_mesh_options *options);

/* Appends a binary PLY file. An attribute is named as the readers name them, and has no spaces. */
bl_status bl_mesh_encode_ply(bl_text *out, const bl_mesh_data *mesh);

/* Frees the arrays and zeroes `mesh`. */
void bl_mesh_data_clear(bl_mesh_data *mesh);
