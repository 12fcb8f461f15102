/* Lazy, flat arrays. array_grad.h differentiates them, and array_flow.h adds loops and branches.
 *
 *     bl_array *x = NULL, *y = NULL, *total = NULL;
 *     bl_array_number sum;
 *     bl_status status = bl_array_from_memory(&x, BL_ARRAY_F32, (float[]){1, 4, 9}, 3);
 *     if (!status) status = bl_array_apply(&y, BL_ARRAY_SQRT, &x);
 *     if (!status) status = bl_array_reduce(&total, BL_REDUCE_ADD, y, NULL);
 *     if (!status) status = bl_array_read(&sum, total, 0);                    // sum.real is 6
 *     bl_array_release(total), bl_array_release(y), bl_array_release(x);
 *
 * An operation only writes itself down. Pending work is fused into kernels when a value is needed, so
 * BL_OUT_OF_RANGE and BL_CANCELLED can come from any call that is marked "evaluates".
 *
 * An array is immutable and counted, and threads may share it. A call that changes one takes `bl_array **`,
 * releases the array there and puts another in its place; other holders see no change. Memory is reused when
 * there are none. Operands have one size, or size 1, which stands for every lane. Operands of the wrong type
 * or size are BL_INVALID. */
#ifndef BACKLIGHT_ARRAY_H
#define BACKLIGHT_ARRAY_H

#include "core.h"

typedef struct bl_array bl_array;

/* In memory a bool is a byte that holds 0 or 1. */
typedef enum bl_array_type {
    BL_ARRAY_BOOL,
    BL_ARRAY_I8,
    BL_ARRAY_U8,
    BL_ARRAY_I16,
    BL_ARRAY_U16,
    BL_ARRAY_I32,
    BL_ARRAY_U32,
    BL_ARRAY_I64,
    BL_ARRAY_U64,
    BL_ARRAY_F16,
    BL_ARRAY_F32,
    BL_ARRAY_F64,
    BL_ARRAY_TYPE_COUNT
} bl_array_type;

BL_API const char *bl_array_type_name(bl_array_type type); /* "bool", "i8", "u8" ... "f64" */
BL_API size_t bl_array_type_size(bl_array_type type);

/* One element: `real` for the floats, and for the rest either of the others, keeping the bits that fit. */
typedef union bl_array_number {
    double real;
    int64_t integer;
    uint64_t natural;
} bl_array_number;

/* --- Making arrays --- */

/* `size` times a number, in no memory. Literals fold: a literal zero times anything is zero. */
BL_API bl_status bl_array_literal(bl_array **out, bl_array_type type, bl_array_number value, size_t size);

/* The same in memory, so that nothing depends on the number but the results. */
BL_API bl_status bl_array_opaque(bl_array **out, bl_array_type type, bl_array_number value, size_t size);

/* 0, 1, 2 ... as u32. */
BL_API bl_status bl_array_counter(bl_array **out, size_t size);

/* Copies `size` elements. */
BL_API bl_status bl_array_from_memory(bl_array **out, bl_array_type type, const void *data, size_t size);

/* An array in memory, which the caller must fill through `*data` before its first use. */
BL_API bl_status bl_array_allocate(bl_array **out, void **data, bl_array_type type, size_t size);

BL_API bl_array *bl_array_retain(bl_array *array);
BL_API void bl_array_release(bl_array *array);

/* --- Looking at them --- */

BL_API bl_array_type bl_array_type_of(const bl_array *array);
BL_API size_t bl_array_size(const bl_array *array);

typedef enum bl_array_state {
    BL_ARRAY_LITERAL,
    BL_ARRAY_PENDING,
    BL_ARRAY_EVALUATED,
    BL_ARRAY_DIRTY,    /* in memory, with writes pending */
    BL_ARRAY_SYMBOLIC, /* belongs to a loop or a branch, and cannot be evaluated by itself */
} bl_array_state;

BL_API bl_array_state bl_array_state_of(const bl_array *array);

/* Not 0. Live arrays with one id have one value. */
BL_API uint64_t bl_array_id(const bl_array *array);

/* Has the next evaluation on this thread take the array along. `pending`, if not NULL, says if it needs one.
 */
BL_API bl_status bl_array_schedule(bl_array *array, bool *pending);

/* Evaluates the arrays, what this thread has scheduled, and its pending writes. Literals stay as they are. */
BL_API bl_status bl_array_eval(bl_array *const *arrays, size_t count);

/* Puts a literal in memory and schedules anything else. The gradient is kept. */
BL_API bl_status bl_array_make_opaque(bl_array **array);

