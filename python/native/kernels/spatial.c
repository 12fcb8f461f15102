/* The calls of spatial.h. Arrays cross as addresses, and structures come back as bytes. */
#include "../native.h"

#include <backlight/spatial.h>

static const char capsule_name[] = "backlight.tree";

static void destroy(PyObject *capsule) {
    bl_spatial_tree_release(PyCapsule_GetPointer(capsule, capsule_name));
}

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

static PyObject *tree_new(call *c) {
    bl_spatial_items items = take_items(c);
    const int32_t *groups = take_address(c, 5);
    bool dipoles = take_bool(c, 6);
    bl_spatial_tree *tree = NULL;
    if (!RUN(c, bl_spatial_tree_new(&tree, &items, groups, dipoles))) return NULL;
    PyObject *capsule = PyCapsule_New(tree, capsule_name, destroy);
    if (!capsule) bl_spatial_tree_release(tree);
    return capsule;
}

static PyObject *tree_refit(call *c) {
    bl_spatial_items items = take_items(c);
    bl_spatial_tree *tree = c->failed ? NULL : PyCapsule_GetPointer(c->args[5], capsule_name);
    return tree && RUN(c, bl_spatial_tree_refit(tree, &items)) ? give_none(c) : NULL;
}

static PyObject *tree_structure(call *c) {
    const bl_spatial_tree *tree = PyCapsule_GetPointer(c->args[0], capsule_name);
    size_t size = 0;
    const void *structure = tree ? bl_spatial_tree_peek(tree, &size) : NULL;
    return tree ? PyBytes_FromStringAndSize(structure, (Py_ssize_t)size) : NULL;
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
    {"tree_new", 7, 7, tree_new},
    {"tree_refit", 6, 6, tree_refit},
    {"tree_structure", 1, 1, tree_structure},
    {"grid_structure", 8, 8, grid_structure},
    {0},
};

PART(functions, NULL)
