#include "plugins/defaults/default.h"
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
