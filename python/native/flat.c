/* The type Flat: a Python object that names one array after another. */
#include "native.h"

#include <structmember.h>

PyTypeObject *flat_type;
PyObject *hooks[HOOK_COUNT];

PyObject *need_hook(hook which) {
    if (!hooks[which]) PyErr_SetString(PyExc_TypeError, "a flat array does not take these arguments");
    return hooks[which];
}

/* --- The array inside --- */

static bool wait_for_editor(const flat *self) {
    if (self->editor == PyThread_get_thread_ident())
        return fail(RuntimeError, "the array is in use by the call that this code interrupted");
    while (self->editor) {
        PyThreadState *thread = PyEval_SaveThread();
        nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
        PyEval_RestoreThread(thread);
        if (PyErr_CheckSignals() < 0) return false;
    }
    return true;
}

/* While a view lives, they may write again. */
static bool wait_for_borrowers(flat *self) {
    bool ok = self->borrowers == LEGACY_STREAM ? succeeds(bl_cuda_wait_for(1))
                                               : card_wait(bl_cuda_synchronise_context);
    if (ok && !self->view) self->borrowers = NO_STREAM;
    return ok;
}

static bool prepare(flat *self) {
    if (self->borrowers && !wait_for_borrowers(self)) return false;
    if (self->editor && !wait_for_editor(self)) return false;
    return self->array || succeeds(bl_array_literal(&self->array, self->kind->type, (bl_array_number){0}, 0));
}

/* Every operand comes this way, so the usual case is inlined. */
static inline bool make_ready(flat *self) {
    return (self->array && !self->editor && !self->borrowers) || prepare(self);
}

/* Leaves the memory to the view, which could otherwise change what pending work reads. */
static bool leave_view(flat *self) {
    self->editor = PyThread_get_thread_ident();
    /* The copy must be made before the borrower can queue another write. */
    bool ok =
        succeeds(bl_array_unshare(&self->array)) && (!self->borrowers || card_wait(bl_cuda_synchronise));
    self->editor = 0;
    if (ok && self->view) view_disown(self->view);
    if (ok) self->borrowers = NO_STREAM;
    return ok;
}

bl_array *array_on(bl_device device, bl_array *array) {
    if (!array || bl_array_device(array) == device) return array;
    bl_array *moved = NULL;
    succeeds(bl_array_to_device(&moved, array, device));
    bl_array_release(array);
    return moved;
}

bl_array *flat_look(flat *self) { return make_ready(self) ? bl_array_retain(self->array) : NULL; }

bl_array *flat_hold(flat *self) {
    if (!make_ready(self) || (self->view && !leave_view(self))) return NULL;
    return bl_array_retain(self->array);
}

bl_array **flat_begin_edit(flat *self) {
    if (!make_ready(self) || (self->view && !leave_view(self))) return NULL;
    self->editor = PyThread_get_thread_ident();
    return &self->array;
}

bool flat_assign(flat *self, bl_array *array) {
    if (!(array = array_on(self->kind->device, array))) return false;
    if (self->editor && !wait_for_editor(self)) {
        bl_array_release(array);
        return false;
    }
    if (self->view) view_disown(self->view);
    self->borrowers = NO_STREAM;
    bl_array *old = self->array;
    self->array = array;
    bl_array_release(old);
    orphans_release();
    return true;
}

/* --- Life --- */

static PyObject *allocate(PyObject *cls, const kind *k, bl_array *array) {
    flat *self = (flat *)PyType_GenericAlloc((PyTypeObject *)cls, 0);
    if (!self) {
        bl_array_release(array);
        return NULL;
    }
    self->kind = k;
    self->array = array;
    return (PyObject *)self;
}

PyObject *flat_new(const kind *k, bl_array *array) {
    if (array && !(array = array_on(k->device, array))) return NULL;
    return allocate(k->cls, k, array);
}

static PyObject *create(PyTypeObject *cls, PyObject *values, PyObject *keywords) {
    (void)values, (void)keywords;
    const kind *k = kind_of_class((PyObject *)cls);
    return k ? allocate((PyObject *)cls, k, NULL) : NULL;
}

static void destroy(PyObject *object) {
    flat *self = (flat *)object;
    PyTypeObject *cls = Py_TYPE(object);
    if (self->view) view_disown(self->view);
    bl_array_release(self->array);
    ((freefunc)PyType_GetSlot(cls, Py_tp_free))(object);
    Py_DECREF((PyObject *)cls);
    orphans_release();
}

/* --- Elements --- */

