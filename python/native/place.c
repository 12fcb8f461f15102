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

static bool is_answered(answer **out, PyObject *code, long instruction) {
    static answer recent[1021];
    *out = &recent[((uintptr_t)code + (uintptr_t)instruction) % COUNT(recent)];
    return (*out)->code == code && (*out)->instruction == instruction;
}

static void remember(answer *slot, answer fresh) {
    PyObject *old = slot->code;
    Py_INCREF(fresh.code);
    *slot = fresh;
    Py_XDECREF(old);
}

static const answer *place_of(PyObject *frame, PyObject *code) {
    answer *whole, *exact;
    if (!is_answered(&whole, code, -1)) {
        PyObject *file = look_up_file(code);
        if (!file) return NULL;
        remember(whole, (answer){code, -1, file == Py_None ? NULL : PyBytes_AsString(file), 0});
    }
    PyObject *number = whole->file ? PyObject_GetAttr(frame, f_lasti) : NULL;
    if (!number) return whole;
    long instruction = PyLong_AsLong(number);
    Py_DECREF(number);
    if (!is_answered(&exact, code, instruction))
        remember(exact,
                 (answer){code, instruction, whole->file, PyFrame_GetLineNumber((PyFrameObject *)frame)});
    return exact;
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
