/* The calls of extend.h. */
#include "handles.h"

#include <backlight/extend.h>

static PyObject *load_plugin(call *c) {
    PyObject *path = NULL;
    if (!PyUnicode_FSConverter(c->args[0], (void *)&path)) return NULL;
    bl_plugin_info plugin;
    bool loaded = RUN(c, bl_load_plugin(&plugin, PyBytes_AsString(path)));
    Py_DECREF(path);
    return loaded ? PyUnicode_FromString(plugin.name) : NULL;
}

/* --- Files of functions, which Python holds in capsules --- */

static const char capsule_name[] = "backlight.CFile";

static void destroy(PyObject *capsule) { bl_c_file_release(PyCapsule_GetPointer(capsule, capsule_name)); }

static PyObject *function_names(const bl_c_file *file) {
    PyObject *names = PyList_New(0);
    const char *name;
    for (size_t i = 0, results; names && (name = bl_c_file_function(&results, file, i)); i++)
        if (!append_new(names, PyUnicode_FromString(name))) Py_CLEAR(names);
    return names;
}

static PyObject *c_load(call *c) {
    PyObject *path = NULL;
    if (!PyUnicode_FSConverter(c->args[0], (void *)&path)) return NULL;
    bl_c_file *file = NULL;
    bool loaded = RUN(c, bl_c_file_load(&file, PyBytes_AsString(path)));
    Py_DECREF(path);
    PyObject *capsule = loaded ? PyCapsule_New(file, capsule_name, destroy) : NULL;
    if (capsule) return Py_BuildValue("NN", capsule, function_names(file));
    bl_c_file_release(file);
    return NULL;
}

static bool assign_written(const list *args, const list *before) {
    for (size_t i = 0; i < args->count; i++) {
        if (args->arrays[i] == before->arrays[i]) continue;
        flat *target = (flat *)PyTuple_GetItem(args->objects, (Py_ssize_t)i);
        if (!flat_assign(target, bl_array_retain(args->arrays[i]))) return false;
        target->scatters++;
    }
    return true;
}

static PyObject *c_call(call *c) {
    bl_c_file *file = PyCapsule_GetPointer(c->args[0], capsule_name);
    size_t count = 0, number = require(c, file) ? take_size(c, 1) : 0;
    if (file) bl_c_file_function(&count, file, number);
    list *args = take_list(c, 2, false), *results = new_list(c, count),
         *before = args ? new_list(c, args->count) : NULL;
    if (!results || !before) return NULL;
    for (size_t i = 0; i < args->count; i++) before->arrays[i] = bl_array_retain(args->arrays[i]);
    if (!RUN(c, bl_c_file_call(results->arrays, file, number, args->arrays, args->count))) return NULL;
    return assign_written(args, before) ? give_typed_list(results, c->args[3]) : NULL;
}

static const function functions[] = {
    {"load_plugin", 1, 1, load_plugin}, {"c_load", 1, 1, c_load}, {"c_call", 4, 4, c_call}, {0}};
PART(functions, NULL)
