/* An array function reads a fixed list of arrays, and cannot choose among them by a handle. So what the
 * objects of one class hold in one field is a pool, in which a record has an offset. The pool of a class with
 * one object is that object's own array. Values that need gradients are pooled too, which puts them on the
 * tape. */
#pragma once

#include "render/bake/bake.h"

/* The array for a handle of a bake for arrays. It is attached as its parameters are, and NULL if empty. */
bl_status bl_baked_array(bl_array **out, const bl_baked *baked, uint32_t handle);
