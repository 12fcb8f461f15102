/* The calls of array_grad.h. */
#include "native.h"

/* --- One array's gradient --- */

static PyObject *enable(call *c) {
    flat *target = take_flat(c, 0);
    if (target && !target->kind->differentiable) return give_none(c);
    bl_array **array = take_edit(c, target);
    return RUN(c, bl_grad_enable(array)) ? give_none(c) : NULL;
}

static PyObject *enabled(call *c) {
    bl_array *array = take_look(c, 0);
    return array ? PyBool_FromLong(bl_grad_enabled(array)) : NULL;
}

static PyObject *present(call *c) {
    bl_array *array = take_look(c, 0);
    return array ? PyBool_FromLong(bl_grad_present(array)) : NULL;
}

static PyObject *id(call *c) {
    bl_array *array = take_look(c, 0);
    return array ? PyLong_FromUnsignedLongLong(bl_grad_id(array)) : NULL;
}

static PyObject *detach(call *c) {
    bl_array *array = take_array(c, 0);
    return RUN(c, bl_grad_detach(&c->out, array)) ? give_like(c, take_flat(c, 0)) : NULL;
}

static PyObject *replace(call *c) {
    bl_array *value = take_array(c, 0), *derivative = take_array(c, 1);
    return RUN(c, bl_grad_replace(&c->out, value, derivative)) ? give_like(c, take_flat(c, 1)) : NULL;
}

static PyObject *get(call *c) {
    bl_array *array = take_look(c, 0);
    return RUN(c, bl_grad_get(&c->out, array)) ? give_like(c, take_flat(c, 0)) : NULL;
}

static PyObject *store(call *c, bl_status (*run)(bl_array *, bl_array *)) {
    bl_array *gradient = take_value(c, 1, take_flat(c, 0)), *array = take_look(c, 0);
    return RUN(c, run(array, gradient)) ? give_none(c) : NULL;
}

static PyObject *set(call *c) { return store(c, bl_grad_set); }
static PyObject *add(call *c) { return store(c, bl_grad_add); }

static PyObject *clear(call *c) {
    bl_array *array = take_look(c, 0);
    if (array) bl_grad_clear(array);
    return give_none(c);
}

/* --- Traversal and scopes --- */

static bl_grad_mode take_mode(call *c, size_t i) {
    size_t mode = take_below(c, i, BL_GRAD_BACKWARD + 1);
    if (!c->failed) require(c, mode != 0 || fail(ValueError, "the mode must be forward or backward"));
    return (bl_grad_mode)mode;
}

static PyObject *enqueue(call *c) {
    bl_grad_mode direction = take_mode(c, 0);
    bl_array *array = take_array(c, 1);
    return RUN(c, bl_grad_enqueue(direction, array)) ? give_none(c) : NULL;
}

static PyObject *traverse(call *c) {
    bl_grad_mode mode = take_mode(c, 0);
    size_t flags = take_below(c, 1, UINT32_MAX);
    return RUN(c, bl_grad_traverse(mode, flags)) ? give_none(c) : NULL;
}

static PyObject *enter(call *c) {
    bl_grad_scope scope = (bl_grad_scope)take_below(c, 0, BL_GRAD_ISOLATE + 1);
    list *l = c->args[1] == Py_None ? NULL : take_list(c, 1, false);
    return RUN(c, bl_grad_enter(scope, l ? l->arrays : NULL, l ? l->count : 0)) ? give_none(c) : NULL;
}

static PyObject *leave(call *c) {
    bool finish = take_bool(c, 0);
    return RUN(c, bl_grad_leave(finish)) ? give_none(c) : NULL;
}

/* --- Derivatives written in Python --- */

typedef struct custom {
    orphan run; /* first, so that freeing it frees the whole */
    size_t input_count, output_count;
    const kind *kinds[]; /* of the inputs, then the outputs */
} custom;

static PyObject *stand_ins(bl_array *const *arrays, const kind *const *kinds, size_t count) {
    PyObject *objects = PyList_New((Py_ssize_t)count);
    for (size_t i = 0; objects && i < count; i++) {
        PyObject *object = arrays[i] ? flat_new(kinds[i], bl_array_retain(arrays[i])) : Py_NewRef(Py_None);
        if (object) PyList_SetItem(objects, (Py_ssize_t)i, object);
        else Py_CLEAR(objects);
    }
    return objects;
}

/* The exception stays set, and reaches the caller of the traversal. */
static bl_status run_custom(void *user, bl_grad_mode mode, bl_array *const *inputs,
                            bl_array *const *outputs) {
    const custom *op = user;
    PyObject *in = PyErr_Occurred() ? NULL : stand_ins(inputs, op->kinds, op->input_count);
    PyObject *out = in ? stand_ins(outputs, op->kinds + op->input_count, op->output_count) : NULL;
    PyObject *result = out ? PyObject_CallFunction(op->run.object, "iOO", (int)mode, in, out) : NULL;
    Py_XDECREF(result);
    Py_XDECREF(out);
    Py_XDECREF(in);
    return result ? BL_OK : BL_CANCELLED;
}

static void release_custom(void *user) { orphan_add(user); }

static void note_kinds(const kind **kinds, const list *l) {
    for (size_t i = 0; i < l->count; i++)
        if (l->arrays[i]) kinds[i] = ((flat *)PyTuple_GetItem(l->objects, (Py_ssize_t)i))->kind;
}

static PyObject *attach_custom(call *c) {
    list *outputs = take_list(c, 0, true), *inputs = take_list(c, 1, true);
    if (!outputs || !inputs) return NULL;
    custom *op = PyMem_Calloc(1, sizeof *op + (inputs->count + outputs->count) * sizeof(kind *));
    if (!op) return PyErr_NoMemory();
    op->run.object = Py_NewRef(c->args[2]);
    op->input_count = inputs->count;
    op->output_count = outputs->count;
    note_kinds(op->kinds, inputs);
    note_kinds(op->kinds + inputs->count, outputs);
    if (!succeeds(bl_grad_attach_custom(outputs->arrays, outputs->count, inputs->arrays, inputs->count,
                                        &(bl_grad_custom){run_custom, release_custom, op})))
        return NULL;
    for (size_t i = 0; i < outputs->count; i++) {
        flat *output = (flat *)PyTuple_GetItem(outputs->objects, (Py_ssize_t)i);
        if (outputs->arrays[i] && !flat_assign(output, bl_array_retain(outputs->arrays[i]))) return NULL;
    }
    return give_none(c);
}

const function grad_functions[] = {
    {"grad_enable", 1, 1, enable},
    {"grad_enabled", 1, 1, enabled},
    {"grad_present", 1, 1, present},
    {"grad_id", 1, 1, id},
    {"grad_detach", 1, 1, detach},
    {"grad_replace", 2, 2, replace},
    {"grad_get", 1, 1, get},
    {"grad_set", 2, 2, set},
    {"grad_add", 2, 2, add},
    {"grad_clear", 1, 1, clear},
    {"grad_enqueue", 2, 2, enqueue},
    {"grad_traverse", 2, 2, traverse},
    {"grad_enter", 2, 2, enter},
    {"grad_leave", 1, 1, leave},
    {"grad_attach_custom", 3, 3, attach_custom},
    {0},
};
