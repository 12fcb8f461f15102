#include "plugins/interfaces/medium.h"
#include "render/entries/entry.h"

typedef struct coefficients {
    bl_spectrum scattering, null, extinction;
} coefficients;

BL_ENTRY(coefficients, coefficients, uint32_t id, bl_speck at) {
    bl_medium medium = bl_medium_of(id);
    bl_spectrum extinction = bl_medium_extinction(medium, at);
    return (coefficients){bl_medium_scattering(medium, at), bl_medium_majorant(medium, at) - extinction,
                          extinction};
}

BL_ENTRY(bl_spectrum, majorant, uint32_t id, bl_speck at) { return bl_medium_majorant(bl_medium_of(id), at); }

typedef struct meeting {
    bool found;
    bl_stretch stretch;
} meeting;

/* As in Mitsuba, a medium without bounds starts at the ray's origin. */
BL_ENTRY(meeting, stretch, uint32_t id, bl_ray ray) {
    bl_stretch s = bl_medium_stretch(bl_medium_of(id), ray);
    return (meeting){s.near <= s.far, {s.near > -INFINITY ? s.near : 0, s.far}};
}

typedef struct flight {
    float start, distance;
    bool collides;
} flight;

/* With no extinction it ends where it starts, and without a collision. */
BL_ENTRY(flight, flight, bl_stretch within, float limit, bl_spectrum majorant, float u, uint32_t channel) {
    float start = bl_max(within.near, 0), rate = bl_channel(majorant, bl_channel_count() == 3 ? channel : 0);
    float distance = start + (rate > 0 ? -logf(1 - u) / rate : 0);
    return (flight){start, distance, (rate > 0) & (distance <= bl_min(within.far, limit))};
}

typedef struct passage {
    bl_spectrum transmittance, pdf;
} passage;

BL_ENTRY(passage, transmittance, float start, float collision, float surface, bl_spectrum majorant) {
    float length = bl_min(bl_min(collision, surface) - start, 0x1p100f); /* so that 0 times it is 0 */
    bl_spectrum left = bl_spectrum_exp(majorant * -length);
    return (passage){left, surface < collision ? left : left * majorant};
}
