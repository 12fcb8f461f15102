/* Bitmaps. Python owns their memory, and each call borrows it: see `_Pixels` in imaging.pyi. */
#define PY_SSIZE_T_CLEAN
#include "../native.h"

#include <backlight/bitmap.h>

/* --- Borrowing --- */

/* The texts belong to the tuples, which the caller holds. */
typedef struct loan {
    bl_bitmap bitmap;
    Py_buffer memory;
} loan;

static bool borrow_names(bl_bitmap *b, PyObject *tuple) {
    b->channels = (uint32_t)PyTuple_Size(tuple);
    const char **names = (const char **)PyMem_Calloc(b->channels, sizeof *names);
    if (!(b->names = names)) return PyErr_NoMemory();
    for (uint32_t c = 0; c < b->channels; c++)
        if (!PyArg_Parse(PyTuple_GetItem(tuple, c), "s", &names[c])) return false;
    return true;
}

static bool borrow_note(bl_note *note, PyObject *tuple) {
    const char *numbers = NULL;
    Py_ssize_t size = 0;
    int type = 0;
    if (!PyArg_Parse(tuple, "(sisy#)", &note->name, &type, &note->text, &numbers, &size)) return false;
    note->type = type;
    memcpy(note->numbers, numbers, Py_MIN((size_t)size, sizeof note->numbers));
    return true;
}

static bool borrow_notes(bl_bitmap *b, PyObject *tuple) {
    b->note_count = PyTuple_Size(tuple);
    bl_note *notes = PyMem_Calloc(b->note_count, sizeof *notes);
    if (!(b->notes = notes)) return PyErr_NoMemory();
    for (size_t i = 0; i < b->note_count; i++)
        if (!borrow_note(&notes[i], PyTuple_GetItem(tuple, (Py_ssize_t)i))) return false;
    return true;
}

static bool borrow(loan *l, PyObject *pixels) {
    bl_bitmap *b = &l->bitmap;
    PyObject *names = NULL, *notes = NULL;
    int srgb = 0, premultiplied = 0;
    if (!parse_tuple(pixels, "w*IIIO!ppO!", &l->memory, &b->width, &b->height, &b->component, &PyTuple_Type,
                     &names, &srgb, &premultiplied, &PyTuple_Type, &notes))
        return false;
    b->data = l->memory.buf;
    b->srgb = srgb;
    b->premultiplied = premultiplied;
    if (!borrow_names(b, names) || !borrow_notes(b, notes)) return false;
    bool fits = b->component < BL_COMPONENT_COUNT &&
                (double)b->width * b->height * b->channels <= (double)l->memory.len &&
                bl_bitmap_bytes(b) == (size_t)l->memory.len;
    return fits || fail(ValueError, "a bitmap's memory does not fit its size and channels");
}

static void give_back(loan *l) {
    PyBuffer_Release(&l->memory);
    PyMem_Free((void *)l->bitmap.names);
    PyMem_Free((void *)l->bitmap.notes);
}

/* Runs `work` on the first `count` arguments. */
static PyObject *with_bitmaps(call *c, size_t count, PyObject *(*work)(call *c, bl_bitmap *a, bl_bitmap *b)) {
    loan loans[2] = {0};
    bool ok = borrow(&loans[0], c->args[0]) && (count < 2 || borrow(&loans[1], c->args[1]));
    PyObject *result = ok ? work(c, &loans[0].bitmap, &loans[1].bitmap) : NULL;
    give_back(&loans[0]);
    give_back(&loans[1]);
    return result;
}

static PyObject *resume(PyThreadState *thread, bl_status status) {
    PyEval_RestoreThread(thread);
    return succeeds(status) ? Py_NewRef(Py_None) : NULL;
}

/* --- Pixels --- */

static PyObject *convert(call *c, bl_bitmap *target, bl_bitmap *source) {
    (void)c;
    PyThreadState *thread = PyEval_SaveThread();
    return resume(thread, bl_bitmap_convert(target, source));
}

static PyObject *add(call *c, bl_bitmap *target, bl_bitmap *source) {
    bl_bitmap_window w;
    if (!PyArg_Parse(c->args[2], "(iiiiii)", w.source, w.source + 1, w.target, w.target + 1, w.size,
                     w.size + 1))
        return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    return resume(thread, bl_bitmap_add(target, source, w));
}

static bl_status call_filter(void *callable, float *distances, size_t count) {
    Py_ssize_t size = (Py_ssize_t)(count * sizeof *distances);
    PyObject *weights = PyObject_CallFunction(callable, "y#", distances, size);
    bool ok =
        weights && (PyBytes_Size(weights) == size || fail(ValueError, "the filter gave too few weights"));
    if (ok) memcpy(distances, PyBytes_AsString(weights), size);
    Py_XDECREF(weights);
    return ok ? BL_OK : BL_INVALID;
}

