/* The kernel C of library.h. Each formula is written once and included for both precisions, as in ir/math.c.
 *
 * The compiler differentiates this code as it stands. So no bit of an active value is touched, a formula is
 * used only where its slope is accurate as well as its value, and a correction of rounding is detached. */
#include "array/library/fits.h"

#include <stdbool.h>
#include <stdint.h>

#define HELPER static inline __attribute__((always_inline))
#define ROUTINE(name, ...) \
    REAL F(bl_library_##name)(__VA_ARGS__) __asm__("library." #name EITHER(".f32", ".f64")); \
    REAL F(bl_library_##name)(__VA_ARGS__)

#define DETACH F(detach)
#define PICK F(pick)
#define COPYSIGN F(__builtin_copysign)
#define EXP F(__builtin_exp)
#define LOG F(__builtin_log)
#define SQRT F(__builtin_sqrt)

float detachf(float x) __asm__("bl.op.detach.f32");
double detach(double x) __asm__("bl.op.detach.f64");

#define REAL float
#define WORD uint32_t
#define F(name) name##f
#define EITHER(f32, f64) f32
#include "ir/math_base.h"

#include "array/library/elementary.h"
#include "array/library/statistical.h"

#undef REAL
#undef WORD
#undef F
#undef EITHER

#define REAL double
#define WORD uint64_t
#define F(name) name
#define EITHER(f32, f64) f64
#define DOUBLE_PRECISION
#include "ir/math_base.h"

#include "array/library/elementary.h"
#include "array/library/statistical.h"
