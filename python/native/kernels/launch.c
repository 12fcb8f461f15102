/* The calls of kernel.h. Memory crosses as addresses, and the caller keeps it alive. */
#include "../native.h"

#include <backlight/kernel.h>

static const char capsule_name[] = "backlight.kernel";

static void destroy(PyObject *capsule) { bl_ir_kernel_release(PyCapsule_GetPointer(capsule, capsule_name)); }

static PyObject *kernel_new(call *c) {
    Py_ssize_t size;
    const char *text = PyUnicode_AsUTF8AndSize(c->args[0], &size);
    bool serial = require(c, text) && take_bool(c, 1);
    bl_ir_kernel *kernel = NULL;
    if (!RUN(c, bl_ir_kernel_new(&kernel, text, size, serial))) return NULL;
    PyObject *capsule = PyCapsule_New(kernel, capsule_name, destroy);
    if (!capsule) bl_ir_kernel_release(kernel);
    return capsule;
}

static PyObject *kernel_uses(call *c) {
    size_t argument = take_size(c, 1);
    const bl_ir_kernel *kernel = c->failed ? NULL : PyCapsule_GetPointer(c->args[0], capsule_name);
    return kernel ? PyLong_FromLong(bl_ir_kernel_uses(kernel, argument)) : NULL;
}

static PyObject *kernel_has_resources(call *c) {
    const bl_ir_kernel *kernel = PyCapsule_GetPointer(c->args[0], capsule_name);
    return kernel ? PyBool_FromLong(bl_ir_kernel_has_resources(kernel)) : NULL;
}

static PyObject *kernel_threads_meet(call *c) {
    const bl_ir_kernel *kernel = PyCapsule_GetPointer(c->args[0], capsule_name);
    return kernel ? PyBool_FromLong(bl_ir_kernel_threads_meet(kernel)) : NULL;
}

/* A number's bits, or (address, size, the shadow's address). None for that says that it is a shadow. */
static bool read_argument(bl_kernel_argument *out, PyObject *item) {
    if (!PyTuple_Check(item)) out->bits = PyLong_AsUnsignedLongLongMask(item);
    else if (PyTuple_Size(item) != 3) return fail(TypeError, "%R does not describe memory", item);
    else {
        out->data = PyLong_AsVoidPtr(PyTuple_GetItem(item, 0));
        out->size = PyLong_AsSize_t(PyTuple_GetItem(item, 1));
        out->is_shadow = PyTuple_GetItem(item, 2) == Py_None;
        if (!out->is_shadow) out->shadow = PyLong_AsVoidPtr(PyTuple_GetItem(item, 2));
    }
    return !PyErr_Occurred();
}

static bl_kernel_argument *take_arguments(call *c, size_t i, size_t *count) {
    if (c->failed || !require(c, PyList_Size(c->args[i]) >= 0)) return NULL;
    *count = PyList_Size(c->args[i]);
    bl_kernel_argument *all = PyMem_Calloc(*count, sizeof *all);
    if (!require(c, all)) return (bl_kernel_argument *)PyErr_NoMemory();
    for (size_t k = 0; k < *count && !c->failed; k++) {
        PyObject *item = PyList_GetItem(c->args[i], (Py_ssize_t)k);
        require(c, item && read_argument(&all[k], item));
    }
    return all;
}

static PyObject *kernel_launch(call *c) {
    const bl_ir_kernel *kernel = PyCapsule_GetPointer(c->args[0], capsule_name);
    require(c, kernel);
    bl_kernel_launch launch = {.mode = take_below(c, 1, BL_KERNEL_REVERSE + 1)};
    launch.device = take_bool(c, 5) ? BL_DEVICE_CUDA : BL_DEVICE_CPU;
    launch.in_order = take_bool(c, 6);
    uint32_t *extents = launch.extents;
    if (!c->failed)
        require(c, PyArg_Parse(c->args[2], "(IIII)", extents, extents + 1, extents + 2, extents + 3));
    launch.arguments = take_arguments(c, 3, &launch.argument_count);
    launch.resources = take_arguments(c, 4, &launch.resource_count);
    (void)RUN(c, bl_ir_kernel_launch(kernel, &launch));
    PyMem_Free((void *)launch.arguments);
    PyMem_Free((void *)launch.resources);
    return give_none(c);
}

static const function functions[] = {
    {"kernel_new", 2, 2, kernel_new},
    {"kernel_uses", 2, 2, kernel_uses},
    {"kernel_has_resources", 1, 1, kernel_has_resources},
    {"kernel_threads_meet", 1, 1, kernel_threads_meet},
    {"kernel_launch", 5, 7, kernel_launch},
    {0},
};

PART(functions, NULL)
