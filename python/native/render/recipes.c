#include "recipes.h"

struct loan {
    struct loan *earlier;
    bl_array *array;
    max_align_t memory[];
};

void *loans_memory(loans *l, size_t count, size_t size) {
    struct loan *loan = PyMem_Calloc(1, sizeof *loan + count * size);
    if (!loan) return PyErr_NoMemory();
    loan->earlier = l->latest;
    l->latest = loan;
    return loan->memory;
}

void loans_clear(loans *l) {
    for (struct loan *loan; (loan = l->latest);) {
        l->latest = loan->earlier;
        bl_array_release(loan->array);
        PyMem_Free(loan);
    }
}

/* --- From Python --- */

static bool read_numbers(double *out, PyObject *tuple, size_t count) {
    if (!PyTuple_Check(tuple) || (size_t)PyTuple_Size(tuple) != count)
        return fail(TypeError, "%zu numbers are needed, not %R", count, tuple);
    for (size_t i = 0; i < count; i++)
        if (!PyArg_Parse(PyTuple_GetItem(tuple, (Py_ssize_t)i), "d", &out[i])) return false;
    return true;
}

static bool read_spectrum(bl_item *item, loans *l, PyObject *pair) {
    PyObject *wavelengths = NULL, *values = NULL;
    if (!parse_tuple(pair, "OO!", &wavelengths, &PyTuple_Type, &values)) return false;
    size_t count = item->spectrum.count = PyTuple_Size(values);
    double *numbers = loans_memory(l, 2 * count + 1, sizeof *numbers);
    if (!numbers || !read_numbers(numbers, values, count)) return false;
    item->spectrum.values = numbers;
    if (wavelengths == Py_None) return true;
    item->spectrum.wavelengths = numbers + count;
    return read_numbers(numbers + count, wavelengths, count);
}

static bool read_tensor(bl_tensor *tensor, loans *l, PyObject *pair) {
    PyObject *array = NULL, *shape = NULL;
    if (!parse_tuple(pair, "O!O!", flat_type, &array, &PyTuple_Type, &shape)) return false;
    size_t *s = tensor->shape;
    tensor->rank = (uint32_t)PyTuple_Size(shape);
    if (tensor->rank > BL_MAX_RANK) return fail(ValueError, "a tensor of shape %R has too many axes", shape);
    if (!parse_tuple(shape, "|nnnn", s, s + 1, s + 2, s + 3) || !loans_memory(l, 0, 0)) return false;
    return (tensor->array = l->latest->array = flat_hold((flat *)array));
}

static bool read_value(bl_item *item, loans *l, PyObject *value) {
    switch (item->type) {
    case BL_ITEM_BOOLEAN: item->boolean = value == Py_True; return true;
    case BL_ITEM_INTEGER: return PyArg_Parse(value, "L", &item->integer);
    case BL_ITEM_NUMBER: return PyArg_Parse(value, "d", &item->number);
    case BL_ITEM_STRING:
    case BL_ITEM_REFERENCE: return PyArg_Parse(value, "y", &item->string);
    case BL_ITEM_VECTOR:
    case BL_ITEM_RGB: return read_numbers(item->vector, value, 3);
    case BL_ITEM_SPECTRUM: return read_spectrum(item, l, value);
    case BL_ITEM_TRANSFORM: return read_numbers((double *)item->transform, value, 16);
    case BL_ITEM_TENSOR: return read_tensor(&item->tensor, l, value);
    case BL_ITEM_OBJECT: return (item->object = object_of(value));
    case BL_ITEM_RECIPE:
        item->recipe = loans_memory(l, 1, sizeof *item->recipe);
        return item->recipe && recipe_borrow((bl_recipe *)item->recipe, l, value);
    default: item->opaque = value; return true;
    }
}

bool recipe_borrow(bl_recipe *out, loans *l, PyObject *tuple) {
    PyObject *items = NULL;
    if (!parse_tuple(tuple, "szO!", &out->type, &out->id, &PyTuple_Type, &items)) return false;
    out->count = PyTuple_Size(items);
    bl_item *item = loans_memory(l, out->count, sizeof *item);
    if (!(out->items = item)) return false;
    for (size_t i = 0; i < out->count; i++, item++) {
        PyObject *value = NULL;
        if (!parse_tuple(PyTuple_GetItem(items, (Py_ssize_t)i), "siO", &item->name, &item->type, &value) ||
            !read_value(item, l, value))
            return false;
    }
    return true;
}

/* --- To Python. It sends tensors to its own types as opaque values, so none comes back. --- */

static PyObject *value_of(const bl_item *item) {
    switch (item->type) {
    case BL_ITEM_BOOLEAN: return PyBool_FromLong(item->boolean);
    case BL_ITEM_INTEGER: return PyLong_FromLongLong(item->integer);
    case BL_ITEM_NUMBER: return PyFloat_FromDouble(item->number);
    case BL_ITEM_STRING: return PyBytes_FromString(item->string);
    case BL_ITEM_VECTOR:
    case BL_ITEM_RGB: return tuple_of_numbers(item->vector, 3, 'd');
    case BL_ITEM_SPECTRUM:
        return Py_BuildValue("NN",
                             item->spectrum.wavelengths
                                 ? tuple_of_numbers(item->spectrum.wavelengths, item->spectrum.count, 'd')
                                 : Py_NewRef(Py_None),
                             tuple_of_numbers(item->spectrum.values, item->spectrum.count, 'd'));
    case BL_ITEM_TRANSFORM: return tuple_of_numbers(item->transform, 16, 'd');
    case BL_ITEM_OBJECT: return give_handle(bl_object_retain(item->object));
    case BL_ITEM_OPAQUE: return Py_NewRef((PyObject *)item->opaque);
    default: return PyErr_Format(PyExc_TypeError, "\"%s\" cannot be given to a plugin in Python", item->name);
    }
}

PyObject *recipe_tuple(const bl_recipe *recipe) {
    PyObject *items = PyList_New(0);
    for (size_t i = 0; items && i < recipe->count; i++) {
        const bl_item *item = &recipe->items[i];
        if (!append_new(items, Py_BuildValue("ziN", item->name, item->type, value_of(item)))) Py_CLEAR(items);
    }
    return Py_BuildValue("szN", recipe->type, recipe->id, items);
}
