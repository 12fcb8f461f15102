/* The one translation unit of math.h. It is kernel C: no tables and no libm, and choices are selects
 * but for the reduction of huge angles. Each formula is written once and included for both precisions. */
#include "ir/math.h"

#include <stdbool.h>
#include <stdint.h>

/* The `expand` pass inlines one function, so no call may be left in it. */
#define HELPER static inline __attribute__((always_inline))

/* In the files below F gives a name its precision's suffix, and EITHER chooses between f32 and f64. */
#define REAL float
#define WORD uint32_t
#define F(name) name##f
#define EITHER(f32, f64) f32
#include "ir/math_base.h"

#include "ir/math_exp.h"
#include "ir/math_trig.h"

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

#include "ir/math_exp.h"
#include "ir/math_trig.h"