static PyObject *resample(call *c, bl_bitmap *target, bl_bitmap *source) {
    bl_resampling how = {.filter = call_filter, .user = c->args[2]};
    if (!PyArg_Parse(c->args[3], "(fIIdd)", &how.radius, how.edges, how.edges + 1, &how.low, &how.high))
        return NULL;
    return succeeds(bl_bitmap_resample(target, source, &how)) ? Py_NewRef(Py_None) : NULL;
}

/* --- Writing --- */

static bl_status take_bytes(void *result, const void *bytes, size_t size) {
    *(PyObject **)result = PyBytes_FromStringAndSize(bytes, (Py_ssize_t)size);
    return *(PyObject **)result ? BL_OK : BL_NO_MEMORY;
}

static PyObject *write_file(call *c, bl_bitmap *bitmap, bl_bitmap *unused) {
    (void)unused;
    bl_bitmap_write_options options = {take_below(c, 2, BL_FILE_TGA + 1), (uint32_t)take_below(c, 3, 101)};
    const char *path = NULL;
    PyObject *bytes = NULL;
    if (c->failed) return NULL;
    if (c->args[1] == Py_None)
        return succeeds(bl_bitmap_encode(bitmap, &options, take_bytes, (void *)&bytes)) ? bytes : NULL;
    if (!PyArg_Parse(c->args[1], "y", &path)) return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    return resume(thread, bl_bitmap_write(bitmap, path, &options));
}

/* --- Reading --- */

/* A file's texts may be in any encoding. */
static PyObject *text_of(const char *text) {
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
}

static PyObject *name_of(const bl_bitmap *b, size_t i) { return text_of(bl_bitmap_name(b, (uint32_t)i)); }

static PyObject *note_of(const bl_bitmap *b, size_t i) {
    const bl_note *note = &b->notes[i];
    return Py_BuildValue("NiNy#", text_of(note->name), note->type, text_of(note->text ? note->text : ""),
                         note->numbers, (Py_ssize_t)sizeof note->numbers);
}

static PyObject *tuple_of(const bl_bitmap *b, size_t count, PyObject *(*item_of)(const bl_bitmap *, size_t)) {
    PyObject *tuple = PyTuple_New((Py_ssize_t)count);
    for (size_t i = 0; tuple && i < count; i++) {
        PyObject *item = item_of(b, i);
        if (item) PyTuple_SetItem(tuple, (Py_ssize_t)i, item);
        else Py_CLEAR(tuple);
    }
    return tuple;
}

static PyObject *bitmap_read(call *c) {
    char *bytes = NULL;
    Py_ssize_t size = 0;
    bool is_path = take_bool(c, 1);
    if (c->failed || PyBytes_AsStringAndSize(c->args[0], &bytes, is_path ? NULL : &size) < 0) return NULL;
    bl_bitmap *b = NULL;
    PyThreadState *thread = PyEval_SaveThread();
    bl_status status = is_path ? bl_bitmap_read(&b, bytes) : bl_bitmap_decode(&b, bytes, size);
    PyEval_RestoreThread(thread);
    if (!succeeds(status)) return NULL;
    PyObject *pixels =
        Py_BuildValue("NIIINiiN", PyByteArray_FromStringAndSize(b->data, (Py_ssize_t)bl_bitmap_bytes(b)),
                      b->width, b->height, b->component, tuple_of(b, b->channels, name_of), b->srgb,
                      b->premultiplied, tuple_of(b, b->note_count, note_of));
    bl_bitmap_release(b);
    return pixels;
}

static PyObject *bitmap_detect(call *c) {
    char *bytes = NULL;
    Py_ssize_t size = 0;
    if (PyBytes_AsStringAndSize(c->args[0], &bytes, &size) < 0) return NULL;
    return PyLong_FromLong(bl_bitmap_detect(bytes, size));
}

static PyObject *bitmap_convert(call *c) { return with_bitmaps(c, 2, convert); }
static PyObject *bitmap_add(call *c) { return with_bitmaps(c, 2, add); }
static PyObject *bitmap_resample(call *c) { return with_bitmaps(c, 2, resample); }
static PyObject *bitmap_write(call *c) { return with_bitmaps(c, 1, write_file); }

static const function functions[] = {{"bitmap_read", 2, 2, bitmap_read},
                                     {"bitmap_detect", 1, 1, bitmap_detect},
                                     {"bitmap_convert", 2, 2, bitmap_convert},
                                     {"bitmap_add", 3, 3, bitmap_add},
                                     {"bitmap_resample", 4, 4, bitmap_resample},
                                     {"bitmap_write", 4, 4, bitmap_write},
                                     {0}};

PART(functions, NULL)
