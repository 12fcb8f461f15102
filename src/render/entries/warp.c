/* Maps from the unit square to shapes of the line, plane and sphere; their densities; and their inverses.
 * A density takes its argument to lie in the shape, so programs may give a constant one any direction. */
#include "plugins/warp.h"
#include "render/entries/entry.h"

#define IGNORED __attribute__((unused))

/* --- Parts --- */

static float mix(float a, float b, float t) { return a + (b - a) * t; }
static float square_of(bl_vec2 p) { return p.x * p.x + p.y * p.y; }
static float other_leg(float x) { return bl_safe_sqrt((1 - x) * (1 + x)); }
static bl_vec3 lifted(bl_vec2 p, float z) { return (bl_vec3){p.x, p.y, z}; }

/* To the last bit, unlike bl_on_circle, so that the inverses lead back. */
static bl_vec2 on_circle(float turns) { return (bl_vec2){cosf(2 * BL_PI * turns), sinf(2 * BL_PI * turns)}; }
static bl_vec3 on_sphere(float turns, float z) { return lifted(on_circle(turns) * other_leg(z), z); }

static float turns_of(bl_vec2 p) {
    float turns = atan2f(p.y, p.x) * (BL_INV_PI / 2);
    return turns < 0 ? turns + 1 : turns;
}

/* Undoes bl_concentric, for the point at that radius in the direction of p. */
static bl_vec2 from_concentric(bl_vec2 p, float radius) {
    bool steep = fabsf(p.x) < fabsf(p.y);
    float major = steep ? p.y : p.x, minor = steep ? p.x : p.y;
    bl_vec2 q =
        (bl_vec2){1, major != 0 ? 4 * BL_INV_PI * atanf(minor / major) : 0} * copysignf(radius, major);
    return ((steep ? q.yx : q) + 1) * 0.5f;
}

/* --- The line --- */

static float tent_below(float x) { return 0.5f + x - 0.5f * x * fabsf(x); }
static float linear_below(float x, float a, float b) {
    return a + b > 0 ? x * (a + mix(a, b, x)) / (a + b) : x;
}

BL_ENTRY(float, interval_to_tent, float u) { return bl_tent_offset(u); }
BL_ENTRY(float, tent_to_interval, float x) { return tent_below(x); }
BL_ENTRY(float, interval_to_linear, float a, float b, float u) { return bl_linear_offset(u, a, b); }
BL_ENTRY(float, linear_to_interval, float a, float b, float x) { return linear_below(x, a, b); }

/* It peaks at b. Each side is filled from its foot. */
BL_ENTRY(float, interval_to_nonuniform_tent, float a, float b, float c, float u) {
    float left = (b - a) / (c - a);
    return u < left ? mix(a, b, bl_safe_sqrt(u / left)) : mix(c, b, bl_safe_sqrt((u - left) / (1 - left)));
}

/* --- The plane --- */

BL_ENTRY(bl_vec2, square_to_uniform_disk, bl_vec2 u) { return on_circle(u.x) * sqrtf(u.y); }
BL_ENTRY(float, square_to_uniform_disk_pdf, IGNORED bl_vec2 p) { return BL_INV_PI; }
BL_ENTRY(bl_vec2, uniform_disk_to_square, bl_vec2 p) { return (bl_vec2){turns_of(p), square_of(p)}; }

BL_ENTRY(bl_vec2, square_to_uniform_disk_concentric, bl_vec2 u) { return bl_concentric_disk(u); }
BL_ENTRY(float, square_to_uniform_disk_concentric_pdf, IGNORED bl_vec2 p) { return BL_INV_PI; }
BL_ENTRY(bl_vec2, uniform_disk_to_square_concentric, bl_vec2 p) {
    return from_concentric(p, sqrtf(square_of(p)));
}

BL_ENTRY(bl_vec2, square_to_uniform_square_concentric, bl_vec2 u) {
    bl_vec2 p = bl_concentric_disk(u);
    return (bl_vec2){turns_of(p), square_of(p)};
}

BL_ENTRY(bl_vec2, square_to_uniform_triangle, bl_vec2 u) {
    float height = bl_safe_sqrt(1 - u.x);
    return (bl_vec2){1 - height, height * u.y};
}

BL_ENTRY(float, square_to_uniform_triangle_pdf, IGNORED bl_vec2 p) { return 2; }
BL_ENTRY(bl_vec2, uniform_triangle_to_square, bl_vec2 p) {
    return (bl_vec2){p.x * (2 - p.x), p.y / (1 - p.x)};
}

BL_ENTRY(bl_vec2, square_to_tent, bl_vec2 u) { return (bl_vec2){bl_tent_offset(u.x), bl_tent_offset(u.y)}; }
BL_ENTRY(float, square_to_tent_pdf, bl_vec2 p) {
    return bl_max(1 - fabsf(p.x), 0) * bl_max(1 - fabsf(p.y), 0);
}
BL_ENTRY(bl_vec2, tent_to_square, bl_vec2 p) { return (bl_vec2){tent_below(p.x), tent_below(p.y)}; }

