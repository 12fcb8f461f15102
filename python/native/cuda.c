/* The calls of cuda.h. */
#include "native.h"

static PyObject *count(call *c) {
    uint32_t cards = 0;
    return RUN(c, bl_cuda_count(&cards)) ? PyLong_FromUnsignedLong(cards) : NULL;
}

static PyObject *describe(call *c) {
    size_t ordinal = take_below(c, 0, UINT32_MAX);
    bl_cuda_card card;
    if (!RUN(c, bl_cuda_describe(&card, ordinal))) return NULL;
    return Py_BuildValue("sIIn", card.name, card.capability, card.driver_version, (Py_ssize_t)card.memory);
}

static PyObject *select_card(call *c) {
    size_t ordinal = take_below(c, 0, UINT32_MAX);
    return RUN(c, bl_cuda_select(ordinal)) ? give_none(c) : NULL;
}

static PyObject *ordinal(call *c) {
    (void)c;
    return PyLong_FromUnsignedLong(bl_cuda_ordinal());
}

bool card_wait(bl_status (*wait)(void)) {
    host_pause();
    bl_status status = wait();
    host_resume();
    return succeeds(status);
}

static PyObject *synchronise(call *c) { return card_wait(bl_cuda_synchronise) ? give_none(c) : NULL; }

static PyObject *synchronise_context(call *c) {
    return card_wait(bl_cuda_synchronise_context) ? give_none(c) : NULL;
}

static PyObject *trim(call *c) {
    host_pause();
    bl_cuda_trim();
    host_resume();
    return give_none(c);
}

static PyObject *usage(call *c) {
    (void)c;
    bl_cuda_usage bytes = bl_cuda_memory_usage();
    return Py_BuildValue("nnn", (Py_ssize_t)bytes.used, (Py_ssize_t)bytes.pooled, (Py_ssize_t)bytes.peak);
}

static PyObject *stream(call *c) {
    uintptr_t ours = 0;
    return RUN(c, bl_cuda_stream(&ours)) ? PyLong_FromSize_t(ours) : NULL;
}

static PyObject *order(call *c, bl_status (*wait)(uintptr_t stream)) {
    size_t other = take_size(c, 0);
    return RUN(c, wait(other)) ? give_none(c) : NULL;
}

static PyObject *wait_for(call *c) { return order(c, bl_cuda_wait_for); }
static PyObject *make_wait(call *c) { return order(c, bl_cuda_make_wait); }

const function cuda_functions[] = {
    {"cuda_count", 0, 0, count},
    {"cuda_describe", 1, 1, describe},
    {"cuda_select", 1, 1, select_card},
    {"cuda_ordinal", 0, 0, ordinal},
    {"cuda_synchronise", 0, 0, synchronise},
    {"cuda_synchronise_context", 0, 0, synchronise_context},
    {"cuda_trim", 0, 0, trim},
    {"cuda_usage", 0, 0, usage},
    {"cuda_stream", 0, 0, stream},
    {"cuda_wait_for", 1, 1, wait_for},
    {"cuda_make_wait", 1, 1, make_wait},
    {0},
};
