#include "sharing.h"

/* An exception of theirs stays set, and reaches the caller of the render or the traversal. */
static PyObject *sums_adder, *gradients_adder;

/* The render has let go of the GIL. */
static bl_status add_sums(void *user, void *sums, bl_array_type type, size_t size) {
    (void)user;
    PyGILState_STATE state = PyGILState_Ensure();
    size_t bytes = size * (type == BL_ARRAY_F64 ? sizeof(double) : sizeof(float));
    PyObject *view = PyErr_Occurred() ? NULL : PyMemoryView_FromMemory(sums, (Py_ssize_t)bytes, PyBUF_WRITE);
    PyObject *result = view ? PyObject_CallFunction(sums_adder, "Os", view, dtypes[type].name) : NULL;
    Py_XDECREF(result);
    Py_XDECREF(view);
    PyGILState_Release(state);
    return result ? BL_OK : BL_CANCELLED;
}

static bool replace(bl_array **array, PyObject *object) {
    flat *sum = object ? as_flat(object) : NULL;
    if (!sum) return object && fail(TypeError, "the sum of a gradient must be a flat array");
    bl_array *held = flat_hold(sum);
    if (!held) return false;
    bl_array_release(*array);
    *array = held;
    return true;
}

static bl_status add_gradients(void *user, bl_array **gradients, size_t count) {
    PyObject *own = PyList_New(0);
    for (size_t i = 0; own && i < count; i++)
        if (!append_new(own, flat_new(user, bl_array_retain(gradients[i])))) Py_CLEAR(own);
    PyObject *sums = own ? PyObject_CallFunctionObjArgs(gradients_adder, own, NULL) : NULL;
    bool ok = sums != NULL;
    for (size_t i = 0; ok && i < count; i++) ok = replace(&gradients[i], PyList_GetItem(sums, (Py_ssize_t)i));
    Py_XDECREF(sums);
    Py_XDECREF(own);
    return ok ? BL_OK : BL_CANCELLED;
}

bl_render_share take_share(call *c, size_t i) {
    bl_render_share share = {.add_sums = add_sums, .add_gradients = add_gradients};
    PyObject *cls;
    if (c->failed || take_object(c, i) == Py_None) return share;
    if (require(c, sums_adder || fail(RuntimeError, "a shared render needs set_sharing() first")) &&
        require(c, parse_tuple(take_object(c, i), "IIO", &share.index, &share.count, &cls)))
        require(c, (share.user = (void *)kind_of_class(cls)) != NULL);
    return share;
}

/* Those of an earlier call are kept, since a render may be calling them. */
static PyObject *set_sharing(call *c) {
    if (!PyCallable_Check(c->args[0]) || !PyCallable_Check(c->args[1]))
        return PyErr_Format(PyExc_TypeError, "set_sharing() takes two functions");
    sums_adder = Py_NewRef(c->args[0]), gradients_adder = Py_NewRef(c->args[1]);
    return give_none(c);
}

static const function functions[] = {{"set_sharing", 2, 2, set_sharing}, {0}};
PART(functions, NULL)
