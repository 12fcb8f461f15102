/* Makes the renderer's kernels particular to the structure of one scene. */
#pragma once

#include "ir/ir.h"
#include "render/bake/classes.h"
#include "render/tables.h"

/* Set the first two fields, and clear it after use. */
typedef struct bl_specialiser {
    const bl_classes *classes;
    bl_facts facts;
    bl_module module; /* of what is made */
    BL_LIST(struct bl_source *) sources;
    uint32_t depth;
} bl_specialiser;

void bl_specialiser_clear(bl_specialiser *s);

/* Embedded IR, parsed once. Throws. */
const bl_module *bl_specialiser_source(bl_specialiser *s, const char *ir);

/* An optimised copy of the kernel of that name, with every call through an interface resolved and inlined.
 * Only the calls that the driver answers are left. Throws. */
bl_func *bl_specialise(bl_specialiser *s, const char *kernel);
