/* Near a smooth mesh's silhouette its shading normal turns away from the eye before its faces do, and most
 * BSDFs go black there. In kernel C, the term of that line: with g the normal's cosine to the eye, ∫ ΔL δ(g)
 * dg over the film.
 *
 * A piece is a face whose corners differ in the sign of g. Its points are a + t (b + s (c - b) - a), where a
 * is the odd corner, so each s has a t at which g is zero. */
#include "plugins/interfaces/motion.h"
#include "render/kernels/outlook.h"

#define PROBE_STEP 0.03f /* in t */

typedef struct point {
    bl_vec2 within;
    bl_vec3 p;
    float g;
} point;

typedef struct face {
    bl_placed placed;
    uint32_t number;
    bl_viewpoint from;
} face;

static bl_contact contact_at(const face *f, bl_vec2 within, float distance) {
    return (bl_contact){f->placed.body, f->number, {distance, within.x, within.y}, f->placed.instance};
}

static point point_at(const face *f, bl_vec2 within) {
    bl_hit hit = bl_scene_surface((bl_ray){.direction = {0, 0, 1}}, contact_at(f, within, 1)).hit;
    return (point){within, hit.p, -bl_dot(hit.frame.n, bl_sight(f->from, hit.p))};
}

typedef struct corners {
    point a, b, c;
} corners;

static corners corners_of(const face *f) {
    point a = point_at(f, (bl_vec2){0, 0}), b = point_at(f, (bl_vec2){1, 0}),
          c = point_at(f, (bl_vec2){0, 1});
    if ((b.g > 0) == (c.g > 0)) return (corners){a, b, c};
    return (a.g > 0) == (c.g > 0) ? (corners){b, c, a} : (corners){c, a, b};
}

/* How far from a to b the line through their cosines is zero. */
static float zero_between(float a, float b) { return a / (a - b); }

/* From one end of the face's turn to the other. */
static bl_vec3 chord_of(const corners *k) {
    return (k->b.p - k->a.p) * zero_between(k->a.g, k->b.g) -
           (k->c.p - k->a.p) * zero_between(k->a.g, k->c.g);
}

static uint32_t sides_passed(const bl_projection *camera, point p) {
    return bl_sides_passed(bl_project(camera, p.p, 1));
}

BL_KERNEL_OF_PATH(weigh_turns) {
    uint32_t number = bl_this_outlook()->first_piece + (uint32_t)path;
    bl_piece_owner owner = BL_READ(bl_piece_owner, EXTRA_1)[bl_find_row(number)];
    bl_projection camera = bl_camera_of_outlook();
    face f = {owner.placed, number - owner.first, bl_viewpoint_of(&camera)};
    corners k = corners_of(&f);
    float weight = 0;
    if ((k.a.g > 0) != (k.b.g > 0)) {
        weight = owner.weight * bl_length(chord_of(&k)) / bl_length(bl_sight(f.from, k.a.p));
        if (sides_passed(&camera, k.a) & sides_passed(&camera, k.b) & sides_passed(&camera, k.c))
            weight *= BL_OUT_OF_VIEW;
    }
    BL_WRITE(float, EXTRA_2)[path] = weight * bl_magnification(&camera);
}

static point point_along(const face *f, point a, point end, float t) {
    return point_at(f, a.within + (end.within - a.within) * t);
}

/* By false position. g is nearly linear. */
static float find_turn(const face *f, point a, point end) {
    float low = 0, high = 1, at_low = a.g, at_high = end.g;
    for (int step = 0; step < 2; step++) {
        float t = low + (high - low) * zero_between(at_low, at_high), g = point_along(f, a, end, t).g;
        if ((g > 0) == (at_low > 0)) low = t, at_low = g;
        else high = t, at_high = g;
    }
    return bl_clamp(low + (high - low) * zero_between(at_low, at_high), 0, 1);
}

/* Parallel rays shift to meet the point, and others turn. */
static bl_ray aimed(bl_ray ray, bl_vec3 p, const bl_projection *camera) {
    bl_vec3 offset = p - ray.origin;
    if (camera->finite != 0) return (bl_ray){ray.origin, bl_normalise(offset), ray.limit};
    return (bl_ray){p - ray.direction * bl_dot(offset, ray.direction), ray.direction, ray.limit};
}

/* A step across the turn as the eye sees it, away from the odd corner. */
static bl_vec3 step_across(const corners *k, bl_vec3 sight, float length) {
    bl_vec3 across = bl_cross(chord_of(k), sight);
    return across * copysignf(length / bl_max(bl_length(across), 0x1p-100f), bl_dot(across, k->b.p - k->a.p));
}

/* Whether that step leads towards the face's far side, beyond which the silhouette lies. */
static bool leads_out(const corners *k, bl_vec3 sight, bl_vec3 step) {
    bl_vec3 n = bl_cross(k->b.p - k->a.p, k->c.p - k->a.p);
    return bl_dot(n, step) * bl_dot(n, sight) < 0;
}

