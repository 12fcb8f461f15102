#pragma once

#include "render/bake/baker.h"

/* Sets the fact `moves`, or refuses the inputs that would. It throws. */
void bl_check_motion(bl_baker *k);
