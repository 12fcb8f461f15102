/* The type View: an array's memory, lent to another library through the buffer protocol or DLPack. */
#include "exchange.h"

typedef struct view {
    PyObject ob_base;
    bl_array *keeper;
    flat *owner;     /* not counted. The array whose `view` this is */
    PyObject *first; /* the array's `view`, if that was there before this one */
    void *data;
    bl_array_type type;
    bool writable;
    int axes;
    Py_ssize_t size, shape[MOST_AXES], strides[MOST_AXES]; /* in bytes */
} view;

static PyTypeObject *view_type;

void view_disown(view *self) {
    self->owner->view = NULL;
    self->owner = NULL;
}

static void destroy(PyObject *object) {
    view *self = (view *)object;
    if (self->owner) view_disown(self);
    bl_array_release(self->keeper);
    Py_XDECREF(self->first);
    PyObject_Free(self);
    Py_DECREF((PyObject *)view_type);
    orphans_release();
}

/* --- The buffer protocol --- */

static int get_buffer(PyObject *object, Py_buffer *buffer, int flags) {
    view *self = (view *)object;
    Py_ssize_t width = (Py_ssize_t)bl_array_type_size(self->type);
    if (PyBuffer_FillInfo(buffer, object, self->data, self->size * width, !self->writable, flags) < 0)
        return -1;
    if ((flags & PyBUF_ND) != PyBUF_ND) return 0;
    buffer->itemsize = width;
    buffer->format = flags & PyBUF_FORMAT ? (char *)dtypes[self->type].format : NULL;
    buffer->ndim = self->axes;
    buffer->shape = self->axes ? self->shape : NULL;
    buffer->strides = self->axes && (flags & PyBUF_STRIDES) == PyBUF_STRIDES ? self->strides : NULL;
    if ((flags & PyBUF_F_CONTIGUOUS) != PyBUF_F_CONTIGUOUS || PyBuffer_IsContiguous(buffer, 'F')) return 0;
    PyBuffer_Release(buffer);
    PyErr_SetString(PyExc_BufferError, "the array is in row-major order");
    return -1;
}

/* --- DLPack --- */

typedef struct loan {
    DLManagedTensor managed;
    int64_t numbers[]; /* the shape, then the strides */
} loan;

/* The borrower calls this from any thread, and perhaps after Python has ended. */
static void end_loan(DLManagedTensor *managed) {
    if (Py_IsInitialized()) {
        PyGILState_STATE state = PyGILState_Ensure();
        Py_DECREF((PyObject *)managed->manager_ctx);
        PyGILState_Release(state);
    }
    free(managed);
}

static void destroy_capsule(PyObject *capsule) {
    /* A borrower renames the capsule. */
    if (PyCapsule_IsValid(capsule, "dltensor")) end_loan(PyCapsule_GetPointer(capsule, "dltensor"));
}

static PyObject *make_capsule(PyObject *object, PyObject *unused) {
    (void)unused;
    view *self = (view *)object;
    loan *l = malloc(sizeof *l + 2 * self->axes * sizeof(int64_t));
    if (!l) return PyErr_NoMemory();
    int64_t *shape = l->numbers, *strides = shape + self->axes;
    for (int i = 0; i < self->axes; i++) {
        shape[i] = self->shape[i];
        strides[i] = self->strides[i] / (Py_ssize_t)bl_array_type_size(self->type);
    }
    DLTensor tensor = {self->data, {kDLCPU, 0}, self->axes, dlpack_type(self->type), shape, strides, 0};
    l->managed = (DLManagedTensor){tensor, Py_NewRef(object), end_loan};
    PyObject *capsule = PyCapsule_New(l, "dltensor", destroy_capsule);
    if (!capsule) end_loan(&l->managed);
    return capsule;
}

/* --- Exporting --- */

static bool read_shape(view *self, PyObject *shape) {
    if (!PyTuple_Check(shape) || PyTuple_Size(shape) > MOST_AXES)
        return fail(ValueError, "a shape is a tuple of at most %d sizes, not %R", MOST_AXES, shape);
    self->axes = (int)PyTuple_Size(shape);
    self->size = 1;
    Py_ssize_t stride = (Py_ssize_t)bl_array_type_size(self->type);
    for (int i = self->axes - 1; i >= 0; i--) {
        Py_ssize_t length = PyNumber_AsSsize_t(PyTuple_GetItem(shape, i), PyExc_OverflowError);
        self->shape[i] = length;
        self->strides[i] = stride;
        if (length < 0 || __builtin_mul_overflow(stride, length ? length : 1, &stride))
            return fail(ValueError, "%R is not a shape", shape);
        self->size *= length;
    }
    return true;
}

static bool keep_memory(view *self, bl_array *array) {
    static _Alignas(64) char nothing[1]; /* some borrowers refuse NULL, even for no elements */
    const void *data;
    if (bl_array_size(array) != (size_t)self->size)
        return fail(ValueError, "the shape has %zd elements, the array %zu", self->size,
                    bl_array_size(array));
    if (!succeeds(bl_array_export(&self->keeper, &data, array))) return false;
    self->data = data ? (void *)data : nothing;
    return true;
}

static bool keep_for_reading(view *self, bl_array *array) {
    bool ok = array && keep_memory(self, array);
    bl_array_release(array);
    return ok;
}

static bool keep_for_writing(view *self, flat *source) {
    if (source->view && !source->editor) {
        self->first = Py_NewRef((PyObject *)source->view);
        return keep_for_reading(self, flat_look(source));
    }
    bl_array **array = flat_begin_edit(source);
    if (!array) return false;
    bool ok = succeeds(bl_array_unshare(array)) && keep_memory(self, *array);
    flat_end_edit(source);
    if (ok) {
        source->view = self;
        self->owner = source;
    }
    return ok;
}

static PyObject *export(call *c) {
    flat *source = take_flat(c, 0);
    bool writable = take_bool(c, 2);
    view *self = c->failed ? NULL : (view *)PyType_GenericAlloc(view_type, 0);
    if (!self) return NULL;
    self->type = source->kind->type;
    self->writable = writable;
    if (read_shape(self, c->args[1]) &&
        (writable ? keep_for_writing(self, source) : keep_for_reading(self, flat_hold(source))))
        return (PyObject *)self;
    Py_DECREF((PyObject *)self);
    return NULL;
}

const function export_functions[] = {{"export", 3, 3, export}, {0}};

bool export_start(PyObject *module) {
    static PyMethodDef methods[] = {{"capsule", make_capsule, METH_NOARGS, NULL}, {0}};
    PyType_Slot slots[] = {
        {Py_tp_dealloc, destroy}, {Py_bf_getbuffer, get_buffer}, {Py_tp_methods, methods}, {0}};
    view_type = (PyTypeObject *)PyType_FromSpec(
        &(PyType_Spec){"backlight._native.View", sizeof(view), 0,
                       Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots});
    return view_type && PyModule_AddType(module, view_type) == 0;
}
