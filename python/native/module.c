/* The module backlight._native. Its state is the library's, which is one for the whole process. */
#include "native.h"

/* clang-format off */
static const struct { const char *name; long value; } constants[] = {
#define STATE(NAME) {#NAME, BL_ARRAY_##NAME}
#define FLAG(NAME) {"FLAG_" #NAME, BL_ARRAY_##NAME}
#define SAME(NAME) {#NAME, BL_##NAME}
    STATE(LITERAL), STATE(PENDING), STATE(EVALUATED), STATE(DIRTY), STATE(SYMBOLIC),
    FLAG(HISTORY), FLAG(DETERMINISTIC), FLAG(FIND_NANS),
    SAME(REDUCE_NONE), SAME(REDUCE_ADD), SAME(REDUCE_MUL), SAME(REDUCE_MIN), SAME(REDUCE_MAX),
    SAME(REDUCE_AND), SAME(REDUCE_OR),
    SAME(GRAD_FORWARD), SAME(GRAD_BACKWARD),
    SAME(GRAD_CLEAR_EDGES), SAME(GRAD_CLEAR_INPUT), SAME(GRAD_CLEAR_INTERIOR),
    SAME(GRAD_SUSPEND), SAME(GRAD_RESUME), SAME(GRAD_ISOLATE),
};
/* clang-format on */

static const function *const tables[] = {array_functions,  operator_functions, memory_functions,
                                         grad_functions,   flow_functions,     runtime_functions,
                                         import_functions, export_functions,   cuda_functions};

part *parts;

static PyObject *set_hooks(PyObject *module, PyObject *args, PyObject *keywords) {
    (void)module;
    static char *names[] = {"operate", "construct", "get_item", "set_item", NULL};
    PyObject *given[HOOK_COUNT] = {0};
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "|$OOOO", names, &given[HOOK_OPERATE],
                                     &given[HOOK_CONSTRUCT], &given[HOOK_GET_ITEM], &given[HOOK_SET_ITEM]))
        return NULL;
    /* A hook that is replaced may be running, so it is never released. */
    for (size_t i = 0; i < HOOK_COUNT; i++)
        if (given[i]) hooks[i] = Py_NewRef(given[i]);
    return Py_NewRef(Py_None);
}

static int start(PyObject *module) {
    if (flat_type) {
        PyErr_SetString(PyExc_ImportError, "backlight._native can be loaded only once in a process");
        return -1;
    }
    bool ok = host_start(module) && flat_start(module) && export_start(module) && operators_start(module) &&
              PyModule_AddStringConstant(module, "VERSION", bl_version()) == 0 &&
              PyModule_AddObjectRef(module, "Flow", (PyObject *)&PyCapsule_Type) == 0;
    for (size_t i = 0; ok && i < COUNT(tables); i++) ok = functions_add(module, tables[i]);
    for (const part *p = parts; ok && p; p = p->next)
        ok = (!p->start || p->start(module)) && (!p->table || functions_add(module, p->table));
    for (size_t i = 0; ok && i < COUNT(constants); i++)
        ok = PyModule_AddIntConstant(module, constants[i].name, constants[i].value) == 0;
    return ok ? 0 : -1;
}

PyMODINIT_FUNC PyInit__native(void); /* NOLINT(bugprone-reserved-identifier): Python chooses the name */

PyMODINIT_FUNC PyInit__native(void) {
    static PyMethodDef methods[] = {
        {"set_hooks", (PyCFunction)(void (*)(void))set_hooks, METH_VARARGS | METH_KEYWORDS, NULL}, {0}};
    static PyModuleDef_Slot slots[] = {{Py_mod_exec, start}, {0}};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "backlight._native",
                                     .m_methods = methods, .m_slots = slots};
    return PyModuleDef_Init(&definition);
}
