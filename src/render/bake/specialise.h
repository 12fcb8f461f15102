/* Makes the renderer's kernels particular to the structure of one scene. Everything here throws. */
#pragma once

#include "ir/build.h"
#include "render/bake/classes.h"
#include "render/tables.h"

/* Set the first two fields, and clear it after use. */
typedef struct bl_specialiser {
    const bl_classes *classes;
    bl_facts facts;
    bl_module module; /* of what is made */
    BL_LIST(struct bl_source *) sources;
    BL_LIST(bl_value) looked_up; /* the keys that came from ids, and so may be none */
    bl_values wavelengths;       /* of the function being built: none, or one for each channel */
    uint32_t depth;
    uint32_t active_reads; /* how often it has found memory that needs a gradient */
    bool among_members;    /* within a method of an object that finds its members */
} bl_specialiser;

void bl_specialiser_clear(bl_specialiser *s);

/* Embedded IR, parsed once. */
const bl_module *bl_specialiser_source(bl_specialiser *s, const char *ir);
/* NULL unless `ir`, which may be NULL, defines it. */
const bl_func *bl_specialiser_find(bl_specialiser *s, const char *ir, const char *name);

/* An optimised copy of the function of that name in kernels/, with every call through an interface resolved
 * and inlined. Only the calls that the driver answers are left. */
bl_func *bl_specialise(bl_specialiser *s, const char *kernel);

/* The same for any function, in `module`. With `of_given` its first parameter is fixed at BL_GIVEN. With
 * `lit` it takes the wavelengths before its other parameters. */
bl_func *bl_specialise_function(bl_specialiser *s, bl_module *module, const char *name,
                                const bl_func *general, bool of_given, bool lit);

/* --- Between specialise.c and dispatch.c --- */

bl_values bl_expand(bl_specialiser *s, bl_builder *b, const bl_func *callee, bl_values args);

/* These say whether the name is theirs: "kind.method", and "kind" for bl_<kind>_of. "active.kind.method"
 * gives zeros, and then an i32: whether anything that the method reads needs a gradient. */
bool bl_call_interface(bl_values *results, bl_specialiser *s, bl_builder *b, const char *name,
                       bl_signature signature, bl_values args);
bl_values bl_find_reference(bl_specialiser *s, bl_builder *b, const char *kind, bl_value id);

/* A pointer to the array of a record's two words. */
bl_values bl_find_array(bl_specialiser *s, bl_builder *b, bl_value handle, bl_value form);

/* What follows "prefix." in the name, or NULL. */
const char *bl_after(const char *name, const char *prefix);
