/* Components of each type, to and from doubles. */
#include "formats/bitmap.h"

#include "formats/srgb.h"

#define IMATH_HALF_NO_LOOKUP_TABLE /* which lives in a C++ library */
#include <half.h>

/* clang-format off */
#define INTEGERS(X) \
    X(I8,  int8_t,  INT8_MIN,  INT8_MAX)  X(U8,  uint8_t,  0, UINT8_MAX) \
    X(I16, int16_t, INT16_MIN, INT16_MAX) X(U16, uint16_t, 0, UINT16_MAX) \
    X(I32, int32_t, INT32_MIN, INT32_MAX) X(U32, uint32_t, 0, UINT32_MAX) \
    X(I64, int64_t, INT64_MIN, INT64_MAX) X(U64, uint64_t, 0, UINT64_MAX)
/* clang-format on */

size_t bl_component_size(bl_component component) {
    static const uint8_t sizes[BL_COMPONENT_COUNT] = {1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8};
    return sizes[component];
}

#define LOAD(type, value) \
    for (size_t i = 0; i < s.count; i++) { \
        type x = ((const type *)b->data)[s.first + i * s.step]; \
        out[i] = (value); \
    }

#define STORE(type, value) \
    for (size_t i = 0; i < s.count; i++) { \
        double x = srgb ? bl_linear_to_srgb(values[i]) : values[i]; \
        ((type *)b->data)[s.first + i * s.step] = (value); \
    }

static void load_stored(double *out, const bl_bitmap *b, bl_strand s) {
    switch (b->component) {
#define X(NAME, type, least, most) \
    case BL_COMPONENT_##NAME: LOAD(type, (double)x / (double)(most)) break;
        INTEGERS(X)
#undef X
    case BL_COMPONENT_F16: LOAD(uint16_t, imath_half_to_float(x)) break;
    case BL_COMPONENT_F32: LOAD(float, x) break;
    default: LOAD(double, x)
    }
}

void bl_bitmap_load(double *out, const bl_bitmap *b, bl_strand s, bool srgb) {
    if (srgb && b->component == BL_COMPONENT_U8) {
        const float *linear = bl_srgb_tables_8()->linear;
        LOAD(uint8_t, linear[x])
    } else if (srgb && b->component == BL_COMPONENT_U16) {
        const float *linear = bl_srgb_table_16();
        LOAD(uint16_t, linear[x])
    } else {
        load_stored(out, b, s);
        for (size_t i = 0; srgb && i < s.count; i++) out[i] = bl_srgb_to_linear(out[i]);
    }
}

static void store_srgb_bytes(uint8_t *out, bl_strand s, const double *values) {
    const bl_srgb_tables *tables = bl_srgb_tables_8();
    for (size_t i = 0; i < s.count; i++) out[s.first + i * s.step] = bl_srgb_code(tables, (float)values[i]);
}

/* NaN is 0. */
static double nearest(double x, double least) {
    return x > least ? x + copysign(0.5, x) : x <= least ? least : 0;
}

void bl_bitmap_store(const bl_bitmap *b, bl_strand s, const double *values, bool srgb) {
    if (srgb && b->component == BL_COMPONENT_U8) {
        store_srgb_bytes(b->data, s, values);
        return;
    }
    switch (b->component) {
#define X(NAME, type, least, most) \
    case BL_COMPONENT_##NAME: \
        STORE(type, x >= 1 ? (most) : (type)nearest((double)(most) * x, (double)(least))) break;
        INTEGERS(X)
#undef X
    case BL_COMPONENT_F16: STORE(uint16_t, imath_float_to_half((float)x)) break;
    case BL_COMPONENT_F32: STORE(float, (float)x) break;
    default: STORE(double, x)
    }
}
