/* A picture with a channel for each spectral response: the integral of that times the radiance. */
#include "plugins/films/film.h"
#include "plugins/response.h"

#define FIELDS(X) BL_FILM_FIELDS(X) X(BL_HOST, uint32_t, bands, 0, "How many responses it has")
BL_RECORD(specfilm, FIELDS);

static void configure(bl_object *object, bl_reading *r) {
    specfilm *m = object->record;
    bl_film_configure(object, r);
    m->bands = bl_ask_bands(object, r);
    if (!m->bands) bl_throw_at(BL_INVALID, object->place, "\"specfilm\" needs at least one spectrum");
}

BL_HOST_PLUGIN(film, specfilm, .doc = "A channel for each of its spectra, in spectral variants",
               .also = "Spectra, whose names are those of the channels; " BL_FILM_PROPERTIES,
               .configure = configure, .update = bl_film_update, .save = bl_film_save);
