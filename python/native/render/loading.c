/* Making objects and scenes, and objects of Python's own types. */
#include "recipes.h"

#include <backlight/array_call.h>

/* --- Loading --- */

static bl_status make_foreign(bl_object **out, void *constructor, const bl_recipe *recipe) {
    host_resume();
    PyObject *made = PyObject_CallFunction(constructor, "(N)", recipe_tuple(recipe));
    *out = made ? bl_object_retain(object_of(made)) : NULL;
    Py_XDECREF(made);
    host_pause();
    return *out ? BL_OK : BL_INVALID;
}

static bool borrow_texts(const char *const **out, size_t *count, loans *l, PyObject *tuple) {
    *count = PyTuple_Size(tuple);
    const char **texts = (const char **)loans_memory(l, *count, sizeof *texts);
    for (size_t i = 0; texts && i < *count; i++)
        if (!PyArg_Parse(PyTuple_GetItem(tuple, (Py_ssize_t)i), "y", &texts[i])) return false;
    return (*out = texts);
}

static bool borrow_options(bl_load_options *o, loans *l, PyObject *tuple) {
    PyObject *defines = NULL, *folders = NULL, *known = NULL;
    int parallel = 0;
    if (!parse_tuple(tuple, "O!O!O!ps", &PyTuple_Type, &defines, &PyTuple_Type, &folders, &PyTuple_Type,
                     &known, &parallel, &o->variant))
        return false;
    o->serial = !parallel;
    o->type_count = PyTuple_Size(known);
    bl_foreign_type *type = loans_memory(l, o->type_count, sizeof *type);
    if (!(o->types = type)) return false;
    for (size_t i = 0; i < o->type_count; i++, type++) {
        type->make = make_foreign;
        if (!parse_tuple(PyTuple_GetItem(known, (Py_ssize_t)i), "ssO", &type->kind, &type->name, &type->user))
            return false;
    }
    return borrow_texts(&o->defines, &o->define_count, l, defines) &&
           borrow_texts(&o->search_paths, &o->search_path_count, l, folders);
}

static bool make_from(bl_made *out, loans *l, PyObject *source, const bl_load_options *options) {
    bl_recipe recipe;
    const char *text = NULL;
    bool is_recipe = PyTuple_Check(source), is_path = PyBytes_Check(source);
    if (!(is_recipe ? recipe_borrow(&recipe, l, source) : PyArg_Parse(source, is_path ? "y" : "s", &text)))
        return false;
    host_pause();
    bl_status status = is_recipe
                           ? bl_make(out, NULL, &recipe, options)
                           : (is_path ? bl_make_from_file : bl_make_from_text)(out, NULL, text, options);
    host_resume();
    return succeeds(status);
}

static PyObject *load(call *c) {
    loans l = {0};
    bl_load_options options = {0};
    bl_made made = {0};
    bool ok = borrow_options(&options, &l, c->args[1]) && make_from(&made, &l, c->args[0], &options);
    loans_clear(&l);
    return !ok ? NULL : made.scene ? give_scene(made.scene) : give_handle(made.object);
}

/* --- Foreign objects --- */

/* `user` holds a weak reference. The instance owns the object, and whatever wraps a holder of it owns the
 * instance, so the collector sees every cycle. One that is gone has no methods. */
static bl_status trace(void *user, bl_tracer *tracer) {
    PyObject *instance = PyObject_CallNoArgs(((orphan *)user)->object);
    PyObject *capsule = instance ? PyCapsule_New(tracer, TRACER_CAPSULE, NULL) : NULL, *result = NULL;
    if (capsule) {
        result =
            instance == Py_None ? Py_NewRef(Py_None) : PyObject_CallMethod(instance, "_trace", "O", capsule);
        PyCapsule_SetName(capsule, "expired"); /* a traceback may keep it */
        Py_DECREF(capsule);
    }
    Py_XDECREF(result);
    Py_XDECREF(instance);
    return result ? BL_OK : BL_INVALID;
}

static void release(void *user) { orphan_add(user); }

static PyObject *names_used(const bl_recipe *recipe, const bool *used) {
    PyObject *names = PyList_New(0);
    for (size_t i = 0; names && i < recipe->count; i++)
        if (used[i] && !append_new(names, PyUnicode_FromString(recipe->items[i].name))) Py_CLEAR(names);
    return names;
}

static PyObject *new_foreign_with(call *c, loans *l) {
    bl_recipe recipe;
    const char *name = take_string(c, 0);
    if (!name || !recipe_borrow(&recipe, l, c->args[1])) return NULL;
    bool *used = loans_memory(l, recipe.count, sizeof *used);
    orphan *user = used ? PyMem_Malloc(sizeof *user) : NULL;
    if (!user) return PyErr_NoMemory();
    user->object = Py_NewRef(c->args[2]);
    bl_object *object = NULL;
    bl_foreign foreign = {.trace = trace, .release = release, .user = user, .variant = take_string(c, 3)};
    if (!RUN(c, bl_object_new_foreign(&object, used, name, &recipe, &foreign))) return NULL;
    return Py_BuildValue("NN", give_handle(object), names_used(&recipe, used));
}

static PyObject *new_foreign(call *c) {
    loans l = {0};
    PyObject *result = new_foreign_with(c, &l);
    loans_clear(&l);
    return result;
}

static const function functions[] = {{"load", 2, 2, load}, {"new_foreign", 4, 4, new_foreign}, {0}};
PART(functions, NULL)
