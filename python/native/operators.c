/* Elementwise operations: Python's operators, `apply`, and the functions that `accelerate` makes. */
#include "native.h"

enum { MOST_OPERANDS = 3 };

static const struct op_row {
    const char *name, *takes;
    size_t operands;
} ops[BL_ARRAY_OP_COUNT] = {
#define ROW(NAME, name, operands, takes) [BL_ARRAY_##NAME] = {#name, takes, operands},
    BL_ARRAY_OPS(ROW)
#undef ROW
};

static PyObject *op_numbers; /* by name */

static bool is_comparison(bl_array_op op) { return op >= BL_ARRAY_EQ && op <= BL_ARRAY_GE; }

static bool is_bool(const PyObject *object) { return object == Py_True || object == Py_False; }

/* Each is an array, or else a number. */
typedef struct operands {
    const kind *kind;
    flat *flats[MOST_OPERANDS];
    bl_array_number numbers[MOST_OPERANDS];
} operands;

static bl_array_type operand_type(bl_array_op op, size_t i, const kind *k) {
    return op == BL_ARRAY_SELECT && i == 0 ? BL_ARRAY_BOOL : k->type;
}

static bl_array *compute(bl_array_op op, const operands *o) {
    bl_array *arrays[MOST_OPERANDS] = {0}, *out = NULL;
    bool ok = true;
    for (size_t i = 0; ok && i < ops[op].operands; i++) {
        if (o->flats[i]) ok = (arrays[i] = flat_hold(o->flats[i]));
        else ok = succeeds(bl_array_literal(&arrays[i], operand_type(op, i, o->kind), o->numbers[i], 1));
    }
    if (ok) succeeds(bl_array_apply(&out, op, arrays));
    for (size_t i = 0; i < ops[op].operands; i++) bl_array_release(arrays[i]);
    return out;
}

static PyObject *result_of(bl_array_op op, const operands *o) {
    const kind *k = is_comparison(op) ? kind_of_class(o->kind->mask_cls) : o->kind;
    bl_array *array = k ? compute(op, o) : NULL;
    return array ? flat_new(k, array) : NULL;
}

/* Whether the operands need no promotion, and are of one of these families. Sets no exception. */
static bool match(operands *o, bl_array_op op, PyObject *const *args, size_t count, const char *families) {
    size_t first = op == BL_ARRAY_SELECT;
    o->kind = NULL;
    for (size_t i = first; i < count; i++) {
        if (!(o->flats[i] = as_flat(args[i]))) continue;
        if (o->kind && o->flats[i]->kind != o->kind) return false;
        o->kind = o->flats[i]->kind;
    }
    if (!o->kind || !strchr(families, dtypes[o->kind->type].family)) return false;
    /* To these a bool is a mask of every bit, and not the number 1. */
    if ((op == BL_ARRAY_AND || op == BL_ARRAY_OR) && o->kind->type != BL_ARRAY_BOOL &&
        (is_bool(args[0]) || is_bool(args[1])))
        return false;
    for (size_t i = first; i < count; i++)
        if (!o->flats[i] && !number_fits(&o->numbers[i], args[i], o->kind->type)) return false;
    if (first) o->flats[0] = (flat *)args[0];
    return !first || (PyObject *)Py_TYPE(args[0]) == o->kind->mask_cls;
}

/* --- Python's operators --- */

static PyObject *operate(const char *name, bl_array_op op, const char *families, PyObject *a, PyObject *b) {
    operands o = {0};
    if (match(&o, op, (PyObject *[]){a, b}, b ? 2 : 1, families)) return result_of(op, &o);
    if (!need_hook(HOOK_OPERATE)) return NULL;
    return PyObject_CallFunction(hooks[HOOK_OPERATE], b ? "sOO" : "sO", name, a, b);
}

