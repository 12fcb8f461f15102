/* The calls of spatial.h. Arrays cross as addresses, and structures come back as bytes or, on the card,
 * as an address and a size. */
#include "addresses.h"

#include <backlight/spatial.h>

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

static bl_spatial_grid take_grid(call *c) {
    bl_spatial_grid grid = {.kind = take_count(c, 0), .count = take_count(c, 5)};
    for (size_t axis = 0; axis < 3; axis++) grid.cells[axis] = take_count(c, 1 + axis);
    grid.width = c->failed ? 0 : PyFloat_AsDouble(c->args[4]);
    grid.points = take_address(c, 6);
    grid.groups = take_address(c, 7);
    return grid;
}

static PyObject *grid_structure(call *c) {
    bl_spatial_grid grid = take_grid(c);
    size_t size = 0;
    if (!RUN(c, bl_spatial_grid_size(&size, &grid))) return NULL;
    PyObject *structure = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)size);
    if (structure && !RUN(c, bl_spatial_grid_build(PyBytes_AsString(structure), &grid))) Py_CLEAR(structure);
    return structure;
}

static PyObject *give_card_structure(void *structure, size_t size) {
    PyObject *pair = Py_BuildValue("Kn", (unsigned long long)(uintptr_t)structure, (Py_ssize_t)size);
    if (!pair) bl_cuda_free(structure, false);
    return pair;
}

static PyObject *card_tree(call *c) {
    bl_spatial_items items = take_items(c);
    items.device = BL_DEVICE_CUDA;
    const int32_t *groups = take_address(c, 5);
    bool dipoles = take_bool(c, 6);
    void *built = NULL;
    size_t size = 0;
    if (!RUN(c, bl_spatial_tree_new(&built, &size, &items, groups, dipoles))) return NULL;
    return give_card_structure(built, size);
}

static PyObject *card_tree_refit(call *c) {
    bl_spatial_items items = take_items(c);
    items.device = BL_DEVICE_CUDA;
    void *structure = take_address(c, 5);
    (void)RUN(c, bl_spatial_tree_refit(structure, &items));
    return give_none(c);
}

static PyObject *card_grid(call *c) {
    bl_spatial_grid grid = take_grid(c);
    grid.device = BL_DEVICE_CUDA;
    void *built = NULL;
    size_t size = 0;
    if (!RUN(c, bl_spatial_grid_size(&size, &grid)) || !RUN(c, bl_cuda_allocate(&built, size))) return NULL;
    if (RUN(c, bl_spatial_grid_build(built, &grid))) return give_card_structure(built, size);
    bl_cuda_free(built, false);
    return NULL;
}

static const function functions[] = {
    {"tree_structure", 7, 7, tree_structure},
    {"tree_refitted", 6, 6, tree_refitted},
    {"grid_structure", 8, 8, grid_structure},
    {"card_tree", 7, 7, card_tree},
    {"card_tree_refit", 6, 6, card_tree_refit},
    {"card_grid", 8, 8, card_grid},
    {0},
};

PART(functions, NULL)
