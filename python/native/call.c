/* Turns a table of functions into the module's, and reads their arguments. */
#include "native.h"

/* --- Calling --- */

static void release_list(list *l) {
    for (size_t i = 0; i < l->count; i++) bl_array_release(l->arrays[i]);
    Py_XDECREF(l->objects);
    PyMem_Free(l);
}

static void finish(call *c) {
    if (c->edited) flat_end_edit(c->edited);
    if (c->out) bl_array_release(c->out);
    for (size_t i = 0; i < MOST_ARGUMENTS; i++)
        if (c->held[i]) bl_array_release(c->held[i]);
    for (list *l = c->lists, *next; l; l = next) {
        next = l->next;
        release_list(l);
    }
    orphans_release();
}

static PyObject *dispatch(PyObject *self, PyObject *const *args, Py_ssize_t count) {
    const function *f = PyCapsule_GetPointer(self, NULL);
    call c = {.name = f->name, .args = args, .count = count};
    if (c.count < f->fewest || c.count > f->most)
        return PyErr_Format(PyExc_TypeError, "%s takes %zu to %zu arguments, not %zd", f->name, f->fewest,
                            f->most, count);
    PyObject *result = f->run(&c);
    /* A signal handler may have raised too late to stop the work. */
    if (result && PyErr_Occurred()) Py_CLEAR(result);
    finish(&c);
    return result;
}

bool functions_add(PyObject *module, const function *table) {
    size_t count = 0;
    while (table[count].name) count++;
    PyMethodDef *definitions = PyMem_Calloc(count, sizeof *definitions); /* lasts for ever */
    if (!definitions) return PyErr_NoMemory();
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        definitions[i] =
            (PyMethodDef){table[i].name, (PyCFunction)(void (*)(void))dispatch, METH_FASTCALL, 0};
        PyObject *self = PyCapsule_New((void *)&table[i], NULL, NULL);
        PyObject *made = self ? PyCFunction_NewEx(&definitions[i], self, NULL) : NULL;
        ok = made && PyModule_AddObjectRef(module, table[i].name, made) == 0;
        Py_XDECREF(made);
        Py_XDECREF(self);
    }
    return ok;
}

/* --- Plain arguments --- */

PyObject *take_object(const call *c, size_t i) { return i < c->count ? c->args[i] : Py_None; }

bool take_bool(call *c, size_t i) {
    if (c->failed) return false;
    int truth = PyObject_IsTrue(take_object(c, i));
    return require(c, truth >= 0) && truth;
}

size_t take_below(call *c, size_t i, size_t limit) {
    if (c->failed) return 0;
    Py_ssize_t value = PyNumber_AsSsize_t(take_object(c, i), PyExc_OverflowError);
    if (value >= 0 && (size_t)value < limit) return value;
    if (!PyErr_Occurred()) PyErr_Format(PyExc_ValueError, "%s cannot take %zd here", c->name, value);
    c->failed = true;
    return 0;
}

size_t take_size(call *c, size_t i) { return take_below(c, i, PY_SSIZE_T_MAX); }

const kind *take_class(call *c, size_t i) {
    const kind *k = c->failed ? NULL : kind_of_class(take_object(c, i));
    c->failed = !k;
    return k;
}

/* --- Arrays --- */

static flat *need_flat(call *c, PyObject *object) {
    if (c->failed) return NULL;
    flat *found = as_flat(object);
    require(c, found || fail(TypeError, "%s needs a flat array, and got %R", c->name, Py_TYPE(object)));
    return found;
}

flat *take_flat(call *c, size_t i) { return need_flat(c, take_object(c, i)); }

bl_array *take_array(call *c, size_t i) {
    flat *source = take_flat(c, i);
    return source && require(c, (c->held[i] = flat_hold(source))) ? c->held[i] : NULL;
}

bl_array *take_look(call *c, size_t i) {
    flat *source = take_flat(c, i);
    return source && require(c, (c->held[i] = flat_look(source))) ? c->held[i] : NULL;
}

static bl_array *take_array_or_number(call *c, size_t i, bl_array_type type) {
    if (c->failed || as_flat(take_object(c, i))) return take_array(c, i);
    bl_array_number number;
    if (!require(c, number_convert(&number, take_object(c, i), type))) return NULL;
    return RUN(c, bl_array_literal(&c->held[i], type, number, 1)) ? c->held[i] : NULL;
}

