/* Gathers, scatters and atomics, and the operations across an array's elements. */
#include "native.h"

static bl_reduce_op take_op(call *c, size_t i) { return (bl_reduce_op)take_below(c, i, BL_REDUCE_OR + 1); }

/* A class that is not differentiable would hide the gradient that came with the value. */
static void keep_gradient(call *c, const flat *target, const bl_array *value) {
    if (c->failed || target->kind->differentiable || !bl_grad_enabled(value)) return;
    require(c, fail(TypeError, "cannot write a value that has a gradient into a %R", target->kind->cls));
}

/* --- By index --- */

static bl_array **take_target(call *c, flat *target) {
    bl_array **array = take_edit(c, target);
    if (array) target->scatters++;
    return array;
}

static PyObject *gather(call *c) {
    bl_array *source = take_array(c, 0), *index = take_index(c, 1), *mask = take_mask(c, 2);
    return RUN(c, bl_array_gather(&c->out, source, index, mask)) ? give_like(c, take_flat(c, 0)) : NULL;
}

static PyObject *gather_packet(call *c) {
    bl_array *source = take_array(c, 0), *index = take_index(c, 2), *mask = take_mask(c, 3);
    list *out = new_list(c, take_size(c, 1));
    if (!RUN(c, bl_array_gather_packet(out->arrays, out->count, source, index, mask))) return NULL;
    return give_list(c, out, NULL, take_flat(c, 0)->kind);
}

static PyObject *scatter(call *c) {
    flat *target = take_flat(c, 0);
    bl_reduce_op op = take_op(c, 1);
    bl_array *value = take_value(c, 2, target), *index = take_index(c, 3), *mask = take_mask(c, 4);
    keep_gradient(c, target, value);
    bl_array **edit = take_target(c, target);
    return RUN(c, bl_array_scatter(edit, op, value, index, mask)) ? give_none(c) : NULL;
}

static PyObject *scatter_packet(call *c) {
    flat *target = take_flat(c, 0);
    bl_reduce_op op = take_op(c, 1);
    list *values = take_list(c, 2, false);
    bl_array *index = take_index(c, 3), *mask = take_mask(c, 4);
    if (!values) return NULL;
    for (size_t i = 0; i < values->count; i++) keep_gradient(c, target, values->arrays[i]);
    bl_array **edit = take_target(c, target);
    return RUN(c, bl_array_scatter_packet(edit, op, values->arrays, values->count, index, mask))
               ? give_none(c)
               : NULL;
}

typedef bl_status atomic_step(bl_array **out, bl_array **target, bl_array *value, bl_array *index,
                              bl_array *mask);

static PyObject *step(call *c, atomic_step *run) {
    flat *target = take_flat(c, 0);
    bl_array *value = take_value(c, 1, target), *index = take_index(c, 2), *mask = take_mask(c, 3);
    bl_array **edit = take_target(c, target);
    return RUN(c, run(&c->out, edit, value, index, mask)) ? give_like(c, target) : NULL;
}

static PyObject *fetch_add(call *c) { return step(c, bl_array_fetch_add); }
static PyObject *exchange(call *c) { return step(c, bl_array_exchange); }

static PyObject *compare_exchange(call *c) {
    flat *target = take_flat(c, 0);
    bl_array *expected = take_value(c, 1, target), *value = take_value(c, 2, target);
    bl_array *index = take_index(c, 3), *mask = take_mask(c, 4);
    bl_array **edit = take_target(c, target);
    if (!RUN(c, bl_array_compare_exchange(&c->out, edit, expected, value, index, mask))) return NULL;
    return give_like(c, target);
}

/* --- Across the elements --- */

static const bl_array_blocks *take_blocks(call *c, size_t i, bl_array_blocks *storage) {
    PyObject *tuple = take_object(c, i);
    if (c->failed || tuple == Py_None) return NULL;
    Py_ssize_t outer, length, inner, block;
    if (!require(c, PyArg_Parse(tuple, "(nnnn)", &outer, &length, &inner, &block))) return NULL;
    if (!require(c,
                 (outer | length | inner | block) >= 0 || fail(ValueError, "%R has a negative size", tuple)))
        return NULL;
    *storage = (bl_array_blocks){outer, length, inner, block};
    return storage;
}

static PyObject *reduce(call *c) {
    bl_reduce_op op = take_op(c, 0);
    bl_array *array = take_array(c, 1);
    bl_array_blocks storage;
    const bl_array_blocks *blocks = take_blocks(c, 2, &storage);
    return RUN(c, bl_array_reduce(&c->out, op, array, blocks)) ? give_like(c, take_flat(c, 1)) : NULL;
}

static PyObject *scan(call *c) {
    bl_reduce_op op = take_op(c, 0);
    bl_array *array = take_array(c, 1);
    bl_array_blocks storage;
    const bl_array_blocks *blocks = take_blocks(c, 2, &storage);
    uint32_t flags = (take_bool(c, 3) ? BL_ARRAY_EXCLUSIVE : 0) | (take_bool(c, 4) ? BL_ARRAY_REVERSE : 0);
    return RUN(c, bl_array_scan(&c->out, op, array, blocks, flags)) ? give_like(c, take_flat(c, 1)) : NULL;
}

static PyObject *give_indices(call *c, const kind *k, bl_array *indices) {
    return RUN(c, bl_array_cast(&c->out, indices, k->type)) ? give_as(c, k) : NULL;
}

static PyObject *compress(call *c) {
    const kind *k = take_class(c, 0);
    bl_array *mask = take_array(c, 1);
    return RUN(c, bl_array_compress(&c->held[0], mask)) ? give_indices(c, k, c->held[0]) : NULL;
}

static PyObject *sort(call *c) {
    bl_array *array = take_array(c, 0);
    size_t block = take_size(c, 1);
    bool descending = take_bool(c, 2);
    if (!RUN(c, bl_array_sort(&c->out, NULL, array, block, descending))) return NULL;
    return give_like(c, take_flat(c, 0));
}

static PyObject *argsort(call *c) {
    const kind *k = take_class(c, 0);
    bl_array *array = take_array(c, 1);
    size_t block = take_size(c, 2);
    bool descending = take_bool(c, 3);
    if (!RUN(c, bl_array_sort(NULL, &c->held[0], array, block, descending))) return NULL;
    return give_indices(c, k, c->held[0]);
}

const function memory_functions[] = {
    {"gather", 2, 3, gather},
    {"gather_packet", 3, 4, gather_packet},
    {"scatter", 4, 5, scatter},
    {"scatter_packet", 4, 5, scatter_packet},
    {"fetch_add", 3, 4, fetch_add},
    {"exchange", 3, 4, exchange},
    {"compare_exchange", 4, 5, compare_exchange},
    {"reduce", 2, 3, reduce},
    {"scan", 2, 5, scan},
    {"compress", 2, 2, compress},
    {"sort", 3, 3, sort},
    {"argsort", 4, 4, argsort},
    {0},
};