/* Evaluates. An index past the end is BL_OUT_OF_RANGE. */
BL_API bl_status bl_array_read(bl_array_number *out, bl_array *array, size_t index);
BL_API bl_status bl_array_write(bl_array **array, size_t index, bl_array_number value);

/* Evaluates, and gives the elements. They stay put, unchanged, until `*keeper` is released.
 * They are aligned to 64 bytes. */
BL_API bl_status bl_array_export(bl_array **keeper, const void **data, bl_array *array);

/* Evaluates, and moves to a copy if anything else can read the memory. The gradient is kept. Call it before
 * exporting to a library that may write, and before using the array again while that library still can. */
BL_API bl_status bl_array_unshare(bl_array **array);

/* --- Elementwise operations --- */

/* X(NAME, name, operands, takes): b bool, i signed, u unsigned, f float. All operands have one type, but for
 * the bool that `select` takes first. Comparisons give bools.
 *  - Integers wrap. div and mod truncate, and give 0 for a divisor of 0. Shifts count modulo the width, and
 *    shr of a signed integer keeps its sign. mul_hi is the upper half of the full product.
 *  - and, or, xor and not work on the bits of floats too. With a bool as its second operand, `and` keeps
 *    the first or gives zero, and `or` keeps it or sets every bit.
 *  - minimum and maximum give NaN if either operand is; fmin and fmax give the other operand.
 *  - round breaks ties to even. f16 is computed in f32 and rounded after each operation.
 *  - `copy` has the same value, and a gradient of its own. */
/* clang-format off */
#define BL_ARRAY_OPS(X) \
    X(COPY, copy, 1, "biuf")      X(SELECT, select, 3, "biuf") \
    X(NEG, neg, 1, "iuf")         X(ABS, abs, 1, "iuf")         X(ADD, add, 2, "iuf") \
    X(SUB, sub, 2, "iuf")         X(MUL, mul, 2, "iuf")         X(DIV, div, 2, "iuf") \
    X(MOD, mod, 2, "iu")          X(FMA, fma, 3, "iuf")         X(MUL_HI, mul_hi, 2, "iu") \
    X(MINIMUM, minimum, 2, "iuf") X(MAXIMUM, maximum, 2, "iuf") X(FMIN, fmin, 2, "iuf") \
    X(FMAX, fmax, 2, "iuf")       X(COPYSIGN, copysign, 2, "f") \
    X(EQ, eq, 2, "biuf")          X(NE, ne, 2, "biuf")          X(LT, lt, 2, "iuf") \
    X(LE, le, 2, "iuf")           X(GT, gt, 2, "iuf")           X(GE, ge, 2, "iuf") \
    X(NOT, not, 1, "biuf")        X(AND, and, 2, "biuf")        X(OR, or, 2, "biuf") \
    X(XOR, xor, 2, "biuf")        X(SHL, shl, 2, "iu")          X(SHR, shr, 2, "iu") \
    X(POPCNT, popcnt, 1, "iu")    X(LZCNT, lzcnt, 1, "iu")      X(TZCNT, tzcnt, 1, "iu") \
    X(BREV, brev, 1, "iu") \
    X(FLOOR, floor, 1, "iuf")     X(CEIL, ceil, 1, "iuf")       X(TRUNC, trunc, 1, "iuf") \
    X(ROUND, round, 1, "iuf") \
    X(SQRT, sqrt, 1, "f")         X(RCP, rcp, 1, "f")           X(RSQRT, rsqrt, 1, "f") \
    X(SIN, sin, 1, "f")           X(COS, cos, 1, "f")           X(TAN, tan, 1, "f") \
    X(ASIN, asin, 1, "f")         X(ACOS, acos, 1, "f")         X(ATAN, atan, 1, "f") \
    X(ATAN2, atan2, 2, "f")       X(EXP, exp, 1, "f")           X(EXP2, exp2, 1, "f") \
    X(LOG, log, 1, "f")           X(LOG2, log2, 1, "f")         X(POW, pow, 2, "f") \
    X(TANH, tanh, 1, "f")         X(SINH, sinh, 1, "f")         X(COSH, cosh, 1, "f") \
    X(ASINH, asinh, 1, "f")       X(ACOSH, acosh, 1, "f")       X(ATANH, atanh, 1, "f") \
    X(EXPM1, expm1, 1, "f")       X(LOG1P, log1p, 1, "f")       X(CBRT, cbrt, 1, "f") \
    X(ERF, erf, 1, "f")           X(ERFC, erfc, 1, "f")         X(ERFINV, erfinv, 1, "f") \
    X(LGAMMA, lgamma, 1, "f")     X(HYPOT, hypot, 2, "f")