bl_array *take_value(call *c, size_t i, const flat *like) {
    return like ? take_array_or_number(c, i, like->kind->type) : NULL;
}

bl_array *take_index(call *c, size_t i) {
    if (c->failed || !PyLong_Check(take_object(c, i))) return take_array(c, i);
    bl_array_number number;
    if (!require(c, number_fits(&number, c->args[i], BL_ARRAY_U32) ||
                        fail(IndexError, "index %R is out of range for any array", c->args[i])))
        return NULL;
    return take_array_or_number(c, i, BL_ARRAY_U32);
}

bl_array *take_mask(call *c, size_t i) {
    PyObject *mask = take_object(c, i);
    return mask == Py_None || mask == Py_True ? NULL : take_array_or_number(c, i, BL_ARRAY_BOOL);
}

bl_array **take_edit(call *c, flat *target) {
    bl_array **array = c->failed ? NULL : flat_begin_edit(target);
    if (require(c, array)) c->edited = target;
    return array;
}

list *new_list(call *c, size_t count) {
    if (c->failed) return NULL;
    bool possible = count < PY_SSIZE_T_MAX / sizeof(bl_array *);
    list *l = possible ? PyMem_Calloc(1, sizeof *l + count * sizeof(bl_array *)) : NULL;
    if (!require(c, l)) return (list *)PyErr_NoMemory();
    l->count = count;
    l->next = c->lists;
    return c->lists = l;
}

list *take_list(call *c, size_t i, bool with_gaps) {
    PyObject *objects = c->failed ? NULL : PySequence_Tuple(take_object(c, i));
    list *l = require(c, objects) ? new_list(c, PyTuple_Size(objects)) : NULL;
    if (!l) {
        Py_XDECREF(objects);
        return NULL;
    }
    l->objects = objects;
    for (size_t k = 0; k < l->count; k++) {
        PyObject *object = PyTuple_GetItem(objects, (Py_ssize_t)k);
        if (with_gaps && object == Py_None) continue;
        if (!need_flat(c, object) || !require(c, (l->arrays[k] = flat_hold((flat *)object)))) return NULL;
    }
    return l;
}

/* --- Results --- */

PyObject *give_as(call *c, const kind *k) {
    if (c->failed) return NULL;
    bl_array *out = c->out;
    c->out = NULL;
    return flat_new(k, out);
}

PyObject *give_like(call *c, const flat *like) { return like ? give_as(c, like->kind) : NULL; }

PyObject *give_none(const call *c) { return c->failed ? NULL : Py_NewRef(Py_None); }

PyObject *give_list(call *c, const list *results, PyObject *like, const kind *k) {
    PyObject *objects = c->failed ? NULL : PyList_New((Py_ssize_t)results->count);
    for (Py_ssize_t i = 0; objects && (size_t)i < results->count; i++) {
        if (like) k = ((flat *)PyTuple_GetItem(like, i))->kind;
        PyObject *object = flat_new(k, bl_array_retain(results->arrays[i]));
        if (object) PyList_SetItem(objects, i, object);
        else Py_CLEAR(objects);
    }
    return objects;
}

static PyObject *give_typed(PyObject *classes, bl_array *array) {
    for (Py_ssize_t i = 0; i < PyTuple_Size(classes); i++) {
        const kind *k = kind_of_class(PyTuple_GetItem(classes, i));
        if (!k) return NULL;
        if (k->type == bl_array_type_of(array)) return flat_new(k, bl_array_retain(array));
    }
    return PyErr_Format(PyExc_TypeError, "no class is given for a result of type %s",
                        bl_array_type_name(bl_array_type_of(array)));
}

PyObject *give_typed_list(const list *results, PyObject *classes) {
    PyObject *objects = PyList_New((Py_ssize_t)results->count);
    for (Py_ssize_t i = 0; objects && (size_t)i < results->count; i++) {
        PyObject *object = give_typed(classes, results->arrays[i]);
        if (object) PyList_SetItem(objects, i, object);
        else Py_CLEAR(objects);
    }
    return objects;
}
