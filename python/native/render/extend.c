/* The calls of extend.h. */
#include "../native.h"

#include <backlight/extend.h>

static PyObject *load_plugin(call *c) {
    PyObject *path = NULL;
    if (!PyUnicode_FSConverter(c->args[0], (void *)&path)) return NULL;
    bl_plugin_info plugin;
    bool loaded = RUN(c, bl_load_plugin(&plugin, PyBytes_AsString(path)));
    Py_DECREF(path);
    return loaded ? PyUnicode_FromString(plugin.name) : NULL;
}

static const function functions[] = {{"load_plugin", 1, 1, load_plugin}, {0}};
PART(functions, NULL)
