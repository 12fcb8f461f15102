/* The calls of <backlight/shape.h>. */
#include "handles.h"

#include <backlight/shape.h>

static PyObject *extent(call *c) {
    bl_scene *scene = as_scene(c->args[0]);
    bl_object *shape = scene ? NULL : take_handle(c, 0);
    if (c->failed) return NULL;
    bl_extent e = scene ? bl_scene_extent(scene) : bl_shape_extent(shape);
    return Py_BuildValue("NNn", tuple_of_numbers(e.lower, 3, 'f'), tuple_of_numbers(e.upper, 3, 'f'),
                         (Py_ssize_t)e.primitives);
}

static PyObject *shape_set_bsdf(call *c) {
    bl_object *shape = take_handle(c, 0), *bsdf = take_handle(c, 1);
    return RUN(c, bl_shape_set_bsdf(shape, bsdf)) ? give_none(c) : NULL;
}

static const char *take_name(call *c, size_t i) {
    const char *name = take_string(c, i);
    return name ? name : "";
}

static PyObject *attribute_key(call *c) {
    const char *name = take_name(c, 0);
    return c->failed ? NULL : PyLong_FromUnsignedLong(bl_mesh_attribute_key(name));
}

static PyObject *mesh_attributes(call *c) {
    bl_object *mesh = take_handle(c, 0);
    PyObject *found = mesh ? PyList_New(0) : NULL;
    bl_attribute_info a = {0};
    for (size_t i = 0; found && RUN(c, bl_mesh_attribute_about(&a, mesh, i)) && a.name; i++)
        require(c, append_new(found, Py_BuildValue("ssI", a.name, a.field, a.channels)));
    if (c->failed) Py_CLEAR(found);
    return found;
}

static PyObject *mesh_add_attribute(call *c) {
    bl_object *mesh = take_handle(c, 0);
    const char *name = take_name(c, 1);
    uint32_t channels = (uint32_t)take_below(c, 2, UINT32_MAX);
    bl_array *values = take_array(c, 3), *floats = NULL, *keeper = NULL;
    const void *data = NULL;
    if (RUN(c, bl_array_cast(&floats, values, BL_ARRAY_F32)) &&
        RUN(c, bl_array_export(&keeper, &data, floats)))
        (void)RUN(c, bl_mesh_add_attribute(mesh, name, channels, data, bl_array_size(floats)));
    bl_array_release(keeper), bl_array_release(floats);
    return give_none(c);
}

static PyObject *mesh_remove_attribute(call *c) {
    bl_object *mesh = take_handle(c, 0);
    const char *name = take_name(c, 1);
    return RUN(c, bl_mesh_remove_attribute(mesh, name)) ? give_none(c) : NULL;
}

static PyObject *mesh_recompute_normals(call *c) {
    bl_object *mesh = take_handle(c, 0);
    return RUN(c, bl_mesh_recompute_normals(mesh)) ? give_none(c) : NULL;
}

static PyObject *mesh_write_ply(call *c) {
    bl_object *mesh = take_handle(c, 0);
    char *path = NULL;
    if (mesh) require(c, PyBytes_AsStringAndSize(c->args[1], &path, NULL) == 0);
    return RUN(c, bl_mesh_write_ply(mesh, path)) ? give_none(c) : NULL;
}

static const function geometry_functions[] = {{"extent", 1, 1, extent},
                                              {"shape_set_bsdf", 2, 2, shape_set_bsdf},
                                              {"attribute_key", 1, 1, attribute_key},
                                              {"mesh_attributes", 1, 1, mesh_attributes},
                                              {"mesh_add_attribute", 4, 4, mesh_add_attribute},
                                              {"mesh_remove_attribute", 2, 2, mesh_remove_attribute},
                                              {"mesh_recompute_normals", 1, 1, mesh_recompute_normals},
                                              {"mesh_write_ply", 2, 2, mesh_write_ply},
                                              {0}};

PART(geometry_functions, NULL)
