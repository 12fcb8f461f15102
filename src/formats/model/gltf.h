/* What the parts of the glTF 2.0 reader share. Everything here throws, and says where in the JSON it was. */
#pragma once

#include "formats/mesh_reader.h"
#include "formats/model/model.h"

#include <jansson.h>

typedef struct bl_gltf_bytes {
    const uint8_t *data;
    size_t size;
} bl_gltf_bytes;

typedef struct bl_gltf {
    bl_model *model;
    const bl_document *document;
    bl_arena scratch;
    bl_text file, *files; /* the model's own, and by buffer those that it names */
    json_t *root;
    bl_gltf_bytes *buffers;
    size_t buffer_count;
    size_t allowance; /* how many more values may be decoded */
    const char *list; /* which item is being read */
    size_t item;
} bl_gltf;

_Noreturn void bl_gltf_rethrow(const bl_gltf *g, bl_status status);
#define bl_gltf_throw(g, ...) bl_gltf_rethrow(g, bl_fail(BL_INVALID, __VA_ARGS__))
#define bl_gltf_warn(g, format, ...) \
    bl_log(BL_LOG_WARNING, "%s: %s[%zu]: " format, (g)->model->path, (g)->list, (g)->item, __VA_ARGS__)

/* --- gltf_json.c. `of` may be NULL, and an absent member gives the fallback. --- */

double bl_gltf_number(const bl_gltf *g, const json_t *of, const char *name, double fallback);
size_t bl_gltf_count(const bl_gltf *g, const json_t *of, const char *name, size_t fallback);
const char *bl_gltf_text(const bl_gltf *g, const json_t *of, const char *name, const char *fallback);
/* Leaves `out` alone, and returns false, if it is absent. */
bool bl_gltf_numbers(double *out, size_t count, const bl_gltf *g, const json_t *of, const char *name);
const json_t *bl_gltf_list(const bl_gltf *g, const json_t *of, const char *name);
const json_t *bl_gltf_extension(const json_t *of, const char *name);
/* The index that `value` gives into a list, or SIZE_MAX if `value` is NULL. */
size_t bl_gltf_index(const bl_gltf *g, const json_t *value, const json_t *list, const char *list_name);
/* The item of one of the root's lists that a member refers to, or NULL. */
const json_t *bl_gltf_follow(const bl_gltf *g, const json_t *of, const char *name, const char *list);
/* Its "name", or one made of its kind and number. */
const char *bl_gltf_name(const bl_gltf *g, const json_t *of, const char *kind, size_t index);

/* --- gltf_data.c --- */

/* Reads the file, its JSON, its buffers and its pictures' bytes. */
void bl_gltf_open(bl_gltf *g);
/* Those of the buffer view that a member refers to, from its "byteOffset" on. */
bl_gltf_bytes bl_gltf_view(const bl_gltf *g, const json_t *of);
void bl_gltf_spend(bl_gltf *g, size_t values);

/* --- gltf_mesh.c and gltf_material.c --- */

void bl_gltf_read_materials(bl_gltf *g);
void bl_gltf_read_meshes(bl_gltf *g);
