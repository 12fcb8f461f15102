/* Shapes. */
#pragma once

#include "plugins/interfaces/common.h"
#include "plugins/placement.h"

/* Where a ray meets a primitive. For a triangle, u and v weigh its second and third vertices. */
typedef struct bl_crossing {
    float t, u, v; /* t is infinite for a miss */
} bl_crossing;

typedef struct bl_surface {
    bl_vec3 p, n, shading_normal;
    bl_vec2 uv;
    float error; /* how far p and the shape's own test may be off, beyond the rounding of p itself */
    bl_vec3 dp_du, dp_dv;
} bl_surface;

/* Only for shapes that are not triangles. Here the direction may have any length. */
bl_crossing bl_shape_intersect(bl_shape shape, bl_ray ray, uint32_t primitive) BL_NAMED("shape.intersect");
bl_surface bl_shape_surface(bl_shape shape, bl_ray ray, uint32_t primitive, bl_crossing crossing)
    BL_NAMED("shape.surface");
/* A point of a shape that emits, and the density of that per solid angle. */
bl_light_sample bl_shape_draw(bl_shape shape, bl_vec3 from, bl_vec2 u) BL_NAMED("shape.sample");
float bl_shape_pdf(bl_shape shape, bl_vec3 from, bl_light light) BL_NAMED("shape.pdf");

/* A point chosen by area, and the density of that per area. */
typedef struct bl_surface_sample {
    bl_surface surface;
    float pdf;
} bl_surface_sample;

bl_surface_sample bl_shape_draw_point(bl_shape shape, bl_vec2 u) BL_NAMED("shape.sample_point");

/* Where an instance puts its group. */
bl_affine bl_shape_placement(bl_shape shape) BL_NAMED("shape.placement");

/* It keeps the distances along it. */
static inline bl_ray bl_unmap_ray(const bl_affine *a, bl_ray ray) {
    return (bl_ray){bl_unmap_point(a, ray.origin), bl_unmap_vector(a, ray.direction), ray.limit};
}

static inline bl_surface bl_map_surface(const bl_affine *a, const bl_surface *s) {
    float stretch = bl_largest(bl_abs3(a->x) + bl_abs3(a->y) + bl_abs3(a->z));
    return (bl_surface){.p = bl_map_point(a, s->p),
                        .n = bl_map_normal(a, s->n),
                        .shading_normal = bl_map_normal(a, s->shading_normal),
                        .uv = s->uv,
                        .error = stretch * (s->error + bl_largest(bl_abs3(s->p)) * 0x1p-20f),
                        .dp_du = bl_map_vector(a, s->dp_du),
                        .dp_dv = bl_map_vector(a, s->dp_dv)};
}

/* bl_surface surface(const record *m, const bl_ray *ray, uint32_t primitive, bl_crossing crossing)
 * bl_light_sample sample(const record *m, bl_vec3 from, bl_vec2 u)
 * float pdf(const record *m, bl_vec3 from, const bl_light *light) */
#define BL_SHAPE_METHODS(record, surface_, sample_, pdf_) \
    BL_METHOD(bl_surface, surface, record m, bl_ray ray, uint32_t primitive, bl_crossing crossing) { \
        return surface_(&m, &ray, primitive, crossing); \
    } \
    BL_METHOD(bl_light_sample, sample, record m, bl_vec3 from, bl_vec2 u) { return sample_(&m, from, u); } \
    BL_METHOD(float, pdf, record m, bl_vec3 from, bl_light light) { return pdf_(&m, from, &light); }

/* bl_crossing intersect(const record *m, const bl_ray *ray, uint32_t primitive) */
#define BL_INTERSECT_METHOD(record, intersect_) \
    BL_METHOD(bl_crossing, intersect, record m, bl_ray ray, uint32_t primitive) { \
        return intersect_(&m, &ray, primitive); \
    }
