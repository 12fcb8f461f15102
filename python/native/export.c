/* The type View: an array's memory, lent to another library through the buffer protocol or DLPack. */
#include "exchange.h"

typedef struct view {
    PyObject ob_base;
    bl_array *keeper;
    flat *owner;     /* not counted. The array whose `view` this is */
    PyObject *first; /* the array's `view`, if that was there before this one */
    void *data;
    bl_array_type type;
    bool writable, on_card;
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
    if (self->on_card) {
        buffer->obj = NULL;
        PyErr_SetString(PyExc_BufferError, "the memory is on the card");
        return -1;
    }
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
    union {
        DLManagedTensor plain;
        versioned_tensor versioned;
    };
    PyObject *view;
    int64_t numbers[]; /* the shape, then the strides */
} loan;

/* The borrower calls this from any thread, and perhaps after Python has ended. */
static void end_loan(loan *l) {
    if (Py_IsInitialized()) {
        PyGILState_STATE state = PyGILState_Ensure();
        Py_DECREF(l->view);
        PyGILState_Release(state);
    }
    free(l);
}

static void end_plain_loan(DLManagedTensor *managed) { end_loan(managed->manager_ctx); }
static void end_versioned_loan(versioned_tensor *managed) { end_loan(managed->manager_ctx); }

/* A borrower renames the capsule. */
static void destroy_capsule(PyObject *capsule) {
    if (PyCapsule_IsValid(capsule, PLAIN_CAPSULE) || PyCapsule_IsValid(capsule, VERSIONED_CAPSULE))
        end_loan(PyCapsule_GetPointer(capsule, PyCapsule_GetName(capsule)));
}

static DLTensor describe(const view *self, int64_t *shape, int64_t *strides) {
    for (int i = 0; i < self->axes; i++) {
        shape[i] = self->shape[i];
        strides[i] = self->strides[i] / (Py_ssize_t)bl_array_type_size(self->type);
    }
    DLDevice device = self->on_card ? (DLDevice){kDLCUDA, (int)bl_cuda_ordinal()} : (DLDevice){kDLCPU, 0};
    return (DLTensor){self->data, device, self->axes, dlpack_type(self->type), shape, strides, 0};
}

static void note_borrower(const view *self, Py_ssize_t stream) {
    flat *owner = self->first ? ((view *)self->first)->owner : self->owner;
    if (self->on_card && owner && owner->borrowers != ANY_STREAM)
        owner->borrowers = stream == 1 ? LEGACY_STREAM : ANY_STREAM;
}

static PyObject *make_capsule(PyObject *object, PyObject *args) {
    view *self = (view *)object;
    Py_ssize_t stream = -1;
    int versioned = false, copied = false;
    if (!PyArg_ParseTuple(args, "|npp", &stream, &versioned, &copied)) return NULL;
    loan *l = malloc(sizeof *l + 2 * self->axes * sizeof(int64_t));
    if (!l) return PyErr_NoMemory();
    l->view = Py_NewRef(object);
    DLTensor tensor = describe(self, l->numbers, l->numbers + self->axes);
    uint64_t flags = (self->writable ? 0 : DLPACK_READ_ONLY) | (copied ? DLPACK_IS_COPIED : 0);
    if (versioned) l->versioned = (versioned_tensor){DLPACK_MAJOR, 0, l, end_versioned_loan, flags, tensor};
    else l->plain = (DLManagedTensor){tensor, l, end_plain_loan};
    note_borrower(self, stream);
    PyObject *capsule = PyCapsule_New(l, versioned ? VERSIONED_CAPSULE : PLAIN_CAPSULE, destroy_capsule);
    if (!capsule) end_loan(l);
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

/* Evaluated first, it is downloaded straight to a copy, so the array keeps none of the host's memory. */
static bl_array *download(bl_array *array) {
    if (!array || bl_array_device(array) == BL_DEVICE_CPU) return array;
    bl_array_state state = bl_array_state_of(array);
    if (state == BL_ARRAY_LITERAL || state == BL_ARRAY_EVALUATED || succeeds(bl_array_eval(&array, 1)))
        return array_on(BL_DEVICE_CPU, array);
    bl_array_release(array);
    return NULL;
}

bl_array *array_on_host(const void **data, bl_array *array) {
    bl_array *keeper = NULL;
    if ((array = download(array))) succeeds(bl_array_export(&keeper, data, array));
    bl_array_release(array);
    return keeper;
}

static bool keep_memory(view *self, bl_array *array) {
    static _Alignas(64) char nothing[1]; /* some borrowers refuse NULL, even for no elements */
    const void *data;
    if (bl_array_size(array) != (size_t)self->size)
        return fail(ValueError, "the shape has %zd elements, the array %zu", self->size,
                    bl_array_size(array));
    if (!succeeds((self->on_card ? bl_array_lend_cuda_memory : bl_array_export)(&self->keeper, &data, array)))
        return false;
    if (self->on_card) self->data = self->size ? (void *)data : NULL;
    else self->data = data ? (void *)data : nothing;
    return true;
}

static bool keep_for_reading(view *self, bl_array *array) {
    bool ok = array && keep_memory(self, array);
    bl_array_release(array);
    return ok;
}

static bool keep_download(view *self, flat *source) {
    bl_array *array = download(flat_look(source));
    if (!array || !self->writable || succeeds(bl_array_unshare(&array))) return keep_for_reading(self, array);
    bl_array_release(array);
    return false;
}

static bool keep_for_writing(view *self, flat *source) {
    if (source->view && !source->editor) {
        self->first = Py_NewRef((PyObject *)source->view);
        return keep_for_reading(self, flat_look(source));
    }
    bl_array **array = flat_begin_edit(source);
    if (!array) return false;
    /* A write may have taken it to the other device. */
    bl_array *moved = array_on(source->kind->device, bl_array_retain(*array));
    if (moved) {
        bl_array_release(*array);
        *array = moved;
    }
    bool ok = moved && succeeds(bl_array_unshare(array)) && keep_memory(self, *array);
    flat_end_edit(source);
    if (ok) {
        source->view = self;
        self->owner = source;
    }
    return ok;
}

static bool keep(view *self, flat *source) {
    if (source->kind->device == BL_DEVICE_CUDA && !self->on_card) return keep_download(self, source);
    return self->writable ? keep_for_writing(self, source) : keep_for_reading(self, flat_hold(source));
}

static PyObject *export(call *c) {
    flat *source = take_flat(c, 0);
    bool writable = take_bool(c, 2), stays = take_bool(c, 3);
    view *self = c->failed ? NULL : (view *)PyType_GenericAlloc(view_type, 0);
    if (!self) return NULL;
    self->type = source->kind->type;
    self->writable = writable;
    self->on_card = stays && source->kind->device == BL_DEVICE_CUDA;
    if (read_shape(self, c->args[1]) && keep(self, source)) return (PyObject *)self;
    Py_DECREF((PyObject *)self);
    return NULL;
}

const function export_functions[] = {{"export", 3, 4, export}, {0}};

bool export_start(PyObject *module) {
    static PyMethodDef methods[] = {{"capsule", make_capsule, METH_VARARGS, NULL}, {0}};
    PyType_Slot slots[] = {
        {Py_tp_dealloc, destroy}, {Py_bf_getbuffer, get_buffer}, {Py_tp_methods, methods}, {0}};
    view_type = (PyTypeObject *)PyType_FromSpec(
        &(PyType_Spec){"backlight._native.View", sizeof(view), 0,
                       Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots});
    return view_type && PyModule_AddType(module, view_type) == 0;
}
