/* The user's line: that of the innermost frame outside this package. */
#include "native.h"

static PyObject *package_folder, *f_back, *f_lasti, *co_filename;
static PyObject *files; /* from a file's name to its bytes, or to None if it is the package's own */

/* Borrowed, and good for ever. */
static PyObject *look_up_file(PyObject *code) {
    PyObject *name = PyObject_GetAttr(code, co_filename);
    if (!name) return NULL;
    PyObject *file = PyDict_GetItemWithError(files, name);
    if (!file) {
        bool ours = PyUnicode_Tailmatch(name, package_folder, 0, PY_SSIZE_T_MAX, -1) == 1;
        PyObject *made = ours ? Py_NewRef(Py_None) : PyUnicode_EncodeFSDefault(name);
        if (made && PyDict_SetItem(files, name, made) == 0) file = made;
        Py_XDECREF(made);
    }
    Py_DECREF(name);
    return file;
}

/* Every operation asks, and a line takes a search of its code, so recent answers are remembered. */
typedef struct answer {
    PyObject *code;   /* held, which keeps its address from being reused */
    long instruction; /* -1 where the line is of no interest */
    const char *file; /* NULL in the package's own code */
    uint32_t line;
} answer;

/* Two share a slot, since two busy ones that evicted each other would slow a small step by a tenth. */
static answer *pair_for(PyObject *code, long instruction) {
    static answer recent[1021][2];
    return recent[((uintptr_t)code + (uintptr_t)instruction) % COUNT(recent)];
}

static const answer *recall(PyObject *code, long instruction) {
    const answer *pair = pair_for(code, instruction);
    for (int i = 0; i < 2; i++)
        if (pair[i].code == code && pair[i].instruction == instruction) return &pair[i];
    return NULL;
}

static const answer *remember(answer fresh) {
    answer *pair = pair_for(fresh.code, fresh.instruction);
    PyObject *old = pair[1].code;
    Py_INCREF(fresh.code);
    pair[1] = pair[0];
    pair[0] = fresh;
    Py_XDECREF(old);
    return pair;
}

static const answer *place_of(PyObject *frame, PyObject *code) {
    const answer *whole = recall(code, -1);
    if (!whole) {
        PyObject *file = look_up_file(code);
        if (!file) return NULL;
        whole = remember((answer){code, -1, file == Py_None ? NULL : PyBytes_AsString(file), 0});
    }
    PyObject *number = whole->file ? PyObject_GetAttr(frame, f_lasti) : NULL;
    if (!number) return whole;
    long instruction = PyLong_AsLong(number);
    Py_DECREF(number);
    const answer *exact = recall(code, instruction);
    if (exact) return exact;
    return remember((answer){code, instruction, whole->file, PyFrame_GetLineNumber((PyFrameObject *)frame)});
}

static void find_user_frame(const char **file, uint32_t *line) {
    PyObject *frame = Py_XNewRef((PyObject *)PyEval_GetFrame());
    while (frame && frame != Py_None) {
        PyObject *code = (PyObject *)PyFrame_GetCode((PyFrameObject *)frame);
        const answer *found = place_of(frame, code);
        Py_DECREF(code);
        if (!found) break;
        if (found->file) {
            *file = found->file;
            *line = found->line;
            break;
        }
        PyObject *outer = PyObject_GetAttr(frame, f_back);
        Py_DECREF(frame);
        frame = outer;
    }
    Py_XDECREF(frame);
}

void place_find(const char **file, uint32_t *line) {
    /* Making a frame object could start a collection, which would release arrays inside the library. */
    int was_collecting = PyGC_Disable();
    find_user_frame(file, line);
    if (!*line) PyErr_Clear();
    if (was_collecting) PyGC_Enable();
}

static bool find_package_folder(PyObject *module) {
    PyObject *file = PyModule_GetFilenameObject(module);
    if (!file) return false;
    package_folder = PyUnicode_Substring(file, 0, PyUnicode_FindChar(file, '/', 0, PY_SSIZE_T_MAX, -1) + 1);
    Py_DECREF(file);
    return package_folder;
}

bool place_start(PyObject *module) {
    return (files = PyDict_New()) && (f_back = PyUnicode_InternFromString("f_back")) &&
           (f_lasti = PyUnicode_InternFromString("f_lasti")) &&
           (co_filename = PyUnicode_InternFromString("co_filename")) && find_package_folder(module);
}
