/* The calls of array_call.h. */
#include "handles.h"

#include <backlight/array_call.h>

/* --- Arguments and results --- */

static const char *take_name(call *c, size_t i) {
    const char *text = take_string(c, i);
    return text ? text : "";
}

static bool make_literal(call *c, bl_array **out, PyObject *object) {
    bl_array_type type = PyBool_Check(object)   ? BL_ARRAY_BOOL
                         : PyLong_Check(object) ? BL_ARRAY_I64
                                                : BL_ARRAY_F64;
    bl_array_number number;
    return require(c, number_convert(&number, object, type)) &&
           RUN(c, bl_array_literal(out, type, number, 1));
}

/* A list of flat arrays and numbers. */
static list *take_scalars(call *c, size_t i) {
    PyObject *objects = c->failed ? NULL : PySequence_Tuple(take_object(c, i));
    list *l = require(c, objects) ? new_list(c, PyTuple_Size(objects)) : NULL;
    for (size_t k = 0; l && k < l->count && !c->failed; k++) {
        PyObject *object = PyTuple_GetItem(objects, (Py_ssize_t)k);
        if (as_flat(object)) require(c, (l->arrays[k] = flat_hold((flat *)object)));
        else make_literal(c, &l->arrays[k], object);
    }
    Py_XDECREF(objects);
    return c->failed ? NULL : l;
}

/* --- Calls --- */

static PyObject *call_entry(call *c) {
    const list *args = take_scalars(c, 1);
    bl_call_request request = {.name = take_name(c, 0),
                               .mask = take_mask(c, 2),
                               .self = take_object(c, 4) == Py_None ? NULL : take_handle(c, 4),
                               .scene = take_object(c, 5) == Py_None ? NULL : take_scene(c, 5),
                               .parts = take_string(c, 6),
                               .published = take_string(c, 7),
                               .in_picture = take_bool(c, 8),
                               .variant = take_string(c, 9),
                               .wavelengths = take_bool(c, 10)};
    list *results = new_list(c, BL_MAX_CALL_RESULTS);
    if (!args || !results) return NULL;
    request.args = args->arrays;
    request.arg_count = args->count;
    if (!RUN(c, bl_array_call(results->arrays, &results->count, &request))) return NULL;
    return give_typed_list(results, c->args[3]);
}

static PyObject *publish(call *c) {
    bl_object *object = take_handle(c, 0);
    return object ? PyLong_FromUnsignedLong(bl_object_publish(object)) : NULL;
}

static PyObject *focus_begin(call *c) {
    const bl_scene *scene = take_scene(c, 0);
    return c->failed ? NULL : PyLong_FromUnsignedLongLong(bl_focus_begin(scene));
}

static PyObject *focus_end(call *c) {
    size_t outer = take_size(c, 0);
    if (!c->failed) bl_focus_end(outer);
    return give_none(c);
}

typedef struct finding {
    size_t wanted; /* 0: all */
    PyObject *found;
} finding;

static bl_status note(void *user, bl_object *object) {
    const finding *f = user;
    uint32_t id = bl_object_publish(object);
    if (f->wanted && f->wanted != id) return BL_OK;
    PyObject *key = PyLong_FromUnsignedLong(id), *handle = key ? give_handle(bl_object_retain(object)) : NULL;
    bool ok = handle && PyDict_SetItem(f->found, key, handle) == 0;
    Py_XDECREF(handle);
    Py_XDECREF(key);
    return ok ? BL_OK : BL_NO_MEMORY;
}

static PyObject *published(call *c) {
    const char *name = take_name(c, 0);
    finding f = {take_size(c, 1), c->failed ? NULL : PyDict_New()};
    if (f.found && !RUN(c, bl_visit_published(name, note, &f))) Py_CLEAR(f.found);
    return f.found;
}

static PyObject *of_objects(call *c) {
    bl_array *ids = take_array(c, 0);
    const char *name = take_name(c, 1), *what = take_name(c, 2);
    return RUN(c, bl_array_of_objects(&c->out, ids, name, what)) ? give_like(c, take_flat(c, 0)) : NULL;
}

/* --- Tracing --- */

static bl_tracer *take_tracer(call *c) {
    bl_tracer *tracer = PyCapsule_GetPointer(c->args[0], TRACER_CAPSULE);
    return require(c, tracer) ? tracer : NULL;
}

static PyObject *trace_begin(call *c) {
    bl_tracer *tracer = take_tracer(c);
    const char *method = take_name(c, 1);
    return RUN(c, bl_tracer_begin(tracer, method)) ? give_none(c) : NULL;
}

static PyObject *trace_argument(call *c) {
    bl_tracer *tracer = take_tracer(c);
    const kind *k = take_class(c, 1);
    return k && RUN(c, bl_tracer_argument(&c->out, tracer, k->type)) ? give_as(c, k) : NULL;
}

static PyObject *trace_wavelength(call *c) {
    bl_tracer *tracer = take_tracer(c);
    const kind *k = take_class(c, 1);
    return k && RUN(c, bl_tracer_wavelength(&c->out, tracer)) ? give_as(c, k) : NULL;
}

static PyObject *trace_end(call *c) {
    bl_tracer *tracer = take_tracer(c);
    const list *results = take_list(c, 1, false);
    return results && RUN(c, bl_tracer_end(tracer, results->arrays, results->count)) ? give_none(c) : NULL;
}

static const function functions[] = {
    {"trace_wavelength", 2, 2, trace_wavelength},
    {"call", 4, 11, call_entry},
    {"publish", 1, 1, publish},
    {"focus_begin", 1, 1, focus_begin},
    {"focus_end", 1, 1, focus_end},
    {"published", 2, 2, published},
    {"of_objects", 3, 3, of_objects},
    {"trace_begin", 2, 2, trace_begin},
    {"trace_argument", 2, 2, trace_argument},
    {"trace_end", 2, 2, trace_end},
    {0},
};
PART(functions, NULL)
