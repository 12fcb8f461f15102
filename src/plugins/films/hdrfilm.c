/* A picture in colours. */
#include "plugins/films/film.h"

#define FIELDS(X) \
    BL_FILM_FIELDS(X) \
    X(BL_PARSED, uint32_t, pixel_format, 0, \
      "Each set of colours, without alpha and then with it. Mono has only the last two", \
      .choices = BL_NAMES("rgb", "rgba", "xyz", "xyza", "luminance", "luminance_alpha")) \
    X(BL_PARSED, uint32_t, file_format, 0, "Of Python's film.write. The command goes by its output's name", \
      .choices = BL_NAMES("openexr", "exr", "rgbe", "pfm"))
BL_RECORD(hdrfilm, FIELDS);

static void configure(bl_object *object, bl_reading *r) {
    enum { LUMINANCE = 4 };
    hdrfilm *m = object->record;
    bl_film_configure(object, r);
    if (object->variant.colour == BL_MONO && m->pixel_format < LUMINANCE) m->pixel_format = LUMINANCE;
}

BL_HOST_PLUGIN(film, hdrfilm, .doc = "A picture of floats", .also = BL_FILM_PROPERTIES,
               .configure = configure, .update = bl_film_update, .save = bl_film_save);
