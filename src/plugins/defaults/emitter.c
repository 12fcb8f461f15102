/* An emitter's other methods, from its `eval`, `sample` and `pdf`. */
#include "plugins/defaults/default.h"
#include "plugins/endpoint.h"
#include "plugins/interfaces/motion.h"

BL_DEFAULT(float, emitter, sampling_weight, bl_emitter self) {
    (void)self;
    return 1;
}

BL_DEFAULT(bl_illumination, emitter, illuminate, bl_emitter self, bl_vec3 from, bl_vec2 u) {
    bl_light_sample s = bl_emitter_draw(self, from, u);
    return (bl_illumination){s, bl_emitter_eval(self, s.light)};
}

BL_DEFAULT(bl_emission, emitter, meet, bl_emitter self, bl_vec3 from, bl_light light) {
    return (bl_emission){bl_emitter_eval(self, light), bl_emitter_pdf(self, from, light)};
}

/* Whatever the light, a ray that crosses a sphere round the scene leaves it at one point. So choose that
 * point, and sample the light from there. The sphere is roomy, so that no light's surface touches it. */
BL_DEFAULT(bl_emitted_ray, emitter, emit, bl_emitter self, bl_vec2 u_position, bl_vec2 u_direction) {
    bl_bounds bounds = bl_scene_bounds();
    float radius = 1.25f * bounds.radius;
    bl_vec3 outward = bl_uniform_direction(u_position), exit = bl_vec3_of(bounds.centre) + outward * radius;
    bl_illumination lit = bl_emitter_illuminate(self, exit, u_direction);
    const bl_light *light = &lit.sample.light;
    bl_surface start = {.p = light->distance == INFINITY ? exit + light->direction * (2 * radius) : light->p,
                        .n = light->n};
    float facing_area = 4 * BL_PI * radius * radius * bl_max(-bl_dot(light->direction, outward), 0);
    return (bl_emitted_ray){bl_ray_leaving(&start, -light->direction),
                            bl_over_pdf(lit.radiance * facing_area, lit.sample.pdf)};
}

/* A delta is where the light puts it. Any other sample stays where it is in the world. */
BL_DEFAULT(bl_glued_light, emitter, glue, bl_emitter self, bl_vec3 from, bl_vec2 u) {
    bl_light_sample s = bl_emitter_draw(self, from, u);
    if (s.delta) return (bl_glued_light){s.light, 1};
    bl_light light = bl_detach_light(s.light);
    if (light.distance == INFINITY) return (bl_glued_light){light, 1};
    return bl_glued_to(light, &(bl_patch){light.p, light.n, light.uv}, from);
}
