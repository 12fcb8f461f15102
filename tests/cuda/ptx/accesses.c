/* Loads, stores and atomics. Each is checked against the live allocations, or the kernel's local memory. */
#include "driver/memory.h"
#include "vectors.h"

#include <math.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))

static const u64v lane_numbers = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                                  16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};

/* The lanes of an access that fall in one allocation. */
typedef struct reach {
    u64v offsets; /* other lanes have the first's */
    uint8_t *bytes;
    uint64_t key, first;
    uint32_t lanes;
    bool same, in_a_row;
} reach;

static bool is_aligned(warp *w, const instruction *i, const u64 *base, uint32_t wrong, size_t size) {
    if (!wrong) return true;
    uint32_t lane = __builtin_ctz(wrong);
    fault(w, i, lane, CUDA_ERROR_MISALIGNED_ADDRESS, "%zu bytes at %#zx", size, base[lane] + i->offset);
    return false;
}

/* Takes from *left the lanes that are in the same allocation as its first. */
INLINE bool find_reach(reach *out, uint32_t *left, const instruction *i, char *file, warp *w, int k,
                       size_t size) {
    uint32_t lane = __builtin_ctz(*left);
    uint64_t address = ITEMS(u64, k)[lane] + i->offset;
    const allocation *a = allocation_at(address, size);
    if (!a || (a->key && a->owner != w->context)) {
        fault(w, i, lane, CUDA_ERROR_ILLEGAL_ADDRESS, "%zu bytes at %#zx, in no live allocation", size,
              address);
        return false;
    }
    u64v offsets = REGISTER(u64, k) + (i->offset - a->address);
    out->bytes = a->bytes, out->key = a->key, out->first = address - a->address;
    out->lanes = *left & WHERE(offsets <= a->size - size);
    out->offsets = IN(u64, out->lanes) ? offsets : (u64v)out->first;
    out->same = !WHERE(out->offsets != out->first);
    out->in_a_row = !out->same && !~out->lanes && !WHERE(offsets != out->first + lane_numbers * size);
    *left &= ~out->lanes;
    uint32_t wrong = out->lanes & WHERE((offsets & (size - 1)) != 0);
    return !wrong || is_aligned(w, i, ITEMS(u64, k), wrong, size);
}

INLINE uint64_t read_item(const uint8_t *at, uint64_t key, size_t size) {
    uint64_t bits = 0;
    memcpy(&bits, at, size);
    return bits ^ key >> (64 - 8 * size);
}

INLINE void write_item(uint8_t *at, uint64_t key, size_t size, uint64_t bits) {
    bits ^= key;
    memcpy(at, &bits, size);
}

INLINE uint64_t lane_of(const instruction *i, const char *file, int k, uint32_t lane, size_t size) {
    return size == 8 ? ITEMS(const u64, k)[lane] : ITEMS(const u32, k)[lane];
}

INLINE void set_lane(const instruction *i, char *file, int k, uint32_t lane, size_t size, uint64_t bits) {
    if (size == 8) ITEMS(u64, k)[lane] = bits;
    else ITEMS(u32, k)[lane] = bits;
}

/* Which of the lanes that meet at one place goes first is not defined, so each access starts somewhere else.
 */
#define EACH_LANE_IN_TURN(lane, lanes) \
    for (uint32_t turn_ = draw(&w->random) % LANES, left_ = __builtin_rotateright32(lanes, turn_), lane; \
         left_ && (lane = (__builtin_ctz(left_) + turn_) % LANES, true); left_ &= left_ - 1)

