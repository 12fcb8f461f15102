/* Functions of the C library and the compiler's runtime that take pointers or complex numbers, written in
 * terms that can be differentiated. Derivatives call these instead. */
#include <complex.h>
#include <errno.h>
#include <malloc.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define INSTEAD(result, name, ...) \
    result instead_##name(__VA_ARGS__) __asm__("bl.instead." #name); \
    result instead_##name(__VA_ARGS__)

INSTEAD(void *, realloc, void *old, size_t size) {
    void *new = malloc(size);
    if (old && new) {
        size_t held = malloc_usable_size(old);
        memcpy(new, old, held < size ? held : size);
        free(old);
    }
    return new;
}

INSTEAD(int, posix_memalign, void **memory, size_t alignment, size_t size) {
    *memory = memalign(alignment, size);
    return *memory ? 0 : ENOMEM;
}

/* With -fno-builtin or _FORTIFY_SOURCE these stay calls. */
INSTEAD(void *, memcpy, void *to, const void *from, size_t size) { return memcpy(to, from, size); }
INSTEAD(void *, memmove, void *to, const void *from, size_t size) { return memmove(to, from, size); }
INSTEAD(void *, memset, void *to, int byte, size_t size) { return memset(to, byte, size); }

// NOLINTBEGIN(misc-unused-parameters)
INSTEAD(void *, __memcpy_chk, void *to, const void *from, size_t size, size_t room) {
    return memcpy(to, from, size);
}
INSTEAD(void *, __memmove_chk, void *to, const void *from, size_t size, size_t room) {
    return memmove(to, from, size);
}
INSTEAD(void *, __memset_chk, void *to, int byte, size_t size, size_t room) { return memset(to, byte, size); }
// NOLINTEND(misc-unused-parameters)

/* `f` ends the names of libm's functions for `real`, and `mode` is the compiler's letter for its complex
 * type. */
#define FUNCTIONS(real, f, mode) \
    INSTEAD(real, fmin##f, real x, real y) { return fmin##f(x, y); } \
    INSTEAD(real, fmax##f, real x, real y) { return fmax##f(x, y); } \
    INSTEAD(real, round##f, real x) { return round##f(x); } \
    INSTEAD(real, frexp##f, real x, int *exponent) { return __builtin_frexp##f(x, exponent); } \
    INSTEAD(real, modf##f, real x, real *whole) { \
        *whole = trunc##f(x); \
        return isinf(x) ? 0 : x - *whole; \
    } \
    INSTEAD(real, remquo##f, real x, real y, int *quotient) { \
        real rest = remainder##f(x, y); \
        *quotient = (int)fmod##f(rint##f((x - rest) / y), 8); \
        return rest; \
    } \
    INSTEAD(void, sincos##f, real x, real *sine, real *cosine) { *sine = sin##f(x), *cosine = cos##f(x); } \
    COMPLEX_FUNCTIONS(real, _Complex real, f, mode)

#define RE __real__
#define IM __imag__
#define Z(real, x, y) __builtin_complex((real)(x), (real)(y))

/* Products and quotients are by the school formulas: see this file's flags. */
#define COMPLEX_FUNCTIONS(real, plane, f, mode) \
    INSTEAD(plane, __mul##mode##c3, real a, real b, real c, real d) { \
        return Z(real, a, b) * Z(real, c, d); \
    } \
    INSTEAD(plane, __div##mode##c3, real a, real b, real c, real d) { \
        real size = hypot##f(c, d); \
        return Z(real, a, b) * Z(real, c / size, -d / size) / size; \
    } \
    INSTEAD(real, cabs##f, plane z) { return hypot##f(RE z, IM z); } \
    INSTEAD(real, carg##f, plane z) { return atan2##f(IM z, RE z); } \
    INSTEAD(plane, cexp##f, plane z) { return exp##f(RE z) * Z(real, cos##f(IM z), sin##f(IM z)); } \
    INSTEAD(plane, clog##f, plane z) { return Z(real, log##f(hypot##f(RE z, IM z)), atan2##f(IM z, RE z)); } \
    INSTEAD(plane, cpow##f, plane z, plane w) { return instead_cexp##f(w * instead_clog##f(z)); } \
    INSTEAD(plane, csqrt##f, plane z) { \
        real t = sqrt##f((hypot##f(RE z, IM z) + fabs##f(RE z)) / 2), u = t > 0 ? IM z / (2 * t) : 0; \
        return RE z >= 0 ? Z(real, t, u) : Z(real, copysign##f(1, IM z) * u, copysign##f(t, IM z)); \
    } \
    INSTEAD(plane, csin##f, plane z) { \
        return Z(real, sin##f(RE z) * cosh##f(IM z), cos##f(RE z) * sinh##f(IM z)); \
    } \
    INSTEAD(plane, ccos##f, plane z) { \
        return Z(real, cos##f(RE z) * cosh##f(IM z), -sin##f(RE z) * sinh##f(IM z)); \
    } \
    INSTEAD(plane, csinh##f, plane z) { \
        return Z(real, sinh##f(RE z) * cos##f(IM z), cosh##f(RE z) * sin##f(IM z)); \
    } \
    INSTEAD(plane, ccosh##f, plane z) { \
        return Z(real, cosh##f(RE z) * cos##f(IM z), sinh##f(RE z) * sin##f(IM z)); \
    } \
    INSTEAD(plane, ctan##f, plane z) { return instead_csin##f(z) / instead_ccos##f(z); } \
    INSTEAD(plane, ctanh##f, plane z) { return instead_csinh##f(z) / instead_ccosh##f(z); }

FUNCTIONS(double, , d)
FUNCTIONS(float, f, s)