/* Box and Muller's transform. */
BL_ENTRY(bl_vec2, square_to_std_normal, bl_vec2 u) { return on_circle(u.y) * sqrtf(-2 * logf(1 - u.x)); }
BL_ENTRY(float, square_to_std_normal_pdf, bl_vec2 p) { return expf(-0.5f * square_of(p)) * (BL_INV_PI / 2); }

/* The values at the corners of the unit square, where y is 0 and where it is 1. */
typedef struct patch {
    bl_vec2 low, high;
} patch;

typedef struct valued {
    bl_vec2 p;
    float value;
} valued;

static bl_vec2 row_at(patch f, float y) { return f.low + (f.high - f.low) * y; }
static float value_at(patch f, bl_vec2 p) { return mix(row_at(f, p.y).x, row_at(f, p.y).y, p.x); }

BL_ENTRY(float, square_to_bilinear_pdf, patch f, bl_vec2 p) { return value_at(f, p); }

BL_ENTRY(valued, square_to_bilinear, patch f, bl_vec2 u) {
    float y = bl_linear_offset(u.y, f.low.x + f.low.y, f.high.x + f.high.y);
    bl_vec2 row = row_at(f, y), p = {bl_linear_offset(u.x, row.x, row.y), y};
    return (valued){p, value_at(f, p)};
}

BL_ENTRY(valued, bilinear_to_square, patch f, bl_vec2 p) {
    bl_vec2 row = row_at(f, p.y);
    float v = linear_below(p.y, f.low.x + f.low.y, f.high.x + f.high.y);
    return (valued){{linear_below(p.x, row.x, row.y), v}, value_at(f, p)};
}

/* --- The sphere --- */

static float cone_density(float cosine) { return BL_INV_PI / (2 * (1 - cosine)); }

static bl_vec2 from_cone(bl_vec3 v, float cosine) {
    return from_concentric(v.xy, bl_safe_sqrt((1 - v.z) / (1 - cosine)));
}

BL_ENTRY(bl_vec3, square_to_uniform_sphere, bl_vec2 u) { return on_sphere(u.x, 1 - 2 * u.y); }
BL_ENTRY(float, square_to_uniform_sphere_pdf, IGNORED bl_vec3 v) { return cone_density(-1); }
BL_ENTRY(bl_vec2, uniform_sphere_to_square, bl_vec3 v) { return (bl_vec2){turns_of(v.xy), (1 - v.z) / 2}; }

BL_ENTRY(bl_vec3, square_to_uniform_hemisphere, bl_vec2 u) { return bl_cone_direction(u, 0); }
BL_ENTRY(float, square_to_uniform_hemisphere_pdf, IGNORED bl_vec3 v) { return cone_density(0); }
BL_ENTRY(bl_vec2, uniform_hemisphere_to_square, bl_vec3 v) { return from_cone(v, 0); }

BL_ENTRY(bl_vec3, square_to_uniform_cone, bl_vec2 u, float cosine) { return bl_cone_direction(u, cosine); }
BL_ENTRY(float, square_to_uniform_cone_pdf, IGNORED bl_vec3 v, float cosine) { return cone_density(cosine); }
BL_ENTRY(bl_vec2, uniform_cone_to_square, bl_vec3 v, float cosine) { return from_cone(v, cosine); }

BL_ENTRY(bl_vec3, square_to_cosine_hemisphere, bl_vec2 u) {
    bl_polar p = bl_concentric(u);
    return lifted(p.direction * p.radius, other_leg(p.radius));
}

BL_ENTRY(float, square_to_cosine_hemisphere_pdf, bl_vec3 v) { return v.z * BL_INV_PI; }
BL_ENTRY(bl_vec2, cosine_hemisphere_to_square, bl_vec3 v) {
    return from_concentric(v.xy, sqrtf(square_of(v.xy)));
}

/* The share of Beckmann's normals that lean further than v is exp(-tan² θ / α²). */
static float beckmann_beyond(bl_vec3 v, float alpha) {
    return expf(-square_of(v.xy) / bl_square(alpha * v.z));
}

BL_ENTRY(bl_vec3, square_to_beckmann, bl_vec2 u, float alpha) {
    bl_polar p = bl_concentric(u);
    float slope = alpha * sqrtf(-logf(bl_max((1 - p.radius) * (1 + p.radius), 1e-30f)));
    return bl_normalise(lifted(p.direction * copysignf(slope, p.radius), 1));
}

BL_ENTRY(float, square_to_beckmann_pdf, bl_vec3 v, float alpha) {
    return v.z > 1e-9f ? beckmann_beyond(v, alpha) * BL_INV_PI / (bl_square(alpha * v.z) * v.z) : 0;
}

BL_ENTRY(bl_vec2, beckmann_to_square, bl_vec3 v, float alpha) {
    return from_concentric(v.xy, bl_safe_sqrt(1 - beckmann_beyond(v, alpha)));
}

