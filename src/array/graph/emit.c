#include "array/graph/emit.h"

#include "array/graph/routine.h"
#include "ir/copy.h"

/* --- Accesses --- */

static bl_type stored_type(bl_type type) { return type == BL_BOOL ? BL_I8 : type; }

static bl_value to_stored(bl_builder *b, bl_value v) {
    return bl_cast(b, BL_OP_uconvert, stored_type(v->type), v);
}

static bl_value from_stored(bl_builder *b, bl_type type, bl_value v) {
    return type == BL_BOOL ? BL_OP(b, ine, v, bl_zero(b, BL_I8)) : v;
}

/* `args` are the access's operands. */
static bl_value *emit_access(bl_builder *b, bl_op op, bl_type type, bl_value *args, uint32_t count) {
    bl_type types[BL_MAX_PACKET];
    for (uint32_t k = 0; k < count; k++) types[k] = stored_type(type);
    bl_inst form = {.op = op, .bits = 1, .args = args};
    form.arg_count = BL_ARG_VALUES + (op == BL_OP_load ? 0 : count);
    form.result_count = op == BL_OP_load || op == BL_OP_fetch_add ? count : 0;
    return bl_emit(b, &form, types);
}

bl_value bl_emit_load(bl_builder *b, bl_type type, bl_value mem, bl_value index) {
    return from_stored(b, type, bl_load(b, stored_type(type), mem, index));
}

void bl_emit_store(bl_builder *b, bl_value mem, bl_value index, bl_value mask, bl_value value) {
    emit_access(b, BL_OP_store, value->type, (bl_value[]){mem, index, mask, to_stored(b, value)}, 1);
}

/* A product that would wrap round must still be out of range. */
static bl_value first_of_packet(bl_builder *b, bl_value index, uint32_t count) {
    if (count == 1) return index;
    bl_value fits = BL_OP(b, ule, index, bl_i32(b, INT32_MAX / count));
    return BL_OP(b, select, fits, BL_OP(b, imul, index, bl_i32(b, count)),
                 BL_OP(b, or, index, bl_i32(b, 1U << 31)));
}

static bl_value combine_floats(bl_builder *b, bl_write_kind kind, bl_value old, bl_value value) {
    bl_type type = old->type, wide = type == BL_F16 ? BL_F32 : type;
    bl_value x = bl_cast(b, BL_OP_convert, wide, old), y = bl_cast(b, BL_OP_convert, wide, value);
    if (kind == BL_WRITE_ADD) return bl_cast(b, BL_OP_convert, type, BL_OP(b, add, x, y));
    if (kind == BL_WRITE_MUL) return bl_cast(b, BL_OP_convert, type, BL_OP(b, mul, x, y));
    bl_value better = kind == BL_WRITE_MIN ? BL_OP(b, lt, y, x) : BL_OP(b, lt, x, y);
    return BL_OP(b, select, BL_OP(b, or, better, BL_OP(b, ne, x, x)), value, old);
}

static bl_value combine(bl_builder *b, bl_write_kind kind, bl_value old, bl_value value) {
    if (kind == BL_WRITE_STORE || kind == BL_WRITE_SWAP_IF) return value;
    if (bl_is_float(old->type)) return combine_floats(b, kind, old, value);
    switch (kind) {
    case BL_WRITE_MUL: return BL_OP(b, imul, old, value);
    case BL_WRITE_MIN: return BL_OP(b, select, BL_OP(b, slt, value, old), value, old);
    case BL_WRITE_MAX: return BL_OP(b, select, BL_OP(b, slt, old, value), value, old);
    case BL_WRITE_UMIN: return BL_OP(b, select, BL_OP(b, ult, value, old), value, old);
    case BL_WRITE_UMAX: return BL_OP(b, select, BL_OP(b, ult, old, value), value, old);
    case BL_WRITE_AND: return BL_OP(b, and, old, value);
    default: return BL_OP(b, or, old, value);
    }
}