static PyObject *operate_in_place(const char *name, bl_array_op op, const char *families, PyObject *a,
                                  PyObject *b) {
    operands o = {0};
    if (!match(&o, op, (PyObject *[]){a, b}, 2, families))
        return need_hook(HOOK_OPERATE) ? PyObject_CallFunction(hooks[HOOK_OPERATE], "sOO", name, a, b) : NULL;
    bl_array *array = compute(op, &o);
    return array && flat_assign((flat *)a, array) ? Py_NewRef(a) : NULL;
}

/* X(slot, name, op, the families for which the operator means just that op) */
/* clang-format off */
#define BINARY(X) \
    X(add, "add", ADD, "iuf")              X(subtract, "sub", SUB, "iuf") \
    X(multiply, "mul", MUL, "iuf")         X(true_divide, "truediv", DIV, "f") \
    X(floor_divide, "floordiv", DIV, "iu") X(remainder, "mod", MOD, "iu") \
    X(lshift, "lshift", SHL, "iu")         X(rshift, "rshift", SHR, "iu") \
    X(and, "and", AND, "biu")              X(or, "or", OR, "biu") \
    X(xor, "xor", XOR, "biu")
#define UNARY(X) \
    X(negative, "neg", NEG, "iuf") X(absolute, "abs", ABS, "iuf") X(invert, "invert", NOT, "biu")

#define DEFINE_BINARY(slot, name, OP, families) \
    static PyObject *slot##_slot(PyObject *a, PyObject *b) { \
        return operate(name, BL_ARRAY_##OP, families, a, b); \
    } \
    static PyObject *slot##_in_place(PyObject *a, PyObject *b) { \
        return operate_in_place("i" name, BL_ARRAY_##OP, families, a, b); \
    }
#define DEFINE_UNARY(slot, name, OP, families) \
    static PyObject *slot##_slot(PyObject *a) { return operate(name, BL_ARRAY_##OP, families, a, NULL); }
#define BINARY_SLOTS(slot, ...) {Py_nb_##slot, slot##_slot}, {Py_nb_inplace_##slot, slot##_in_place},
#define UNARY_SLOT(slot, ...) {Py_nb_##slot, slot##_slot},

BINARY(DEFINE_BINARY)
UNARY(DEFINE_UNARY)
/* clang-format on */

static PyObject *compare(PyObject *a, PyObject *b, int test) {
    static const bl_array_op tests[] = {[Py_LT] = BL_ARRAY_LT, [Py_LE] = BL_ARRAY_LE, [Py_EQ] = BL_ARRAY_EQ,
                                        [Py_NE] = BL_ARRAY_NE, [Py_GT] = BL_ARRAY_GT, [Py_GE] = BL_ARRAY_GE};
    bl_array_op op = tests[test];
    return operate(ops[op].name, op, ops[op].takes, a, b);
}

const PyType_Slot operator_slots[] = {{Py_tp_richcompare, compare}, BINARY(BINARY_SLOTS) UNARY(UNARY_SLOT)};
const size_t operator_slot_count = COUNT(operator_slots);

/* --- Operations by name --- */

static bool find_op(bl_array_op *out, PyObject *name) {
    PyObject *number = PyDict_GetItemWithError(op_numbers, name);
    if (!number) return fail(ValueError, "there is no operation %R", name);
    *out = (bl_array_op)PyLong_AsLong(number);
    return true;
}

static const kind *leading_kind(bl_array_op op, const operands *o) {
    const kind *k = NULL;
    for (size_t i = op == BL_ARRAY_SELECT; i < ops[op].operands; i++) {
        const kind *next = o->flats[i] ? o->flats[i]->kind : NULL;
        if (!k || (next && next->type == k->type && next->differentiable && !k->differentiable)) k = next;
    }
    return k;
}

