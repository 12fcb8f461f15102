/* Short vectors for any processor. The macros take vectors of any length. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define VECTOR(type, lanes) type __attribute__((ext_vector_type(lanes)))

typedef VECTOR(float, 4) float4;
typedef VECTOR(int32_t, 4) int4;
typedef VECTOR(float, 8) float8;
typedef VECTOR(uint32_t, 8) uint8;

#define INLINE static inline __attribute__((always_inline))

/* A loop over vectors that must stay in registers. */
#define UNROLLED(i, count) _Pragma("unroll") for (int i = 0; i < (count); i++)

#define LOAD(type, address) (*(type *)memcpy(&(type){0}, address, sizeof(type)))
#define STORE(type, address, value) memcpy(address, (type[]){value}, sizeof(type))

#define ABS(a) __builtin_elementwise_abs(a)

/* One instruction each. They differ between processors only where just one argument is NaN. */
#ifdef __aarch64__
#define LESSER(a, b) __builtin_elementwise_min(a, b)
#define GREATER(a, b) __builtin_elementwise_max(a, b)
#else
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
#endif

/* The result of a comparison, with lane i in bit i. */
#define BITS(lanes) \
    __builtin_bit_cast(unsigned _BitInt(__builtin_vectorelements(lanes)), \
                       __builtin_convertvector(lanes, VECTOR(bool, __builtin_vectorelements(lanes))))

/* Loops over the positions of the set bits. */
#define EACH(bit, set) \
    for (uint64_t rest_##bit = (set), bit; \
         rest_##bit && (bit = (uint64_t)__builtin_ctzll(rest_##bit), true); rest_##bit &= rest_##bit - 1)