static bl_value as_bits(bl_builder *b, bl_value x) {
    return bl_cast(b, BL_OP_bitcast, bl_is_float(x->type) ? x->type - BL_F16 + BL_I16 : x->type, x);
}

static bl_value same_bits(bl_builder *b, bl_value x, bl_value y) {
    return BL_OP(b, ieq, as_bits(b, x), as_bits(b, y));
}

/* `place` has an access's first three operands. Gives what was there. */
static bl_value swap_if(bl_builder *b, const bl_value *place, bl_value expected, bl_value value) {
    bl_value args[] = {place[0], place[1], place[2], as_bits(b, expected), as_bits(b, value)};
    bl_inst form = {.op = BL_OP_compare_swap, .bits = 1, .args = args, .arg_count = 5, .result_count = 1};
    return bl_cast(b, BL_OP_bitcast, value->type, bl_emit(b, &form, &args[BL_ARG_VALUES]->type)[0]);
}

/* Tries until no other lane has come between, or there is nothing to change. Gives what it replaced. */
static bl_value combine_atomically(bl_builder *b, bl_write_kind kind, const bl_value *place, bl_value guess,
                                   bl_value value) {
    bl_value old = bl_open_loop(b, BL_VALUES(guess))->params[0], wanted = combine(b, kind, old, value);
    bl_value tries = BL_OP(b, and, place[BL_ARG_MASK], bl_not(b, same_bits(b, old, wanted)));
    bl_value found = swap_if(b, (bl_value[]){place[0], place[1], tries}, old, wanted);
    bl_value again = BL_OP(b, and, tries, bl_not(b, same_bits(b, old, found)));
    return bl_loop(b, BL_VALUES(guess),
                   bl_close(b, BL_VALUES(again, BL_OP(b, select, again, found, old))))[0];
}

/* The load reports a packet that is not all inside, of which nothing may then be written. */
static bl_value emit_atomic_write(bl_builder *b, const bl_term *write, bl_value *args) {
    bl_value *values = args + BL_ARG_VALUES, first = args[BL_ARG_INDEX];
    if (write->op == BL_WRITE_SWAP_IF) return swap_if(b, args, values[1], values[0]);
    uint32_t count = bl_packet_size(write);
    bl_value *guesses = emit_access(b, BL_OP_load, write->type, args, count), old = NULL;
    bl_inst size = {
        .op = BL_OP_size, .bits = bl_type_size(write->type), .args = args, .arg_count = 1, .result_count = 1};
    bl_value end = bl_emit(b, &size, &(bl_type){BL_I32})[0],
             last = BL_OP(b, iadd, first, bl_i32(b, count - 1));
    bl_value mask =
        BL_OP(b, and, args[BL_ARG_MASK], BL_OP(b, and, BL_OP(b, ult, first, end), BL_OP(b, ult, last, end)));
    for (uint32_t k = 0; k < count; k++) {
        bl_value place[] = {args[BL_ARG_MEM], BL_OP(b, iadd, first, bl_i32(b, k)), mask};
        old = combine_atomically(b, write->op, place, guesses[k], values[k]);
    }
    return old;
}

/* Gives what was there, if the write reads it. Unless it is atomic, it then relies on going lane by lane. */
static bl_value emit_write(bl_builder *b, const bl_term *write, bl_value *args) {
    uint32_t count = bl_packet_size(write), use = bl_operand_use(write, BL_ARG_MEM);
    bl_value *values = args + BL_ARG_VALUES;
    args[BL_ARG_INDEX] = first_of_packet(b, args[BL_ARG_INDEX], count);
    for (uint32_t i = BL_ARG_VALUES; i < write->operand_count; i++) args[i] = to_stored(b, args[i]);
    if (use == BL_FETCHES) return emit_access(b, BL_OP_fetch_add, write->type, args, 1)[0];
    if (write->any_order) return from_stored(b, write->type, emit_atomic_write(b, write, args));
    bl_value *old = use & BL_LOADS ? emit_access(b, BL_OP_load, write->type, args, count) : NULL;
    for (uint32_t k = 0; old && k < count; k++) values[k] = combine(b, write->op, old[k], values[k]);
    if (old && write->op == BL_WRITE_SWAP_IF)
        args[BL_ARG_MASK] = BL_OP(b, and, args[BL_ARG_MASK], same_bits(b, old[0], values[1]));
    emit_access(b, use == BL_ADDS ? BL_OP_accumulate : BL_OP_store, write->type, args, count);
    return old ? from_stored(b, write->type, old[0]) : NULL;
}

