/* Vectors, memory and derivatives in kernel C. A file that includes this is compiled twice: with BL_KERNEL
 * into IR, and natively, where only its tables and what they refer to are kept. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#define BL_PI 3.14159265358979323846f
#define BL_INV_PI 0.31830988618379067154f

/* Gives a function the name by which the specialiser knows it. */
#define BL_NAMED(name) __asm__(name)

/* These have operators, and a bl_vec3 takes 16 bytes, so memory holds bl_float3 instead. */
typedef float bl_vec2 __attribute__((ext_vector_type(2)));
typedef float bl_vec3 __attribute__((ext_vector_type(3)));

typedef struct bl_float3 {
    float x, y, z;
} bl_float3;

/* Acts on column vectors: m[row][column]. */
typedef struct bl_transform {
    float m[4][4];
} bl_transform;

/* The same for texture coordinates. */
typedef struct bl_uv_transform {
    float m[3][3];
} bl_uv_transform;

typedef struct bl_uint2 {
    uint32_t x, y;
} bl_uint2;

/* An array that a record refers to. Only the specialiser looks inside. */
typedef struct bl_block {
    uint32_t handle, form;
} bl_block;

/* Whether it needs a gradient. That is a constant in generated code. */
static inline bool bl_block_is_active(bl_block array) { return array.form & 1; }

/* Its elements. If it is a parameter that needs a gradient, reading them carries one. Other arrays
 * may follow them, so a record that needs their number has to hold it. */
const void *bl_block_data(bl_block array) BL_NAMED("bl.array");
uint32_t bl_size(const void *data, uint32_t element_size) BL_NAMED("bl.size");

/* The same value, but no gradient passes through. */
#ifdef BL_KERNEL
float bl_detach(float x) BL_NAMED("bl.op.detach");
#else
static inline float bl_detach(float x) { return x; }
#endif

/* One instruction each, where fminf and fmaxf have to look for NaN. They give `b` if either is one. */
static inline float bl_min(float a, float b) { return a < b ? a : b; }
static inline float bl_max(float a, float b) { return a > b ? a : b; }
static inline float bl_clamp(float x, float low, float high) { return bl_min(bl_max(x, low), high); }
static inline float bl_square(float x) { return x * x; }
static inline float bl_safe_sqrt(float x) { return sqrtf(bl_max(x, 0)); }

static inline bl_vec3 bl_vec3_of(bl_float3 v) { return (bl_vec3){v.x, v.y, v.z}; }
static inline bl_float3 bl_float3_of(bl_vec3 v) { return (bl_float3){v.x, v.y, v.z}; }
static inline float bl_dot(bl_vec3 a, bl_vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline bl_vec3 bl_cross(bl_vec3 a, bl_vec3 b) { return a.yzx * b.zxy - a.zxy * b.yzx; }
static inline float bl_length(bl_vec3 v) { return sqrtf(bl_dot(v, v)); }
static inline bl_vec3 bl_normalise(bl_vec3 v) { return v * (1 / bl_length(v)); }
static inline float bl_largest(bl_vec3 v) { return bl_max(bl_max(v.x, v.y), v.z); }
static inline bl_vec3 bl_abs3(bl_vec3 v) { return (bl_vec3){fabsf(v.x), fabsf(v.y), fabsf(v.z)}; }

static inline bl_vec3 bl_detach3(bl_vec3 v) {
    return (bl_vec3){bl_detach(v.x), bl_detach(v.y), bl_detach(v.z)};
}

static inline bl_vec3 bl_column(const bl_transform *t, int k) {
    return (bl_vec3){t->m[0][k], t->m[1][k], t->m[2][k]};
}

static inline bl_vec3 bl_transform_vector(const bl_transform *t, bl_vec3 v) {
    return bl_column(t, 0) * v.x + bl_column(t, 1) * v.y + bl_column(t, 2) * v.z;
}

static inline bl_vec3 bl_transform_point(const bl_transform *t, bl_vec3 p) {
    return bl_transform_vector(t, p) + bl_column(t, 3);
}

static inline bl_vec2 bl_transform_uv(const bl_uv_transform *t, bl_vec2 uv) {
    return (bl_vec2){t->m[0][0] * uv.x + t->m[0][1] * uv.y + t->m[0][2],
                     t->m[1][0] * uv.x + t->m[1][1] * uv.y + t->m[1][2]};
}

/* An orthonormal basis whose z is n. */
typedef struct bl_frame {
    bl_vec3 s, t, n;
} bl_frame;

/* Duff et al., "Building an Orthonormal Basis, Revisited", JCGT 2017. */
static inline bl_frame bl_frame_around(bl_vec3 n) {
    float sign = copysignf(1, n.z), a = -1 / (sign + n.z), b = n.x * n.y * a;
    return (bl_frame){{1 + sign * n.x * n.x * a, sign * b, -sign * n.x}, {b, sign + n.y * n.y * a, -n.y}, n};
}

static inline bl_vec3 bl_to_local(const bl_frame *f, bl_vec3 v) {
    return (bl_vec3){bl_dot(v, f->s), bl_dot(v, f->t), bl_dot(v, f->n)};
}

static inline bl_vec3 bl_to_world(const bl_frame *f, bl_vec3 v) {
    return f->s * v.x + f->t * v.y + f->n * v.z;
}
