/* What shapes have beyond other objects (object.h). A mesh's arrays are its fields "faces",
 * "vertex_positions", "vertex_normals" and "vertex_texcoords", and one edit may change all their sizes.
 *
 *     bl_mesh_add_attribute(mesh, "vertex_color", 3, colours, 3 * vertex_count);
 *     bl_mesh_write_ply(mesh, "coloured.ply");
 *
 * The calls that take a mesh fail with BL_INVALID for an object that is no mesh. */
#ifndef BACKLIGHT_SHAPE_H
#define BACKLIGHT_SHAPE_H

#include "object.h"

typedef struct bl_extent {
    float lower[3], upper[3]; /* from +∞ to -∞ if there is nothing */
    size_t primitives;        /* with those of a group at each of its instances */
} bl_extent;

/* Of a shape, or empty for any other object. */
BL_API bl_extent bl_shape_extent(const bl_object *shape);
BL_API bl_extent bl_scene_extent(const bl_scene *scene);

/* Every scene that has the shape sees the change. Their lists of parameters by number stay as they were
 * loaded. Fails with BL_INVALID unless they are a BSDF and a shape that has one. */
BL_API bl_status bl_shape_set_bsdf(bl_object *shape, bl_object *bsdf);

typedef struct bl_attribute_info {
    const char *name, *field; /* NULL past the last; and the field that holds its values */
    uint32_t channels;
} bl_attribute_info;

/* What it gives is good until an attribute is added or removed. */
BL_API bl_status bl_mesh_attribute_about(bl_attribute_info *out, const bl_object *mesh, size_t index);
/* The number by which calls on arrays know that name. */
BL_API uint32_t bl_mesh_attribute_key(const char *name);

/* The name starts with "vertex_" or "face_", and there are `channels` values for each of those. It becomes a
 * parameter. Fails with BL_UNSUPPORTED beyond 8 attributes. */
BL_API bl_status bl_mesh_add_attribute(bl_object *mesh, const char *name, uint32_t channels,
                                       const float *values, size_t count);
BL_API bl_status bl_mesh_remove_attribute(bl_object *mesh, const char *name);

/* Replaces its normals by those of its faces, as an edit of its positions does. It must have some. */
BL_API bl_status bl_mesh_recompute_normals(bl_object *mesh);

/* Writes a binary file, whole or not at all. */
BL_API bl_status bl_mesh_write_ply(const bl_object *mesh, const char *path);

#endif
