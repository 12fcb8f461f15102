/* What the mathematical built-ins share. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define HELPER static inline __attribute__((always_inline))

/* Begins the definition of "builtin.<file>.<name>". */
#define BUILTIN(type, file, name, ...) \
    type bl_##file##_##name(__VA_ARGS__) __asm__("builtin." #file "." #name); \
    type bl_##file##_##name(__VA_ARGS__)

typedef float float2 __attribute__((ext_vector_type(2)));
typedef float float3 __attribute__((ext_vector_type(3)));
typedef float float4 __attribute__((ext_vector_type(4)));
typedef double double2 __attribute__((ext_vector_type(2)));
typedef double double3 __attribute__((ext_vector_type(3)));

/* For either precision. */
#define DOT(a, b) ((a).x * (b).x + (a).y * (b).y + (a).z * (b).z)
#define CROSS(a, b) ((a).yzx * (b).zxy - (a).zxy * (b).yzx)

float detachf(float x) __asm__("bl.op.detach.f32");
double detach(double x) __asm__("bl.op.detach.f64");
