/* Between arrays and the compiler, for the layers above: IR functions called on arrays, and array code
 * recorded as IR. */
#pragma once

#include "array/graph/graph.h"

#include <backlight/array.h>

/* Runs `work` on the arrays' own threads and code cache, as an evaluation runs: one at a time, and with the
 * front end's lock let go. It may make arrays but not evaluate any, and should ask bl_array_interrupted. */
bl_status bl_array_with_context(bl_status (*work)(void *user, bl_context *context), void *user);
bool bl_array_interrupted(void);

/* Adds a launch of the caller's own kernel to the history. `key` determines its code. */
void bl_array_note_launch(bl_device device, bl_span key, size_t lanes, bool cache_hit, double seconds);

/* Runs `work` as if no loop or branch were open. */
bl_status bl_array_outside_traces(bl_status (*work)(void *user), void *user);

/* --- Calling --- */

/* A scalar function whose parameters are numbers, and whose memory is read-only buffers of constant handles.
 * Its i8 parameters and results are bools, as in C's structs. */
typedef struct bl_function bl_function;

/* Adds the function to the module, or throws. */
typedef const bl_func *bl_function_builder(bl_module *module, void *user);

/* The function that `key` determines: a recent one, or else what `build` makes. */
bl_status bl_function_find(bl_function **out, bl_span key, bl_function_builder *build, void *user);
void bl_function_release(bl_function *function);
void bl_functions_forget(void);

uint32_t bl_function_result_count(const bl_function *function);
bool bl_function_reads(const bl_function *function, uint32_t handle);

typedef struct bl_function_inputs {
    bl_array *const *args; /* converted to the parameters' types */
    size_t arg_count;
    bl_array *const *tables; /* by handle; NULL is empty */
    size_t table_count;
    bl_array *mask; /* may be NULL. Where it is off, the results are zero */
} bl_function_inputs;

/* Lazy and differentiable. Integer results are unsigned. */
bl_status bl_function_call(bl_array **out, const bl_function *function, const bl_function_inputs *inputs);

/* --- Calling a function of kernel C, as bl_c_file_call describes --- */

/* Its pointers become whole arrays, and what it calls is inlined. */
bl_status bl_routine_of_c(bl_routine **out, const bl_func *func);
bl_status bl_routine_call_c(bl_array **out, bl_routine *routine, bl_array **args, size_t count);

/* --- Recording --- */

/* Where a parameter of a recorded routine comes from. */
typedef struct bl_recorded_input {
    bl_array *capture; /* an array from outside, as it is attached; or NULL */
    uint32_t argument;
} bl_recorded_input;

/* It owns all that it points to. */
typedef struct bl_recording {
    struct bl_flow *flow;
    bl_array **arguments;
    size_t argument_count, argument_capacity;
    bl_routine *routine; /* these two once it has ended */
    bl_recorded_input *inputs;
} bl_recording;

/* Begin it outside all traces, and clear it whatever happens. The code in between must not scatter. */
bl_status bl_recording_begin(bl_recording *recording);
bl_status bl_recording_argument(bl_array **out, bl_recording *recording, bl_array_type type);
bl_status bl_recording_end(bl_recording *recording, bl_array *const *results, size_t count);
void bl_recording_clear(bl_recording *recording);

/* Whether the array is one literal number, without a gradient; and the IR's view of its elements. */
bool bl_array_is_constant(const bl_array *array, uint64_t *bits);
bl_type bl_array_ir_type(const bl_array *array);
