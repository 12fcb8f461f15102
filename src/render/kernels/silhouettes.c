/* The edges that a camera sees directly, in kernel C. With n the edge's normal on the film and v a velocity
 * there, a length of edge adds
 *
 *     (L_shape - L_behind) n · v_edge     when shapes move, and each ray stays where it is;
 *     -L_behind n · (v_edge - v_behind)   when the camera moves, and each point stays on its surface
 * (drift.c). */
#include "render/kernels/outlook.h"

/* --- Weighing the pieces --- */

static bool is_out_of_view(const bl_projection *camera, bl_placed placed, uint32_t piece) {
    uint32_t sides = ~0U;
    for (int32_t k = 0; k < 8 && sides; k++) {
        float u = 0.001f + 0.1425f * (float)k;
        sides &= bl_sides_passed(
            bl_project(camera, bl_scene_draw_piece(placed, bl_viewpoint_of(camera), piece, u).p, 1));
    }
    return sides;
}

BL_KERNEL_OF_PATH(weigh_pieces) {
    uint32_t number = bl_this_outlook()->first_piece + (uint32_t)path;
    bl_piece_owner owner = BL_READ(bl_piece_owner, EXTRA_1)[bl_find_row(number)];
    bl_projection camera = bl_camera_of_outlook();
    uint32_t kinds =
        bl_this_outlook()->by_camera ? BL_EDGE_SILHOUETTES : BL_EDGE_SILHOUETTES | BL_EDGE_CREASE;
    float weight = bl_scene_piece_weight(owner.placed, bl_viewpoint_of(&camera), number - owner.first, kinds);
    if (weight > 0 && is_out_of_view(&camera, owner.placed, number - owner.first)) weight *= BL_OUT_OF_VIEW;
    BL_WRITE(float, EXTRA_2)[path] = weight * owner.weight * bl_magnification(&camera);
}

/* --- Drawing edges --- */

static bl_edge draw(bl_placed *placed, const bl_projection *camera, bl_random random) {
    bl_chosen_piece chosen = bl_choose_piece(random);
    bl_edge edge = bl_scene_draw_piece(chosen.placed, bl_viewpoint_of(camera), chosen.piece, chosen.u);
    edge.pdf *= chosen.chance;
    *placed = chosen.placed;
    return edge;
}

static bl_vec2 film_normal(const bl_projection *camera, bl_vec3 image, const bl_edge *edge) {
    bl_vec2 along = bl_image_step(camera, image, edge->tangent), out = bl_image_step(camera, image, edge->n);
    return (bl_vec2){along.y, -along.x} *
           copysignf(bl_this_outlook()->share / edge->pdf, along.y * out.x - along.x * out.y);
}

/* An edge that is hidden would add next to nothing where shapes move, so there the test can be lax, as
 * creases need. It lets lamps pass, which the integrator may look through. Of the rims that two shapes share,
 * only the one whose face shows counts. */
static bool is_seen(bl_placed placed, bl_contact outside, bl_contact inside, float distance) {
    bool own = bl_is_on(inside, placed), open = outside.body == BL_NONE;
    if (bl_this_outlook()->by_camera) return own & (open | (outside.crossing.t > distance));
    if (own & (open | (outside.crossing.t > 0.99f * distance))) return true;
    return !own && bl_is_behind_lamp(inside, distance);
}

/* Whether one smooth normal faces the eye at only one of them. That jump is counted in turns.c. */
static bool straddles_turn(bl_ray ray, bl_contact outside, bl_contact inside) {
    bl_vec3 a = bl_scene_surface(ray, outside).hit.frame.n, b = bl_scene_surface(ray, inside).hit.frame.n;
    return bl_dot(a, ray.direction) * bl_dot(b, ray.direction) < 0 && bl_dot(a, b) > 0.995f;
}

BL_KERNEL_OF_PATH(draw_seen_edges) {
    bl_random random = bl_random_of_path(path);
    bl_projection camera = bl_camera_of_outlook();
    bl_seen_edge s;
    s.edge = draw(&s.placed, &camera, random);
    bl_vec3 image = bl_project(&camera, s.edge.p, 1);
    s.at = bl_pixels_of(image);
    s.normal = film_normal(&camera, image, &s.edge);
    bl_ray ray = bl_ray_at(s.at, bl_this_outlook()->aperture);
    float distance = bl_dot(s.edge.p - ray.origin, ray.direction);
    bool usable = (s.edge.pdf > 0) & (image.z > 0) & bl_is_in_view(s.at) & (distance > 0) &
                  (distance < ray.limit) & (bool)isfinite(s.normal.x + s.normal.y);
    float clearance = s.edge.kind == BL_EDGE_INTERIOR ? s.edge.clearance : 0;
    bl_vec3 gap = s.edge.n * (clearance + bl_gap_at(s.edge.p, distance));
    if (!usable) ray = (bl_ray){.direction = {0, 0, 1}}, gap = 0;
    bl_ray outer = bl_ray_beside(ray, gap), inner = bl_ray_beside(ray, -gap);
    bl_contact outside = bl_scene_trace(outer), inside = bl_scene_trace(inner);
    if (!usable || !is_seen(s.placed, outside, inside, distance)) return;
    bool leaves = outside.body == BL_NONE || outside.crossing.t > 1.01f * distance;
    if (s.edge.kind == BL_EDGE_CREASE && leaves) return; /* that jump is the silhouette's */
    if (s.edge.kind == BL_EDGE_CREASE && straddles_turn(ray, outside, inside)) return;
    s.behind = outside.body == BL_NONE ? (bl_anchor){ray.direction, 0}
                                       : (bl_anchor){outer.origin + ray.direction * outside.crossing.t, 1};
    s.probe = bl_add_probes(bl_this_outlook()->by_camera ? 1 : 2);
    bl_set_probe(s.probe, outer, random);
    if (!bl_this_outlook()->by_camera) bl_set_probe(s.probe + 1, inner, random);
    BL_WRITE(bl_seen_edge, LIST_0)[bl_list_add(BL_LIST_RECORDS)] = s;
}

