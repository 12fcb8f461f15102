/* Any access, of any type and width, one lane at a time. */
#include "backend/runtime/helpers.h"
#include "ir/half.h"

/* `rank` counts the earlier lanes that are on. */
INLINE uint32_t lane_index(bl_run *run, const bl_site *site, uint64_t index, uint64_t lane, uint64_t rank) {
    if (site->indices) return ((const uint32_t *)in_frame(run, site->indices))[lane];
    return index + (site->flags & BL_CONTIGUOUS ? lane : site->flags & BL_PACKED ? rank : 0);
}

/* Finds each lane's first value, and gives the lanes that pass their check, or `by_rank` their ranks. */
INLINE uint64_t locate(char *places[], bool by_rank, ACCESS) {
    const bl_site *site = &run->sites[number];
    const uint32_t *handles = in_frame(run, site->handles);
    uint64_t good = 0, rank = 0, shift = __builtin_ctz(site->bytes);
    EACH_LANE(lane, mask) {
        if (site->handles) {
            bool known = handles[lane] < run->launch->buffer_count;
            bl_span span = known ? run->launch->buffers[handles[lane]] : (bl_span){0};
            base = span.data;
            size = BL_MIN(span.size >> shift, BL_MOST_ELEMENTS);
        }
        uint64_t at = lane_index(run, site, index, lane, rank);
        if (at + site->reach < size) {
            if (places) places[lane] = base + (at << shift);
            good |= (uint64_t)1 << (by_rank ? rank : lane);
        } else bl_help_fault(run, site, lane, at, size);
        rank++;
    }
    return good;
}

BL_HELPER uint64_t bl_help_check(ACCESS) {
    return locate(NULL, run->sites[number].flags & BL_PACKED, run, number, base, size, mask, index);
}

INLINE uint64_t add(bl_type type, uint64_t a, uint64_t b) {
    if (type == BL_F16) return bl_add_halves(a, b);
    if (type == BL_F32) return add_floats(a, b);
    if (type == BL_F64)
        return __builtin_bit_cast(uint64_t, __builtin_bit_cast(double, a) + __builtin_bit_cast(double, b));
    return a + b;
}

INLINE bl_type type_at(bl_run *run, const bl_site *site, uint64_t k) {
    return site->types ? ((const uint8_t *)in_frame(run, site->types))[k] : site->type;
}

/* Defines move_<n>, which does the access for values of n bits. */
#define DEFINE_MOVE(n) \
    INLINE void write_##n(const bl_site *site, bl_type type, uint##n##_t *place, uint##n##_t *value) { \
        if (site->op == BL_OP_store) { \
            *place = *value; \
            return; \
        } \
        if (site->op == BL_OP_compare_swap) { /* the new values follow the expected ones */ \
            *value = __sync_val_compare_and_swap(place, *value, value[site->width]); \
            return; \
        } \
        uint##n##_t old = __atomic_load_n(place, __ATOMIC_RELAXED); \
        if (site->flags & BL_PRIVATE) *place = add(type, old, *value); \
        else \
            while (!__atomic_compare_exchange_n(place, &old, add(type, old, *value), true, __ATOMIC_RELAXED, \
                                                __ATOMIC_RELAXED)) { \
            } \
        *value = old; \
    } \
\
    INLINE void move_##n(ACCESS) { \
        const bl_site *site = &run->sites[number]; \
        uint##n##_t *places[BL_MAX_WIDTH], *values = in_frame(run, site->values); \
        uint64_t good = locate((char **)places, false, run, number, base, size, mask, index); \
        uint64_t width = site->width, stride = site->stride, count = site->count; \
        if (site->op == BL_OP_load) { \
            for (uint64_t k = 0; k < count; k++) \
                for (uint64_t lane = 0; lane < width; lane++) \
                    values[k * width + lane] = good >> lane & 1 ? places[lane][k * stride] : 0; \
        } else if (site->flags & (BL_CONTIGUOUS | BL_PACKED)) { \
            for (uint64_t k = 0; k < count; k++) EACH_LANE(lane, good) \
            write_##n(site, type_at(run, site, k), places[lane] + k * stride, &values[k * width + lane]); \
        } else { \
            EACH_LANE(lane, good) \
            for (uint64_t k = 0; k < count; k++) \
                write_##n(site, type_at(run, site, k), places[lane] + k * stride, \
                          &values[k * width + lane]); \
        } \
        if (bl_op_fetches(site->op)) EACH_LANE(lane, ~good &UINT64_MAX >> (64 - width)) values[lane] = 0; \
    }

DEFINE_MOVE(8)
DEFINE_MOVE(16)
DEFINE_MOVE(32)
DEFINE_MOVE(64)

BL_HELPER void bl_help_general(ACCESS) {
    switch (run->sites[number].type) {
    case BL_I8: move_8(run, number, base, size, mask, index); break;
    case BL_I16:
    case BL_F16: move_16(run, number, base, size, mask, index); break;
    case BL_I32:
    case BL_F32: move_32(run, number, base, size, mask, index); break;
    default: move_64(run, number, base, size, mask, index); break;
    }
}
