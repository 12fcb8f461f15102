/* A medium whose extinction is a volume. As in Mitsuba, it ends at the axis-aligned box round that volume.
 *
 * Rays step through a coarse grid of majorants (Amanatides and Woo 1987), so that one dense voxel slows only
 * those that come near it. The outer cells have no outer walls, as a grid that clamps has none. */
#include "plugins/majorants.h"
#include "plugins/media/medium.h"
#include "plugins/media/tracker.h"
#include "plugins/outline.h"
#include "plugins/texels.h"

#define FIELDS(X) \
    BL_MEDIUM_FIELDS(X) \
    X(BL_DERIVED, bl_float3, lower, 0, "Its box") \
    X(BL_DERIVED, bl_float3, upper, 0, "Its box") \
    X(BL_FIXED, uint32_t, channels, 0, "Of the extinction's voxels, or 0 if it has none") \
    X(BL_DERIVED, float, largest, 0, "Of the voxels") \
    X(BL_DERIVED, bl_block, majorants, 0, "Of the voxels, by cell") \
    X(BL_DERIVED, int32_t, first_cell, 0, "Among those") \
    X(BL_DERIVED, bl_float3, cells, 0, "How many there are along each axis") \
    X(BL_DERIVED, bl_transform, to_cells, 0, "From the world to where each is a unit cube")
BL_RECORD(heterogeneous, FIELDS);
BL_MEDIUM_METHODS(heterogeneous)

#define PROBES_ACROSS 16 /* along the box's diagonal */

/* What a bound on the volume is multiplied by. The spectrum of a colour stays below twice its largest
 * component. */
static float majorant_scale(const heterogeneous *m, bl_speck at) {
    float headroom = bl_is_spectral() && m->channels == 3 ? 2 : 1;
    return fabsf(m->scale) * headroom * bl_max(bl_phase_projected_area(m->phase_function, at), 1);
}

BL_METHOD(bl_spectrum, majorant, heterogeneous m, bl_speck at) {
    return majorant_scale(&m, at) * (m.channels ? m.largest : bl_volume_ceiling(m.sigma_t));
}

/* Finite, so that its product with 0 is a number. */
static float reciprocal(float x) { return copysignf(1 / bl_max(fabsf(x), 0x1p-60f), x); }
static bl_vec3 reciprocal3(bl_vec3 v) { return (bl_vec3){reciprocal(v.x), reciprocal(v.y), reciprocal(v.z)}; }

BL_METHOD(bl_stretch, stretch, heterogeneous m, bl_ray ray) {
    bl_vec3 slowness = reciprocal3(ray.direction);
    bl_vec3 a = (bl_vec3_of(m.lower) - ray.origin) * slowness,
            b = (bl_vec3_of(m.upper) - ray.origin) * slowness;
    return (bl_stretch){bl_largest((bl_vec3){bl_min(a.x, b.x), bl_min(a.y, b.y), bl_min(a.z, b.z)}),
                        bl_min(bl_min(bl_max(a.x, b.x), bl_max(a.y, b.y)), bl_max(a.z, b.z))};
}

BL_METHOD(uint32_t, probes, heterogeneous m, float length) {
    float share = length / bl_length(bl_vec3_of(m.upper) - bl_vec3_of(m.lower));
    return 1 + (uint32_t)(int32_t)(bl_min(share, 1) * PROBES_ACROSS);
}

/* --- Tracking --- */

/* A ray's progress along one axis of the cells. */
typedef struct axis {
    float wall, gap; /* the distance of the next wall, and from there to the one after */
    int32_t walls;   /* that are left */
    int32_t stride;  /* from this cell's place to that of the next */
} axis;

static axis axis_begin(int32_t *place, float origin, float direction, float near, float cells, float stride) {
    float cell = floorf(bl_clamp(origin + direction * near, 0, cells - 1)), slowness = reciprocal(direction);
    bool rising = slowness > 0;
    int32_t walls = (int32_t)(rising ? cells - 1 - cell : cell);
    *place += (int32_t)cell * (int32_t)stride;
    return (axis){walls ? ((rising ? cell + 1 : cell) - origin) * slowness : INFINITY, fabsf(slowness), walls,
                  (int32_t)copysignf(stride, slowness)};
}

