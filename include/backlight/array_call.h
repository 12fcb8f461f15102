/* The renderer's functions and the methods of its objects, as lazy and differentiable operations on arrays;
 * and the reverse, objects whose methods are written with arrays. */
#ifndef BACKLIGHT_ARRAY_CALL_H
#define BACKLIGHT_ARRAY_CALL_H

#include "array.h"
#include "scene.h"

typedef struct bl_object bl_object;

/* Lists of kinds are words between spaces, such as "shape emitter". Any member but the name may be zero. */
typedef struct bl_call_request {
    const char *name;      /* such as "bsdf.eval" or "warp.square_to_uniform_sphere" */
    bl_object *self;       /* the object that its first parameter stands for */
    bl_scene *scene;       /* what the function's rays and light samples meet */
    const char *parts;     /* the kinds of the scene's objects that it uses. NULL: all */
    const char *published; /* the kinds whose ids are among the arguments */
    bl_array *const *args; /* one for each scalar. They are converted to the function's types */
    size_t arg_count;
    bl_array *mask;  /* where it is off the results are zero */
    bool in_picture; /* refuse the gradients that a picture refuses */
    /* As in bl_load_options, and of the colours that the objects were loaded for. A colour is always four
     * numbers, of which one counts in a mono variant and three in an RGB one. */
    const char *variant;
    bool wavelengths; /* four of them, in nm, come before the arguments. Spectral colours need them */
} bl_call_request;

enum { BL_MAX_CALL_RESULTS = 128 };

/* The results are bools, floats and u32. They depend on the objects as they are now, whatever happens to
 * those later, and carry the gradients of their attached parameters. It may be called in a trace. */
BL_API bl_status bl_array_call(bl_array *out[BL_MAX_CALL_RESULTS], size_t *count,
                               const bl_call_request *call);

/* The object's id, which from now on calls with its kind among `published` know. 0 is no object. */
BL_API uint32_t bl_object_publish(bl_object *object);

/* A render goes between these, on one thread. Its calls then leave out the objects that only earlier renders
 * have published, so other scenes add nothing to its kernels. The first publishes the scene's own, unless
 * that is NULL, and the second takes what the first gave. */
BL_API uint64_t bl_focus_begin(const bl_scene *scene);
BL_API void bl_focus_end(uint64_t outer);

/* Visits the published objects of a kind, until `visit` fails. */
typedef bl_status bl_object_visitor(void *user, bl_object *object);
BL_API bl_status bl_visit_published(const char *kind, bl_object_visitor *visit, void *user);

/* For each id of a published object of that kind: with `what` "flags" its flags, and otherwise the id of the
 * object of the kind `what` that belongs to it, such as a shape's "bsdf" or an emitter's "shape". */
BL_API bl_status bl_array_of_objects(bl_array **out, bl_array *ids, const char *kind, const char *what);

/* --- Objects whose methods are traced ---
 *
 * Each render or call that meets one asks it for its methods, which then join the built-in ones in the same
 * kernels. The arrays that they use from outside are its parameters, and get gradients. */

typedef struct bl_tracer bl_tracer;

typedef struct bl_foreign {
    /* For each method that the object has: begins, takes its arguments in order, computes, and ends. */
    bl_status (*trace)(void *user, bl_tracer *tracer);
    void (*release)(void *user); /* may be NULL */
    void *user;
    const char *variant; /* as in bl_load_options. It is read only while the object is made */
} bl_foreign;

BL_API bl_status bl_tracer_begin(bl_tracer *tracer, const char *method);
BL_API bl_status bl_tracer_argument(bl_array **out, bl_tracer *tracer, bl_array_type type);
/* In a spectral variant, four calls in a row give the wavelengths. They are no arguments of the interface. */
BL_API bl_status bl_tracer_wavelength(bl_array **out, bl_tracer *tracer);
BL_API bl_status bl_tracer_end(bl_tracer *tracer, bl_array *const *results, size_t count);

#endif
