/* Objects and scenes as Python holds them. Each `_native.Handle` has one reference to one of the two. */
#pragma once

#include "../native.h"

#include <backlight/scene.h>

/* The name of the capsule in which a foreign object's `_trace` gets its bl_tracer. */
#define TRACER_CAPSULE "backlight.tracer"

/* Borrowed, for as long as the handle lives. */
bl_object *object_of(PyObject *handle);
bl_object *take_handle(call *c, size_t i);
bl_scene *take_scene(call *c, size_t i);

/* The scene of a handle that has one, or else NULL with no exception. */
bl_scene *as_scene(PyObject *handle);

/* These take over the reference, even on failure. NULL gives None. */
PyObject *give_handle(bl_object *object);
PyObject *give_scene(bl_scene *scene);

/* A str without NULs, which lasts as long as the argument. None gives NULL. */
const char *take_string(call *c, size_t i);

/* Takes over `item`, which may be NULL after a failure. */
bool append_new(PyObject *list, PyObject *item);

/* A tuple of that many doubles, floats or uint32_t, by their format "d", "f" or "I". */
PyObject *tuple_of_numbers(const void *values, size_t count, char format);
