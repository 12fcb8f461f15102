/* What the files of backlight._native share. The stubs in python/backlight/_native describe it from the
 * outside. A function that returns NULL or false has set a Python exception, unless it says otherwise. */
#pragma once

#include <Python.h>

#include <backlight/array.h>
#include <backlight/array_cuda.h>
#include <backlight/array_flow.h>
#include <backlight/array_grad.h>
#include <backlight/array_runtime.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define fail(exception, ...) (PyErr_Format(PyExc_##exception, __VA_ARGS__), false)
#define parse_tuple(object, ...) \
    ((PyTuple_Check(object) || fail(TypeError, "a tuple is needed")) && PyArg_ParseTuple(object, __VA_ARGS__))

/* --- host.c: the library's view of the interpreter --- */

bool host_start(PyObject *module);
/* Let go of the GIL round a long call of the library, and take it back. They nest. */
void host_pause(void);
void host_resume(void);
bool raise_status(bl_status status);
static inline bool succeeds(bl_status status) { return status == BL_OK || raise_status(status); }

/* The library may let go of an object on any thread and under its locks, where no destructor may run. */
typedef struct orphan {
    PyObject *object;
    struct orphan *next;
} orphan;

void orphan_add(orphan *allocated); /* frees it later */
void orphans_release(void);

/* --- cuda.c --- */

bool card_wait(bl_status (*wait)(void)); /* without the GIL */

/* --- place.c --- */

bool place_start(PyObject *module);
/* Leaves both alone if no frame is the user's. */
void place_find(const char **file, uint32_t *line);

/* --- kinds.c: element types, and the classes that hold them --- */

typedef struct dtype {
    const char *name, *format; /* NumPy's, and the buffer protocol's */
    char family;               /* as in BL_ARRAY_OPS */
} dtype;

extern const dtype dtypes[BL_ARRAY_TYPE_COUNT];

/* A registered class. It lasts for ever. */
typedef struct kind {
    PyObject *cls, *mask_cls;
    bl_array_type type;
    bool differentiable;
    bl_device device;
} kind;

/* It is on the card if `on_card` says so, or if its mask is. */
bool kind_register(PyObject *cls, const char *dtype_name, bool differentiable, PyObject *mask_cls,
                   bool on_card);
const kind *kind_of_class(PyObject *cls);

/* Whether it is a Python number that the type holds without promotion. Sets no exception. */
bool number_fits(bl_array_number *out, PyObject *object, bl_array_type type);
/* Takes any number, wrapping or truncating it. */
bool number_convert(bl_array_number *out, PyObject *object, bl_array_type type);
PyObject *number_object(bl_array_number number, bl_array_type type);
void number_store(void *data, size_t index, bl_array_number number, bl_array_type type);
bl_array_number number_load(const void *data, size_t index, bl_array_type type);

/* --- flat.c --- */

/* The streams on which other libraries may be writing into an array's memory on the card. Only the legacy
 * default one is sure to outlast them. */
typedef enum borrowers { NO_STREAM, LEGACY_STREAM, ANY_STREAM } borrowers;

typedef struct flat {
    PyObject ob_base;
    bl_array *array; /* NULL stands for an empty one */
    const kind *kind;
    struct view *view;    /* a live one that can write into the array's memory */
    unsigned long editor; /* the thread that is changing `array`, perhaps without the GIL */
    Py_ssize_t scatters;  /* how many there were into this object, for loops and branches to tell */
    borrowers borrowers;
} flat;

typedef enum hook { HOOK_OPERATE, HOOK_CONSTRUCT, HOOK_GET_ITEM, HOOK_SET_ITEM, HOOK_COUNT } hook;

extern PyTypeObject *flat_type;
extern PyObject *hooks[HOOK_COUNT];

bool flat_start(PyObject *module);
PyObject *need_hook(hook which);

/* NULL, with no exception, for any other object. */
static inline flat *as_flat(PyObject *object) {
    return PyType_IsSubtype(Py_TYPE(object), flat_type) ? (flat *)object : NULL;
}

/* Takes the array, even on failure. It may release the GIL. */
bl_array *array_on(bl_device device, bl_array *array);

/* These two take the array, even on failure, and move it to the class's device. */
PyObject *flat_new(const kind *k, bl_array *array);
bool flat_assign(flat *self, bl_array *array);