/* --- Their derivatives --- */

/* The area that a record's edge sweeps as its shape moves. `pull` is that for each step in the world. */
float bl_swept_by_shape(bl_placed placed, bl_edge edge, bl_vec3 pull) BL_NAMED("seen.swept_by_shape");
bl_moving_number bl_swept_by_shape_forward(bl_placed placed, bl_edge edge, bl_vec3 pull)
    BL_NAMED("forward.seen.swept_by_shape");
float bl_swept_by_shape_backward(bl_placed placed, bl_edge edge, bl_vec3 pull, float adjoint)
    BL_NAMED("backward.seen.swept_by_shape");

float bl_swept_by_shape(bl_placed placed, bl_edge edge, bl_vec3 pull) {
    return bl_dot(bl_scene_edge_point(placed, edge), pull);
}

/* The area that it sweeps over what lies behind it as the camera moves. */
float bl_swept_by_camera(bl_seen_edge s) BL_NAMED("seen.swept_by_camera");
bl_moving_number bl_swept_by_camera_forward(bl_seen_edge s) BL_NAMED("forward.seen.swept_by_camera");
float bl_swept_by_camera_backward(bl_seen_edge s, float adjoint) BL_NAMED("backward.seen.swept_by_camera");

float bl_swept_by_camera(bl_seen_edge s) {
    bl_projection camera = bl_camera_of_outlook();
    bl_vec2 apart =
        bl_pixels_of(bl_project(&camera, s.edge.p, 1)) - bl_pixels_of(bl_anchor_image(&camera, s.behind));
    return apart.x * s.normal.x + apart.y * s.normal.y;
}

static bl_vec3 pull_of(const bl_seen_edge *s) {
    bl_projection camera = bl_camera_of_outlook();
    bl_vec2 normal = s->normal * bl_film_pixels();
    bl_vec3 by_image = {normal.x, normal.y, -(s->normal.x * s->at.x + s->normal.y * s->at.y)};
    return bl_to_world(&camera.rows, by_image / bl_project(&camera, s->edge.p, 1).z);
}

static float jump_of(const bl_seen_edge *s, int32_t channel, bool by_camera) {
    return (by_camera ? 0 : bl_probed(s->probe + 1, channel)) - bl_probed(s->probe, channel);
}

static void sweep(int32_t record, bool forward, bool by_camera) {
    bl_seen_edge s = BL_WRITE(bl_seen_edge, LIST_0)[record];
    float channels[1 + BL_VALUE_COUNT] = {0};
    /* An edge on a pixel's side belongs to the pixel before it, as in drift.c. */
    bl_vec2 at = {bl_max(s.at.x - bl_inset(), bl_this_outlook()->low.x),
                  bl_max(s.at.y - bl_inset(), bl_this_outlook()->low.y)};
    if (forward) {
        float area = by_camera ? bl_swept_by_camera_forward(s).tangent
                               : bl_swept_by_shape_forward(s.placed, s.edge, pull_of(&s)).tangent;
        for (int32_t c = 0; c < bl_sum_count(); c++) channels[c] = area * jump_of(&s, c, by_camera);
        bl_extra_splat(at, channels);
        return;
    }
    bl_extra_collect(channels, at);
    float adjoint = 0;
    for (int32_t c = 0; c < bl_sum_count(); c++) adjoint += channels[c] * jump_of(&s, c, by_camera);
    if (by_camera) bl_swept_by_camera_backward(s, adjoint);
    else bl_swept_by_shape_backward(s.placed, s.edge, pull_of(&s), adjoint);
}

static void sweep_shapes(int32_t record, bool forward) { sweep(record, forward, false); }
static void sweep_camera(int32_t record, bool forward) { sweep(record, forward, true); }

BL_DERIVATIVE_KERNELS(sweep_shapes)
BL_DERIVATIVE_KERNELS(sweep_camera)
