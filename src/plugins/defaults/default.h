/* The methods of plugins that lack their own, in terms of their others. The file is named after the kind, and
 * each method takes the object's reference first. */
#pragma once

#include "plugins/interfaces.h"

#define BL_DEFAULT(result, kind, name, ...) \
    result bl_default_##name(__VA_ARGS__) BL_NAMED("default." #kind "." #name); \
    result bl_default_##name(__VA_ARGS__)
