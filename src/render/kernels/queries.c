/* What integrators ask of the scene (integrator.h), in kernel C. */
#include "bvh/wide_walk.h"
#include "plugins/interfaces/motion.h"
#include "render/tables.h"

/* The calls that the driver answers, whose arguments and results lie as bvh.h says. `pause` asks nothing:
 * it is a cut, at which the paths that have ended make room. */
bl_contact queue_trace(bl_ray ray) BL_NAMED("queue.trace");
uint32_t queue_occluded(bl_ray ray) BL_NAMED("queue.occluded");
void queue_pause(void) BL_NAMED("queue.pause");

bl_body bl_scene_body(uint32_t body) { return BL_READ(bl_body, BODIES)[body]; }

bl_light_choice bl_scene_environment(void) {
    if (!bl_scene_facts().has_environment) return (bl_light_choice){.emitter = {BL_NONE, 0}};
    return BL_READ(bl_setting, SETTING)->environment;
}

bl_bounds bl_scene_bounds(void) { return BL_READ(bl_setting, SETTING)->bounds; }

bl_light_choice bl_scene_choose_light(bl_vec2 u) {
    const bl_light_row *rows = BL_READ(bl_light_row, LIGHTS);
    if (bl_scene_facts().light_count == 0) return (bl_light_choice){.emitter = {BL_NONE, 0}};
    if (bl_scene_facts().light_count == 1) return rows[0].own;
    int32_t count = (int32_t)bl_size(rows, sizeof *rows), k = (int32_t)(u.x * (float)count);
    bl_light_row row = rows[k < count ? k : count - 1];
    return u.y < row.share ? row.own : row.alias;
}

/* On which side of the edge the ray passes. Two triangles that share an edge get exactly opposite answers,
 * so no ray slips between them. */
static float side(const bl_line *edge, const bl_ray *ray, bl_vec3 moment) {
    bl_float3 m = edge->moment, d = edge->direction;
    return bl_dot(bl_vec3_of(m), ray->direction) + d.x * moment.x + d.y * moment.y + d.z * moment.z;
}

static void keep_if(bl_contact *best, bool nearer, bl_primitive_row is, bl_crossing crossing) {
    if (nearer) *best = (bl_contact){is.body, is.primitive, crossing, BL_NONE};
}

static void test_run(bl_contact *best, const bl_triangle_row *rows, uint32_t first, const bl_ray *ray,
                     bl_vec3 moment) {
    bl_vec3 normal = bl_vec3_of(rows[first].normal);
    float slant = 1 / bl_dot(normal, ray->direction);
    float t = (rows[first].height - bl_dot(normal, ray->origin)) * slant;
    uint32_t end = rows[first].run_end;
    if (!((t > 0) & (t < best->crossing.t))) return;
    for (uint32_t k = first; k < end; k++) {
        bl_triangle_row row = rows[k];
        float scale = slant * row.stretch, w = side(&row.edges[0], ray, moment) * scale;
        float u = side(&row.edges[1], ray, moment) * scale, v = side(&row.edges[2], ray, moment) * scale;
        keep_if(best, (u >= 0) & (v >= 0) & (w >= 0), row.is, (bl_crossing){t, u, v});
    }
}

/* Every ray takes the same primitives in the same order, so their rows are uniform. */
static bl_contact test_all(bl_ray ray) {
    const bl_triangle_row *triangles = BL_READ(bl_triangle_row, TRIANGLES);
    const bl_primitive_row *others = BL_READ(bl_primitive_row, OTHERS);
    bl_contact best = {BL_NONE, 0, {ray.limit, 0, 0}, BL_NONE};
    bl_vec3 moment = bl_cross(ray.origin, ray.direction);
    for (uint32_t k = 0; k < bl_size(triangles, sizeof *triangles); k = triangles[k].run_end)
        test_run(&best, triangles, k, &ray, moment);
    for (uint32_t k = 0; k < bl_size(others, sizeof *others); k++) {
        bl_primitive_row is = others[k];
        bl_crossing crossing = bl_shape_intersect(bl_scene_body(is.body).shape, ray, is.primitive);
        keep_if(&best, (crossing.t > 0) & (crossing.t < best.crossing.t), is, crossing);
    }
    return best;
}

static bl_walk_vector bl_walk_meet_other(uint32_t shape, uint32_t primitive, bl_walk_ray ray) {
    bl_ray local = {ray.origin, ray.direction, ray.limit};
    bl_crossing crossing = bl_shape_intersect(bl_scene_body(shape).shape, local, primitive);
    return (bl_walk_vector){crossing.t, crossing.u, crossing.v};
}

static bl_contact walk(bl_ray ray, bool any) {
    const uint32_t *tree = BL_READ(uint32_t, TREE);
    bl_walk_ray own = {ray.origin, ray.direction, ray.limit};
    bl_walk_options options = {any, .instances = bl_scene_facts().has_instances};
    bl_walk_hit hit =
        bl_scene_facts().on_card ? bl_walk_wide_tree(tree, own, options) : bl_walk_tree(tree, own, options);
    return (bl_contact){hit.shape, hit.primitive, {hit.t, hit.u, hit.v}, hit.instance};
}

static bl_ray detached(bl_ray ray) {
    return (bl_ray){bl_detach3(ray.origin), bl_detach3(ray.direction), bl_detach(ray.limit)};
}

