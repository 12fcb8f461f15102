/* A medium whose extinction is the same everywhere, so that its transmittance has a closed form. Its albedo
 * may vary. */
#include "plugins/media/medium.h"
#include "plugins/media/tracker.h"

#define FIELDS(X) BL_MEDIUM_FIELDS(X)
BL_RECORD(homogeneous, FIELDS);
BL_MEDIUM_METHODS(homogeneous)

#define FARTHEST 0x1p100f /* for ∞, whose product with 0 is NaN */

BL_METHOD(bl_spectrum, majorant, homogeneous m, bl_speck at) { return extinction(&m, at); }

BL_METHOD(bl_stretch, stretch, homogeneous m, bl_ray ray) {
    (void)m, (void)ray;
    return (bl_stretch){-INFINITY, INFINITY};
}

BL_METHOD(uint32_t, probes, homogeneous m, float length) {
    (void)m, (void)length;
    return 1;
}

static float pick_channel(bl_spectrum s, bl_spectrum chances, float u) {
    float picked = bl_channel(s, 0);
    for (uint32_t k = 1; k < BL_MAX_CHANNELS; k++) {
        u -= bl_channel(chances, k - 1);
        if (k < bl_channel_count() && (u >= 0) & (bl_channel(chances, k) > 0)) picked = bl_channel(s, k);
    }
    return picked;
}

/* The distance follows one channel's transmittance, or with the chance `spare` a density that falls as
 * 1 / (reach + t)², which is nearly even along a short ray and still covers an endless one. The weight has
 * the density of the whole mixture. */
BL_METHOD(bl_flight, track, homogeneous m, bl_ray ray, bl_flight_plan how) {
    bl_spectrum sigma = extinction(&m, (bl_speck){.p = ray.origin, .wi = -ray.direction});
    bl_spectrum size = bl_spectrum_abs(sigma);
    float length = bl_min(how.within.far, FARTHEST), reach = 2 * bl_scene_bounds().radius + 0x1p-60f;
    float spare = how.caution * bl_spectrum_largest(bl_spectrum_exp(size * -bl_min(length, reach)));
    float covered = length / (length + reach), v = how.u / spare * covered;
    float rate = pick_channel(size, how.chances, bl_hashed_number(how.seed, 0));
    float t = how.u < spare ? reach * v / (1 - v) : -logf((1 - how.u) / (1 - spare)) / rate;
    bool hit = how.collides & (t < length);
    t = hit ? t : length;
    bl_spectrum transmittance = bl_spectrum_exp(sigma * -t);
    if (!how.collides) return (bl_flight){how.within.far, 0, transmittance, how.chances};

    bl_spectrum reached = bl_spectrum_exp(size * -t) * (1 - spare);
    float even = how.caution > 0 ? spare * reach / (bl_square(reach + t) * covered) : 0;
    bl_spectrum density = how.chances * (hit ? reached * size + even : reached);
    float sum = bl_max(bl_spectrum_sum(density), 0x1p-120f);
    rate = bl_max(bl_spectrum_sum(how.chances * size), even);
    return (bl_flight){hit ? t : how.within.far, hit ? rate : 0, transmittance * ((hit ? rate : 1) / sum),
                       bl_as_chances(density)};
}

static void configure(bl_object *object, bl_reading *r) {
    bl_medium_configure(object, r);
    object->flags |= BL_MEDIUM_HOMOGENEOUS;
}

/* Whether it is, or holds, a grid whose voxels differ. */
static bool varies(const bl_object *object) {
    const bl_slot *grid = bl_voxels_of(object);
    for (size_t i = grid ? grid->shape[3] : 0; grid && i < grid->count; i++)
        if (((const float *)grid->data)[i] != ((const float *)grid->data)[i - grid->shape[3]]) return true;
    for (uint32_t f = 0; f < object->plugin->field_count; f++)
        if (object->slots[f].child && varies(object->slots[f].child)) return true;
    return false;
}

static void update(bl_object *object, const bl_slot *edited) {
    (void)edited;
    bl_medium_check(object);
    const bl_object *phase = BL_SLOT(object, phase_function)->child;
    if (varies(BL_SLOT(object, sigma_t)->child) || (phase->flags & BL_PHASE_MICROFLAKE && varies(phase)))
        bl_throw(BL_INVALID, "the extinction of a \"homogeneous\" medium cannot vary; use \"heterogeneous\"");
}

BL_PLUGIN(medium, homogeneous, .doc = "A medium of even density, without bounds of its own",
          .also = BL_MEDIUM_ALSO, .configure = configure, .update = update);
