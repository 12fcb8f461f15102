/* Finds where the lines that matter may lie, in kernel C. */
#include "plugins/integrators/path.h"
#include "render/kernels/shadow.h"

/* The cells are the shapes here, and each ends with its last piece. */
BL_KERNEL_OF_PATH(shadow_weigh_pieces) {
    bl_shadow_wavelengths(0);
    uint32_t k = bl_find_cell(path), piece = (uint32_t)(path - (int32_t)bl_cell_start(k));
    BL_SHADOW_WRITE(float, RESULTS)
    [path] = bl_scene_piece_weight(BL_SHADOW_READ(bl_cell_of_lines, CELLS)[k].of, bl_lamp_viewpoint(), piece,
                                   BL_EDGE_SILHOUETTES);
}

static bl_ray sensor_ray(bl_random *random) {
    const bl_shadow_plan *plan = bl_plan();
    bl_vec2 lower = {plan->lower[0], plan->lower[1]}, upper = {plan->upper[0], plan->upper[1]};
    bl_vec2 position = lower + (upper - lower) * bl_next2(random);
    return bl_sensor_ray(bl_sensor_of(BL_GIVEN), position, bl_next2(random)).ray;
}

BL_KERNEL_OF_PATH(shadow_look) {
    bl_shadow_wavelengths((uint32_t)path);
    bl_random random = bl_shadow_random((uint32_t)path, BL_FOR_SEEDS);
    BL_SHADOW_WRITE(uint32_t, RESULTS)[path] = bl_scene_occluded(sensor_ray(&random));
}

/* Towards a light or as the BSDF has it. A lamp's lines are found without seeds. */
static bl_ray scatter(const bl_vertex *v, bool to_light, bl_random random) {
    bl_vec3 direction, u = bl_next3(&random);
    bool found;
    if (to_light) {
        bl_light_sample s = bl_emitter_draw(bl_scene_choose_light(bl_next2(&random)).emitter, v->hit.p, u.yz);
        direction = s.light.direction, found = (s.pdf > 0) & !s.delta;
    } else {
        bl_bsdf_sample s = bl_bsdf_draw(v->body.bsdf, v->hit, u);
        direction = bl_to_world(&v->hit.frame, s.wo), found = s.pdf > 0;
    }
    bl_ray ray = bl_ray_from(v, direction);
    ray.limit = found ? INFINITY : 0;
    return ray;
}

/* A path from the sensor ends with a ray that something blocks. That is turned until it grazes the blocker.
 */
BL_KERNEL_OF_PATH(shadow_seed) {
    const bl_shadow_plan *plan = bl_plan();
    uint32_t sample = (uint32_t)path;
    bl_shadow_wavelengths(sample);
    bl_random random = bl_shadow_random(sample, BL_FOR_SEEDS);
    bl_ray ray = sensor_ray(&random);
    bl_vec3 u = bl_next3(&random);
    /* Half end after one bounce, a quarter after two, and so on. */
    int32_t bounces = 1 + (int32_t)-log2f(1 - u.x);
    if ((plan->max_depth >= 0) & (bounces >= plan->max_depth)) bounces = 1;
    bool to_light = plan->seed_rays == BL_SEEDS_LIGHT || (plan->seed_rays != BL_SEEDS_BSDF && u.y < 0.5f);
    bl_contact contact = {.body = BL_NONE};
    for (bool going = true; going; bounces--) {
        bl_vertex v = bl_unset_vertex();
        bl_find_vertex(&v, ray);
        contact = v.contact;
        going = v.found & (bounces > 0);
        if (going) ray = scatter(&v, to_light & (bounces == 1), random);
        random = bl_random_after(random, 5);
    }
    if (contact.body == BL_NONE) return;
    bl_placed of = {contact.body, contact.instance};
    bl_edge edge = bl_scene_edge_near(contact, ray.origin + ray.direction * contact.crossing.t,
                                      (bl_viewpoint){ray.origin, 1}, u.z, BL_EDGE_SILHOUETTES);
    bl_vec3 numbers = bl_scene_undraw_edge(of, edge, BL_EDGE_SILHOUETTES);
    if ((edge.pdf > 0) & isfinite(numbers.x + numbers.y + numbers.z))
        BL_SHADOW_WRITE(bl_graze, RESULTS)[sample] = (bl_graze){of, {numbers.x, numbers.y, numbers.z}, 1};
}
