/* Looking at objects, scenes and plugins. */
#include "handles.h"

static PyObject *share(bl_object *object) { return give_handle(bl_object_retain(object)); }

static PyObject *object_about(call *c) {
    if (as_scene(c->args[0]))
        return Py_BuildValue("sszzII()dOO", "scene", "scene", NULL, NULL, 0, 0, 0.0, Py_False, Py_False);
    bl_object *object = take_handle(c, 0);
    if (!object) return NULL;
    bl_object_info a = bl_object_about(object);
    return Py_BuildValue("sszNIINdNN", a.kind, a.plugin, a.name,
                         a.path ? PyUnicode_DecodeFSDefault(a.path) : Py_NewRef(Py_None), a.id, a.flags,
                         tuple_of_numbers(a.components, a.component_count, 'I'), (double)a.mean,
                         PyBool_FromLong(a.varies), PyBool_FromLong(a.foreign != NULL));
}

static PyObject *object_set_name(call *c) {
    bl_object *object = take_handle(c, 0);
    const char *name = take_string(c, 1);
    return RUN(c, bl_object_set_name(object, name)) ? give_none(c) : NULL;
}

static PyObject *object_set_traits(call *c) {
    bl_object *object = take_handle(c, 0);
    uint32_t components[BL_MAX_COMPONENTS];
    bl_object_info traits = {.components = components};
    PyObject *tuple = NULL;
    if (!object || !parse_tuple(c->args[1], "IO!f", &traits.flags, &PyTuple_Type, &tuple, &traits.mean))
        return NULL;
    traits.component_count = PyTuple_Size(tuple);
    for (size_t i = 0; i < Py_MIN(traits.component_count, COUNT(components)); i++)
        if (!PyArg_Parse(PyTuple_GetItem(tuple, (Py_ssize_t)i), "I", &components[i])) return NULL;
    return RUN(c, bl_object_set_traits(object, &traits)) ? give_none(c) : NULL;
}

/* --- Other objects --- */

static PyObject *object_child(call *c) {
    bl_object *object = take_handle(c, 0);
    const char *name = take_string(c, 1);
    return c->failed ? NULL : share(name ? bl_object_child(object, name) : NULL);
}

static PyObject *object_with_id(call *c) {
    const char *name = take_string(c, 0);
    size_t id = take_below(c, 1, (size_t)UINT32_MAX + 1);
    return c->failed ? NULL : give_handle(name ? bl_object_with_id(name, (uint32_t)id) : NULL);
}

static bl_status append_entry(void *found, const bl_entry *entry) {
    PyObject *item = Py_BuildValue("zNz", entry->name, share(entry->object), entry->field);
    return append_new(found, item) ? BL_OK : BL_NO_MEMORY;
}

static PyObject *object_members(call *c) {
    bl_object *object = take_handle(c, 0);
    PyObject *found = object ? PyList_New(0) : NULL;
    bl_entry entry = {0};
    for (size_t i = 0; found && (entry.object = bl_object_member(&entry.name, object, i)); i++)
        if (append_entry(found, &entry) != BL_OK) Py_CLEAR(found);
    return found;
}

static PyObject *object_entries(call *c) {
    bl_scene *scene = as_scene(c->args[0]);
    bl_object *object = scene ? NULL : take_handle(c, 0);
    PyObject *found = c->failed ? NULL : PyList_New(0);
    if (found && !RUN(c, scene ? bl_scene_entries(scene, append_entry, found)
                               : bl_object_entries(object, append_entry, found)))
        Py_CLEAR(found);
    return found;
}

static bl_status append_foreigners(void *found, const bl_entry *entry) {
    return bl_object_foreigners(entry->object, append_entry, found);
}

static PyObject *object_foreigners(call *c) {
    bl_scene *scene = as_scene(c->args[0]);
    bl_object *object = scene ? NULL : take_handle(c, 0);
    PyObject *found = c->failed ? NULL : PyList_New(0);
    if (found && !RUN(c, scene ? bl_scene_entries(scene, append_foreigners, found)
                               : bl_object_foreigners(object, append_entry, found)))
        Py_CLEAR(found);
    return found;
}

static PyObject *scene_objects(call *c) {
    bl_scene *scene = take_scene(c, 0);
    const char *name = take_string(c, 1);
    PyObject *found = c->failed ? NULL : PyList_New(0);
    bl_object *object = NULL;
    for (size_t i = 0; found && name && (object = bl_scene_object(scene, name, i)); i++)
        if (!append_new(found, share(object))) Py_CLEAR(found);
    return found;
}

