/* Spectral responses: a sensor's `srf`, and the bands of a `specfilm`. These throw. */
#pragma once

#include "plugins/host.h"

#define BL_RESPONSE_REFUSAL "a spectral response chooses the wavelengths, which a picture holds fixed"

/* Attaches the property "srf", if there is one, as the sensor's texture. */
void bl_ask_response(bl_object *sensor, bl_reading *r);

/* Makes each spectrum that the film is given a member, named by its property. After those come their groups
 * of three, each the texture that a pass over the film is given. Returns the number of bands. */
uint32_t bl_ask_bands(bl_object *film, bl_reading *r);

/* 0 for a film of colours. */
uint32_t bl_band_count(const bl_object *film);
/* For that pass. It may be NULL. */
bl_object *bl_response_of(const bl_object *sensor, uint32_t group);
