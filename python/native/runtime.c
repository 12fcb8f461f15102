/* The settings and reports of array_runtime.h and profile.h. */
#include "native.h"

#include <backlight/profile.h>
#include <inttypes.h>
#include <stdio.h>

static bl_array_flag take_flag(call *c) { return (bl_array_flag)take_below(c, 0, BL_ARRAY_FIND_NANS + 1); }

static PyObject *set_flag(call *c) {
    bl_array_flag flag = take_flag(c);
    bool on = take_bool(c, 1);
    if (!c->failed) bl_array_set_flag(flag, on);
    return give_none(c);
}

static PyObject *get_flag(call *c) {
    bl_array_flag flag = take_flag(c);
    return c->failed ? NULL : PyBool_FromLong(bl_array_get_flag(flag));
}

static PyObject *set_threads(call *c) {
    size_t count = take_below(c, 0, UINT32_MAX);
    return RUN(c, bl_array_set_threads(count)) ? give_none(c) : NULL;
}

static PyObject *threads(call *c) {
    (void)c;
    return PyLong_FromUnsignedLong(bl_array_threads());
}

static PyObject *trim(call *c) {
    bool code = take_bool(c, 0);
    if (!c->failed) bl_array_trim(code);
    return give_none(c);
}

/* --- Reports. A failure clears the list of rows. --- */

static void append(PyObject **rows, PyObject *row) {
    if (!row || PyList_Append(*rows, row) < 0) Py_CLEAR(*rows);
    Py_XDECREF(row);
}

static void visit_launch(void *user, const bl_array_launch *launch) {
    PyObject **rows = user;
    if (!*rows) return;
    char hash[33];
    snprintf(hash, sizeof hash, "%016" PRIx64 "%016" PRIx64, launch->hash[0], launch->hash[1]);
    /* clang-format off */
    append(rows, Py_BuildValue("{ss sO ss sn sI sI sI sO sO sd sd}",
        "kind", launch->kind == BL_LAUNCH_KERNEL ? "kernel" : "across",
        "on_card", launch->device == BL_DEVICE_CUDA ? Py_True : Py_False,
        "hash", hash,
        "size", (Py_ssize_t)launch->size,
        "operation_count", launch->operation_count,
        "input_count", launch->input_count,
        "output_count", launch->output_count,
        "interpreted", launch->interpreted ? Py_True : Py_False,
        "cache_hit", launch->cache_hit ? Py_True : Py_False,
        "compile_seconds", launch->compile_seconds,
        "run_seconds", launch->run_seconds));
    /* clang-format on */
}

static void visit_use(void *user, const bl_array_memory *use) {
    PyObject **rows = user;
    if (!*rows) return;
    PyObject *file = use->file ? PyUnicode_DecodeFSDefault(use->file) : Py_NewRef(Py_None);
    append(rows, Py_BuildValue("NInnn", file, use->line, (Py_ssize_t)use->buffers, (Py_ssize_t)use->bytes,
                               (Py_ssize_t)use->card_bytes));
}

static PyObject *history(call *c) {
    (void)c;
    PyObject *rows = PyList_New(0);
    if (rows) bl_array_history(visit_launch, &rows);
    return rows;
}

static PyObject *memory_report(call *c) {
    PyObject *rows = PyList_New(0);
    if (rows && !RUN(c, bl_array_memory_report(visit_use, &rows))) Py_CLEAR(rows);
    return rows;
}

static PyObject *profile_start(call *c) { return RUN(c, bl_profile_start()) ? give_none(c) : NULL; }

/* Names come from files, and so may be any bytes. */
static PyObject *text_of(const char *text) {
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
}

static PyObject *profile_stop(call *c) {
    bl_profile *profile = NULL;
    if (!RUN(c, bl_profile_stop(&profile))) return NULL;
    PyObject *rows = PyList_New(0), *compiles = PyList_New(0);
    for (size_t i = 0; rows && i < profile->row_count; i++) {
        const bl_profile_row *row = &profile->rows[i];
        append(&rows,
               Py_BuildValue("NNKKd", text_of(row->kernel), text_of(row->stage),
                             (unsigned long long)row->runs, (unsigned long long)row->elements, row->seconds));
    }
    for (size_t i = 0; compiles && i < profile->compile_count; i++) {
        const bl_profile_compile *made = &profile->compiles[i];
        append(&compiles, Py_BuildValue("NNd", text_of(made->kernel), text_of(made->reason), made->seconds));
    }
    PyObject *result = Py_BuildValue("dNNN", profile->seconds, rows, compiles, text_of(profile->text));
    bl_profile_release(profile);
    return result;
}

const function runtime_functions[] = {
    {"set_flag", 2, 2, set_flag},
    {"get_flag", 1, 1, get_flag},
    {"set_threads", 1, 1, set_threads},
    {"threads", 0, 0, threads},
    {"trim", 1, 1, trim},
    {"history", 0, 0, history},
    {"memory_report", 0, 0, memory_report},
    {"profile_start", 0, 0, profile_start},
    {"profile_stop", 0, 0, profile_stop},
    {0},
};