#define LOAD_PART(T) \
    do { \
        _Alignas(64) T items[LANES]; \
        if (r.same) { \
            *(T##v *)items = (T)read_item(from + r.first, 0, size); \
        } else if (r.in_a_row && size == sizeof(T) && count == 1) { \
            memcpy(items, from + r.first, sizeof items); \
        } else { \
            for (int l = 0; l < LANES; l++) items[l] = read_item(from + offsets[l], 0, size); \
        } \
        SET(T, part, r.lanes, *(T##v *)items ^ (T)(r.key >> (64 - 8 * size))); \
    } while (0)

INLINE bool load_global(const instruction *i, char *file, uint32_t left, warp *w, size_t size, int count) {
    for (reach r; left;) {
        if (!find_reach(&r, &left, i, file, w, count, size * count)) return false;
        const u64 *offsets = (const u64 *)&r.offsets;
        for (int part = 0; part < count; part++) {
            const uint8_t *from = r.bytes + part * size;
            if (size == 8) LOAD_PART(u64);
            else LOAD_PART(u32);
        }
    }
    return true;
}

INLINE bool store_global(const instruction *i, char *file, uint32_t left, warp *w, size_t size, int count) {
    for (reach r; left;) {
        if (!find_reach(&r, &left, i, file, w, 0, size * count)) return false;
        if (r.in_a_row && size >= 4 && count == 1) {
            u32v words[2];
            memcpy(words, file + i->operand[1], LANES * size);
            for (size_t half = 0; half < size / 4; half++) words[half] ^= (u32)r.key;
            memcpy(r.bytes + r.first, words, LANES * size);
            continue;
        }
        const u64 *offsets = (const u64 *)&r.offsets;
        EACH_LANE_IN_TURN(l, r.lanes)
        for (int part = 0; part < count; part++)
            write_item(r.bytes + offsets[l] + part * size, r.key, size, lane_of(i, file, 1 + part, l, size));
    }
    return true;
}

static uint8_t *local_byte(const warp *w, uint32_t lane, uint64_t offset) {
    return (uint8_t *)&w->local[offset / 4 * LANES + lane] + offset % 4;
}

/* Whole words at one address are a row of the local memory, and move as a register does. */
INLINE void move_local_row(const instruction *i, char *file, uint32_t on, u32v *row, size_t size,
                           bool stores) {
    if (stores) {
        u32v low = size == 8 ? AS(u32, REGISTER(u64, 1)) : REGISTER(u32, 1);
        row[0] = IN(u32, on) ? low : row[0];
        if (size == 8) row[1] = IN(u32, on) ? AS(u32, REGISTER(u64, 1) >> 32) : row[1];
    } else if (size == 8) {
        SET(u64, 0, on, AS(u64, row[0]) | AS(u64, row[1]) << 32);
    } else {
        SET(u32, 0, on, row[0]);
    }
}

INLINE bool move_local(const instruction *i, char *file, uint32_t on, warp *w, size_t size, bool stores) {
    if (!on) return true;
    const u64 *base = ITEMS(u64, !stores), shift = (u64)i->offset - LOCAL_BASE;
    u64v offsets = REGISTER(u64, !stores) + shift;
    uint32_t room = w->kernel->local_size, outside = room < size ? on : on & WHERE(offsets > room - size);
    if (outside) {
        uint32_t lane = __builtin_ctz(outside);
        fault(w, i, lane, CUDA_ERROR_ILLEGAL_ADDRESS, "byte %zd of %u local ones", base[lane] + shift, room);
        return false;
    }
    if (!is_aligned(w, i, base, on & WHERE((offsets & (size - 1)) != 0), size)) return false;
    uint64_t first = base[__builtin_ctz(on)] + shift;
    if (size >= 4 && !(on & WHERE(offsets != first))) {
        move_local_row(i, file, on, (u32v *)local_byte(w, 0, first), size, stores);
        return true;
    }
    size_t low = size < 4 ? size : 4;
    EACH_LANE(l, on) {
        uint8_t *at = local_byte(w, l, base[l] + shift), *above = at + 4 * LANES;
        if (stores) write_item(at, 0, low, lane_of(i, file, 1, l, size));
        if (stores && size == 8) write_item(above, 0, 4, lane_of(i, file, 1, l, size) >> 32);
        if (!stores)
            set_lane(i, file, 0, l, size,
                     read_item(at, 0, low) | (size == 8 ? read_item(above, 0, 4) << 32 : 0));
    }
    return true;
}

typedef enum change { ADD, ADD_FLOATS, MINIMUM, SWAP_IF_EQUAL } change;

static f32 flushed(f32 x) { return fabsf(x) < 0x1p-126f ? copysignf(0, x) : x; }

/* Of atomic additions only that of f32 flushes subnormal inputs and results. */
INLINE uint64_t add_floats(uint64_t a, uint64_t b, size_t size) {
    if (size == 2) return to_half((double)from_half(a) + from_half(b));
    if (size == 8) return __builtin_bit_cast(u64, __builtin_bit_cast(f64, a) + __builtin_bit_cast(f64, b));
    f32 sum = flushed(__builtin_bit_cast(f32, (u32)a)) + flushed(__builtin_bit_cast(f32, (u32)b));
    return sum == sum ? __builtin_bit_cast(u32, flushed(sum)) : 0x7fffffff;
}

/* Operand k is the address; if that is not the first, the first gets what was there. */
INLINE bool atomic(const instruction *i, char *file, uint32_t left, warp *w, size_t size, int k, change how) {
    for (reach r; left;) {
        if (!find_reach(&r, &left, i, file, w, k, size)) return false;
        const u64 *offsets = (const u64 *)&r.offsets;
        EACH_LANE_IN_TURN(l, r.lanes) {
            uint64_t old = read_item(r.bytes + offsets[l], r.key, size), b = lane_of(i, file, k + 1, l, size);
            uint64_t now = how == ADD          ? old + b
                           : how == ADD_FLOATS ? add_floats(old, b, size)
                           : how == MINIMUM    ? (b < old ? b : old)
                           : old == b          ? lane_of(i, file, k + 2, l, size)
                                               : old;
            write_item(r.bytes + offsets[l], r.key, size, now);
            if (k) set_lane(i, file, 0, l, size, old);
        }
    }
    return true;
}

/* clang-format off */
#define MOVES(T, R, size) \
    PLAIN(ld_global_##T,          "=" #R " global", load_global, size, 1) \
    ALIAS(ld_global_nc_##T,       "=" #R " global", ld_global_##T) \
    ALIAS(ld_volatile_global_##T, "=" #R " global", ld_global_##T) \
    PLAIN(st_global_##T,          "global " #R,     store_global, size, 1) \
    PLAIN(ld_local_##T,           "=" #R " local",  move_local, size, false) \
    PLAIN(st_local_##T,           "local " #R,      move_local, size, true)
#define CHANGES(name, T, how) \
    ATOMIC(atom_global_##name##_##T, "=" #T " global " #T, sizeof(T), 1, how) \
    ATOMIC(red_global_##name##_##T,  "global " #T,         sizeof(T), 0, how)
#define SWAPS(T) \
    ATOMIC(atom_global_cas_##T,            "=" #T " global " #T " " #T, sizeof(T), 1, SWAP_IF_EQUAL) \
    ALIAS(atom_acq_rel_gpu_global_cas_##T, "=" #T " global " #T " " #T, atom_global_cas_##T)
#define ACCESSES \
    MOVES(u8, u32, 1) MOVES(u16, u32, 2) MOVES(b32, b32, 4) MOVES(b64, b64, 8) \
    PLAIN(ld_global_v4_b32,    "{ =b32 =b32 =b32 =b32 } global", load_global, 4, 4) \
    ALIAS(ld_global_nc_v4_b32, "{ =b32 =b32 =b32 =b32 } global", ld_global_v4_b32) \
    PLAIN(st_global_v4_b32,    "global { b32 b32 b32 b32 }",     store_global, 4, 4) \
    CHANGES(add, u32, ADD) CHANGES(add, u64, ADD) CHANGES(min, u32, MINIMUM) CHANGES(min, u64, MINIMUM) \
    CHANGES(add, f32, ADD_FLOATS) CHANGES(add, f64, ADD_FLOATS) \
    ATOMIC(atom_global_add_noftz_f16, "=f16 global f16", 2, 1, ADD_FLOATS) \
    SWAPS(b32) SWAPS(b64)
/* clang-format on */

#define ALIAS(...)
#define PLAIN(name, operands, move, ...) \
    HANDLER(name) { \
        if (!move(i, file, GUARDED, w, __VA_ARGS__)) return; \
        NEXT; \
    }
/* Another warp may come between a read and the atomic that relies on it. */
#define ATOMIC(name, operands, ...) \
    HANDLER(name) { \
        if (--w->budget < 0) { \
            leave_at(w, i, active); \
            return; \
        } \
        if (!atomic(i, file, GUARDED, w, __VA_ARGS__)) return; \
        NEXT; \
    }
ACCESSES
#undef ALIAS
#undef PLAIN
#undef ATOMIC

#define ALIAS(name, operands, run) {#name, operands, run},
#define PLAIN(name, operands, ...) {#name, operands, name},
#define ATOMIC PLAIN
const form FOR_THIS_SET(accesses, INSTRUCTION_SET)[] = {ACCESSES{0}};