typedef enum bl_array_op {
#define BL_ARRAY_OP_ENUM(NAME, name, operands, takes) BL_ARRAY_##NAME,
    BL_ARRAY_OPS(BL_ARRAY_OP_ENUM)
#undef BL_ARRAY_OP_ENUM
    BL_ARRAY_OP_COUNT
} bl_array_op;
/* clang-format on */

BL_API bl_status bl_array_apply(bl_array **out, bl_array_op op, bl_array *const *operands);

/* Converts as C does. Anything but zero is true, and NaN is the integer 0. */
BL_API bl_status bl_array_cast(bl_array **out, bl_array *array, bl_array_type type);

/* The same bits, in a type of the same size. No gradient passes. */
BL_API bl_status bl_array_reinterpret(bl_array **out, bl_array *array, bl_array_type type);

/* Repeats an array of size 1, or keeps the first `size` elements of a longer one. */
BL_API bl_status bl_array_resize(bl_array **out, bl_array *array, size_t size);

/* --- Memory. An index is an array of integers, and a mask is one of bools, or NULL. --- */

/* source[index], or 0 where the mask is off. A source of size 1 ignores the index. */
BL_API bl_status bl_array_gather(bl_array **out, bl_array *source, bl_array *index, bl_array *mask);

/* out[k] = source[index × count + k], for k below `count`. */
BL_API bl_status bl_array_gather_packet(bl_array **out, size_t count, bl_array *source, bl_array *index,
                                        bl_array *mask);

/* MIN and MAX pass over NaN. AND and OR take bools and integers; the others integers and floats. */
typedef enum bl_reduce_op {
    BL_REDUCE_NONE, /* a scatter that overwrites; of several lanes that meet, the highest wins */
    BL_REDUCE_ADD,
    BL_REDUCE_MUL,
    BL_REDUCE_MIN,
    BL_REDUCE_MAX,
    BL_REDUCE_AND,
    BL_REDUCE_OR,
} bl_reduce_op;

/* target[index] = target[index] op value, where the mask is on. A product has no derivative. */
BL_API bl_status bl_array_scatter(bl_array **target, bl_reduce_op op, bl_array *value, bl_array *index,
                                  bl_array *mask);

/* The same for values[k] at index × count + k. */
BL_API bl_status bl_array_scatter_packet(bl_array **target, bl_reduce_op op, bl_array *const *values,
                                         size_t count, bl_array *index, bl_array *mask);

/* Atomic steps that give what was there before, or 0 where the mask is off. They refuse attached arrays.
 * The last one writes only where it finds `expected`. */
BL_API bl_status bl_array_fetch_add(bl_array **out, bl_array **target, bl_array *value, bl_array *index,
                                    bl_array *mask);
BL_API bl_status bl_array_exchange(bl_array **out, bl_array **target, bl_array *value, bl_array *index,
                                   bl_array *mask);
BL_API bl_status bl_array_compare_exchange(bl_array **out, bl_array **target, bl_array *expected,
                                           bl_array *value, bl_array *index, bl_array *mask);

/* --- Across the elements. These give the same bits at any thread count. --- */

/* An array seen as a row-major [outer][length][inner], whose middle axis is cut into blocks of `block`
 * elements, of which the last may be shorter. NULL stands for the whole array as one block. */
typedef struct bl_array_blocks {
    size_t outer, length, inner, block;
} bl_array_blocks;

/* One element for each block. With NULL that is always one, even for an empty array. */
BL_API bl_status bl_array_reduce(bl_array **out, bl_reduce_op op, bl_array *array,
                                 const bl_array_blocks *blocks);

enum {
    BL_ARRAY_EXCLUSIVE = 1 << 0, /* an element is left out of its own result */
    BL_ARRAY_REVERSE = 1 << 1,   /* from the end of each block */
};

/* Combines each element with those before it in its block. Only a sum has a derivative. */
BL_API bl_status bl_array_scan(bl_array **out, bl_reduce_op op, bl_array *array,
                               const bl_array_blocks *blocks, uint32_t flags);

/* The u32 indices of the true elements, rising. Evaluates. */
BL_API bl_status bl_array_compress(bl_array **out, bl_array *mask);

/* Sorts each run of `block` elements, stably and with NaN greatest. `order` gets u32 indices into the whole
 * array. Either result may be NULL. */
BL_API bl_status bl_array_sort(bl_array **sorted, bl_array **order, bl_array *array, size_t block,
                               bool descending);

#endif
