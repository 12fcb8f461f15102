/* Copying another library's array, through the buffer protocol or DLPack. */
#include "exchange.h"

typedef struct strided {
    const char *data;
    bl_array_type type;
    bool on_card;
    int axes;
    Py_ssize_t shape[MOST_AXES], strides[MOST_AXES]; /* in bytes */
} strided;

/* --- Copying --- */

static bool count_elements(size_t *out, const strided *s) {
    bool overflow = false;
    *out = 1;
    for (int i = 0; i < s->axes; i++) overflow |= __builtin_mul_overflow(*out, (size_t)s->shape[i], out);
    return !overflow || fail(MemoryError, "the array is too large to copy");
}

static inline void copy_spaced(char *to, const char *from, size_t count, Py_ssize_t stride, size_t width) {
    for (size_t i = 0; i < count; i++) memcpy(to + i * width, from + (Py_ssize_t)i * stride, width);
}

static void copy_row(char *to, const char *from, size_t count, Py_ssize_t stride, size_t width) {
    if (stride == (Py_ssize_t)width) memcpy(to, from, count * width);
    else if (width == 4) copy_spaced(to, from, count, stride, 4); /* a known width is one move */
    else if (width == 8) copy_spaced(to, from, count, stride, 8);
    else copy_spaced(to, from, count, stride, width);
}

static void copy_elements(char *to, const strided *s, size_t size) {
    size_t width = bl_array_type_size(s->type), row = 1;
    int outer = s->axes;
    Py_ssize_t stride = outer ? s->strides[outer - 1] : 0, position[MOST_AXES] = {0};
    while (outer > 0 && s->strides[outer - 1] == stride * (Py_ssize_t)row) row *= s->shape[--outer];
    const char *from = s->data;
    for (size_t done = 0; done < size; done += row) {
        copy_row(to + done * width, from, row, stride, width);
        for (int axis = outer - 1; axis >= 0; axis--) {
            from += s->strides[axis];
            if (++position[axis] < s->shape[axis]) break;
            from -= s->strides[axis] * s->shape[axis];
            position[axis] = 0;
        }
    }
    /* Other libraries take any byte but zero as true. */
    if (s->type == BL_ARRAY_BOOL)
        for (size_t i = 0; i < size; i++) to[i] = to[i] != 0;
}

static PyObject *shape_of(const strided *s) {
    PyObject *shape = PyTuple_New(s->axes);
    for (int i = 0; shape && i < s->axes; i++) {
        PyObject *length = PyLong_FromSsize_t(s->shape[i]);
        if (length) PyTuple_SetItem(shape, i, length);
        else Py_CLEAR(shape);
    }
    return shape;
}

static bl_array *copy_from_host(const strided *s) {
    bl_array *copy = NULL;
    size_t size;
    void *data;
    if (!count_elements(&size, s) || !succeeds(bl_array_allocate(&copy, &data, s->type, size))) return NULL;
    copy_elements(data, s, size);
    return copy;
}

/* It waits, since on return the owner is free to change or reuse the memory on any stream. */
static bl_array *copy_from_card(const strided *s) {
    int64_t shape[MOST_AXES], strides[MOST_AXES];
    for (int i = 0; i < s->axes; i++) {
        shape[i] = s->shape[i];
        strides[i] = s->strides[i] / (Py_ssize_t)bl_array_type_size(s->type);
    }
    bl_array *copy = NULL;
    if (succeeds(bl_array_from_cuda_grid(&copy, s->type, s->data, s->axes, shape, strides)) &&
        card_wait(bl_cuda_synchronise))
        return copy;
    bl_array_release(copy);
    return NULL;
}

static bl_array *copy_as(const kind *k, const strided *s) {
    bl_array *copy = array_on(k->device, s->on_card ? copy_from_card(s) : copy_from_host(s)), *out = NULL;
    if (copy) succeeds(bl_array_cast(&out, copy, k->type));
    bl_array_release(copy);
    return out;
}

