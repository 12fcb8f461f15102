#pragma once

#include "render/bake/baker.h"

/* Warns once if the silhouette of a mesh that moves is finer than rays in single precision can tell. */
void bl_warn_of_rounding(const bl_baker *k);
