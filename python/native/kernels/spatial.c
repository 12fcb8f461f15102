/* The calls of spatial.h. Arrays cross as addresses, and structures come back as bytes. */
#include "../native.h"

#include <backlight/spatial.h>

static const void *take_address(call *c, size_t i) {
    const void *address = c->failed ? NULL : PyLong_AsVoidPtr(c->args[i]);
    require(c, !PyErr_Occurred());
    return address;
}

static uint32_t take_count(call *c, size_t i) { return (uint32_t)take_below(c, i, INT32_MAX); }

/* The first five arguments. The last is the address of the indices or of the upper corners. */
static bl_spatial_items take_items(call *c) {
    bl_spatial_items items = {.kind = take_count(c, 0), .count = take_count(c, 1)};
    items.points = take_address(c, 2);
    items.point_count = take_count(c, 3);
    if (items.kind == BL_SPATIAL_MESH) items.indices = take_address(c, 4);
    else items.uppers = take_address(c, 4);
    return items;
}

static PyObject *tree_structure(call *c) {
    bl_spatial_items items = take_items(c);
    const int32_t *groups = take_address(c, 5);
    bool dipoles = take_bool(c, 6);
    void *built = NULL;
    size_t size = 0;
    if (!RUN(c, bl_spatial_tree_new(&built, &size, &items, groups, dipoles))) return NULL;
    PyObject *structure = PyBytes_FromStringAndSize(built, (Py_ssize_t)size);
    bl_spatial_tree_free(built);
    return structure;
}

static PyObject *tree_refitted(call *c) {
    bl_spatial_items items = take_items(c);
    const char *before = c->failed ? NULL : PyBytes_AsString(c->args[5]);
    PyObject *structure = before ? PyBytes_FromStringAndSize(before, PyBytes_Size(c->args[5])) : NULL;
    if (structure && !RUN(c, bl_spatial_tree_refit(PyBytes_AsString(structure), &items))) Py_CLEAR(structure);
    return structure;
}

static PyObject *grid_structure(call *c) {
    bl_spatial_grid grid = {.kind = take_count(c, 0), .count = take_count(c, 5)};
    for (size_t axis = 0; axis < 3; axis++) grid.cells[axis] = take_count(c, 1 + axis);
    grid.width = c->failed ? 0 : PyFloat_AsDouble(c->args[4]);
    grid.points = take_address(c, 6);
    grid.groups = take_address(c, 7);
    size_t size = 0;
    if (!RUN(c, bl_spatial_grid_size(&size, &grid))) return NULL;
    PyObject *structure = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)size);
    if (structure && !RUN(c, bl_spatial_grid_build(PyBytes_AsString(structure), &grid))) Py_CLEAR(structure);
    return structure;
}

static const function functions[] = {
    {"tree_structure", 7, 7, tree_structure},
    {"tree_refitted", 6, 6, tree_refitted},
    {"grid_structure", 8, 8, grid_structure},
    {0},
};

PART(functions, NULL)
