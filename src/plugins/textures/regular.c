/* A spectrum at even steps of wavelength. */
#include "plugins/textures/sampled.h"

BL_PLUGIN(
    texture, regular, .doc = "A spectrum at even steps",
    .also = "`values`, a string of numbers from `wavelength_min` to `wavelength_max`; or a spectrum `value`",
    .configure = bl_configure_regular, .update = bl_update_sampled, .save = bl_save_sampled);