/* --- Fields --- */

static bool take_field(call *c, bl_field_value *value) {
    bl_object *object = take_handle(c, 0);
    const char *name = take_string(c, 1);
    return RUN(c, bl_object_read(value, object, name ? name : ""));
}

static PyObject *field_about(call *c) {
    bl_field_value v;
    if (!take_field(c, &v)) return NULL;
    uint32_t shape[BL_MAX_RANK];
    for (uint32_t i = 0; i < v.rank; i++) shape[i] = (uint32_t)v.shape[i];
    return Py_BuildValue("sNNzN", v.about.type, PyBool_FromLong(v.integer),
                         tuple_of_numbers(shape, v.rank, 'I'), v.about.refusal,
                         PyBool_FromLong(v.source != NULL));
}

static PyObject *field_stamp(call *c) {
    bl_field_value v;
    return take_field(c, &v) ? PyLong_FromUnsignedLongLong(v.stamp) : NULL;
}

static PyObject *field_numbers(call *c) {
    bl_field_value v;
    double numbers[16];
    if (!take_field(c, &v)) return NULL;
    /* The object's array keeps its copy on the host. */
    if (v.array && !RUN(c, bl_array_export(&c->held[0], &v.values, v.array))) return NULL;
    if (v.integer || !v.remainders || v.count > sizeof numbers / sizeof *numbers)
        return tuple_of_numbers(v.values, v.count, v.integer ? 'I' : 'f');
    for (size_t i = 0; i < v.count; i++) numbers[i] = (double)((const float *)v.values)[i] + v.remainders[i];
    return tuple_of_numbers(numbers, v.count, 'd');
}

static PyObject *field_array(call *c) {
    bl_field_value v;
    const kind *k = take_field(c, &v) ? take_class(c, 2) : NULL;
    if (!k) return NULL;
    if (k->type != (v.integer ? BL_ARRAY_U32 : BL_ARRAY_F32))
        return PyErr_Format(PyExc_TypeError, "\"%s\" is not of that type", v.about.name);
    bl_array *shared = v.source && k->differentiable ? v.source : v.array;
    if (shared) return flat_new(k, bl_array_retain(shared));
    return RUN(c, bl_array_from_memory(&c->out, k->type, v.values, v.count)) ? give_as(c, k) : NULL;
}

/* --- Plugins --- */

static PyObject *describe_field(const bl_field_info *f) {
    PyObject *choices = PyList_New(0);
    for (size_t i = 0; choices && f->choices && f->choices[i]; i++)
        if (!append_new(choices, PyUnicode_FromString(f->choices[i]))) Py_CLEAR(choices);
    return Py_BuildValue("szzsdddNzNNN", f->name, f->doc, f->property, f->type, f->initial, (double)f->low,
                         (double)f->high, choices, f->refusal, PyBool_FromLong(f->parameter),
                         PyBool_FromLong(f->required), PyBool_FromLong(f->optional));
}

static PyObject *describe_plugin(const bl_plugin_info *about, size_t index) {
    PyObject *fields = PyList_New(0);
    bl_field_info field;
    for (size_t i = 0; fields && bl_plugin_field(&field, index, i); i++)
        if (!append_new(fields, describe_field(&field))) Py_CLEAR(fields);
    return Py_BuildValue("sszzN", about->kind, about->name, about->doc, about->also, fields);
}

static PyObject *plugins(call *c) {
    (void)c;
    PyObject *found = PyList_New(0);
    bl_plugin_info about;
    for (size_t i = 0; found && bl_plugin_about(&about, i); i++)
        if (!append_new(found, describe_plugin(&about, i))) Py_CLEAR(found);
    return found;
}

static const function functions[] = {
    {"object_about", 1, 1, object_about},
    {"object_set_name", 2, 2, object_set_name},
    {"object_set_traits", 2, 2, object_set_traits},
    {"object_child", 2, 2, object_child},
    {"object_with_id", 2, 2, object_with_id},
    {"object_members", 1, 1, object_members},
    {"object_entries", 1, 1, object_entries},
    {"object_foreigners", 1, 1, object_foreigners},
    {"scene_objects", 2, 2, scene_objects},
    {"field_about", 2, 2, field_about},
    {"field_stamp", 2, 2, field_stamp},
    {"field_numbers", 2, 2, field_numbers},
    {"field_array", 3, 3, field_array},
    {"plugins", 0, 0, plugins},
    {0},
};
PART(functions, NULL)
