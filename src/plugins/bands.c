/* Up to three bands of a `specfilm`, which one pass over it sums. No scene can name this texture. It draws
 * wavelengths from each band equally often. */
#include "plugins/plugin.h"
#include "plugins/wavelengths.h"

#define FIELDS(X) \
    X(BL_DERIVED, bl_texture, first, 0, "In place of red") \
    X(BL_DERIVED, bl_texture, second, 0, "Of green, or none") \
    X(BL_DERIVED, bl_texture, third, 0, "Of blue, or none")
BL_RECORD(bands, FIELDS);

static float count_of(const bands *m) { return (float)(1 + BL_HAS(m->second) + BL_HAS(m->third)); }

BL_METHOD(bl_spectrum, eval, bands m, bl_hit hit) {
    (void)m, (void)hit;
    return 1;
}

BL_METHOD(bl_spectrum, wavelengths, bands m, bl_spectrum u) {
    float count = count_of(&m);
    u *= count;
    bl_spectrum nm = bl_texture_wavelengths(m.first, u);
    if (count > 1) nm = u > 1 ? bl_texture_wavelengths(m.second, u - 1) : nm;
    if (count > 2) nm = u > 2 ? bl_texture_wavelengths(m.third, u - 2) : nm;
    return nm;
}

BL_METHOD(bl_spectrum, density, bands m, bl_spectrum nm) {
    return (bl_texture_density(m.first, nm) + bl_texture_density(m.second, nm) +
            bl_texture_density(m.third, nm)) /
           count_of(&m);
}

/* A band ends where its wavelengths do, which a `uniform` one's values do not. */
static bl_spectrum response(bl_texture band) {
    bl_spectrum value = bl_texture_eval(band, (bl_hit){0}) / BL_MAX_CHANNELS;
    return bl_texture_density(band, bl_wavelengths()) > 0 ? value : (bl_spectrum)0;
}

BL_METHOD(bl_bands, bands, bands m) {
    return (bl_bands){{response(m.first), response(m.second), response(m.third)}, true};
}

BL_PLUGIN(texture, bands, .doc = "Three bands of a film");
