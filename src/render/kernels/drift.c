/* The derivative by a camera, in kernel C. Each point that it sees stays on its surface, and drifts over the
 * film at a velocity v. So textures, shadows and creases need no edges, and a pixel with the filter w changes
 * by
 *
 *     ∫ L (∇w · v + w div v) + ∫ w dL - ∮ w L v · n
 *
 * The last integral runs along the walls at which w or v jumps; silhouettes.c has the silhouettes. dL is how
 * the point's look changes as the eye moves. It is the difference between two rays to the point, from a
 * fraction of a pixel apart and with the same random numbers, which takes in all that a mirror or a glass
 * shows. */
#include "plugins/warp.h"
#include "render/kernels/seen.h"

#define SWAY 0.2f        /* pixels */
#define LEAST_SWAY 2e-4f /* radians */
#define MOST_SWAY 5e-3f

static const bl_drift_plan *plan(void) { return BL_READ(bl_drift_plan, EXTRA_0); }

static bool sways(void) { return plan()->eye_moves && plan()->place == BL_DRIFT_WITHIN; }

/* --- Listing the points --- */

/* The two sides of a wall get the same random numbers, so most of their noise cancels. */
static bl_random random_of(bl_random path) {
    if (plan()->place == BL_DRIFT_WITHIN) return path;
    bl_uint2 wall = {(path.pixel.x + 1) / 2, path.pixel.y};
    return bl_random_begin(path.sampler, bl_this_job()->seed, wall, path.count, path.number);
}

/* Both sides of a wall within a view look at the point just past it. An edge that lies right on the wall, as
 * upright ones often do, then belongs to the pixel before it, and is not lost between the two. */
static void place_on_wall(bl_drifter *d, bl_uint2 path, float along) {
    const bl_drift_plan *p = plan();
    float wall = p->first + (float)(int32_t)((path.x + 1) / 2) * p->width;
    bool closed = (path.x + 1 == p->columns) | (rintf(wall / p->view_width) * p->view_width == wall);
    if (path.x == 0) wall = p->low;
    if (path.x + 1 == p->columns) wall = p->high;
    d->side = path.x & 1 ? 1 : -1;
    float inside = wall - d->side * bl_inset(), seen = closed ? inside : wall + bl_inset();
    bool across_x = p->place == BL_DRIFT_ACROSS_X;
    along += (float)(int32_t)path.y + (across_x ? p->corner.y : p->corner.x);
    d->at = across_x ? (bl_vec2){seen, along} : (bl_vec2){along, seen};
    d->counts_at = across_x ? (bl_vec2){inside, along} : (bl_vec2){along, inside};
}

static void place(bl_drifter *d, bl_uint2 path, bl_vec2 u) {
    u = bl_inset() + u * (1 - 2 * bl_inset());
    d->at = d->counts_at = plan()->corner + (bl_vec2){(float)(int32_t)path.x, (float)(int32_t)path.y} + u;
    if (plan()->place != BL_DRIFT_WITHIN) place_on_wall(d, path, u.y);
}

/* How far the rays are to start from the camera's own, or to turn from it if they lead to no point. */
static float sway_length(const bl_drifter *d, bl_ray ray, float distance) {
    if (d->anchor.finite == 0) return 4 * LEAST_SWAY;
    bl_ray next = bl_ray_at(d->at + (bl_vec2){0, SWAY}, d->aperture);
    float apart = bl_length(next.origin - ray.origin + (next.direction - ray.direction) * distance);
    return bl_clamp(apart, LEAST_SWAY * distance, MOST_SWAY * distance);
}

static bl_ray swayed(bl_ray ray, bl_anchor anchor, bl_vec3 step) {
    if (anchor.finite == 0) return (bl_ray){ray.origin, bl_normalise(ray.direction + step), ray.limit};
    return (bl_ray){ray.origin + step, bl_normalise(anchor.p - (ray.origin + step)), ray.limit};
}

/* Whether it sees the same side of the same point. */
static bool reaches(bl_ray ray, const bl_drifter *d, float facing, bool wanted) {
    float limit = d->anchor.finite != 0 ? 0.999f * bl_length(d->anchor.p - ray.origin) : ray.limit;
    bool blocked = bl_scene_occluded((bl_ray){ray.origin, ray.direction, wanted ? limit : 0});
    return wanted & !blocked & (bl_dot(ray.direction, d->n) * facing > 0);
}

BL_KERNEL_OF_PATH(list_drifters) {
    bl_random own = bl_random_of_path(path), random = random_of(own);
    bl_drifter d = {0};
    place(&d, own.pixel, bl_next2(&random));
    d.aperture = bl_next2(&random);
    bl_ray ray = bl_ray_at(d.at, d.aperture);
    bl_contact contact = bl_scene_trace(ray);
    d.anchor = (bl_anchor){ray.direction, 0}, d.n = ray.direction;
    if (contact.body != BL_NONE) {
        d.anchor = (bl_anchor){ray.origin + ray.direction * contact.crossing.t, 1};
        d.n = bl_scene_surface(ray, contact).hit.n;
    }
    bool wanted = sways() && ((d.anchor.finite != 0) | (bl_projection_at(d.at, d.aperture).finite == 0));
    bl_vec3 way = bl_uniform_direction(bl_next2(&random));
    float length = sway_length(&d, ray, contact.crossing.t), facing = bl_dot(ray.direction, d.n);
    bl_ray first = swayed(ray, d.anchor, way * length), second = swayed(ray, d.anchor, way * -length);
    bool has_first = reaches(first, &d, facing, wanted), has_second = reaches(second, &d, facing, wanted);
    d.pair = has_first | has_second;
    /* The mean of way ⊗ way is a third of the identity. */
    if (d.pair) d.sway = way * ((has_first && has_second ? 1.5f : 3) / length);
    d.probe = bl_add_probes(1 + d.pair);
    bl_set_probe(d.probe, has_first ? first : ray, random);
    if (d.pair) bl_set_probe(d.probe + 1, has_second ? second : ray, random);
    BL_WRITE(bl_drifter, LIST_0)[bl_list_add(BL_LIST_RECORDS)] = d;
}

