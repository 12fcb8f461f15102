#include "plugins/films/film.h"

BL_RECORD_TYPE(film, BL_FILM_FIELDS);

static bl_uint2 ask_pair(bl_reading *r, const char *x, const char *y, bl_uint2 fallback, int64_t least) {
    return (bl_uint2){(uint32_t)bl_ask_integer(r, x, fallback.x, least, BL_LONGEST_SIDE),
                      (uint32_t)bl_ask_integer(r, y, fallback.y, least, BL_LONGEST_SIDE)};
}

void bl_film_configure(bl_object *object, bl_reading *r) {
    film *m = object->record;
    m->size = ask_pair(r, "width", "height", (bl_uint2){768, 576}, 1);
    m->crop_size = ask_pair(r, "crop_width", "crop_height", m->size, 1);
    m->crop_offset = ask_pair(r, "crop_offset_x", "crop_offset_y", (bl_uint2){0, 0}, 0);
    if (m->component_format > 1)
        bl_throw_at(BL_UNSUPPORTED, bl_place_of(r, "component_format"),
                    "the component_format \"uint32\" is not supported");
    /* Mitsuba 3 has no banner either, and sums here need no compensation. */
    bl_ask_boolean(r, "banner", false);
    bl_ask_boolean(r, "compensate", false);
}

void bl_film_update(bl_object *object, const bl_slot *edited) {
    film *m = object->record;
    if (edited && BL_SLOT(object, size)->changed) {
        if (!BL_SLOT(object, crop_size)->given) m->crop_size = m->size;
        if (!BL_SLOT(object, crop_offset)->given) m->crop_offset = (bl_uint2){0, 0};
    }
    if (m->crop_offset.x + m->crop_size.x > m->size.x || m->crop_offset.y + m->crop_size.y > m->size.y)
        bl_throw(BL_INVALID, "the crop window of %u x %u at (%u, %u) leaves the film of %u x %u",
                 m->crop_size.x, m->crop_size.y, m->crop_offset.x, m->crop_offset.y, m->size.x, m->size.y);
}

static void write_pair(bl_writing *w, const char *x, const char *y, bl_uint2 pair) {
    bl_write_integer(w, x, pair.x);
    bl_write_integer(w, y, pair.y);
}

void bl_film_save(const bl_object *object, bl_writing *w) {
    const film *m = object->record;
    write_pair(w, "width", "height", m->size);
    write_pair(w, "crop_width", "crop_height", m->crop_size);
    write_pair(w, "crop_offset_x", "crop_offset_y", m->crop_offset);
}
