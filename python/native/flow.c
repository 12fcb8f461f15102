/* The calls of array_flow.h. */
#include "native.h"

/* --- Traces, which Python holds in capsules --- */

static const char capsule_name[] = "backlight.Flow";

typedef struct trace {
    bl_flow *flow; /* NULL once released */
    unsigned long thread;
    size_t count;      /* of a loop's state */
    PyObject *results; /* the first arm's, for their classes */
} trace;

/* Only its own thread can abandon a trace, so the collector must leave another's alone. */
static void destroy(PyObject *capsule) {
    trace *t = PyCapsule_GetPointer(capsule, capsule_name);
    if (t->flow && t->thread == PyThread_get_thread_ident()) bl_flow_release(t->flow);
    Py_XDECREF(t->results);
    PyMem_Free(t);
}

/* Takes the flow, even on failure. */
static PyObject *give_trace(bl_flow *flow, size_t count) {
    trace *t = PyMem_Malloc(sizeof *t);
    if (t) *t = (trace){flow, PyThread_get_thread_ident(), count, NULL};
    PyObject *capsule = t ? PyCapsule_New(t, capsule_name, destroy) : PyErr_NoMemory();
    if (!capsule) {
        bl_flow_release(flow);
        PyMem_Free(t);
    }
    return capsule;
}

static trace *take_any_trace(call *c) {
    trace *t = PyCapsule_GetPointer(c->args[0], capsule_name);
    bool ok = t && (t->thread == PyThread_get_thread_ident() ||
                    fail(RuntimeError, "a loop or a branch must be traced on one thread"));
    return require(c, ok) ? t : NULL;
}

static trace *take_trace(call *c) {
    trace *t = take_any_trace(c);
    return require(c, t && (t->flow || fail(RuntimeError, "the trace has been released"))) ? t : NULL;
}

static bool has_length(call *c, const list *l, size_t wanted) {
    return l && require(c, l->count == wanted ||
                               fail(ValueError, "%s needs %zu arrays, not %zu", c->name, wanted, l->count));
}

static PyObject *release(call *c) {
    trace *t = take_any_trace(c);
    if (t && t->flow) {
        bl_flow *flow = t->flow;
        t->flow = NULL;
        bl_flow_release(flow);
        Py_CLEAR(t->results);
    }
    return give_none(c);
}

static PyObject *tracing(call *c) {
    (void)c;
    return PyBool_FromLong(bl_flow_tracing());
}

/* --- Loops --- */

static PyObject *begin_loop(call *c) {
    list *initial = take_list(c, 0, false);
    list *state = initial ? new_list(c, initial->count) : NULL;
    if (!state) return NULL;
    bl_flow *flow = NULL;
    if (!RUN(c, bl_flow_begin_loop(&flow, state->arrays, initial->arrays, initial->count))) return NULL;
    PyObject *capsule = give_trace(flow, initial->count);
    return capsule ? Py_BuildValue("NN", capsule, give_list(c, state, initial->objects, NULL)) : NULL;
}

static PyObject *test(call *c) {
    trace *t = take_trace(c);
    bl_array *condition = take_mask(c, 1);
    if (!condition && RUN(c, bl_array_literal(&c->out, BL_ARRAY_BOOL, (bl_array_number){.natural = 1}, 1)))
        condition = c->out;
    return RUN(c, bl_flow_test(t->flow, condition)) ? give_none(c) : NULL;
}

static PyObject *end_loop(call *c) {
    trace *t = take_trace(c);
    list *next = take_list(c, 1, false);
    if (!t || !has_length(c, next, t->count)) return NULL;
    list *final = new_list(c, t->count);
    if (!RUN(c, bl_flow_end_loop(t->flow, final->arrays, next->arrays))) return NULL;
    return give_list(c, final, next->objects, NULL);
}

/* --- Branches --- */

static PyObject *begin_branch(call *c) {
    bl_array *selector = take_array(c, 0), *mask = take_mask(c, 1);
    size_t arms = take_below(c, 2, UINT32_MAX);
    bl_flow *flow = NULL;
    return RUN(c, bl_flow_begin_branch(&flow, selector, mask, arms)) ? give_trace(flow, 0) : NULL;
}

static PyObject *end_arm(call *c) {
    trace *t = take_trace(c);
    list *results = take_list(c, 1, false);
    if (!RUN(c, bl_flow_end_arm(t->flow, results->arrays, results->count))) return NULL;
    if (!t->results) t->results = Py_NewRef(results->objects);
    return give_none(c);
}

static PyObject *end_branch(call *c) {
    trace *t = take_trace(c);
    list *out = t ? new_list(c, t->results ? PyTuple_Size(t->results) : 0) : NULL;
    return RUN(c, bl_flow_end_branch(t->flow, out->arrays)) ? give_list(c, out, t->results, NULL) : NULL;
}

static PyObject *push_mask(call *c) {
    bl_array *mask = take_array(c, 0);
    return RUN(c, bl_flow_push_mask(mask)) ? give_none(c) : NULL;
}

static PyObject *pop_mask(call *c) {
    bl_flow_pop_mask();
    return give_none(c);
}

const function flow_functions[] = {
    {"flow_release", 1, 1, release},
    {"flow_tracing", 0, 0, tracing},
    {"flow_begin_loop", 1, 1, begin_loop},
    {"flow_test", 2, 2, test},
    {"flow_end_loop", 2, 2, end_loop},
    {"flow_begin_branch", 3, 3, begin_branch},

    {"flow_end_arm", 2, 2, end_arm},
    {"flow_end_branch", 1, 1, end_branch},
    {"flow_push_mask", 1, 1, push_mask},
    {"flow_pop_mask", 0, 0, pop_mask},

    {0},
};
