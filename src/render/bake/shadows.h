#pragma once

#include "render/bake/baker.h"

/* Lists the lamps, if the integrator follows moving shadows, and refuses or warns of the shadows that it
 * cannot follow. It throws. */
void bl_plan_shadows(bl_baker *k);
