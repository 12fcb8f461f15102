#include "plugins/interfaces/medium.h"
#include "plugins/defaults/default.h"

BL_DEFAULT(bool, medium, samples_lights, bl_medium self) {
    (void)self;
    return true;
}
