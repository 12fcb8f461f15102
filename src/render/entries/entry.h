/* What arrays can call (<backlight/array_call.h>). BL_ENTRY(float, eval, ...) in bsdf.c is "bsdf.eval".
 * Parameters and results go by value, and are flattened to scalars in the order of declaration. An object
 * crosses as its id. Masks are the caller's business. */
#pragma once

#include "plugins/interfaces.h"

#define BL_ENTRY(result, name, ...) \
    result bl_entry_##name(__VA_ARGS__) BL_NAMED("entry." #name); \
    result bl_entry_##name(__VA_ARGS__)