/* --- Their derivatives --- */

/* Only their derivatives mean anything: v, div v, and the factor for the difference between the probes. */
typedef struct drifting {
    bl_vec2 at;
    float stretch, sway;
} drifting;

typedef struct moving_drifting {
    drifting value, tangent;
} moving_drifting;

drifting bl_drift(bl_drifter d) BL_NAMED("seen.drift");
moving_drifting bl_drift_forward(bl_drifter d) BL_NAMED("forward.seen.drift");
drifting bl_drift_backward(bl_drifter d, drifting adjoint) BL_NAMED("backward.seen.drift");

drifting bl_drift(bl_drifter d) {
    bl_projection camera = bl_projection_at(d.at, d.aperture);
    bl_vec3 image = bl_anchor_image(&camera, d.anchor);
    bl_frame plane = bl_frame_around(d.n);
    bl_vec3 spanned = bl_cross(bl_project(&camera, plane.s, 0), bl_project(&camera, plane.t, 0));
    float area = bl_dot(image, spanned) / (image.z * image.z * image.z), fixed = bl_detach(area);
    bool pinned = bl_is_pinned(&camera, d.anchor), flat = pinned | !(fabsf(fixed) > 0x1p-100f);
    bl_vec2 at = bl_pixels_of(image);
    bl_ray ray = bl_ray_at(d.at + (at - (bl_vec2){bl_detach(at.x), bl_detach(at.y)}), d.aperture);
    return (drifting){at, area * (flat ? 0 : 1 / fixed), bl_dot(pinned ? ray.direction : ray.origin, d.sway)};
}

typedef struct filter_slope {
    float value, slope;
} filter_slope;

float bl_filter_value(float x) BL_NAMED("seen.filter");
filter_slope bl_filter_slope(float x, float one) BL_NAMED("reverse.seen.filter");

float bl_filter_value(float x) { return bl_filter_eval(bl_filter_of(BL_GIVEN), x); }

static void find_slopes(float slopes[BL_WIDEST_FOOTPRINT], int32_t footprint, bl_reach reach) {
    for (int32_t k = 0; k < footprint; k++) slopes[k] = bl_filter_slope(reach.distance - (float)k, 1).slope;
}

/* The outward normal of a wall, and otherwise zero. */
static bl_vec2 wall_normal(const bl_drifter *d) {
    return (bl_vec2){plan()->place == BL_DRIFT_ACROSS_X ? d->side : 0,
                     plan()->place == BL_DRIFT_ACROSS_Y ? d->side : 0};
}

/* A pixel gets mean (w by_weight + ∇w · by_slope) + difference w by_sway. */
typedef struct rates {
    float by_weight;
    bl_vec2 by_slope;
    float by_sway;
} rates;

static rates exchange(const bl_drifter *d, rates tangent, bool forward) {
    bl_spot_on_film spot = bl_extra_reach(d->counts_at);
    int32_t footprint = bl_footprint();
    float across[BL_WIDEST_FOOTPRINT], down[BL_WIDEST_FOOTPRINT];
    float slopes_across[BL_WIDEST_FOOTPRINT], slopes_down[BL_WIDEST_FOOTPRINT];
    bl_weigh_row(across, footprint, spot.x), bl_weigh_row(down, footprint, spot.y);
    find_slopes(slopes_across, footprint, spot.x), find_slopes(slopes_down, footprint, spot.y);
    rates adjoint = {0};
    for (int32_t c = 0; c < bl_sum_count(); c++) {
        float first = bl_probed(d->probe, c), second = bl_probed(d->probe + d->pair, c);
        float mean = 0.5f * (first + second), difference = first - second;
        for (int32_t j = 0; j < footprint; j++)
            for (int32_t i = 0; i < footprint; i++) {
                float w = across[i] * down[j];
                bl_vec2 slope = {slopes_across[i] * down[j], across[i] * slopes_down[j]};
                int32_t place = bl_extra_pixel(spot, i, j) + c;
                if (forward) {
                    float rate =
                        w * tangent.by_weight + slope.x * tangent.by_slope.x + slope.y * tangent.by_slope.y;
                    bl_accumulate(&BL_WRITE(float, TILE)[place],
                                  mean * rate + difference * w * tangent.by_sway);
                } else {
                    float a = BL_READ(float, SHADOW)[place];
                    adjoint.by_weight += a * mean * w, adjoint.by_slope += a * mean * slope;
                    adjoint.by_sway += a * difference * w;
                }
            }
    }
    return adjoint;
}

static void drift(int32_t record, bool forward) {
    bl_drifter d = BL_WRITE(bl_drifter, LIST_0)[record];
    float share = 1 / (float)(int32_t)bl_this_job()->all_samples;
    float within = plan()->place == BL_DRIFT_WITHIN ? share : 0;
    bl_vec2 out = wall_normal(&d) * share;
    if (forward) {
        drifting t = bl_drift_forward(d).tangent;
        float by_weight = t.stretch * within - t.at.x * out.x - t.at.y * out.y;
        exchange(&d, (rates){by_weight, t.at * within, t.sway * within}, true);
        return;
    }
    rates a = exchange(&d, (rates){0}, false);
    bl_drift_backward(
        d, (drifting){a.by_slope * within - a.by_weight * out, a.by_weight * within, a.by_sway * within});
}

BL_DERIVATIVE_KERNELS(drift)
