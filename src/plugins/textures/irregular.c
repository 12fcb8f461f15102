/* A spectrum at any wavelengths. */
#include "plugins/textures/sampled.h"

BL_PLUGIN(texture, irregular, .doc = "A spectrum of `values` at rising `wavelengths`",
          .configure = bl_configure_irregular, .update = bl_update_sampled);
