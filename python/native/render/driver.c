/* The calls of array_render.h. */
#include "handles.h"
#include "sharing.h"

#include <backlight/array_render.h>

/* A pair of a seed and a count. False for None. */
static bool take_samples(call *c, size_t i, uint64_t *seed, uint32_t *count) {
    unsigned long long wide = 0;
    if (c->failed || take_object(c, i) == Py_None) return false;
    require(c, parse_tuple(take_object(c, i), "KI", &wide, count));
    *seed = wide;
    return true;
}

static PyObject *render(call *c) {
    const kind *k = take_class(c, 0);
    bl_scene *scene = take_scene(c, 1);
    bl_array_render_options options = {.sensor = take_handle(c, 2)};
    options.integrator = take_handle(c, 3);
    options.blank = !take_samples(c, 4, &options.seed, &options.samples);
    options.attached = take_samples(c, 5, &options.grad_seed, &options.grad_samples);
    options.share = take_share(c, 6);
    if (c->failed) return NULL;
    options.device = k->device;
    bl_array_picture picture;
    if (!RUN(c, bl_array_render(&picture, scene, &options))) return NULL;
    if (bl_array_type_of(picture.pixels) != k->type) {
        bl_array_release(picture.pixels), bl_array_release(picture.film);
        return PyErr_Format(PyExc_RuntimeError, "the scene was loaded under a variant of another precision");
    }
    PyObject *pixels = flat_new(k, picture.pixels);
    PyObject *film = picture.film ? flat_new(k, picture.film) : Py_NewRef(Py_None);
    return Py_BuildValue("NNII", pixels, film, picture.height, picture.width);
}

static PyObject *aovs(call *c) {
    const bl_object *integrator = take_handle(c, 0);
    PyObject *found = c->failed ? NULL : PyList_New(0);
    bl_aov_info aov;
    for (size_t i = 0; found && bl_integrator_aov(&aov, integrator, i); i++)
        if (!append_new(found, Py_BuildValue("sII", aov.name, aov.member, aov.value))) Py_CLEAR(found);
    return found;
}

static PyObject *round_samples(call *c) {
    const bl_object *sampler = take_handle(c, 0);
    size_t count = take_below(c, 1, (size_t)INT32_MAX + 1);
    return c->failed ? NULL : PyLong_FromUnsignedLong(bl_sampler_round(sampler, (uint32_t)count));
}

typedef struct survey {
    const kind *kind;
    PyObject *sources; /* NULL after a failure */
    uint64_t stamps;
} survey;

static bl_status note_param(void *user, const bl_entry *entry) {
    survey *s = user;
    if (!entry->field) return bl_object_params(entry->object, note_param, s);
    bl_field_value value;
    bl_status status = bl_object_read(&value, entry->object, entry->field);
    if (status != BL_OK) return status;
    s->stamps += value.stamp;
    if (value.source && s->sources &&
        !append_new(s->sources, flat_new(s->kind, bl_array_retain(value.source))))
        Py_CLEAR(s->sources);
    return BL_OK;
}

static PyObject *survey_params(call *c) {
    survey s = {.kind = take_class(c, 0)};
    const bl_scene *scene = as_scene(c->args[1]);
    bl_object *object = scene ? NULL : take_handle(c, 1);
    if (c->failed || !(s.sources = PyList_New(0))) return NULL;
    if (RUN(c, scene ? bl_scene_entries(scene, note_param, &s) : bl_object_params(object, note_param, &s)))
        return Py_BuildValue("NK", s.sources, (unsigned long long)s.stamps);
    Py_XDECREF(s.sources);
    return NULL;
}

static const function functions[] = {{"render", 6, 7, render},
                                     {"integrator_aovs", 1, 1, aovs},
                                     {"round_samples", 2, 2, round_samples},
                                     {"survey_params", 2, 2, survey_params},
                                     {0}};
PART(functions, NULL)