/* Jakob, "Numerically Stable Sampling of the von Mises-Fisher Distribution on S²", 2012. */
static float fisher_total(float kappa) { return 1 - expf(-2 * kappa); }
static float fisher_peak(float kappa) {
    return BL_INV_PI / 2 * (kappa > 0 ? kappa / fisher_total(kappa) : 0.5f);
}

static bl_vec3 fisher_direction(bl_vec2 u, float kappa) {
    if (kappa == 0) return on_sphere(u.x, 1 - 2 * u.y);
    return on_sphere(u.x, 1 + logf(bl_max(1 - u.y * fisher_total(kappa), 1e-30f)) / kappa);
}

BL_ENTRY(bl_vec3, square_to_von_mises_fisher, bl_vec2 u, float kappa) { return fisher_direction(u, kappa); }

BL_ENTRY(float, square_to_von_mises_fisher_pdf, bl_vec3 v, float kappa) {
    return fisher_peak(kappa) * expf(kappa * (v.z - 1));
}

BL_ENTRY(bl_vec2, von_mises_fisher_to_square, bl_vec3 v, float kappa) {
    float share = kappa > 0 ? (1 - expf(kappa * (v.z - 1))) / fisher_total(kappa) : (1 - v.z) / 2;
    return (bl_vec2){turns_of(v.xy), share};
}

/* --- Round an axis --- */

BL_ENTRY(bl_vec3, interval_to_tangent_direction, bl_vec3 n, float u) {
    bl_frame frame = bl_frame_around(n);
    return bl_to_world(&frame, lifted(on_circle(u), 0));
}

BL_ENTRY(float, tangent_direction_to_interval, bl_vec3 n, bl_vec3 d) {
    bl_frame frame = bl_frame_around(n);
    return turns_of(bl_to_local(&frame, d).xy);
}

/* The mirror cone of a fibre, blurred by a von Mises-Fisher lobe: d'Eon et al., "An Energy-Conserving Hair
 * Reflectance Model", EGSR 2011. */
BL_ENTRY(bl_vec3, square_to_rough_fiber, bl_vec3 u, bl_vec3 wi, bl_vec3 tangent, float kappa) {
    bl_frame fibre = bl_frame_around(tangent), lobe = bl_frame_around(on_sphere(u.x, -bl_dot(wi, tangent)));
    return bl_to_world(&fibre, bl_to_world(&lobe, fisher_direction(u.yz, kappa)));
}

/* exp(-x) I₀(x), by its power series or its asymptotic one (Abramowitz and Stegun 9.6.12 and 9.7.1). */
static float scaled_bessel(float x) {
    if (x > 10) return (1 + (1 + 9 / (16 * x)) / (8 * x)) / sqrtf(2 * BL_PI * x);
    float sum = 1;
    for (int k = 14; k > 0; k--) sum = 1 + sum * bl_square(x / (float)(2 * k));
    return sum * expf(-x);
}

BL_ENTRY(float, square_to_rough_fiber_pdf, bl_vec3 v, bl_vec3 wi, bl_vec3 tangent, float kappa) {
    float a = bl_dot(wi, tangent), b = bl_dot(v, tangent), across = other_leg(a) * other_leg(b);
    return fisher_peak(kappa) * scaled_bessel(kappa * across) * expf(kappa * (across - a * b - 1));
}

/* The two opposite wedges of directions that lie above one of two planes and below the other. */
typedef struct lune {
    bl_frame frame; /* s is in the middle of a wedge, and n along its edge */
    float turns;    /* the angle of each */
} lune;

static lune lune_between(bl_vec3 a, bl_vec3 b) {
    bl_vec3 edge = bl_normalise(bl_cross(a, b)), mean = bl_normalise(a + b);
    return (lune){{bl_cross(edge, mean), mean, edge}, atan2f(bl_length(a - b), bl_length(a + b)) * BL_INV_PI};
}

BL_ENTRY(bl_vec3, square_to_uniform_spherical_lune, bl_vec2 u, bl_vec3 a, bl_vec3 b) {
    lune l = lune_between(a, b);
    float side = u.x < 0.5f ? 0 : 0.5f;
    return bl_to_world(&l.frame, on_sphere(side + l.turns * (2 * (u.x - side) - 0.5f), 1 - 2 * u.y));
}

BL_ENTRY(float, square_to_uniform_spherical_lune_pdf, IGNORED bl_vec3 d, bl_vec3 a, bl_vec3 b) {
    return BL_INV_PI / (8 * lune_between(a, b).turns);
}

BL_ENTRY(bl_vec2, uniform_spherical_lune_to_square, bl_vec3 d, bl_vec3 a, bl_vec3 b) {
    lune l = lune_between(a, b);
    bl_vec3 v = bl_to_local(&l.frame, d);
    float within = bl_clamp(atanf(v.y / v.x) * BL_INV_PI / (2 * l.turns) + 0.5f, 0, 1);
    return (bl_vec2){(v.x < 0 ? 0.5f : 0) + within / 2, (1 - v.z) / 2};
}
