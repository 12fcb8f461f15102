/* The zeros of a trilinear function on the unit cube, after Hansson-Söderlund, Evans and Akenine-Möller, "Ray
 * Tracing of Signed Distance Function Grids", JCGT 2022. Each voxel where the sign changes is a primitive.
 * In the grid's own space the samples lie at whole numbers. */
#include "plugins/shapes/trilinear.h"

#include "plugins/shapes/shape.h"
#include "plugins/voxels.h"

enum { SMOOTH, ANALYTIC };

#define FIELDS(X) \
    X(BL_VALUE, bl_transform, to_world, 0, "Places the unit cube", BL_MOVES_SHAPE) \
    X(BL_PARAM, bl_block, grid, 0, "The distances: a tensor of z, y, x and 1", .resizable = true, \
      BL_MOVES_SHAPE) \
    X(BL_SWITCH, uint32_t, normals, SMOOTH, "Whether shading normals are blended between voxels", \
      .choices = BL_NAMES("smooth", "analytic")) \
    X(BL_DERIVED, bl_float3, voxel_counts, 0, "Along each axis") \
    X(BL_DERIVED, bl_transform, to_grid, 0, "From the world") \
    X(BL_DERIVED, bl_block, voxels, 0, "bl_float3: the lowest corner of each primitive") \
    X(BL_HOST, bl_block, boxes, 0, "Their bounds in the world")
BL_RECORD(sdfgrid, FIELDS);

static bl_affine from_grid(const sdfgrid *m) {
    bl_affine a = bl_affine_of(&m->to_world);
    return (bl_affine){a.x / m->voxel_counts.x, a.y / m->voxel_counts.y, a.z / m->voxel_counts.z, a.origin};
}

static void derive(sdfgrid *m) {
    bl_affine a = from_grid(m);
    m->to_grid = bl_inverse_of(&a);
}

static bl_voxel voxel_in(const float *values, bl_float3 counts, bl_vec3 corner) {
    int32_t row = (int32_t)counts.x + 1, slice = row * ((int32_t)counts.y + 1);
    const float *v = values + (int32_t)corner.x + (int32_t)corner.y * row + (int32_t)corner.z * slice;
    return (bl_voxel){
        {v[0], v[1], v[row], v[row + 1], v[slice], v[slice + 1], v[slice + row], v[slice + row + 1]}};
}

static bl_voxel voxel_at(const sdfgrid *m, bl_vec3 corner) {
    return voxel_in(bl_block_data(m->grid), m->voxel_counts, corner);
}

static bl_vec3 corner_of(const sdfgrid *m, uint32_t primitive) {
    return bl_vec3_of(((const bl_float3 *)bl_block_data(m->voxels))[primitive]);
}

static bl_crossing intersect(const sdfgrid *m, const bl_ray *ray, uint32_t primitive) {
    bl_vec3 corner = corner_of(m, primitive);
    bl_voxel voxel = voxel_at(m, corner);
    return (bl_crossing){
        .t = bl_voxel_first_zero(&voxel, bl_transform_point(&m->to_grid, ray->origin) - corner,
                                 bl_transform_vector(&m->to_grid, ray->direction), ray->limit)};
}

/* Blends the normals of the eight voxels round the nearest sample. As in Mitsuba, each takes its slope along
 * an axis from the line through p. */
static bl_vec3 smooth_normal(const sdfgrid *m, bl_vec3 corner, bl_vec3 p, bl_vec3 slope) {
    bl_vec3 last = bl_vec3_of(m->voxel_counts) - 1, beside = 0, shares = 0, sum = 0;
    for (int axis = 0; axis < 3; axis++) {
        bl_vec3 neighbour = corner;
        neighbour[axis] = bl_clamp(corner[axis] + (p[axis] < 0.5f ? -1 : 1), 0, last[axis]);
        bl_voxel voxel = voxel_at(m, neighbour);
        beside[axis] = bl_voxel_slope(&voxel, p)[axis];
        shares[axis] = fabsf(p[axis] - 0.5f);
    }
    for (int k = 0; k < 8; k++) {
        bl_vec3 n = {k & 1 ? beside.x : slope.x, k & 2 ? beside.y : slope.y, k & 4 ? beside.z : slope.z};
        bl_vec3 w = {k & 1 ? shares.x : 1 - shares.x, k & 2 ? shares.y : 1 - shares.y,
                     k & 4 ? shares.z : 1 - shares.z};
        bl_vec3 in_cube = n * bl_vec3_of(m->voxel_counts);
        sum += n * (w.x * w.y * w.z / sqrtf(bl_max(bl_dot(in_cube, in_cube), FLT_MIN)));
    }
    return sum;
}

