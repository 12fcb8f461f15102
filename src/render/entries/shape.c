/* The methods of shapes. */
#include "plugins/interfaces/geometry.h"
#include "render/entries/meeting.h"

/* All that is known of a point that a ray has met. */
typedef struct interaction {
    float t;
    uint32_t shape;
    bl_hit hit;
    uint32_t instance;
    bl_vec3 dn_du, dn_dv;
} interaction;

static interaction interaction_at(const bl_surface *s, bl_vec3 direction, const bl_meeting *at) {
    bl_hit hit = bl_hit_on(s, direction, true);
    hit.primitive = at->primitive;
    hit.within = (bl_vec2){at->crossing.u, at->crossing.v};
    return (interaction){at->crossing.t, at->shape, hit, at->instance, s->dn_du, s->dn_dv};
}

static interaction miss(bl_vec3 direction) { return (interaction){.t = INFINITY, .hit.wi = -direction}; }

/* In the space of the shape itself. */
static bl_ray local_ray(bl_ray ray, uint32_t instance) {
    if (!instance) return ray;
    bl_affine placement = bl_shape_placement(bl_shape_of(instance));
    return bl_unmap_ray(&placement, ray);
}

static bl_surface placed_surface(bl_ray local, const bl_meeting *at, bl_crossing crossing) {
    bl_surface s = bl_shape_surface(bl_shape_of(at->shape), local, at->primitive, crossing);
    if (!at->instance) return s;
    bl_affine placement = bl_shape_placement(bl_shape_of(at->instance));
    return bl_map_surface(&placement, &s);
}

/* The point stays on the ray, if the crossing has the derivatives that `retrace` gives. */
BL_ENTRY(interaction, surface, bl_meeting at, bl_ray ray, bool active) {
    if (!active | !at.shape) return miss(ray.direction);
    bl_surface s = placed_surface(local_ray(ray, at.instance), &at, at.crossing);
    return interaction_at(&s, ray.direction, &at);
}

BL_ENTRY(bl_crossing, retrace, bl_meeting at, bl_ray ray, bool active) {
    if (!active | !at.shape) return (bl_crossing){0};
    return bl_shape_retrace(bl_shape_of(at.shape), local_ray(ray, at.instance), at.primitive, at.crossing);
}

/* The point stays where it is on the shape, and the distance follows it. */
BL_ENTRY(interaction, follow, bl_meeting at, bl_ray ray, bool active) {
    if (!active | !at.shape) return miss(ray.direction);
    bl_ray local = local_ray(ray, at.instance);
    bl_vec3 p =
        bl_shape_carry(bl_shape_of(at.shape), bl_detach3(local.origin + local.direction * at.crossing.t));
    bl_surface s = placed_surface((bl_ray){.origin = p}, &at, (bl_crossing){0, at.crossing.u, at.crossing.v});
    at.crossing.t = bl_length(s.p - ray.origin) / bl_length(ray.direction);
    return interaction_at(&s, ray.direction, &at);
}

/* As if a ray of length 1 had come straight down on it. */
BL_ENTRY(interaction, at, uint32_t shape, bl_vec2 uv, bool active) {
    bl_surface s = bl_shape_at(bl_shape_of(shape), uv);
    if (!active | !(bl_dot(s.n, s.n) > 0)) return miss(0);
    return interaction_at(&s, -s.n, &(bl_meeting){.shape = shape, .crossing.t = 1});
}

static bl_meeting meeting_if(bool met, uint32_t shape, uint32_t primitive, bl_crossing c, float limit) {
    met &= (c.t > 0) & (c.t < limit);
    return met ? (bl_meeting){shape, 0, primitive, c} : (bl_meeting){.crossing.t = INFINITY};
}

BL_ENTRY(bl_meeting, intersect, uint32_t shape, bl_ray ray, uint32_t primitive, bool active) {
    bl_crossing c = active ? bl_shape_intersect(bl_shape_of(shape), ray, primitive) : (bl_crossing){0};
    return meeting_if(true, shape, primitive, c, ray.limit);
}

BL_ENTRY(bl_meeting, intersect_triangle, uint32_t shape, bl_ray ray, uint32_t primitive, bool active) {
    bl_crossing c =
        active ? bl_shape_retrace(bl_shape_of(shape), ray, primitive, (bl_crossing){0}) : (bl_crossing){0};
    return meeting_if((c.u >= 0) & (c.v >= 0) & (c.u + c.v <= 1), shape, primitive, c, ray.limit);
}

typedef struct position_sample {
    bl_vec3 p, n;
    bl_vec2 uv;
    float pdf;
} position_sample;

BL_ENTRY(position_sample, sample_point, uint32_t shape, bl_vec2 u) {
    bl_surface_sample s = bl_shape_draw_point(bl_shape_of(shape), u);
    return (position_sample){s.surface.p, s.surface.shading_normal, s.surface.uv, s.pdf};
}

BL_ENTRY(float, area, uint32_t shape) { return bl_shape_area(bl_shape_of(shape)); }

BL_ENTRY(float, pdf_point, uint32_t shape) {
    float area = bl_shape_area(bl_shape_of(shape));
    return area > 0 ? 1 / area : 0;
}

BL_ENTRY(bl_light_sample, sample, uint32_t shape, bl_vec3 from, bl_vec2 u) {
    return bl_shape_draw(bl_shape_of(shape), from, u);
}

BL_ENTRY(float, pdf, uint32_t shape, bl_vec3 from, bl_light light) {
    return bl_shape_pdf(bl_shape_of(shape), from, light);
}

BL_ENTRY(bl_attribute_value, attribute, uint32_t shape, bl_attribute_query query) {
    return bl_shape_attribute(bl_shape_of(shape), query);
}
