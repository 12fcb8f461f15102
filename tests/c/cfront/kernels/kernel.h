/* A kernel here is compiled twice. Natively it registers itself, to be the judge of its own import. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef float vec3 __attribute__((ext_vector_type(3)));

enum { ARRAY_LENGTH = 64 };

/* `x` holds floats in (-4, 4) and `n` integers from 0 to 15. Both outputs start as zeros. */
#define PARAMETERS \
    __attribute__((unused)) const float *x, __attribute__((unused)) const int32_t *n, \
        __attribute__((unused)) float *out, __attribute__((unused)) uint32_t *bits

typedef void kernel_fn(PARAMETERS);
void register_kernel(const char *name, kernel_fn *native);

#ifdef BL_KERNEL
#define KERNEL(name) void name(PARAMETERS)
#else
#define KERNEL(name) \
    static kernel_fn name; \
    __attribute__((constructor)) static void register_##name(void) { register_kernel(#name, name); } \
    static void name(PARAMETERS)
#endif
