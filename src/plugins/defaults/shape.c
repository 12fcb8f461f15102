#include "plugins/defaults/default.h"
#include "plugins/interfaces/motion.h"
#include "plugins/warp.h"

static float per_solid_angle(float per_area, const bl_light *light) {
    return bl_per_solid_angle(per_area, light->distance, bl_dot(light->direction, light->n));
}

BL_DEFAULT(bl_light_sample, shape, sample, bl_shape shape, bl_vec3 from, bl_vec2 u) {
    bl_surface_sample point = bl_shape_draw_point(shape, u);
    bl_light light = bl_light_at(&point.surface, from);
    return (bl_light_sample){light, per_solid_angle(point.pdf, &light), false};
}

BL_DEFAULT(float, shape, pdf, bl_shape shape, bl_vec3 from, bl_light light) {
    (void)from;
    float area = bl_shape_area(shape);
    return per_solid_angle(area > 0 ? 1 / area : 0, &light);
}

/* To first order the ray meets the surface where it meets the tangent plane. */
BL_DEFAULT(bl_crossing, shape, retrace, bl_shape shape, bl_ray ray, uint32_t primitive,
           bl_crossing crossing) {
    bl_ray fixed = {bl_detach3(ray.origin), bl_detach3(ray.direction), ray.limit};
    bl_surface s = bl_shape_surface(shape, fixed, primitive, crossing);
    bl_vec3 n = bl_detach3(s.n);
    return (bl_crossing){bl_dot(s.p - ray.origin, n) / bl_dot(ray.direction, n), crossing.u, crossing.v};
}

BL_DEFAULT(bl_slid_surface, shape, slide, bl_shape shape, bl_ray ray, uint32_t primitive,
           bl_crossing crossing) {
    bl_crossing c = bl_shape_retrace(shape, ray, primitive, crossing);
    c = (bl_crossing){bl_moved(crossing.t, c.t), bl_moved(crossing.u, c.u), bl_moved(crossing.v, c.v)};
    return (bl_slid_surface){bl_shape_surface(shape, ray, primitive, c), c};
}

BL_DEFAULT(bl_patch, shape, patch, bl_shape shape, bl_ray ray, uint32_t primitive, bl_crossing crossing) {
    bl_slid_surface s = bl_shape_slide(shape, ray, primitive, crossing);
    return (bl_patch){ray.origin + ray.direction * s.crossing.t,
                      .area = bl_detach3(s.surface.n) * bl_square(s.crossing.t)};
}

BL_DEFAULT(bl_patch, shape, drawn_patch, bl_shape shape, bl_light light, bl_vec2 u) {
    (void)u;
    bl_ray ray = {light.p - light.direction * light.distance, light.direction, INFINITY};
    bl_patch patch = bl_shape_patch(shape, ray, 0, (bl_crossing){.t = light.distance});
    return (bl_patch){patch.p, patch.area, light.uv};
}
