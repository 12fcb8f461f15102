/* For programs that `backlight cc` builds; docs/cc.md is the manual. It needs no library.
 *
 *     static double square(double x) { return x * x; }
 *     double slope = __enzyme_autodiff((void *)square, 3.0);      // 6
 *
 * These are the names that Enzyme uses, so a program may as well declare them itself. To get another result
 * than a double, declare an entry point again with anything added to its name. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
double __enzyme_autodiff(void *function, ...);
double __enzyme_fwddiff(void *function, ...);
void *__enzyme_augmentfwd(void *function, ...);
double __enzyme_reverse(void *function, ...);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

extern int enzyme_const, enzyme_out, enzyme_dup, enzyme_dupnoneed, enzyme_width, enzyme_dupv,
    enzyme_dupnoneedv, enzyme_primal_return, enzyme_const_return, enzyme_runtime_activity, enzyme_allocated,
    enzyme_tape, enzyme_nofree;

float bl_detach_float(float x);
double bl_detach_double(double x);
void *bl_detach_pointer(const void *pointer);

/* bl_detach(x) is x without its derivative. For a pointer, that goes for all that is read through it. */
#ifdef __cplusplus
}

inline float bl_detach(float x) { return bl_detach_float(x); }
inline double bl_detach(double x) { return bl_detach_double(x); }
template <class T> T *bl_detach(T *pointer) { return static_cast<T *>(bl_detach_pointer(pointer)); }
#else
#define bl_detach(x) \
    _Generic((x), float: bl_detach_float, double: bl_detach_double, default: bl_detach_pointer)(x)
#endif
