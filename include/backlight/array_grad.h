/* Gradients of arrays.
 *
 *     bl_grad_enable(&x);
 *     bl_array_apply(&y, BL_ARRAY_SIN, &x);
 *     bl_grad_set(y, one);
 *     bl_grad_enqueue(BL_GRAD_BACKWARD, y);
 *     bl_grad_traverse(BL_GRAD_BACKWARD, BL_GRAD_CLEAR_ALL);
 *     bl_grad_get(&slope, x);                                                 // cos x, still pending
 *
 * An array of floats is attached if it has a node on the tape, and so is what is computed from it. A node
 * holds a gradient, and edges from the nodes it was computed from. Threads may differentiate at once; the
 * queue and the scopes belong to a thread. */
#ifndef BACKLIGHT_ARRAY_GRAD_H
#define BACKLIGHT_ARRAY_GRAD_H

#include "array.h"

/* Attaches an array of floats. Leaves other arrays alone, and all while everything is suspended. */
BL_API bl_status bl_grad_enable(bl_array **array);

/* Whether the array is attached and not suspended. */
BL_API bool bl_grad_enabled(const bl_array *array);

/* Names the node, suspended or not. 0 if there is none. */
BL_API uint64_t bl_grad_id(const bl_array *array);

/* The value without its node. Use it even on an array that is not attached: in a loop it may become so. */
BL_API bl_status bl_grad_detach(bl_array **out, bl_array *array);

/* The array itself, or if it is suspended, its value alone: what a front end's copy of a variable holds. */
BL_API bl_status bl_grad_share(bl_array **out, bl_array *array);

/* The value of one array with the derivative of another. */
BL_API bl_status bl_grad_replace(bl_array **out, bl_array *value, bl_array *derivative);

/* The gradient, of the array's type and size: zeros if there is none. It is not attached. */
BL_API bl_status bl_grad_get(bl_array **out, bl_array *array);

/* Whether a gradient has been stored, even one of zeros. */
BL_API bool bl_grad_present(const bl_array *array);

/* These do nothing unless bl_grad_enabled. A gradient of size 1 is repeated, and one given to an array of
 * size 1 is summed. */
BL_API bl_status bl_grad_set(bl_array *array, bl_array *gradient);
BL_API bl_status bl_grad_add(bl_array *array, bl_array *gradient);
BL_API void bl_grad_clear(bl_array *array);

/* --- Traversal --- */

typedef enum bl_grad_mode { BL_GRAD_FORWARD = 1, BL_GRAD_BACKWARD = 2 } bl_grad_mode;

enum {
    BL_GRAD_CLEAR_EDGES = 1 << 0,    /* forget the edges where the traversal started */
    BL_GRAD_CLEAR_INPUT = 1 << 1,    /* clear the gradients where the traversal started */
    BL_GRAD_CLEAR_INTERIOR = 1 << 2, /* and those that it passed through */
    BL_GRAD_CLEAR_ALL = 7,
};

/* Queues the edges that can be reached from the array in that direction. */
BL_API bl_status bl_grad_enqueue(bl_grad_mode direction, bl_array *array);

/* Sends gradients along the queued edges, and empties the queue. Going backward fails with BL_INVALID, and
 * changes no gradient, if it needs edges that an earlier traversal forgot.
 *
 * Inside a loop or a branch that is being traced, going backward adds to the gradients of the arrays outside
 * it, and carries on from them when it ends. */
BL_API bl_status bl_grad_traverse(bl_grad_mode mode, uint32_t flags);

/* --- Scopes --- */

typedef enum bl_grad_scope {
    BL_GRAD_SUSPEND, /* these arrays, or with none all, count as not attached */
    BL_GRAD_RESUME,  /* the reverse */
    BL_GRAD_ISOLATE, /* going backward stops at older nodes, and carries on when the scope ends */
} bl_grad_scope;

/* With `arrays` NULL a scope covers all arrays; a list that is empty covers none. */
BL_API bl_status bl_grad_enter(bl_grad_scope scope, bl_array *const *arrays, size_t count);

/* Ends the innermost scope, even if it fails. Unless `finish`, what an isolation held back is dropped. */
BL_API bl_status bl_grad_leave(bool finish);

/* --- Operations with derivatives of the caller's own --- */

typedef struct bl_grad_custom {
    /* Forward, it reads the gradients of `inputs` and adds to those of `outputs`; backward, the reverse. The
     * arrays stand for the nodes, and their values are not kept: an input that takes no part is NULL. No lock
     * is held, so it may build arrays and traverse. It sees the suspensions that held when the operation was
     * made. */
    bl_status (*run)(void *user, bl_grad_mode mode, bl_array *const *inputs, bl_array *const *outputs);
    void (*release)(void *user); /* may be NULL. Called once, from any thread, even on failure. */
    void *user;
} bl_grad_custom;

/* If an input is attached, gives each output of floats a new node that depends on all inputs. Entries of
 * either list may be NULL. `user` must not hold the outputs, or it would never be released. */
BL_API bl_status bl_grad_attach_custom(bl_array **outputs, size_t output_count, bl_array *const *inputs,
                                       size_t input_count, const bl_grad_custom *custom);

#endif
