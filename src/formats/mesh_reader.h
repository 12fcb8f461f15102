/* What the mesh readers share. Everything but bl_mesh_read throws. */
#pragma once

#include "base/arena.h"
#include "formats/description.h"
#include "formats/mesh.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "binary meshes are copied as they are");

/* So that three times a count fits in 32 bits. */
enum { BL_MAX_MESH_SIZE = 1 << 30 };

typedef struct bl_mesh_reader {
    bl_mesh_data mesh; /* freed on failure */
    bl_mesh_options options;
    bl_place place; /* with the current line, while reading text */
    bl_arena scratch;
} bl_mesh_reader;

/* Calls `read` with `reader`, which may be the first member of something larger, then checks the mesh's
 * values and hands it over. */
bl_status bl_mesh_read(bl_mesh_data *out, void (*read)(void *), bl_mesh_reader *reader, const char *path,
                       const bl_mesh_options *options);

#define bl_mesh_throw(reader, ...) bl_throw_at(BL_INVALID, (reader)->place, __VA_ARGS__)

/* A zeroed array for the mesh to keep: `count` rows of `width` floats or integers. */
void *bl_mesh_array(size_t count, size_t width);
/* Returns its zeroed values. */
float *bl_mesh_new_attribute(bl_mesh_reader *r, const char *name, bool per_face, uint32_t channels,
                             size_t count);

/* Turns the mesh's v into 1 - v, if the options ask. */
void bl_mesh_flip_uvs(bl_mesh_reader *r);

/* Splits a polygon, given by `count` >= 3 indices into `positions`, into count - 2 triangles. `out` gets
 * their corners' numbers, which are below `count`. */
void bl_triangulate(uint32_t *out, bl_mesh_reader *r, const float *positions, const uint32_t *indices,
                    uint32_t count);

/* How much of `text` to quote in a message, with "%.*s": up to the next blank. */
int bl_word_length(const char *text);