/* One of Newton's steps brings the point onto the surface, and lets it move with the values. */
static bl_surface surface(const sdfgrid *m, const bl_ray *ray, uint32_t primitive, bl_crossing crossing) {
    bl_vec3 corner = corner_of(m, primitive);
    bl_vec3 p = bl_transform_point(&m->to_grid, ray->origin + ray->direction * crossing.t) - corner;
    bl_voxel voxel = voxel_at(m, corner);
    bl_vec3 slope = bl_voxel_slope(&voxel, p);
    p -= slope * (bl_voxel_value(&voxel, p) / bl_max(bl_dot(slope, slope), FLT_MIN));
    slope = bl_voxel_slope(&voxel, p);
    if (!(bl_dot(slope, slope) > FLT_MIN)) slope = (bl_vec3){0, 0, 1};
    bl_affine a = from_grid(m);
    bl_vec3 n = bl_map_normal(&a, slope);
    return (bl_surface){
        .p = bl_map_point(&a, corner + p),
        .n = n,
        .shading_normal = m->normals == SMOOTH ? bl_map_normal(&a, smooth_normal(m, corner, p, slope)) : n,
        .error = bl_largest(bl_abs3(a.x) + bl_abs3(a.y) + bl_abs3(a.z)) * (2 * BL_VOXEL_OVERLAP)};
}

static void configure(bl_object *object, bl_reading *r) {
    object->flags = BL_SHAPE_SDFGRID;
    bl_forbid_both(r, "filename", "grid");
    if (!bl_ask_tensor(r, "grid", BL_SLOT(object, grid))) bl_ask_file(r);
    if (object->attached[BL_KIND_emitter] || object->attached[BL_KIND_sensor])
        bl_throw_at(BL_UNSUPPORTED, object->place,
                    "an sdfgrid cannot be sampled, as an emitter or a sensor needs");
}

static void load(bl_object *object) {
    float box[6];
    if (object->path) bl_load_voxels(BL_SLOT(object, grid), box, object->path);
}

/* Counts the primitives, and lists them unless `corners` is NULL. */
static size_t find_voxels(bl_float3 *corners, const bl_slot *grid, bl_float3 counts) {
    size_t count = 0;
    for (uint32_t z = 0; z + 1 < grid->shape[0]; z++)
        for (uint32_t y = 0; y + 1 < grid->shape[1]; y++)
            for (uint32_t x = 0; x + 1 < grid->shape[2]; x++) {
                bl_vec3 corner = {(float)x, (float)y, (float)z};
                bl_voxel voxel = voxel_in(grid->data, counts, corner);
                if (!bl_voxel_has_zero(&voxel)) continue;
                if (corners) corners[count] = bl_float3_of(corner);
                count++;
            }
    return count;
}

static void check_grid(const bl_slot *grid) {
    if (grid->rank != 4) bl_throw(BL_INVALID, "the grid has %u axes, not 4", grid->rank);
    if (grid->shape[3] != 1) bl_throw(BL_INVALID, "the grid has %u channels, not 1", grid->shape[3]);
    if (BL_MIN(grid->shape[0], BL_MIN(grid->shape[1], grid->shape[2])) < 2)
        bl_throw(BL_INVALID, "the grid needs at least 2 values along each axis");
    size_t bad = bl_first_not_finite(grid->data, grid->count);
    if (bad < grid->count) bl_throw(BL_INVALID, "value %zu of the grid is not finite", bad);
}

static void update(bl_object *object, const bl_slot *edited) {
    sdfgrid *m = object->record;
    const bl_slot *grid = BL_SLOT(object, grid);
    bl_slot *voxels = BL_SLOT(object, voxels);
    bl_need_inverse(object, &m->to_world);
    if (bl_is_stale(grid, edited)) {
        check_grid(grid);
        m->voxel_counts =
            (bl_float3){(float)grid->shape[2] - 1, (float)grid->shape[1] - 1, (float)grid->shape[0] - 1};
        size_t count = find_voxels(NULL, grid, m->voxel_counts);
        find_voxels(bl_slot_renew(voxels, count, sizeof(bl_float3)), grid, m->voxel_counts);
    }
    derive(m);
    bl_affine a = from_grid(m);
    bl_vec3 reach = (bl_abs3(a.x) + bl_abs3(a.y) + bl_abs3(a.z)) * (0.5F + BL_VOXEL_OVERLAP);
    bl_box *boxes = bl_slot_renew(BL_SLOT(object, boxes), voxels->count / 3, sizeof *boxes);
    for (size_t i = 0; i < voxels->count / 3; i++) {
        bl_vec3 centre = bl_map_point(&a, bl_vec3_of(((const bl_float3 *)voxels->data)[i]) + 0.5F);
        boxes[i] = (bl_box){bl_float3_of(centre - reach), bl_float3_of(centre + reach)};
    }
}

static bl_outline outline(const bl_object *object) {
    const bl_slot *boxes = BL_SLOT(object, boxes);
    return (bl_outline){.count = (uint32_t)(boxes->count / 6), .boxes = boxes->data};
}

static void save(const bl_object *object, bl_writing *w) {
    (void)w;
    if (BL_SLOT(object, grid)->edited)
        bl_throw(BL_UNSUPPORTED, "an sdfgrid whose grid is edited cannot be saved");
}

BL_DERIVE_METHOD(sdfgrid, derive)
BL_SHAPE_METHODS(sdfgrid, intersect, surface)
BL_PLUGIN(shape, sdfgrid, .doc = "The surface of a signed distance function on a grid", .outline = outline,
          .also = "`grid`, or the volume in `filename`", .configure = configure, .load = load,
          .update = update, .save = save);
