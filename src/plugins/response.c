#include "plugins/response.h"

#include "plugins/links.h"
#include "plugins/reading.h"

extern const bl_plugin bl_texture_bands_plugin;

static bl_object *make_response(bl_reading *r, const bl_property *p) {
    if (r->object->variant.colour != BL_SPECTRAL)
        bl_throw_at(BL_INVALID, p->place, "the spectral response \"%s\" needs a spectral variant", p->name);
    bl_object *texture = bl_factory_make_texture(r->factory, &(bl_field){0}, p);
    if (bl_texture_varies(texture))
        bl_throw_at(BL_INVALID, p->place, "the spectral response \"%s\" must not vary from place to place",
                    p->name);
    return texture;
}

void bl_ask_response(bl_object *sensor, bl_reading *r) {
    const bl_property *p = bl_ask(r, "srf");
    if (!p) return;
    bl_object_attach(sensor, make_response(r, p));
    if (bl_band_count(sensor->attached[BL_KIND_film]))
        bl_throw_at(BL_INVALID, p->place, "a sensor cannot have both an \"srf\" and a \"specfilm\"");
}

static bool is_band(const bl_property *p) {
    return p->kind == BL_PROPERTY_SPECTRUM || (p->kind == BL_PROPERTY_NODE && p->node->tag == BL_TAG_TEXTURE);
}

uint32_t bl_ask_bands(bl_object *film, bl_reading *r) {
    for (uint32_t i = 0; i < r->node->properties.count; i++) {
        const bl_property *p = &r->node->properties.items[i];
        if (is_band(p)) bl_adopt_member(film, make_response(r, bl_ask(r, p->name)), p->name);
    }
    uint32_t count = film->member_count;
    for (uint32_t first = 0; first < count; first += 3) {
        bl_object *group = bl_new_member(film, &bl_texture_bands_plugin, "");
        for (uint32_t k = 0; k < 3 && first + k < count; k++) {
            bl_object_set_child(group, &group->slots[k], film->members[first + k]);
            group->slots[k].refusal = BL_RESPONSE_REFUSAL;
        }
    }
    return count;
}

uint32_t bl_band_count(const bl_object *film) {
    const uint32_t *count = bl_object_words(film, "bands");
    return count ? *count : 0;
}

bl_object *bl_response_of(const bl_object *sensor, uint32_t group) {
    const bl_object *film = sensor->attached[BL_KIND_film];
    uint32_t bands = bl_band_count(film);
    return bands ? film->members[bands + group] : sensor->attached[BL_KIND_texture];
}
