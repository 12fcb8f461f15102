/* .vol files. The voxels cross as bytes. */
#define PY_SSIZE_T_CLEAN
#include "../native.h"

#include <backlight/volume.h>

#define SHAPE_AND_BOX "(IIII)(ffffff)"

static PyObject *read_grid(call *c) {
    const char *path = NULL;
    bl_grid g = {0};
    if (!PyArg_Parse(c->args[0], "y", &path) || !succeeds(bl_grid_read(&g, path))) return NULL;
    PyObject *voxels =
        PyByteArray_FromStringAndSize((char *)g.voxels, (Py_ssize_t)(bl_grid_count(&g) * sizeof(float)));
    bl_grid_clear(&g);
    return Py_BuildValue(SHAPE_AND_BOX "N", g.shape[0], g.shape[1], g.shape[2], g.shape[3], g.box[0],
                         g.box[1], g.box[2], g.box[3], g.box[4], g.box[5], voxels);
}

static PyObject *write_grid(call *c) {
    const char *path = NULL;
    bl_grid g = {0};
    Py_buffer memory;
    if (!PyArg_Parse(c->args[0], "y", &path) ||
        !PyArg_Parse(c->args[1], "(" SHAPE_AND_BOX "y*)", g.shape, g.shape + 1, g.shape + 2, g.shape + 3,
                     g.box, g.box + 1, g.box + 2, g.box + 3, g.box + 4, g.box + 5, &memory))
        return NULL;
    g.voxels = memory.buf;
    bool fits = bl_grid_count(&g) * sizeof(float) == (size_t)memory.len;
    bool ok =
        fits ? succeeds(bl_grid_write(&g, path)) : fail(ValueError, "a grid's memory does not fit its shape");
    PyBuffer_Release(&memory);
    return ok ? Py_NewRef(Py_None) : NULL;
}

static const function functions[] = {{"read_grid", 1, 1, read_grid}, {"write_grid", 2, 2, write_grid}, {0}};

PART(functions, NULL)