/* A reference of the caller's own: another thread may rebind the object while the GIL is released.
 * What `flat_look` gives may still be written through a view, so no pending work may keep it. */
bl_array *flat_hold(flat *self);
bl_array *flat_look(flat *self);

/* The object's own reference, for a call that changes the array: one more would force a copy. */
bl_array **flat_begin_edit(flat *self);
static inline void flat_end_edit(flat *self) { self->editor = 0; }

PyObject *flat_to_list(flat *self);

/* --- construct.c --- */

int flat_init(PyObject *self, PyObject *values, PyObject *keywords);
bl_array *array_as_kind(flat *source, const kind *k);
bl_array *array_from_numbers(PyObject *tuple, bl_array_type type);

/* --- operators.c --- */

extern const PyType_Slot operator_slots[];
extern const size_t operator_slot_count;
bool operators_start(PyObject *module);

/* --- call.c: reading arguments. The first failure is remembered, and what follows it does nothing. --- */

typedef struct list {
    size_t count;
    PyObject *objects; /* the tuple that the arrays came from, or NULL */
    struct list *next;
    bl_array *arrays[];
} list;

enum { MOST_ARGUMENTS = 10 };

/* It owns all that is taken from it, until the function returns. */
typedef struct call {
    const char *name;
    PyObject *const *args;
    size_t count;
    bool failed;
    bl_array *out, *held[MOST_ARGUMENTS];
    list *lists;
    flat *edited;
} call;

/* A table of these ends with an empty one. */
typedef struct function {
    const char *name;
    size_t fewest, most;
    PyObject *(*run)(call *c);
} function;

extern const function array_functions[], memory_functions[], grad_functions[], flow_functions[],
    runtime_functions[], operator_functions[], import_functions[], export_functions[], cuda_functions[];

/* A file of the renderer's adds its functions to the module by `PART(table, start)`. Either may be NULL. */
typedef struct part {
    const function *table;
    bool (*start)(PyObject *module);
    struct part *next;
} part;

extern part *parts;

#define PART(table, start) \
    __attribute__((constructor)) static void add_part(void) { \
        static part mine = {table, start, NULL}; \
        mine.next = parts; \
        parts = &mine; \
    }

bool functions_add(PyObject *module, const function *table);

static inline bool require(call *c, bool ok) {
    c->failed = !ok;
    return ok;
}

/* Makes a call of the library unless something has failed. */
#define RUN(c, status) (!(c)->failed && require(c, succeeds(status)))

/* An argument that was left out counts as None. */
PyObject *take_object(const call *c, size_t i);
bool take_bool(call *c, size_t i);
size_t take_size(call *c, size_t i);
size_t take_below(call *c, size_t i, size_t limit);
const kind *take_class(call *c, size_t i);
flat *take_flat(call *c, size_t i);
bl_array *take_array(call *c, size_t i);
bl_array *take_look(call *c, size_t i);
bl_array *take_value(call *c, size_t i, const flat *like);
bl_array *take_index(call *c, size_t i);
bl_array *take_mask(call *c, size_t i);
list *take_list(call *c, size_t i, bool with_gaps);
list *new_list(call *c, size_t count);
/* After the operands, as one of them may be the same object. */
bl_array **take_edit(call *c, flat *target);

/* Each gives NULL after a failure. The first two give `c->out`. */
PyObject *give_as(call *c, const kind *k);
PyObject *give_like(call *c, const flat *like);
PyObject *give_none(const call *c);
/* Array i gets the class of item i of the tuple `like`, or with `like` NULL the class `k`. */
PyObject *give_list(call *c, const list *results, PyObject *like, const kind *k);

/* Each array gets the first of the tuple `classes` that has its type. */
PyObject *give_typed_list(const list *results, PyObject *classes);

/* --- import.c --- */

/* Copies a buffer of one axis. For one that is not of a plain type, or has other axes, sets no exception. */
bl_array *array_from_row(PyObject *source, const kind *k);

/* --- export.c --- */

bool export_start(PyObject *module);
/* The elements of an array that is taken, even on failure, in the host's memory. Release the result. */
bl_array *array_on_host(const void **data, bl_array *array);
/* The view lives on, but its memory is no longer the array's. */
void view_disown(struct view *view);
