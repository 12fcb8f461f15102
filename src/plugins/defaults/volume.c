#include "plugins/defaults/default.h"
#include "plugins/interfaces/medium.h"

BL_DEFAULT(float, volume, ceiling, bl_volume self) {
    return bl_spectrum_largest(bl_spectrum_abs(bl_volume_eval(self, 0)));
}
