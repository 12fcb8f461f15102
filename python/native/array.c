/* Making arrays and looking at them. */
#include "native.h"

static PyObject *register_class(call *c) {
    bool differentiable = take_bool(c, 2), on_card = take_bool(c, 4);
    const char *name = c->failed ? NULL : PyUnicode_AsUTF8AndSize(c->args[1], NULL);
    require(c, name && kind_register(c->args[0], name, differentiable, c->args[3], on_card));
    return give_none(c);
}

static PyObject *assign(call *c) {
    flat *target = take_flat(c, 0), *source = take_flat(c, 1);
    if (!target || !source) return NULL;
    if (target->kind->type != source->kind->type)
        return PyErr_Format(PyExc_TypeError, "cannot assign a %R to a %R", source->kind->cls,
                            target->kind->cls);
    bool detach = source->kind->differentiable && !target->kind->differentiable;
    bl_array *array = detach ? array_as_kind(source, target->kind) : flat_hold(source);
    require(c, array && flat_assign(target, array));
    return give_none(c);
}

static PyObject *alias(call *c) {
    flat *source = take_flat(c, 0);
    require(c, source && (c->out = flat_hold(source)));
    return give_like(c, source);
}

static PyObject *same(call *c) {
    bl_array *a = take_look(c, 0), *b = take_look(c, 1);
    return c->failed ? NULL : PyBool_FromLong(a == b);
}

static PyObject *give_filled(call *c, const kind *k, bl_array_number number, size_t size, bool in_memory) {
    if (RUN(c, bl_array_literal(&c->out, k->type, number, size)))
        require(c, (c->out = array_on(k->device, c->out)));
    return !in_memory || RUN(c, bl_array_make_opaque(&c->out)) ? give_as(c, k) : NULL;
}

static PyObject *fill(call *c, bool in_memory) {
    const kind *k = take_class(c, 0);
    size_t size = c->count > 2 ? take_size(c, 2) : 1;
    bl_array_number number;
    if (c->failed || !number_convert(&number, c->args[1], k->type)) return NULL;
    return give_filled(c, k, number, size, in_memory);
}

static PyObject *literal(call *c) { return fill(c, false); }
static PyObject *opaque(call *c) { return fill(c, true); }

static PyObject *counter(call *c) {
    const kind *k = take_class(c, 0);
    size_t size = take_size(c, 1);
    if (!RUN(c, bl_array_counter(&c->held[0], size))) return NULL;
    require(c, (c->held[0] = array_on(k->device, c->held[0])));
    return RUN(c, bl_array_cast(&c->out, c->held[0], k->type)) ? give_as(c, k) : NULL;
}

static PyObject *allocate(call *c) {
    const kind *k = take_class(c, 0);
    size_t size = take_size(c, 1);
    return give_filled(c, k, (bl_array_number){0}, size, true);
}

static PyObject *from_numbers(call *c) {
    const kind *k = take_class(c, 0);
    PyObject *tuple = k ? PySequence_Tuple(c->args[1]) : NULL;
    require(c, tuple && (c->out = array_from_numbers(tuple, k->type)));
    Py_XDECREF(tuple);
    return give_as(c, k);
}

static PyObject *cast(call *c) {
    const kind *k = take_class(c, 0);
    flat *source = take_flat(c, 1);
    require(c, source && (c->out = array_as_kind(source, k)));
    return give_as(c, k);
}

static PyObject *reinterpret(call *c) {
    const kind *k = take_class(c, 0);
    bl_array *array = take_array(c, 1);
    return RUN(c, bl_array_reinterpret(&c->out, array, k->type)) ? give_as(c, k) : NULL;
}

static PyObject *resize(call *c) {
    bl_array *array = take_array(c, 0);
    size_t size = take_size(c, 1);
    return RUN(c, bl_array_resize(&c->out, array, size)) ? give_like(c, take_flat(c, 0)) : NULL;
}

static PyObject *state(call *c) {
    bl_array *array = take_look(c, 0);
    return array ? PyLong_FromLong(bl_array_state_of(array)) : NULL;
}

static PyObject *is_on_card(call *c) {
    const kind *k = take_class(c, 0);
    return k ? PyBool_FromLong(k->device == BL_DEVICE_CUDA) : NULL;
}

static PyObject *array_id(call *c) {
    bl_array *array = take_array(c, 0);
    return array ? PyLong_FromUnsignedLongLong(bl_array_id(array)) : NULL;
}

static PyObject *schedule(call *c) {
    bl_array *array = take_look(c, 0);
    bool pending = false;
    return RUN(c, bl_array_schedule(array, &pending)) ? PyBool_FromLong(pending) : NULL;
}

static PyObject *eval(call *c) {
    list *l = c->count ? take_list(c, 0, false) : new_list(c, 0);
    return RUN(c, bl_array_eval(l->arrays, l->count)) ? give_none(c) : NULL;
}

static PyObject *make_opaque(call *c) {
    bl_array **array = take_edit(c, take_flat(c, 0));
    return RUN(c, bl_array_make_opaque(array)) ? give_none(c) : NULL;
}

static PyObject *to_list(call *c) {
    flat *source = take_flat(c, 0);
    return source ? flat_to_list(source) : NULL;
}

const function array_functions[] = {
    {"register", 4, 5, register_class},
    {"assign", 2, 2, assign},
    {"alias", 1, 1, alias},
    {"same", 2, 2, same},
    {"literal", 2, 3, literal},
    {"opaque", 2, 3, opaque},
    {"counter", 2, 2, counter},
    {"allocate", 2, 2, allocate},
    {"from_numbers", 2, 2, from_numbers},
    {"cast", 2, 2, cast},
    {"reinterpret", 2, 2, reinterpret},
    {"resize", 2, 2, resize},
    {"state", 1, 1, state},
    {"is_on_card", 1, 1, is_on_card},
    {"array_id", 1, 1, array_id},
    {"schedule", 1, 1, schedule},
    {"eval", 0, 1, eval},
    {"make_opaque", 1, 1, make_opaque},
    {"to_list", 1, 1, to_list},
    {0},
};
