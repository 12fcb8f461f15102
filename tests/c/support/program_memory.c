/* Random accesses, and the memory that they reach. */
#include "support/program_maker.h"

typedef struct access {
    bl_op op;
    site site;
    bl_value index;
    uint32_t flags, count, stride;
} access;

static bl_value plus(maker *m, bl_value x, uint32_t k) {
    return k ? BL_OP(m->b, iadd, x, bl_i32(m->b, k)) : x;
}
static bl_value times(maker *m, bl_value x, uint32_t k) { return BL_OP(m->b, imul, x, bl_i32(m->b, k)); }
static bool goes_astray(maker *m) { return m->project->recipe.faults && chance(m, 12); }

bl_value maker_output(maker *m, bool uniform) {
    bl_builder *b = m->b;
    uint32_t handle = ONE_OF(m, TEST_OUTPUT, TEST_SPARE), flags = ONE_OF(m, 0, BL_PRIVATE);
    uint32_t kind = has(m, TEST_MEM_VALUES) ? below(m, 6) : 5;
    if (kind == 0) return bl_constant(b, BL_MEM, handle);
    if (kind < 3) return bl_buffer(b, plus(m, maker_below(m, 2, uniform), TEST_OUTPUT), flags);
    bl_value mem = bl_buffer(b, bl_i32(b, handle), flags);
    if (kind == 3) return bl_buffer(b, BL_OP(b, handle, mem), flags);
    return kind == 4 && has(m, TEST_MATH) ? BL_OP(b, dual, mem, bl_constant(b, BL_MEM, TEST_NULL)) : mem;
}

static site input(maker *m, bl_type type) {
    uint32_t handle = type == BL_F32 ? TEST_F32S : type == BL_F64 ? TEST_F64S : TEST_BYTES;
    return (site){bl_buffer(m->b, bl_i32(m->b, handle), ONE_OF(m, 0, BL_READ_ONLY, BL_READ_ONLY)), type,
                  INPUT_BYTES / bl_type_size(type)};
}

/* This must not pick from the pool, which it fills. */
bl_value maker_input(maker *m, bl_type type, bool uniform) {
    bl_value lane = uniform ? NULL : m->lanes ? BL_OP(m->b, lane, NULL) : m->element;
    bl_value index = lane ? plus(m, lane, below(m, 100)) : bl_i32(m->b, below(m, 100));
    return bl_load(m->b, type, input(m, type).mem, index);
}

static bl_type stored_type(maker *m) {
    bl_type type = maker_type(m);
    return type == BL_BOOL ? BL_I32 : type;
}

static bl_type integer_like(bl_type type) { return bl_is_float(type) ? type - BL_F16 + BL_I16 : type; }

site maker_local_shape(maker *m) {
    return (site){NULL, ONE_OF(m, BL_I8, BL_I16, BL_I32, BL_I32, BL_I64, BL_F32, BL_F32, BL_F64),
                  1 + below(m, 8) + (m->lanes ? m->b->width : 0)};
}

site maker_new_local(maker *m, site like) {
    bool filled = like.count <= 4 && chance(m, 50);
    like.mem = bl_local(m->b, like.count * bl_type_size(like.type), filled ? BL_UNSET : 0);
    for (uint32_t i = 0; filled && i < like.count; i++)
        bl_write(m->b, BL_OP_store, like.mem, bl_i32(m->b, i), maker_any(m, like.type));
    BL_APPEND(m->b->scratch, m->locals, like);
    return like;
}

static site local(maker *m) {
    if (!m->locals.count || chance(m, 10)) maker_new_local(m, maker_local_shape(m));
    site s = m->locals.items[m->locals.count - 1 - below(m, BL_MIN(m->locals.count, 2))];
    if (has(m, TEST_LOCAL_VALUES) && chance(m, 8))
        s.mem = BL_OP(m->b, select, maker_any(m, BL_BOOL), s.mem, maker_new_local(m, s).mem);
    return s;
}

/* index × 4 as a sum whose terms need not each be a multiple of 4, and then divided again. */
static bl_value through_bytes(maker *m, bl_value index, bool uniform) {
    bl_builder *b = m->b;
    uint32_t shift = below(m, 4), odd = below(m, 3), whole = below(m, 5);
    bl_value offset = plus(m, times(m, plus(m, index, -whole), 1U << shift), -odd);
    if (chance(m, 50)) {
        bl_value other = maker_below(m, 8, uniform), back = BL_OP(b, isub, bl_i32(b, odd), other);
        offset = BL_OP(b, iadd, BL_OP(b, iadd, offset, other), back);
    } else offset = plus(m, offset, odd);
    return BL_OP(b, unscale, plus(m, offset, whole << shift), bl_i32(b, shift));
}

