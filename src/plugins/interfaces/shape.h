/* Shapes. Each has `surface`; those that are no triangles have `intersect`; and those that can be sampled
 * have `sample_point` and `area`. The other methods have defaults. */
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
    bl_vec3 dn_du, dn_dv; /* of the shading normal. On a mesh, by the crossing's u and v */
} bl_surface;

/* Here the direction may have any length. */
bl_crossing bl_shape_intersect(bl_shape shape, bl_ray ray, uint32_t primitive) BL_NAMED("shape.intersect");
/* Its point lies on the shape, even if the crossing is a little off. */
bl_surface bl_shape_surface(bl_shape shape, bl_ray ray, uint32_t primitive, bl_crossing crossing)
    BL_NAMED("shape.surface");

/* A crossing that is known, found again so that it has derivatives by the ray and the shape. */
bl_crossing bl_shape_retrace(bl_shape shape, bl_ray ray, uint32_t primitive, bl_crossing crossing)
    BL_NAMED("shape.retrace");
/* The same point, but it moves with the shape. Only for shapes whose `surface` looks at the ray. */
bl_vec3 bl_shape_carry(bl_shape shape, bl_vec3 p) BL_NAMED("shape.carry");
/* The surface that has these texture coordinates. Not for meshes. */
bl_surface bl_shape_at(bl_shape shape, bl_vec2 uv) BL_NAMED("shape.at");

/* A point chosen by area, and the density of that per area. */
typedef struct bl_surface_sample {
    bl_surface surface;
    float pdf;
} bl_surface_sample;

bl_surface_sample bl_shape_draw_point(bl_shape shape, bl_vec2 u) BL_NAMED("shape.sample_point");
float bl_shape_area(bl_shape shape) BL_NAMED("shape.area");

/* A point chosen for how it looks from another, and the density of that per solid angle. */
bl_light_sample bl_shape_draw(bl_shape shape, bl_vec3 from, bl_vec2 u) BL_NAMED("shape.sample");
float bl_shape_pdf(bl_shape shape, bl_vec3 from, bl_light light) BL_NAMED("shape.pdf");

/* Which three channels of a mesh's attribute are wanted, and where. */
typedef struct bl_attribute_query {
    uint32_t key; /* bl_attribute_key of its name */
    uint32_t first_channel, primitive;
    bl_vec2 within;
} bl_attribute_query;

typedef struct bl_attribute_value {
    bl_vec3 value;     /* the last channel stands in for any beyond it */
    uint32_t channels; /* 0 if the shape has no such attribute */
} bl_attribute_value;

bl_attribute_value bl_shape_attribute(bl_shape shape, bl_attribute_query query) BL_NAMED("shape.attribute");

/* The FNV-1a hash, but never 0. */
static inline uint32_t bl_attribute_key(const char *name) {
    uint32_t hash = 0x811c9dc5U;
    for (; *name; name++) hash = (hash ^ (unsigned char)*name) * 0x01000193U;
    return hash ? hash : 1;
}

/* Where an instance puts its group. */
bl_affine bl_shape_placement(bl_shape shape) BL_NAMED("shape.placement");

/* It keeps the distances along it. */
static inline bl_ray bl_unmap_ray(const bl_affine *a, bl_ray ray) {
    return (bl_ray){bl_unmap_point(a, ray.origin), bl_unmap_vector(a, ray.direction), ray.limit};
}

static inline bl_surface bl_map_surface(const bl_affine *a, const bl_surface *s) {
    float stretch = bl_largest(bl_abs3(a->x) + bl_abs3(a->y) + bl_abs3(a->z));
    bl_frame rows = bl_reciprocal_axes(a);
    bl_vec3 normal = bl_to_world(&rows, s->shading_normal);
    return (bl_surface){.p = bl_map_point(a, s->p),
                        .n = bl_map_normal(a, s->n),
                        .shading_normal = bl_normalise(normal),
                        .uv = s->uv,
                        .error = stretch * (s->error + bl_largest(bl_abs3(s->p)) * 0x1p-20f),
                        .dp_du = bl_map_vector(a, s->dp_du),
                        .dp_dv = bl_map_vector(a, s->dp_dv),
                        .dn_du = bl_turning(normal, bl_to_world(&rows, s->dn_du)),
                        .dn_dv = bl_turning(normal, bl_to_world(&rows, s->dn_dv))};
}

/* bl_surface surface(const record *m, const bl_ray *ray, uint32_t primitive, bl_crossing crossing) */
#define BL_SURFACE_METHOD(record, surface_) \
    BL_METHOD(bl_surface, surface, record m, bl_ray ray, uint32_t primitive, bl_crossing crossing) { \
        return surface_(&m, &ray, primitive, crossing); \
    }

/* For a shape that is no mesh, and has a `to_world`.
 * bl_crossing intersect(const record *m, const bl_ray *ray, uint32_t primitive) */
#define BL_SHAPE_METHODS(record, intersect_, surface_) \
    BL_SURFACE_METHOD(record, surface_) \
    BL_METHOD(bl_crossing, intersect, record m, bl_ray ray, uint32_t primitive) { \
        return intersect_(&m, &ray, primitive); \
    } \
    BL_METHOD(bl_vec3, carry, record m, bl_vec3 p) { \
        bl_affine placement = bl_affine_of(&m.to_world); \
        return bl_carried_by(&placement, p); \
    }

/* The record has an `area`.
 * bl_surface draw(const record *m, bl_vec2 u), which is even over that area */
#define BL_AREA_METHODS(record, draw_) \
    BL_METHOD(float, area, record m) { return m.area; } \
    BL_METHOD(bl_surface_sample, sample_point, record m, bl_vec2 u) { \
        return (bl_surface_sample){draw_(&m, u), m.area > 0 ? 1 / m.area : 0}; \
    }

/* bl_light_sample sample(const record *m, bl_vec3 from, bl_vec2 u)
 * float pdf(const record *m, bl_vec3 from, const bl_light *light) */
#define BL_SOLID_ANGLE_METHODS(record, sample_, pdf_) \
    BL_METHOD(bl_light_sample, sample, record m, bl_vec3 from, bl_vec2 u) { return sample_(&m, from, u); } \
    BL_METHOD(float, pdf, record m, bl_vec3 from, bl_light light) { return pdf_(&m, from, &light); }

/* If the two points coincide, the direction is zero. */
static inline bl_light bl_light_at(const bl_surface *surface, bl_vec3 from) {
    bl_vec3 offset = surface->p - from;
    float distance = bl_length(offset);
    return (bl_light){offset * (1 / bl_max(distance, 0x1p-126f)), distance, surface->p,
                      surface->shading_normal, surface->uv};
}