static PyObject *give_copy(call *c, const kind *k, const strided *s) {
    require(c, (c->out = copy_as(k, s)));
    PyObject *array = give_as(c, k);
    return array ? Py_BuildValue("NN", array, shape_of(s)) : NULL;
}

/* --- The buffer protocol --- */

static char family_of(const char *format) {
    if (*format == '@' || *format == '=' || *format == (PY_LITTLE_ENDIAN ? '<' : '>')) format++;
    if (!format[0] || format[1]) return 0;
    if (*format == '?') return 'b';
    return strchr("bhilqn", *format)   ? 'i'
           : strchr("BHILQN", *format) ? 'u'
           : strchr("efd", *format)    ? 'f'
                                       : 0;
}

static bool describe_buffer(strided *s, const Py_buffer *buffer) {
    const char *format = buffer->format ? buffer->format : "B";
    *s = (strided){.data = buffer->buf, .axes = buffer->ndim};
    while (s->type < BL_ARRAY_TYPE_COUNT && (dtypes[s->type].family != family_of(format) ||
                                             bl_array_type_size(s->type) != (size_t)buffer->itemsize))
        s->type++;
    if (s->type == BL_ARRAY_TYPE_COUNT)
        return fail(TypeError, "arrays cannot hold the format \"%s\"", format);
    if (s->axes > MOST_AXES) return fail(ValueError, "an array has at most %d axes", MOST_AXES);
    Py_ssize_t dense = buffer->itemsize;
    for (int i = s->axes - 1; i >= 0; dense *= s->shape[i--]) {
        s->shape[i] = buffer->shape[i];
        s->strides[i] = buffer->strides ? buffer->strides[i] : dense;
    }
    return true;
}

static PyObject *import_buffer(call *c, const kind *k, PyObject *source) {
    Py_buffer buffer;
    strided s;
    if (PyObject_GetBuffer(source, &buffer, PyBUF_RECORDS_RO) < 0) return NULL;
    PyObject *result = describe_buffer(&s, &buffer) ? give_copy(c, k, &s) : NULL;
    PyBuffer_Release(&buffer);
    return result;
}

bl_array *array_from_row(PyObject *source, const kind *k) {
    Py_buffer buffer;
    strided s;
    bool held = PyObject_GetBuffer(source, &buffer, PyBUF_RECORDS_RO) == 0;
    bool usable = held && buffer.ndim == 1 && describe_buffer(&s, &buffer);
    PyErr_Clear();
    bl_array *array = usable ? copy_as(k, &s) : NULL;
    if (held) PyBuffer_Release(&buffer);
    return array;
}

/* --- DLPack --- */

static bool holds(bl_array_type type, DLDataType wanted) {
    DLDataType ours = dlpack_type(type);
    return ours.code == wanted.code && ours.bits == wanted.bits && ours.lanes == wanted.lanes;
}

static bool find_device(bool *on_card, DLDevice device) {
    *on_card = device.device_type == kDLCUDA;
    if (!*on_card && device.device_type != kDLCPU && device.device_type != kDLCUDAHost)
        return fail(TypeError, "the array is on another device; move it to the CPU first");
    return !*on_card || (uint32_t)device.device_id == bl_cuda_ordinal() ||
           fail(TypeError, "the array is on card %d, and this process uses card %u", device.device_id,
                bl_cuda_ordinal());
}

static bool describe_tensor(strided *s, const DLTensor *tensor) {
    *s = (strided){.data = (const char *)tensor->data + tensor->byte_offset, .axes = tensor->ndim};
    if (!find_device(&s->on_card, tensor->device)) return false;
    while (s->type < BL_ARRAY_TYPE_COUNT && !holds(s->type, tensor->dtype)) s->type++;
    if (s->type == BL_ARRAY_TYPE_COUNT)
        return fail(TypeError, "arrays cannot hold DLPack's type %d of %d bits", tensor->dtype.code,
                    tensor->dtype.bits);
    if (s->axes > MOST_AXES) return fail(ValueError, "an array has at most %d axes", MOST_AXES);
    Py_ssize_t width = tensor->dtype.bits / 8, dense = 1;
    for (int i = s->axes - 1; i >= 0; dense *= s->shape[i--]) {
        s->shape[i] = tensor->shape[i];
        s->strides[i] = width * (tensor->strides ? tensor->strides[i] : dense);
    }
    return true;
}

