#include "plugins/interfaces/phase.h"
#include "plugins/defaults/default.h"

BL_DEFAULT(float, phase, projected_area, bl_phase self, bl_speck at) {
    (void)self, (void)at;
    return 1;
}
