/* Recipes to and from the tuples that objects.pyi describes. */
#pragma once

#include "handles.h"

/* What the library borrows for the length of a call. Zeroed, it is empty. */
typedef struct loans {
    struct loan *latest;
} loans;

/* Zeroed memory. */
void *loans_memory(loans *l, size_t count, size_t size);
void loans_clear(loans *l);

/* The strings and objects stay those of `tuple`. */
bool recipe_borrow(bl_recipe *out, loans *l, PyObject *tuple);
PyObject *recipe_tuple(const bl_recipe *recipe);
