/* Element types, the classes that are registered for them, and their numbers in Python and in memory. */
#include "native.h"

const dtype dtypes[BL_ARRAY_TYPE_COUNT] = {
    [BL_ARRAY_BOOL] = {"bool", "?", 'b'},   [BL_ARRAY_I8] = {"int8", "b", 'i'},
    [BL_ARRAY_U8] = {"uint8", "B", 'u'},    [BL_ARRAY_I16] = {"int16", "h", 'i'},
    [BL_ARRAY_U16] = {"uint16", "H", 'u'},  [BL_ARRAY_I32] = {"int32", "i", 'i'},
    [BL_ARRAY_U32] = {"uint32", "I", 'u'},  [BL_ARRAY_I64] = {"int64", "l", 'i'},
    [BL_ARRAY_U64] = {"uint64", "L", 'u'},  [BL_ARRAY_F16] = {"float16", "e", 'f'},
    [BL_ARRAY_F32] = {"float32", "f", 'f'}, [BL_ARRAY_F64] = {"float64", "d", 'f'},
};

/* --- Classes --- */

static PyObject *kinds; /* from a class to the address of its kind */

static bl_device device_of(PyObject *cls) {
    PyObject *address = PyDict_GetItem(kinds, cls);
    return address ? ((const kind *)PyLong_AsVoidPtr(address))->device : BL_DEVICE_CPU;
}

bool kind_register(PyObject *cls, const char *dtype_name, bool differentiable, PyObject *mask_cls,
                   bool on_card) {
    if (!PyType_Check(cls) || !PyType_IsSubtype((PyTypeObject *)cls, flat_type))
        return fail(TypeError, "%R does not derive from Flat", cls);
    bl_array_type type = 0;
    while (type < BL_ARRAY_TYPE_COUNT && strcmp(dtypes[type].name, dtype_name) != 0) type++;
    if (type == BL_ARRAY_TYPE_COUNT) return fail(ValueError, "there is no dtype \"%s\"", dtype_name);
    if (!kinds && !(kinds = PyDict_New())) return false;
    bl_device device = on_card ? BL_DEVICE_CUDA : device_of(mask_cls);
    kind *k = PyMem_Malloc(sizeof *k);
    PyObject *address = k ? PyLong_FromVoidPtr(k) : PyErr_NoMemory();
    bool entered = address && PyDict_SetItem(kinds, cls, address) == 0;
    Py_XDECREF(address);
    if (entered) *k = (kind){Py_NewRef(cls), Py_NewRef(mask_cls), type, differentiable, device};
    else PyMem_Free(k);
    return entered;
}

const kind *kind_of_class(PyObject *cls) {
    for (PyObject *base = cls; kinds && base && PyType_Check(base);) {
        PyObject *address = PyDict_GetItem(kinds, base);
        if (address) return PyLong_AsVoidPtr(address);
        base = PyType_GetSlot((PyTypeObject *)base, Py_tp_base);
    }
    PyErr_Format(PyExc_TypeError, "%R is not a flat array class", cls);
    return NULL;
}

/* --- Python's numbers --- */

static bool integer_fits(bl_array_number *out, PyObject *object, bl_array_type type) {
    int overflow;
    out->integer = PyLong_AsLongLongAndOverflow(object, &overflow);
    if (overflow > 0 && type == BL_ARRAY_U64) {
        out->natural = PyLong_AsUnsignedLongLong(object);
        bool fits = !PyErr_Occurred();
        PyErr_Clear();
        return fits;
    }
    if (overflow) return false;
    size_t bits = 8 * bl_array_type_size(type);
    if (dtypes[type].family == 'u') return out->integer >= 0 && out->natural >> (bits - 1) <= 1;
    return out->integer >> (bits - 1) == 0 || out->integer >> (bits - 1) == -1;
}

bool number_fits(bl_array_number *out, PyObject *object, bl_array_type type) {
    if (dtypes[type].family == 'b') {
        out->natural = object == Py_True;
        return PyBool_Check(object);
    }
    if (dtypes[type].family != 'f') return PyLong_Check(object) && integer_fits(out, object, type);
    if (!PyFloat_CheckExact(object) && !PyLong_Check(object) && !PyFloat_Check(object)) return false;
    out->real = PyFloat_AsDouble(object);
    if (out->real != -1 || !PyErr_Occurred()) return true;
    PyErr_Clear();
    return false;
}

bool number_convert(bl_array_number *out, PyObject *object, bl_array_type type) {
    if (number_fits(out, object, type)) return true;
    if (!PyNumber_Check(object) || as_flat(object))
        return fail(TypeError, "expected a number, and got %R", (PyObject *)Py_TYPE(object));
    if (dtypes[type].family == 'f') out->real = PyFloat_AsDouble(object);
    else if (dtypes[type].family == 'b') out->integer = PyObject_IsTrue(object);
    else {
        PyObject *whole = PyNumber_Long(object);
        out->natural = whole ? PyLong_AsUnsignedLongLongMask(whole) : 0;
        Py_XDECREF(whole);
    }
    return !PyErr_Occurred();
}

PyObject *number_object(bl_array_number number, bl_array_type type) {
    switch (dtypes[type].family) {
    case 'b': return PyBool_FromLong(number.natural != 0);
    case 'i': return PyLong_FromLongLong(number.integer);
    case 'u': return PyLong_FromUnsignedLongLong(number.natural);
    default: return PyFloat_FromDouble(number.real);
    }
}

/* --- Numbers in memory --- */

__extension__ typedef _Float16 half;

/* clang-format off */
#define ELEMENTS(X) \
    X(BOOL, uint8_t, natural) X(I8, int8_t, integer)    X(U8, uint8_t, natural)   X(I16, int16_t, integer) \
    X(U16, uint16_t, natural) X(I32, int32_t, integer)  X(U32, uint32_t, natural) X(I64, int64_t, integer) \
    X(U64, uint64_t, natural) X(F16, half, real)        X(F32, float, real)       X(F64, double, real)
#define STORE(TYPE, element, field) \
    case BL_ARRAY_##TYPE: ((element *)data)[index] = (element)number.field; break;
#define LOAD(TYPE, element, field) \
    case BL_ARRAY_##TYPE: return (bl_array_number){.field = ((const element *)data)[index]};
/* clang-format on */

void number_store(void *data, size_t index, bl_array_number number, bl_array_type type) {
    switch (type) {
        ELEMENTS(STORE)
    default: break;
    }
}

bl_array_number number_load(const void *data, size_t index, bl_array_type type) {
    switch (type) {
        ELEMENTS(LOAD)
    default: return (bl_array_number){0};
    }
}