/* Whether a ray a gap further out still meets the band between the turn and the silhouette. If the band is
 * thinner, the silhouette's own probes span the turn, and have counted it. */
static bool is_in_band(const face *f, bl_ray ray, bl_contact met, bool band_faces_eye) {
    if (!bl_is_on(met, f->placed)) return false;
    if (met.primitive == f->number) return true;
    return (bl_dot(bl_scene_surface(ray, met).hit.frame.n, ray.direction) < 0) == band_faces_eye;
}

BL_KERNEL_OF_PATH(draw_turns) {
    bl_random random = bl_random_of_path(path);
    bl_projection camera = bl_camera_of_outlook();
    bl_chosen_piece chosen = bl_choose_piece(random);
    face f = {chosen.placed, chosen.piece, bl_viewpoint_of(&camera)};
    corners k = corners_of(&f);
    point end = point_along(&f, k.b, k.c, chosen.u);
    float t = find_turn(&f, k.a, end), low = bl_max(t - PROBE_STEP, t / 2),
          high = bl_min(t + PROBE_STEP, (1 + t) / 2);
    point before = point_along(&f, k.a, end, low), after = point_along(&f, k.a, end, high);
    bl_vec3 p = k.a.p + (end.p - k.a.p) * t, image = bl_project(&camera, p, 1);
    bl_vec2 by_t = bl_image_step(&camera, image, end.p - k.a.p),
            by_s = bl_image_step(&camera, image, k.c.p - k.b.p) * t;
    float slope = (after.g - before.g) / ((high - low) * bl_length(bl_sight(f.from, p)));
    bl_seen_turn s = {.at = bl_pixels_of(image)};
    s.area = fabsf(by_t.x * by_s.y - by_t.y * by_s.x) * bl_this_outlook()->share / (slope * chosen.chance);
    s.ray = aimed(bl_ray_at(s.at, bl_this_outlook()->aperture), p, &camera);
    float distance = bl_dot(p - s.ray.origin, s.ray.direction);
    bool usable = image.z > 0 && bl_is_in_view(s.at) && isfinite(s.area) && (before.g > 0) != (after.g > 0);
    bl_vec3 gap = step_across(&k, s.ray.direction, bl_gap_at(p, distance));
    bool out = leads_out(&k, s.ray.direction, gap);
    if (!usable) s.ray = (bl_ray){.direction = {0, 0, 1}}, gap = 0;
    bl_contact met = bl_scene_trace(s.ray), beside = bl_scene_trace(bl_ray_beside(s.ray, out ? gap : -gap));
    if (!usable) return;
    bool own = bl_is_on(met, f.placed) & (met.primitive == f.number);
    if (!(own ? is_in_band(&f, s.ray, beside, (out ? after.g : before.g) > 0)
              : bl_is_behind_lamp(met, distance)))
        return;
    s.contact = contact_at(&f, k.a.within + (end.within - k.a.within) * t, distance);
    s.probe = bl_add_probes(2);
    bl_set_probe(s.probe, bl_ray_beside(aimed(s.ray, before.p, &camera), -gap / 2), random);
    bl_set_probe(s.probe + 1, bl_ray_beside(aimed(s.ray, after.p, &camera), gap / 2), random);
    BL_WRITE(bl_seen_turn, LIST_0)[bl_list_add(BL_LIST_RECORDS)] = s;
}

float bl_seen_cosine(bl_ray ray, bl_contact contact) BL_NAMED("seen.cosine");
bl_moving_number bl_seen_cosine_forward(bl_ray ray, bl_contact contact) BL_NAMED("forward.seen.cosine");
float bl_seen_cosine_backward(bl_ray ray, bl_contact contact, float adjoint) BL_NAMED("backward.seen.cosine");

float bl_seen_cosine(bl_ray ray, bl_contact contact) { return bl_scene_sliding(ray, contact).hit.wi.z; }

static float jump_of(const bl_seen_turn *s, int32_t channel) {
    return s->area * (bl_probed(s->probe + 1, channel) - bl_probed(s->probe, channel));
}

static void sweep_turns(int32_t record, bool forward) {
    bl_seen_turn s = BL_WRITE(bl_seen_turn, LIST_0)[record];
    float channels[1 + BL_VALUE_COUNT] = {0};
    if (forward) {
        float rate = bl_seen_cosine_forward(s.ray, s.contact).tangent;
        for (int32_t c = 1; c < bl_sum_count(); c++) channels[c] = rate * jump_of(&s, c);
        bl_extra_splat(s.at, channels);
        return;
    }
    bl_extra_collect(channels, s.at);
    float adjoint = 0;
    for (int32_t c = 1; c < bl_sum_count(); c++) adjoint += channels[c] * jump_of(&s, c);
    bl_seen_cosine_backward(s.ray, s.contact, adjoint);
}

BL_DERIVATIVE_KERNELS(sweep_turns)
