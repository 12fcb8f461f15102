/* A spectrum at even steps of wavelength. */
#include "plugins/textures/sampled.h"

BL_PLUGIN(texture, regular,
          .doc = "A spectrum of `values`, evenly spaced from `wavelength_min` to `wavelength_max`",
          .configure = bl_configure_regular, .update = bl_update_sampled);
