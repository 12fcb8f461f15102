/* The type Handle. */
#include "handles.h"

#include <structmember.h>

typedef struct handle {
    PyObject ob_base;
    bl_object *object;
    bl_scene *scene;
    size_t address; /* of either, to tell two handles of one */
} handle;

static PyTypeObject *handle_type;

static PyObject *give(bl_object *object, bl_scene *scene) {
    if (!object && !scene) return Py_NewRef(Py_None);
    handle *self = (handle *)PyType_GenericAlloc(handle_type, 0);
    if (!self) {
        bl_object_release(object), bl_scene_release(scene);
        return NULL;
    }
    self->object = object;
    self->scene = scene;
    self->address = object ? (uintptr_t)object : (uintptr_t)scene;
    return (PyObject *)self;
}

PyObject *give_handle(bl_object *object) { return give(object, NULL); }
PyObject *give_scene(bl_scene *scene) { return give(NULL, scene); }

static void destroy(PyObject *object) {
    bl_object_release(((handle *)object)->object);
    bl_scene_release(((handle *)object)->scene);
    PyObject_Free(object);
    Py_DECREF((PyObject *)handle_type);
    orphans_release();
}

bl_scene *as_scene(PyObject *object) {
    return Py_TYPE(object) == handle_type ? ((handle *)object)->scene : NULL;
}

bl_object *object_of(PyObject *object) {
    if (Py_TYPE(object) == handle_type && ((handle *)object)->object) return ((handle *)object)->object;
    PyErr_Format(PyExc_TypeError, "an object of the renderer is needed, not %s",
                 as_scene(object)    ? "a scene"
                 : object == Py_None ? "None, nor one whose base class's __init__ has not run"
                                     : "this");
    return NULL;
}

bl_object *take_handle(call *c, size_t i) {
    bl_object *object = c->failed ? NULL : object_of(take_object(c, i));
    c->failed = !object;
    return object;
}

bl_scene *take_scene(call *c, size_t i) {
    if (c->failed) return NULL;
    bl_scene *scene = as_scene(take_object(c, i));
    require(c, scene || fail(TypeError, "%s needs a scene", c->name));
    return scene;
}

const char *take_string(call *c, size_t i) {
    const char *text = NULL;
    return !c->failed && require(c, PyArg_Parse(take_object(c, i), "z", &text)) ? text : NULL;
}

bool append_new(PyObject *list, PyObject *item) {
    bool ok = item && PyList_Append(list, item) == 0;
    Py_XDECREF(item);
    return ok;
}

PyObject *tuple_of_numbers(const void *values, size_t count, char format) {
    PyObject *tuple = PyTuple_New((Py_ssize_t)count);
    for (size_t i = 0; tuple && i < count; i++) {
        PyObject *number = format == 'I'   ? PyLong_FromUnsignedLong(((const uint32_t *)values)[i])
                           : format == 'f' ? PyFloat_FromDouble(((const float *)values)[i])
                                           : PyFloat_FromDouble(((const double *)values)[i]);
        if (number) PyTuple_SetItem(tuple, (Py_ssize_t)i, number);
        else Py_CLEAR(tuple);
    }
    return tuple;
}

static bool start(PyObject *module) {
    static PyMemberDef members[] = {{"address", T_PYSSIZET, offsetof(handle, address), READONLY, NULL}, {0}};
    static PyType_Slot slots[] = {{Py_tp_members, members}, {Py_tp_dealloc, destroy}, {0}};
    handle_type = (PyTypeObject *)PyType_FromSpec(&(PyType_Spec){
        "backlight._native.Handle", sizeof(handle), 0, Py_TPFLAGS_DISALLOW_INSTANTIATION, slots});
    return handle_type && PyModule_AddType(module, handle_type) == 0;
}

PART(NULL, start)