static const DLTensor *tensor_in(PyObject *capsule) {
    if (!PyCapsule_IsValid(capsule, VERSIONED_CAPSULE)) {
        const DLManagedTensor *plain = PyCapsule_GetPointer(capsule, PLAIN_CAPSULE);
        return plain ? &plain->dl_tensor : NULL;
    }
    const versioned_tensor *managed = PyCapsule_GetPointer(capsule, VERSIONED_CAPSULE);
    if (managed->major == DLPACK_MAJOR) return &managed->dl_tensor;
    PyErr_Format(PyExc_BufferError, "version %u of DLPack is not supported", managed->major);
    return NULL;
}

/* The capsule is left unclaimed, so its own destructor frees the tensor. */
static PyObject *import_dlpack(call *c, const kind *k, PyObject *source) {
    PyObject *capsule =
        PyCapsule_CheckExact(source) ? Py_NewRef(source) : PyObject_CallMethod(source, "__dlpack__", NULL);
    const DLTensor *tensor = capsule ? tensor_in(capsule) : NULL;
    strided s;
    bool ok = tensor && describe_tensor(&s, tensor);
    if (ok && s.on_card && !take_bool(c, 2)) ok = !c->failed && card_wait(bl_cuda_synchronise_context);
    PyObject *result = ok ? give_copy(c, k, &s) : NULL;
    Py_XDECREF(capsule);
    return result;
}

static PyObject *from_buffer(call *c) {
    const kind *k = take_class(c, 0);
    PyObject *source = c->args[1];
    if (!k) return NULL;
    if (PyObject_CheckBuffer(source)) return import_buffer(c, k, source);
    if (PyCapsule_CheckExact(source) || PyObject_HasAttrString(source, "__dlpack__"))
        return import_dlpack(c, k, source);
    return PyErr_Format(PyExc_TypeError, "%R has neither the buffer protocol nor DLPack", Py_TYPE(source));
}

/* --- A bare address on the card --- */

static bool read_numbers(Py_ssize_t *out, PyObject *tuple, int count) {
    if (!PyTuple_Check(tuple) || PyTuple_Size(tuple) != count || count > MOST_AXES)
        return fail(ValueError, "%R is not a number for each of at most %d axes", tuple, MOST_AXES);
    for (int i = 0; i < count && !PyErr_Occurred(); i++)
        out[i] = PyNumber_AsSsize_t(PyTuple_GetItem(tuple, i), PyExc_OverflowError);
    return !PyErr_Occurred();
}

static PyObject *from_card(call *c) {
    const kind *k = take_class(c, 0), *element = take_class(c, 1);
    if (!element) return NULL;
    strided s = {PyLong_AsVoidPtr(c->args[2]), element->type, .on_card = true};
    s.axes = PyTuple_Check(c->args[3]) ? (int)PyTuple_Size(c->args[3]) : 0;
    if (PyErr_Occurred() || !read_numbers(s.shape, c->args[3], s.axes) ||
        !read_numbers(s.strides, c->args[4], s.axes))
        return NULL;
    for (int i = 0; i < s.axes; i++)
        if (s.strides[i] % (Py_ssize_t)bl_array_type_size(s.type))
            return PyErr_Format(PyExc_ValueError, "the strides %R are not whole elements", c->args[4]);
    return give_copy(c, k, &s);
}

const function import_functions[] = {{"from_buffer", 2, 3, from_buffer}, {"from_card", 5, 5, from_card}, {0}};
