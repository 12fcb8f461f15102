/* Editing parameters, and telling whether Python has changed the arrays that stand for one. */
#include "handles.h"

/* --- Edits --- */

static bool read_part(call *c, bl_array **out, PyObject *part) {
    if (as_flat(part)) return (*out = flat_hold((flat *)part));
    bl_array_number number;
    return number_convert(&number, part, BL_ARRAY_F64) &&
           RUN(c, bl_array_literal(out, BL_ARRAY_F64, number, 1));
}

static bool read_edit(call *c, bl_edit *edit, PyObject *tuple) {
    PyObject *handle = NULL, *values = NULL, *shape = NULL;
    int any_field = 0;
    size_t *s = edit->shape;
    if (!parse_tuple(tuple, "OszO!O!p", &handle, &edit->field, &edit->key, &PyTuple_Type, &values,
                     &PyTuple_Type, &shape, &any_field))
        return false;
    edit->any_field = any_field;
    edit->rank = (uint32_t)PyTuple_Size(shape);
    if (edit->rank > BL_MAX_RANK)
        return fail(RuntimeError, "cannot set \"%s\": the shape %R has too many axes",
                    edit->key ? edit->key : edit->field, shape);
    if (!(edit->object = object_of(handle)) || !parse_tuple(shape, "|nnnn", s, s + 1, s + 2, s + 3))
        return false;
    list *l = new_list(c, PyTuple_Size(values));
    for (size_t i = 0; l && i < l->count; i++)
        if (!read_part(c, &l->arrays[i], PyTuple_GetItem(values, (Py_ssize_t)i))) return false;
    if (l) edit->arrays = l->arrays, edit->count = l->count;
    return l;
}

static PyObject *objects_edit(call *c) {
    if (!PyTuple_Check(c->args[0])) return PyErr_Format(PyExc_TypeError, "the edits must be a tuple");
    size_t count = PyTuple_Size(c->args[0]);
    bl_edit *edits = PyMem_Calloc(count, sizeof *edits);
    if (!edits) return PyErr_NoMemory();
    for (size_t i = 0; i < count && !c->failed; i++)
        require(c, read_edit(c, &edits[i], PyTuple_GetItem(c->args[0], (Py_ssize_t)i)));
    bool ok = RUN(c, bl_objects_edit(edits, count, as_scene(take_object(c, 1))));
    PyMem_Free(edits);
    return ok ? give_none(c) : NULL;
}

/* --- Snapshots --- */

#define SNAPSHOT "backlight.snapshot"

typedef struct snapshot {
    size_t count;
    bl_array *arrays[];
} snapshot;

static void destroy_snapshot(PyObject *capsule) {
    snapshot *s = PyCapsule_GetPointer(capsule, SNAPSHOT);
    for (size_t i = 0; i < s->count; i++) bl_array_release(s->arrays[i]);
    PyMem_Free(s);
}

static PyObject *snapshot_take(call *c) {
    const list *l = take_list(c, 0, false);
    if (!l) return NULL;
    snapshot *s = PyMem_Calloc(1, sizeof *s + l->count * sizeof(bl_array *));
    if (!s) return PyErr_NoMemory();
    PyObject *capsule = PyCapsule_New(s, SNAPSHOT, destroy_snapshot);
    for (; capsule && s->count < l->count; s->count++)
        s->arrays[s->count] = bl_array_retain(l->arrays[s->count]);
    if (!capsule) PyMem_Free(s);
    return capsule;
}

/* Handing an array to NumPy moves it to a copy, which is no edit until something is written there. */
static bool is_copy(call *c, bl_array *old, bl_array *now) {
    if (bl_grad_id(old) != bl_grad_id(now) || bl_array_size(old) != bl_array_size(now)) return false;
    if (bl_array_id(old) == bl_array_id(now)) return true;
    if (bl_array_state_of(old) != BL_ARRAY_EVALUATED || bl_array_state_of(now) != BL_ARRAY_EVALUATED)
        return false;
    bl_array *keepers[2] = {0};
    const void *before = NULL, *after = NULL;
    bool same = RUN(c, bl_array_export(keepers, &before, old)) &&
                RUN(c, bl_array_export(keepers + 1, &after, now)) &&
                !memcmp(before, after, bl_array_size(old) * bl_array_type_size(bl_array_type_of(old)));
    bl_array_release(keepers[0]), bl_array_release(keepers[1]);
    return same;
}

static bool still_holds(call *c, flat *cell, bl_array **old) {
    if (cell->array == *old) return true;
    bl_array *now = flat_look(cell), *before = bl_array_retain(*old);
    bool same =
        require(c, now) && bl_array_type_of(now) == bl_array_type_of(before) && is_copy(c, before, now);
    if (same && !cell->view) {
        bl_array_release(*old);
        *old = bl_array_retain(now);
    }
    bl_array_release(now), bl_array_release(before);
    return same;
}

/* NULL, with no exception, unless the tuple has one flat array for each of the snapshot's. */
static snapshot *take_snapshot(call *c) {
    snapshot *s = PyCapsule_GetPointer(c->args[0], SNAPSHOT);
    if (!require(c, s) || !PyTuple_Check(c->args[1]) || (size_t)PyTuple_Size(c->args[1]) != s->count)
        return NULL;
    for (size_t i = 0; i < s->count; i++)
        if (!as_flat(PyTuple_GetItem(c->args[1], (Py_ssize_t)i))) return NULL;
    return s;
}

static PyObject *snapshot_holds(call *c) {
    snapshot *s = take_snapshot(c);
    bool same = s;
    for (size_t i = 0; same && i < s->count; i++)
        same = still_holds(c, (flat *)PyTuple_GetItem(c->args[1], (Py_ssize_t)i), &s->arrays[i]);
    return c->failed ? NULL : PyBool_FromLong(same);
}

static PyObject *snapshot_restore(call *c) {
    snapshot *s = take_snapshot(c);
    for (size_t i = 0; s && i < s->count && !c->failed; i++) {
        flat *cell = (flat *)PyTuple_GetItem(c->args[1], (Py_ssize_t)i);
        if (cell->kind->type == bl_array_type_of(s->arrays[i]))
            require(c, flat_assign(cell, bl_array_retain(s->arrays[i])));
    }
    return give_none(c);
}

static const function functions[] = {
    {"objects_edit", 1, 2, objects_edit},
    {"snapshot_take", 1, 1, snapshot_take},
    {"snapshot_holds", 2, 2, snapshot_holds},
    {"snapshot_restore", 2, 2, snapshot_restore},
    {0},
};
PART(functions, NULL)
