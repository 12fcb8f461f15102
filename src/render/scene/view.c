/* What a render needs to know of a sensor and its attachments. */
#include "render/scene/scene.h"

#include "plugins/response.h"

#include <string.h>

static uint32_t word_of(const bl_object *object, const char *field) {
    return *(const uint32_t *)bl_object_words(object, field);
}

bl_view bl_view_of(bl_object *sensor) {
    const bl_object *film = sensor->attached[BL_KIND_film], *sampler = sensor->attached[BL_KIND_sampler];
    bl_view view = {.sensor = sensor, .filter = film->attached[BL_KIND_filter]};
    view.filter_radius = *(const float *)bl_object_words(view.filter, "radius");
    memcpy(view.size, bl_object_words(film, "size"), sizeof view.size);
    memcpy(view.crop_size, bl_object_words(film, "crop_size"), sizeof view.crop_size);
    memcpy(view.crop_offset, bl_object_words(film, "crop_offset"), sizeof view.crop_offset);
    view.sample_border = word_of(film, "sample_border");
    uint32_t format = bl_band_count(film) ? 0 : word_of(film, "pixel_format");
    view.colours = format / 2;
    view.alpha = format % 2;
    view.half = word_of(film, "component_format") == 0;
    view.samples = word_of(sampler, "sample_count");
    view.seed = word_of(sampler, "seed");
    return view;
}