static bl_contact find_nearest(bl_ray ray) {
    bl_facts facts = bl_scene_facts();
    if (!facts.small) return facts.inline_rays ? walk(ray, false) : queue_trace(ray);
    if (!facts.inline_rays) queue_pause();
    return test_all(ray);
}

/* The space of a contact's shape, and the ray there. */
typedef struct space {
    bool placed;
    bl_affine placement;
    bl_ray ray;
} space;

static space space_of(bl_ray ray, bl_contact contact) {
    space s = {bl_scene_facts().has_instances && contact.instance != BL_NONE, .ray = ray};
    if (!s.placed) return s;
    s.placement = bl_shape_placement(bl_scene_body(contact.instance).shape);
    s.ray = bl_unmap_ray(&s.placement, ray);
    return s;
}

/* The tree and the rows of triangles are in single precision. */
static bl_crossing refined(bl_ray ray, bl_contact contact) {
    bl_crossing c = bl_shape_retrace(bl_scene_body(contact.body).shape, space_of(ray, contact).ray,
                                     contact.primitive, contact.crossing);
    return c.t > 0 && isfinite(c.t + c.u + c.v) ? c : contact.crossing;
}

bl_contact bl_scene_trace(bl_ray ray) {
    bl_contact contact = find_nearest(detached(ray));
    bl_crossing c = contact.crossing;
    if (bl_this_variant().wide && contact.body != BL_NONE) c = refined(ray, contact);
    contact.crossing = (bl_crossing){bl_detach(c.t), bl_detach(c.u), bl_detach(c.v)};
    if (!bl_scene_facts().has_instances) contact.instance = BL_NONE;
    return contact;
}

bool bl_scene_occluded(bl_ray ray) {
    bl_facts facts = bl_scene_facts();
    ray = detached(ray);
    if (facts.small) return ray.limit > 0 && test_all(ray).body != BL_NONE;
    return (facts.inline_rays ? walk(ray, true).body : queue_occluded(ray)) != BL_NONE;
}

static bl_spot spot_at(bl_ray ray, bl_contact contact, bool sliding) {
    bl_body body = bl_scene_body(contact.body);
    space own = space_of(ray, contact);
    bl_slid_surface s = {.crossing = contact.crossing};
    if (sliding) s = bl_shape_slide(body.shape, own.ray, contact.primitive, contact.crossing);
    else s.surface = bl_shape_surface(body.shape, own.ray, contact.primitive, contact.crossing);
    if (own.placed) s.surface = bl_map_surface(&own.placement, &s.surface);
    bl_hit hit = bl_hit_on(&s.surface, ray.direction, bl_scene_facts().needs_tangents);
    hit.shape_id = body.shape_id, hit.primitive = contact.primitive;
    hit.within = (bl_vec2){s.crossing.u, s.crossing.v};
    hit.distance = s.crossing.t;
    return (bl_spot){body, hit, s.surface.error};
}

bl_spot bl_scene_surface(bl_ray ray, bl_contact contact) { return spot_at(ray, contact, false); }
bl_spot bl_scene_sliding(bl_ray ray, bl_contact contact) { return spot_at(ray, contact, bl_moving()); }

bl_patch bl_scene_glued(bl_ray ray, bl_contact contact) {
    space own = space_of(ray, contact);
    bl_patch patch = bl_shape_patch(bl_scene_body(contact.body).shape, detached(own.ray), contact.primitive,
                                    contact.crossing);
    return own.placed ? bl_map_patch(&own.placement, patch) : patch;
}

bool bl_moving(void) { return bl_scene_facts().moves; }

/* For the rays that the tree has brought to a shape that is not made of triangles. */
void intersect(uint32_t i) BL_NAMED("intersect");
void intersect(uint32_t i) {
    const float *r = BL_WRITE(float, CANDIDATES) + i;
    uint32_t *ids = BL_WRITE(uint32_t, CANDIDATES) + 7 * BL_CANDIDATES + i;
    float *out = BL_WRITE(float, CANDIDATES) + 9 * BL_CANDIDATES + i;
    enum { N = BL_CANDIDATES };
    bl_ray ray = {{r[0], r[N], r[2 * N]}, {r[3 * N], r[4 * N], r[5 * N]}, r[6 * N]};
    bl_crossing crossing = bl_shape_intersect(bl_scene_body(ids[0]).shape, ray, ids[N]);
    out[0] = crossing.t, out[N] = crossing.u, out[2 * N] = crossing.v;
}

/* How a card answers the ray of an entry of its queue, given the first columns of the ray and of the hit. */
void answer(uint32_t i, uint32_t any, uint32_t columns, uint32_t request, uint32_t first) BL_NAMED("answer");
void answer(uint32_t i, uint32_t any, uint32_t columns, uint32_t request, uint32_t first) {
    enum { N = BL_CARD_BLOCK };
    uint32_t entry = i / N * N * columns + i % N;
    const float *r = BL_WRITE(float, QUEUE) + entry + request * N;
    uint32_t *ids = BL_WRITE(uint32_t, QUEUE) + entry + first * N;
    float *out = BL_WRITE(float, QUEUE) + entry + (first + 2) * N;
    bl_contact c = walk((bl_ray){{r[0], r[N], r[2 * N]}, {r[3 * N], r[4 * N], r[5 * N]}, r[6 * N]}, any);
    ids[0] = c.body;
    if (any) return;
    ids[N] = c.primitive, ids[5 * N] = c.instance;
    out[0] = c.crossing.t, out[N] = c.crossing.u, out[2 * N] = c.crossing.v;
}