static void emit_gather(bl_value *out, bl_builder *b, const bl_term *gather, bl_value *args) {
    uint32_t count = bl_packet_size(gather);
    args[BL_ARG_INDEX] = first_of_packet(b, args[BL_ARG_INDEX], count);
    bl_value *loaded = emit_access(b, BL_OP_load, gather->type, args, count);
    for (uint32_t k = 0; k < count; k++) out[k] = from_stored(b, gather->type, loaded[k]);
}

/* --- Operations and calls --- */

static bool can_make_nan(bl_op op) { return bl_op_is(op, BL_ON_FLOATS) && !bl_op_is(op, BL_IS_TEST); }

static void watch_for_nan(bl_builder *b, bl_value result, const bl_value *args, uint32_t count) {
    bl_value made = BL_OP(b, ne, result, result);
    for (uint32_t i = 0; i < count; i++) made = BL_OP(b, and, made, BL_OP(b, eq, args[i], args[i]));
    bl_emit_store(b, bl_buffer(b, bl_i32(b, 0), 0), bl_i32(b, BL_NAN_INDEX), made, result);
}

typedef struct inlining {
    bl_place place;
    bool find_nans;
} inlining;

static bool inline_inst(bl_copier *c, const bl_inst *inst) {
    const inlining *call = c->user;
    if (!inst->place.file) c->b->place = call->place;
    if (!call->find_nans || !can_make_nan(inst->op)) return false;
    bl_copy_inst(c, inst);
    watch_for_nan(c->b, bl_copied(c, inst->results[0]), bl_copied_all(c, inst->args, inst->arg_count).items,
                  inst->arg_count);
    return true;
}

static void emit_call(bl_value *out, bl_builder *b, const bl_term *call, bl_value *args, bool find_nans) {
    bl_values results = bl_inline(b, call->routine->func, bl_values_at(args, call->operand_count),
                                  inline_inst, &(inlining){b->place, find_nans});
    for (uint32_t k = 0; k < results.count; k++) out[k] = results.items[k];
}

static bl_value emit_op(bl_builder *b, const bl_term *term, const bl_value *args, bool find_nans) {
    bl_op op = term->op;
    if (op == BL_OP_convert || op == BL_OP_uconvert || op == BL_OP_bitcast)
        return bl_cast(b, op, term->type, args[0]);
    bl_value three[3] = {0};
    for (uint32_t i = 0; i < term->operand_count; i++) three[i] = args[i];
    bl_value result = bl_apply(b, op, three);
    if (find_nans && can_make_nan(op)) watch_for_nan(b, result, args, term->operand_count);
    return result;
}

void bl_emit_term(bl_value *out, bl_builder *b, const bl_term *term, bl_value *args, bool find_nans) {
    switch (term->kind) {
    case BL_OP_TERM: *out = emit_op(b, term, args, find_nans); break;
    case BL_GATHER_NODE: emit_gather(out, b, term, args); break;
    case BL_WRITE_NODE: out[BL_WRITE_PREVIOUS] = emit_write(b, term, args); break;
    case BL_CALL_NODE: emit_call(out, b, term, args, find_nans); break;
    default: *out = args[0]; break;
    }
}