static PyObject *apply(call *c) {
    bl_array_op op;
    if (!find_op(&op, c->args[0])) return NULL;
    if (c->count - 1 != ops[op].operands)
        return PyErr_Format(PyExc_TypeError, "%s takes %zu operands", ops[op].name, ops[op].operands);
    PyObject *const *args = c->args + 1;
    operands o = {0};
    for (size_t i = 0; i < ops[op].operands; i++) o.flats[i] = as_flat(args[i]);
    if (!(o.kind = leading_kind(op, &o)))
        return PyErr_Format(PyExc_TypeError, "%s needs a flat array among its operands", ops[op].name);
    for (size_t i = 0; i < ops[op].operands; i++)
        if (!o.flats[i] && !number_convert(&o.numbers[i], args[i], operand_type(op, i, o.kind))) return NULL;
    return result_of(op, &o);
}

/* It lasts for ever, as a builtin function does not own its definition. */
typedef struct accelerated {
    PyMethodDef definition;
    bl_array_op op;
    PyObject *fallback, *name, *doc;
} accelerated;

static PyObject *call_accelerated(PyObject *self, PyObject *args, PyObject *keywords) {
    const accelerated *f = PyCapsule_GetPointer(self, NULL);
    size_t count = ops[f->op].operands;
    if (!keywords && (size_t)PyTuple_Size(args) == count) {
        PyObject *items[MOST_OPERANDS] = {0};
        for (size_t i = 0; i < count; i++) items[i] = PyTuple_GetItem(args, (Py_ssize_t)i);
        operands o = {0};
        if (match(&o, f->op, items, count, ops[f->op].takes)) return result_of(f->op, &o);
    }
    return PyObject_Call(f->fallback, args, keywords);
}

static bool describe(accelerated *f) {
    if (!(f->name = PyObject_GetAttrString(f->fallback, "__name__"))) return false;
    if (!(f->doc = PyObject_GetAttrString(f->fallback, "__doc__"))) return false;
    f->definition = (PyMethodDef){
        .ml_name = PyUnicode_AsUTF8AndSize(f->name, NULL),
        .ml_meth = (PyCFunction)(void (*)(void))call_accelerated,
        .ml_flags = METH_VARARGS | METH_KEYWORDS,
        .ml_doc = PyUnicode_Check(f->doc) ? PyUnicode_AsUTF8AndSize(f->doc, NULL) : NULL,
    };
    return !PyErr_Occurred();
}

static PyObject *accelerate(call *c) {
    accelerated *f = PyMem_Calloc(1, sizeof *f);
    if (!f) return PyErr_NoMemory();
    f->fallback = c->args[1];
    PyObject *self = find_op(&f->op, c->args[0]) && describe(f) ? PyCapsule_New(f, NULL, NULL) : NULL;
    PyObject *made = self ? PyCFunction_NewEx(&f->definition, self, NULL) : NULL;
    Py_XDECREF(self);
    if (made) {
        Py_INCREF(f->fallback);
        return made;
    }
    Py_XDECREF(f->name);
    Py_XDECREF(f->doc);
    PyMem_Free(f);
    return NULL;
}

const function operator_functions[] = {
    {"apply", 2, 1 + MOST_OPERANDS, apply},
    {"accelerate", 2, 2, accelerate},
    {0},
};

static bool enter(PyObject *dict, const char *name, PyObject *made) {
    bool ok = made && PyDict_SetItemString(dict, name, made) == 0;
    Py_XDECREF(made);
    return ok;
}

bool operators_start(PyObject *module) {
    PyObject *table = PyDict_New();
    bool ok = table && (op_numbers = PyDict_New());
    for (size_t op = 0; ok && op < BL_ARRAY_OP_COUNT; op++)
        ok = enter(op_numbers, ops[op].name, PyLong_FromSize_t(op)) &&
             enter(table, ops[op].name, Py_BuildValue("ns", (Py_ssize_t)ops[op].operands, ops[op].takes));
    ok = ok && PyModule_AddObjectRef(module, "OPS", table) == 0;
    Py_XDECREF(table);
    return ok;
}
