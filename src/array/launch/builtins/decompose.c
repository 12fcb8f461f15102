/* Decompositions of small matrices, written once in decompose.h and included for both precisions. */
#include "array/launch/builtins/common.h"

#include <float.h>
#include <math.h>

#define ROUTINE(type, name, ...) \
    F(type) F(bl_decompose_##name)(__VA_ARGS__) __asm__("builtin.decompose." #name EITHER(".f32", ".f64")); \
    F(type) F(bl_decompose_##name)(__VA_ARGS__)

#define REAL EITHER(float, double)
#define VEC2 EITHER(float2, double2)
#define VEC3 EITHER(float3, double3)

#define F(name) name##f
#define EITHER(f32, f64) f32
#include "array/launch/builtins/decompose.h"

#undef F
#undef EITHER

#define F(name) name
#define EITHER(f32, f64) f64
#include "array/launch/builtins/decompose.h"
