/* A file that holds several meshes with their materials, and perhaps cameras and lights: glTF, or OBJ with
 * its MTL. A document keeps each model that it has read until its objects are made, so that the file is
 * parsed once however many shapes and textures come from it. Everything here throws. */
#pragma once

#include "formats/description.h"
#include "formats/mesh.h"

typedef enum bl_model_format { BL_MODEL_GLTF, BL_MODEL_OBJ } bl_model_format;

/* A file of its own, which is looked for only if it is used, or else bytes within the model's. */
typedef struct bl_model_picture {
    const char *name;
    bl_place place;
    const uint8_t *bytes; /* followed by a zero */
    size_t size;
} bl_model_picture;

/* A value, by which a picture is multiplied if there is one. */
typedef struct bl_model_input {
    double value[3];
    uint32_t picture;    /* one more than its index, or 0 */
    const char *channel; /* as a bitmap texture's, or NULL for all */
    const char *wrap_mode;
    bool nearest;
    bool placed;
    bl_matrix to_uv; /* if it is placed */
} bl_model_input;

typedef struct bl_model_material {
    const char *name;
    bl_model_input colour, metallic, roughness, transmission, clearcoat, emission, opacity, normal, bump;
    double eta, clearcoat_roughness;
    double cutoff; /* unless it is 0, opacity is all or nothing */
    bool matte;
} bl_model_material;

/* Triangles of one material. */
typedef struct bl_model_part {
    bl_mesh_data mesh;
    uint32_t material;
} bl_model_part;

typedef struct bl_model_mesh {
    uint32_t first_part, part_count, uses;
} bl_model_mesh;

typedef struct bl_model_placement {
    const char *name;
    uint32_t mesh;
    bl_matrix to_world;
} bl_model_placement;

/* A camera or a light, as a plugin with numbers. Its `to_world` is rigid, and as that plugin wants it. */
typedef struct bl_model_device {
    const char *name, *type;
    bl_matrix to_world;
    double aspect, fov, half_width, near, far; /* of a camera. Each may be 0 */
    double colour[3], inner, outer;            /* of a light. Angles are in degrees */
} bl_model_device;

typedef struct bl_model {
    struct bl_model *next;
    bl_arena arena;
    const char *path;
    bl_model_format format;
    BL_LIST(bl_model_picture) pictures;
    BL_LIST(bl_model_material) materials;
    BL_LIST(bl_model_part) parts;
    BL_LIST(bl_model_mesh) meshes;
    BL_LIST(bl_model_placement) placements;
    BL_LIST(bl_model_device) cameras, lights;
} bl_model;

/* `path` is one that the document has resolved. The model is good until bl_document_drop_models. */
const bl_model *bl_document_model(bl_document *document, const char *path, bl_model_format format);
void bl_document_drop_models(bl_document *document);

/* --- merge.c --- */

/* Every part where the model places it, as one mesh, which the caller clears. */
bl_status bl_model_merge(bl_mesh_data *out, const bl_model *model);

/* --- import.c --- */

/* Replaces each shape of the scene that has `materials` set by one for each of its model's parts. */
void bl_document_import(bl_document *document);

/* Whether the name ends in .gltf, .glb or .obj. */
bool bl_is_model_file(const char *path);
/* Makes a whole scene of such a file the root of an empty document. */
void bl_document_from_model(bl_document *document, const char *path);

/* --- For the readers --- */

void bl_model_read_gltf(bl_model *model, const bl_document *document);
void bl_model_read_obj(bl_model *model, const bl_document *document);
/* Adds the file's materials. */
void bl_model_read_mtl(bl_model *model, const char *path);

/* White, rough, opaque and no metal. */
bl_model_material bl_plain_material(const char *name);
/* The place for the mesh of a new part, which the model will clear. */
bl_mesh_data *bl_model_add_part(bl_model *model, uint32_t material);
/* The path of a file that the model names at `place`. It may have been written on another machine. */
const char *bl_model_resolve(bl_arena *arena, const bl_document *document, const char *name, bl_place place);