static bl_value index_below(maker *m, uint32_t limit, bool uniform) {
    if (chance(m, 25)) return bl_i32(m->b, below(m, limit));
    bl_value lane = uniform ? NULL : m->lanes ? BL_OP(m->b, lane, NULL) : m->element;
    uint32_t step = 1 + below(m, 3), reach = step * (m->lanes ? m->b->width : TEST_ELEMENTS);
    bool affine = lane && reach < limit && chance(m, 40);
    bl_value index =
        affine ? plus(m, times(m, lane, step), below(m, limit - reach)) : maker_below(m, limit, uniform);
    return chance(m, 15) ? through_bytes(m, index, uniform) : index;
}

static uint32_t reach_of(const maker *m, const access *a) {
    return (a->count - 1) * a->stride + (a->flags ? m->b->width : 1);
}

/* Anywhere in the site; but writes keep to a few places, so that they meet each other and the loads. */
static void place_anywhere(maker *m, access *a, uint32_t window) {
    if (reach_of(m, a) > a->site.count) a->count = 1;
    if (reach_of(m, a) > a->site.count || a->site.mem->varying) a->flags = 0;
    uint32_t room = a->site.count - reach_of(m, a) + 1, limit = BL_MIN(room, window);
    uint32_t base = (room - limit) * below(m, 4) / 3;
    bool uniform = a->flags || chance(m, 25);
    if (!goes_astray(m)) a->index = plus(m, index_below(m, limit, uniform), base);
    else if (chance(m, 25)) a->index = maker_pick(m, BL_I32, uniform);
    else a->index = plus(m, maker_below(m, 8, uniform), chance(m, 70) ? room - 4 : -3U);
}

static void stray_far(maker *m, access *a) {
    if (!goes_astray(m)) return;
    bl_value far = plus(m, a->index, ONE_OF(m, 1 << 20, 1 << 30, INT32_MIN, -(1 << 20)));
    a->index = BL_OP(m->b, select, maker_any(m, BL_BOOL), far, a->index);
}

/* In the element's row or column of the quarter that starts at `base`. */
static void place_own(maker *m, access *a, uint32_t base) {
    a->stride = 1 + below(m, 2);
    bl_value slot = index_below(m, SLOTS - reach_of(m, a) + 1, chance(m, 50));
    if (chance(m, 50)) a->index = BL_OP(m->b, iadd, times(m, m->element, SLOTS), slot);
    else {
        a->index = BL_OP(m->b, iadd, m->element, times(m, plus(m, slot, SLOTS), TEST_ELEMENTS));
        a->stride *= TEST_ELEMENTS;
    }
    a->index = plus(m, a->index, base);
    stray_far(m, a);
}

static uint32_t quarter_start(bl_type type, uint32_t quarter_bytes) {
    return __builtin_ctz(bl_type_size(type)) * quarter_bytes / bl_type_size(type);
}

static void aim_at_input(maker *m, access *a, bl_type type) {
    a->site = input(m, type);
    if (has(m, TEST_MEM_VALUES) && chance(m, 20)) {
        bl_value handle = plus(m, maker_below(m, 3, chance(m, 30)), TEST_BYTES);
        if (goes_astray(m))
            handle = BL_OP(m->b, select, maker_any(m, BL_BOOL), handle, bl_i32(m->b, ONE_OF(m, 0, 99, -1)));
        a->site.mem = bl_buffer(m->b, handle, BL_READ_ONLY);
    }
    place_anywhere(m, a, UINT32_MAX);
}

static void aim_at_counters(maker *m, access *a, bl_type type) {
    a->site = (site){bl_buffer(m->b, bl_i32(m->b, TEST_COUNTERS), 0), type, 0};
    a->stride = below(m, 3);
    a->index = plus(m, index_below(m, 4, chance(m, 40)), quarter_start(type, COUNTER_QUARTER));
    stray_far(m, a);
}

