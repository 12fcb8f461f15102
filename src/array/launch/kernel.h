/* Inside a kernel that was given as text. */
#pragma once

#include "array/graph/kernel.h"
#include "array/graph/routine.h"
#include "ir/copy.h"

#include <backlight/kernel.h>

enum { BL_COORDINATES = 4 };

/* Arguments take the handles from 1, and resources those from here. */
enum { BL_FIRST_RESOURCE = 1024 };

struct bl_ir_kernel {
    bl_routine *routine;
    bool serial;
    bool meets, rereads; /* neighbouring threads store to one place; and that memory is also loaded */
};

void bl_builtins_forget(void);
void bl_helpers_forget(void);
const bl_func *bl_builtin_named(const char *name); /* or NULL. Throws */
bool bl_is_same_signature(bl_signature a, bl_signature b);

/* An optimised copy of a function of the text, whose calls are inlined but for those with a rule. Throws. */
bl_func *bl_link_function(bl_module *module, const char *name, const bl_func *source, uint32_t depth);

/* --- rules.c --- */

/* Links a call if it is of a derivative, or of a function that has its own. Throws. */
bool bl_link_derivative(bl_copier *c, const bl_inst *call, bl_values args, uint32_t depth);

/* The linked function itself if it calls nothing, or else a copy that does not. */
const bl_func *bl_without_rules(bl_module *module, const bl_func *func);

/* --- wrap.c --- */

typedef struct bl_memory_form {
    uint8_t flags;  /* as `buffer` takes them */
    bool discarded; /* writes to it are left out */
    bool faults;    /* it is empty, and is counted in only to report a fault */
} bl_memory_form;

/* How a routine becomes the function that the threads run. */
typedef struct bl_wrapping {
    const bl_routine *routine;
    const bl_memory_form *forms; /* for each parameter */
    bool by_rows;
} bl_wrapping;

/* Its parameters are the element, three numbers, and the routine's that are numbers. By rows, the first four
 * are the coordinates; otherwise the three are the first extents. Throws. */
bl_func *bl_wrap_routine(bl_module *module, const bl_wrapping *wrapping);
