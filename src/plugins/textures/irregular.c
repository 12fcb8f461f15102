/* A spectrum at any wavelengths. */
#include "plugins/textures/sampled.h"

BL_PLUGIN(texture, irregular, .doc = "A spectrum at any wavelengths",
          .also = "`wavelengths` and `values`, two strings of numbers; or a spectrum `value`",
          .configure = bl_configure_irregular, .update = bl_update_sampled, .save = bl_save_sampled);