static void axis_step(axis *a, int32_t *place, float wall) {
    if ((a->wall > wall) | (a->walls == 0)) return;
    *place += a->stride;
    a->wall = --a->walls ? a->wall + a->gap : INFINITY;
}

BL_METHOD(bl_flight, track, heterogeneous m, bl_ray ray, bl_flight_plan how) {
    bl_speck at = {.p = ray.origin + ray.direction * how.within.near, .wi = -ray.direction};
    float scale = majorant_scale(&m, at), near = how.within.near;
    bl_vec3 o = bl_transform_point(&m.to_cells, ray.origin),
            d = bl_transform_vector(&m.to_cells, ray.direction);
    const float *majorants = bl_block_data(m.majorants);
    int32_t place = m.first_cell;
    axis x = axis_begin(&place, o.x, d.x, near, m.cells.x, 1),
         y = axis_begin(&place, o.y, d.y, near, m.cells.y, m.cells.x),
         z = axis_begin(&place, o.z, d.z, near, m.cells.z, m.cells.x * m.cells.y);
    bl_tracker t = bl_tracker_begin(how);
    while (t.going) {
        bool met;
        do {
            float wall = bl_min(bl_min(x.wall, y.wall), z.wall);
            met = bl_tracker_advance(
                &t, scale * (m.channels ? majorants[place] : bl_volume_ceiling(m.sigma_t)), wall);
            wall = met ? -INFINITY : wall;
            axis_step(&x, &place, wall), axis_step(&y, &place, wall), axis_step(&z, &place, wall);
        } while (t.going & !met);
        at.p = ray.origin + ray.direction * t.flight.distance;
        if (met) bl_tracker_collide(&t, extinction(&m, at));
    }
    return t.flight;
}

/* --- On the host --- */

static void bound_voxels(bl_object *object, const bl_object *grid, const bl_transform *to_world) {
    heterogeneous *m = object->record;
    const bl_slot *voxels = bl_voxels_of(grid);
    float depth[3];
    for (int k = 0; k < 3; k++)
        depth[k] = fabsf(m->scale) * bl_length(bl_column(to_world, k)) / (float)voxels->shape[2 - k];
    bool wraps = *(const uint32_t *)bl_object_words(grid, "wrap_mode") != BL_CLAMP;
    bl_majorants found = bl_build_majorants(BL_SLOT(object, majorants), voxels, depth, wraps);
    m->channels = voxels->shape[3];
    m->largest = found.largest;
    m->first_cell = (int32_t)found.first;
    m->cells = (bl_float3){(float)found.cells[0], (float)found.cells[1], (float)found.cells[2]};
    m->to_cells = *(const bl_transform *)bl_object_words(grid, "to_local");
    for (int k = 0; k < 3; k++)
        for (int i = 0; i < 4; i++) m->to_cells.m[k][i] *= (float)voxels->shape[2 - k] / (float)found.side;
}

static void update(bl_object *object, const bl_slot *edited) {
    heterogeneous *m = object->record;
    const bl_object *volume = BL_SLOT(object, sigma_t)->child;
    bl_medium_check(object);
    if (!bl_is_stale(BL_SLOT(object, scale), edited) && !volume->changed) return;
    const bl_transform *placed = bl_object_words(volume, "to_world");
    if (!placed)
        bl_throw(BL_INVALID, "the volume \"%s\" has no \"to_world\" to bound it", volume->plugin->name);
    bl_transform to_world = *placed;
    m->cells = (bl_float3){1, 1, 1};
    if (bl_voxels_of(volume)) {
        bl_affine to_local = bl_affine_of(bl_object_words(volume, "to_local"));
        to_world = bl_inverse_of(&to_local);
        bound_voxels(object, volume, &to_world);
    }
    bl_box box = bl_box_map((bl_box){.upper = {1, 1, 1}}, &to_world);
    m->lower = box.lower, m->upper = box.upper;
    if (!isfinite(m->scale * m->largest)) bl_throw(BL_INVALID, "the medium's extinction is too large");
}

BL_PLUGIN(medium, heterogeneous, .doc = "A medium whose density varies, within the box of its `sigma_t`",
          .also = BL_MEDIUM_ALSO, .configure = bl_medium_configure, .update = update);