static Py_ssize_t length(PyObject *object) {
    flat *self = (flat *)object;
    return make_ready(self) ? (Py_ssize_t)bl_array_size(self->array) : -1;
}

static bool find_position(size_t *out, PyObject *key, const bl_array *array) {
    Py_ssize_t index = PyNumber_AsSsize_t(key, PyExc_IndexError), size = (Py_ssize_t)bl_array_size(array);
    if (index == -1 && PyErr_Occurred()) return false;
    if (index < -size || index >= size)
        return fail(IndexError, "index %zd is out of range for an array of size %zd", index, size);
    *out = index < 0 ? index + size : index;
    return true;
}

static PyObject *get_item(PyObject *object, PyObject *key) {
    if (!PyLong_CheckExact(key))
        return need_hook(HOOK_GET_ITEM)
                   ? PyObject_CallFunctionObjArgs(hooks[HOOK_GET_ITEM], object, key, NULL)
                   : NULL;
    flat *self = (flat *)object;
    bl_array *array = flat_look(self);
    bl_array_number number;
    size_t index;
    bool ok = array && find_position(&index, key, array) && succeeds(bl_array_read(&number, array, index));
    bl_array_release(array);
    return ok ? number_object(number, self->kind->type) : NULL;
}

static bool write_number(flat *self, PyObject *key, bl_array_number number) {
    bl_array **array = flat_begin_edit(self);
    if (!array) return false;
    size_t index;
    bool ok = find_position(&index, key, *array) && succeeds(bl_array_write(array, index, number));
    flat_end_edit(self);
    self->scatters += ok;
    return ok;
}

static int set_item(PyObject *object, PyObject *key, PyObject *value) {
    flat *self = (flat *)object;
    bl_array_number number;
    if (!value) {
        PyErr_SetString(PyExc_TypeError, "the elements of an array cannot be deleted");
        return -1;
    }
    if (PyLong_CheckExact(key) && number_fits(&number, value, self->kind->type))
        return write_number(self, key, number) ? 0 : -1;
    if (!need_hook(HOOK_SET_ITEM)) return -1;
    PyObject *result = PyObject_CallFunctionObjArgs(hooks[HOOK_SET_ITEM], object, key, value, NULL);
    Py_XDECREF(result);
    return result ? 0 : -1;
}

static PyObject *numbers_of(const void *data, size_t size, bl_array_type type) {
    PyObject *numbers = PyList_New((Py_ssize_t)size);
    for (size_t i = 0; numbers && i < size; i++) {
        PyObject *number = number_object(number_load(data, i, type), type);
        if (number) PyList_SetItem(numbers, (Py_ssize_t)i, number);
        else Py_CLEAR(numbers);
    }
    return numbers;
}

PyObject *flat_to_list(flat *self) {
    const void *data;
    bl_array *keeper = array_on_host(&data, flat_look(self));
    PyObject *numbers = keeper ? numbers_of(data, bl_array_size(keeper), self->kind->type) : NULL;
    bl_array_release(keeper);
    return numbers;
}

/* Not by indexing, where a kernel's IndexError would pass for the end. */
static PyObject *iterate(PyObject *object) {
    PyObject *numbers = flat_to_list((flat *)object);
    PyObject *iterator = numbers ? PyObject_GetIter(numbers) : NULL;
    Py_XDECREF(numbers);
    return iterator;
}

bool flat_start(PyObject *module) {
    static PyMemberDef members[] = {{"scatters", T_PYSSIZET, offsetof(flat, scatters), 0, NULL}, {0}};
    static const PyType_Slot own[] = {
        {Py_tp_members, members},        {Py_tp_new, create},    {Py_tp_init, flat_init},
        {Py_tp_dealloc, destroy},        {Py_mp_length, length}, {Py_mp_subscript, get_item},
        {Py_mp_ass_subscript, set_item}, {Py_sq_length, length}, {Py_tp_iter, iterate},
    };
    PyType_Slot *slots = PyMem_Calloc(COUNT(own) + operator_slot_count + 1, sizeof *slots);
    if (!slots) return PyErr_NoMemory();
    memcpy(slots, own, sizeof own);
    memcpy(slots + COUNT(own), operator_slots, operator_slot_count * sizeof *slots);
    flat_type = (PyTypeObject *)PyType_FromSpec(&(PyType_Spec){
        "backlight._native.Flat", sizeof(flat), 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots});
    PyMem_Free(slots);
    return flat_type && PyModule_AddType(module, flat_type) == 0;
}