static void aim_at_output(maker *m, access *a, bl_type type) {
    bool sums = (type == BL_F32 || type == BL_F64) && chance(m, a->op <= BL_OP_store ? 25 : 100);
    uint32_t handle = !sums ? TEST_OUTPUT : type == BL_F32 ? TEST_F32_SUMS : TEST_F64_SUMS;
    bl_value mem = sums ? bl_buffer(m->b, bl_i32(m->b, handle), ONE_OF(m, 0, BL_PRIVATE))
                        : maker_pick(m, BL_MEM, a->flags != 0);
    a->site = (site){mem, sums ? type : integer_like(type), test_buffer_bytes(handle) / bl_type_size(type)};
    if (m->element) place_own(m, a, sums ? 0 : quarter_start(type, OUTPUT_QUARTER));
    else place_anywhere(m, a, 2 * m->b->width + 4);
}

static bl_type value_type(maker *m, const access *a) {
    bl_type type = a->site.type;
    bool may_be_float =
        a->op <= BL_OP_store && bl_is_int(type) && type >= (has(m, TEST_HALF) ? BL_I16 : BL_I32);
    return may_be_float && chance(m, 30) ? type - BL_I16 + BL_F16 : type;
}

static void emit(maker *m, const access *a, bool results_show) {
    bl_value args[BL_ARG_VALUES + 3] = {a->site.mem, a->index, bl_bool(m->b, true)};
    if (chance(m, 50)) args[BL_ARG_MASK] = maker_any(m, BL_BOOL);
    bl_inst form = {
        .op = a->op, .flags = a->flags, .bits = a->stride, .args = args, .arg_count = BL_ARG_VALUES};
    bl_type types[3];
    for (uint32_t k = 0; k < a->count; k++) {
        types[k] = value_type(m, a);
        if (a->op == BL_OP_load) continue;
        bl_value v = maker_any(m, types[k]);
        args[form.arg_count++] = types[k] == a->site.type ? v : maker_without_nan(m, v);
    }
    if (a->op == BL_OP_compare_swap) { /* zero is what it is likeliest to find */
        args[form.arg_count++] = args[BL_ARG_VALUES];
        args[BL_ARG_VALUES] = chance(m, 60) ? bl_zero(m->b, a->site.type) : maker_any(m, a->site.type);
    }
    form.result_count = a->op == BL_OP_load || bl_op_fetches(a->op) ? a->count : 0;
    next_line(m);
    bl_value *results = bl_emit(m->b, &form, types);
    for (uint32_t k = 0; results_show && k < form.result_count; k++) keep(m, results[k]);
}

static void measure(maker *m) {
    bl_value mem = m->locals.count && chance(m, 30) ? local(m).mem : maker_any(m, BL_MEM);
    bl_inst form = {
        .op = BL_OP_size, .bits = 1U << below(m, 4), .args = &mem, .arg_count = 1, .result_count = 1};
    keep(m, bl_emit(m->b, &form, (bl_type[]){BL_I32})[0]);
}

void maker_access(maker *m) {
    if (chance(m, 4)) measure(m);
    access a = {.op = ONE_OF(m, BL_OP_load, BL_OP_load, BL_OP_load, BL_OP_load, BL_OP_store, BL_OP_store,
                             BL_OP_store, BL_OP_accumulate, BL_OP_accumulate, BL_OP_fetch_add)};
    a.count = a.op == BL_OP_fetch_add ? 1 : ONE_OF(m, 1, 1, 1, 2, 3);
    a.stride = a.count == 1 ? 1 : ONE_OF(m, 1, 1, 1, 2, 3, 0, (int)m->b->width);
    if (m->lanes && a.op != BL_OP_fetch_add && chance(m, 45))
        a.flags = a.op == BL_OP_store && chance(m, 40) ? BL_PACKED : BL_CONTIGUOUS;
    bl_type type = stored_type(m);
    bool adds = a.op > BL_OP_store, shared = false;
    if (has(m, TEST_LOCALS) && chance(m, 35)) {
        a.site = local(m);
        place_anywhere(m, &a, UINT32_MAX);
    } else if (a.op == BL_OP_load && chance(m, 55)) aim_at_input(m, &a, type);
    else if ((shared = adds && m->element && chance(m, 40))) aim_at_counters(m, &a, integer_like(type));
    else aim_at_output(m, &a, type);
    if (a.op == BL_OP_fetch_add && !shared && bl_is_int(a.site.type) && chance(m, 50))
        a.op = BL_OP_compare_swap;
    emit(m, &a, !shared);
}
