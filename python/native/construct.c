/* Making a flat array from numbers, from a buffer, or from another. */
#include "native.h"

bl_array *array_as_kind(flat *source, const kind *k) {
    bl_array *array = flat_hold(source), *kept = NULL, *out = NULL;
    if (!array) return NULL;
    bool detach = source->kind->differentiable && !k->differentiable;
    bl_status status = detach ? bl_grad_detach(&kept, array) : bl_grad_share(&kept, array);
    bl_array_release(array);
    if (!succeeds(status) || source->kind->type == k->type) return kept;
    if (!(kept = array_on(k->device, kept))) return NULL;
    succeeds(bl_array_cast(&out, kept, k->type));
    bl_array_release(kept);
    return out;
}

typedef bool number_reader(bl_array_number *out, PyObject *object, bl_array_type type);

/* Sets no exception of its own if `read` refuses a number. */
static bl_array *read_numbers(PyObject *tuple, bl_array_type type, number_reader *read) {
    Py_ssize_t size = PyTuple_Size(tuple);
    bl_array_number number = {0};
    bl_array *array = NULL;
    void *data;
    if (size > 0 && !read(&number, PyTuple_GetItem(tuple, 0), type)) return NULL;
    if (size <= 1) return succeeds(bl_array_literal(&array, type, number, size)) ? array : NULL;
    if (!succeeds(bl_array_allocate(&array, &data, type, size))) return NULL;
    for (Py_ssize_t i = 0; i < size; i++) {
        if (!read(&number, PyTuple_GetItem(tuple, i), type)) {
            bl_array_release(array);
            return NULL;
        }
        number_store(data, i, number, type);
    }
    return array;
}

bl_array *array_from_numbers(PyObject *tuple, bl_array_type type) {
    return read_numbers(tuple, type, number_convert);
}

/* Sets no exception if there is no fast path. */
static bl_array *construct_here(const kind *k, PyObject *values) {
    PyObject *only = PyTuple_Size(values) == 1 ? PyTuple_GetItem(values, 0) : NULL;
    if (only && as_flat(only)) return array_as_kind((flat *)only, k);
    if (only && PyObject_CheckBuffer(only) && !PyBytes_Check(only)) return array_from_row(only, k);
    if (!only || !(PyList_CheckExact(only) || PyTuple_CheckExact(only) || PyRange_Check(only)))
        return read_numbers(values, k->type, number_fits);
    PyObject *tuple = PySequence_Tuple(only);
    bl_array *array = tuple ? read_numbers(tuple, k->type, number_fits) : NULL;
    Py_XDECREF(tuple);
    return array;
}

static bl_array *construct_in_python(const kind *k, PyObject *values) {
    PyObject *first = need_hook(HOOK_CONSTRUCT) ? PyTuple_Pack(1, k->cls) : NULL;
    PyObject *arguments = first ? PySequence_Concat(first, values) : NULL;
    PyObject *made = arguments ? PyObject_CallObject(hooks[HOOK_CONSTRUCT], arguments) : NULL;
    bl_array *array = NULL;
    if (made && as_flat(made)) array = array_as_kind((flat *)made, k);
    else if (made) PyErr_Format(PyExc_TypeError, "cannot make a %R from these arguments", k->cls);
    Py_XDECREF(made);
    Py_XDECREF(arguments);
    Py_XDECREF(first);
    return array;
}

int flat_init(PyObject *self, PyObject *values, PyObject *keywords) {
    const kind *k = ((flat *)self)->kind;
    if (keywords && PyDict_Size(keywords) > 0) {
        PyErr_Format(PyExc_TypeError, "%R takes no keyword arguments", k->cls);
        return -1;
    }
    bl_array *array = construct_here(k, values);
    if (!array && !PyErr_Occurred()) array = construct_in_python(k, values);
    return array && flat_assign((flat *)self, array) ? 0 : -1;
}
