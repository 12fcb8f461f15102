/* Additions and swaps in buffers.
 *
 * Lanes that meet at one address add up first. A group is whichever lanes `activemask` finds together, and
 * they wait for each other by that mask, so no schedule changes anything but the order of the additions. */
#include "backend/cuda/ptx/ptx.h"

/* The card's atomic addition of f32 flushes subnormals. From this size up an addend neither feels a subnormal
 * nor leaves one, so only smaller ones go the slow way. */
static const double LEAST_SAFE_ADDEND = 0x1p-100;

enum { MOST_TERMS = 3 };

/* Writes `next` if `word` is still there, and otherwise goes to `again` with what is there instead. */
static void swap_or_retry(px_emitter *e, const char *order, px_name address, px_name word, px_name next,
                          px_name again) {
    px_name seen = px_make(e, PX_32, "atom%s.global.cas.b32 [%s], %s, %s", order, address, word, next);
    px_name lost = px_make(e, PX_PRED, "setp.ne.u32 %s, %s", seen, word);
    px_emit(e, "mov.b32 %s, %s", word, seen);
    px_emit(e, "@%s bra %s", lost, again);
}

/* For 8 and 16 bits, by way of the aligned word around them. With `expected` it swaps, and else it adds. */
static px_name update_narrow(px_emitter *e, const px_access *a, uint32_t k, px_name value, px_name expected) {
    bl_type type = a->operands[k]->type;
    px_name place =
        px_make(e, PX_64, "add.u64 %s, %s", a->address, px_number(e, k * a->inst->bits * a->unit));
    px_name shift = px_make(e, PX_32, "and.b32 %s, 3", px_make(e, PX_32, "cvt.u32.u64 %s", place));
    shift = px_make(e, PX_32, "shl.b32 %s, 3", shift);
    px_name address = px_make(e, PX_64, "and.b64 %s, -4", place), again = px_label(e);
    px_name word = px_make(e, PX_32, "ld.volatile.global.b32 [%s]", address);
    px_place(e, again);
    px_name old = px_narrow(e, type, px_make(e, PX_32, "shr.u32 %s, %s", word, shift));
    px_name next = expected ? px_make(e, PX_32, "selp.b32 %s, %s, %s", value, old,
                                      px_make(e, PX_PRED, "setp.eq.u32 %s, %s", old, expected))
                            : px_add(e, type, old, value);
    px_name change =
        px_make(e, PX_32, "shl.b32 %s, %s", px_make(e, PX_32, "xor.b32 %s, %s", old, next), shift);
    next = px_make(e, PX_32, "xor.b32 %s, %s", word, change);
    swap_or_retry(e, expected ? ".acq_rel.gpu" : "", address, word, next, again);
    return old;
}

/* Gives what was there, if that is `wanted`. */
static px_name add_directly(px_emitter *e, bl_type type, px_name address, px_name value, bool wanted) {
    const char *name = px_typed(type, false);
    if (wanted) return px_make(e, px_class_of(type), "atom.global.add.%s [%s], %s", name, address, value);
    px_emit(e, "red.global.add.%s [%s], %s", name, address, value);
    return NULL;
}

static px_name add_float(px_emitter *e, px_name address, px_name value, bool wanted) {
    px_name tiny = px_label(e), again = px_label(e), after = px_label(e);
    px_name size = px_make(e, PX_32, "abs.f32 %s", value), least = px_real(e, BL_F32, LEAST_SAFE_ADDEND);
    px_emit(e, "@%s bra %s", px_make(e, PX_PRED, "setp.lt.f32 %s, %s", size, least), tiny);
    px_name old = add_directly(e, BL_F32, address, value, wanted);
    px_place(e, after);
    px_move_to(e, BL_PTX_RARE);
    px_place(e, tiny);
    if (!old) old = px_register(e, PX_32);
    px_emit(e, "ld.volatile.global.b32 %s, [%s]", old, address);
    px_place(e, again);
    px_name sum = px_add(e, BL_F32, old, value);
    px_emit(e, "@%s bra %s", px_make(e, PX_PRED, "setp.eq.u32 %s, %s", sum, old), after);
    swap_or_retry(e, "", address, old, sum, again);
    px_emit(e, "bra %s", after);
    px_move_to(e, BL_PTX_BODY);
    return old;
}

/* Adds to the place of value k. */
static px_name add(px_emitter *e, const px_access *a, uint32_t k, px_name value) {
    bl_type type = a->operands[k]->type;
    if (type == BL_I8 || type == BL_I16) return update_narrow(e, a, k, value, NULL);
    px_name address = px_address(e, a, k);
    if (type == BL_F32) return add_float(e, address, value, a->inst->result_count);
    if (type != BL_F16) return add_directly(e, type, address, value, a->inst->result_count);
    px_name half = px_make(e, PX_16, "cvt.u16.u32 %s", value);
    return px_make(e, PX_32, "cvt.u32.u16 %s",
                   px_make(e, PX_16, "atom.global.add.noftz.f16 [%s], %s", address, half));
}

static px_name swap(px_emitter *e, const px_access *a) {
    bl_type type = a->operands[0]->type;
    px_name expected = px_value(e, a->operands[0]), value = px_value(e, a->operands[1]);
    if (a->unit < 4) return update_narrow(e, a, 0, value, expected);
    return px_make(e, px_class_of(type), "atom.acq_rel.gpu.global.cas.%s [%s], %s, %s", px_untyped(type),
                   a->address, expected, value);
}

typedef struct group {
    px_name lanes; /* that run together */
    px_name peers; /* those of them that have this lane's address */
    px_name below; /* and those of these with a lower number */
} group;

/* One lane will act for its peers. The barrier here and one at the end keep that in the order of each peer's
 * own accesses. */
static group meet(px_emitter *e, const px_access *a) {
    group g = {.lanes = px_make(e, PX_32, "activemask.b32")};
    px_emit(e, "bar.warp.sync %s", g.lanes);
    bl_value index = a->inst->args[BL_ARG_INDEX];
    if (!px_is_uniform(e, a->inst->args[BL_ARG_MEM]))
        g.peers = px_make(e, PX_32, "match.any.sync.b64 %s, %s", a->address, g.lanes);
    else if (index->region)
        g.peers = px_make(e, PX_32, "match.any.sync.b32 %s, %s", px_value(e, index), g.lanes);
    else g.peers = g.lanes;
    g.below = px_make(e, PX_32, "and.b32 %s, %s", g.peers, px_make(e, PX_32, "mov.u32 %%lanemask_lt"));
    return g;
}

static px_name from_lane(px_emitter *e, const group *g, bl_type type, px_name x, px_name lane) {
    if (px_class_of(type) == PX_32)
        return px_make(e, PX_32, "shfl.sync.idx.b32 %s, %s, 31, %s", x, lane, g->lanes);
    px_halves halves = px_split(e, x);
    px_name low = from_lane(e, g, BL_I32, halves.low, lane),
            high = from_lane(e, g, BL_I32, halves.high, lane);
    return px_make(e, PX_64, "mov.b64 {%s, %s}", low, high);
}

/* Leaves the peers' totals with the highest of them. In each round a lane adds the sums of the next peer
 * below that is still in, and then every second peer drops out. */
static void sum_peers(px_emitter *e, const px_access *a, const group *g, const px_name *sums, px_name above) {
    px_name rank = px_make(e, PX_32, "popc.b32 %s", above), rest = px_make(e, PX_32, "mov.b32 %s", g->below);
    px_name top = px_label(e), after = px_label(e);
    px_place(e, top);
    px_name has_next = px_make(e, PX_PRED, "setp.ne.u32 %s, 0", rest);
    px_emit(e, "@!%s bra %s", px_make(e, PX_PRED, "vote.sync.any.pred %s, %s", has_next, g->lanes), after);
    px_name next =
        px_make(e, PX_32, "bfind.u32 %s", px_make(e, PX_32, "selp.b32 %s, %s, %s", rest, g->lanes, has_next));
    for (uint32_t k = 0; k < a->count; k++) {
        bl_type type = a->operands[k]->type;
        px_name sum = px_add(e, type, sums[k], from_lane(e, g, type, sums[k], next));
        px_emit(e, "@%s mov.%s %s, %s", has_next, px_untyped(type), sums[k], sum);
    }
    px_name stays = px_make(e, PX_PRED, "setp.eq.u32 %s, 0", px_make(e, PX_32, "and.b32 %s, 1", rank));
    px_emit(e, "and.b32 %s, %s, %s", rest, rest,
            px_make(e, PX_32, "vote.sync.ballot.b32 %s, %s", stays, g->lanes));
    px_emit(e, "shr.u32 %s, %s, 1", rank, rank);
    px_emit(e, "bra %s", top);
    px_place(e, after);
}

static px_name peers_above(px_emitter *e, const group *g) {
    return px_make(e, PX_32, "and.b32 %s, %s", g->peers, px_make(e, PX_32, "mov.u32 %%lanemask_gt"));
}

static void accumulate_together(px_emitter *e, const px_access *a) {
    group g = meet(e, a);
    px_name *sums = BL_NEW(e->arena, px_name, a->count), above = peers_above(e, &g), after = px_label(e);
    for (uint32_t k = 0; k < a->count; k++) {
        bl_type type = a->operands[k]->type;
        sums[k] = px_make(e, px_class_of(type), "mov.%s %s", px_untyped(type), px_bits(e, a->operands[k]));
    }
    sum_peers(e, a, &g, sums, above);
    px_emit(e, "@%s bra %s", px_make(e, PX_PRED, "setp.ne.u32 %s, 0", above), after);
    for (uint32_t k = 0; k < a->count; k++) add(e, a, k, sums[k]);
    px_place(e, after);
    px_emit(e, "bar.warp.sync %s", g.lanes);
}

/* `step` for each of those lanes. */
static px_name steps(px_emitter *e, bl_value step, px_name lanes) {
    px_name count = px_make(e, PX_32, "popc.b32 %s", lanes);
    if (step->type == BL_I64) count = px_make(e, PX_64, "cvt.u64.u32 %s", count);
    return px_make(e, px_class_of(step->type), "mul.lo.%s %s, %s", px_typed(step->type, false), count,
                   px_value(e, step));
}

/* Adds an integer that is the same in all lanes. Gives each what it would have found, going in lane order. */
static px_name count_together(px_emitter *e, const px_access *a) {
    bl_value step = a->operands[0];
    group g = meet(e, a);
    px_name total = steps(e, step, g.peers),
            old = px_make(e, px_class_of(step->type), "mov.%s 0", px_untyped(step->type));
    px_name leads = px_make(e, PX_PRED, "setp.eq.u32 %s, 0", peers_above(e, &g));
    px_emit(e, "@%s atom.global.add.%s %s, [%s], %s", leads, px_typed(step->type, false), old, a->address,
            total);
    px_emit(e, "bar.warp.sync %s", g.lanes);
    old = from_lane(e, &g, step->type, old, px_make(e, PX_32, "bfind.u32 %s", g.peers));
    return px_add(e, step->type, old, steps(e, step, g.below));
}

/* A guess, which spares a search for peers where each element has its own place. */
static bool follows_element(const px_emitter *e, bl_value index, uint32_t terms) {
    if (index == e->func->body->params[0]) return true;
    if (!index->inst || !terms) return false;
    bl_op op = index->inst->op;
    return (op == BL_OP_iadd || op == BL_OP_imul || op == BL_OP_shl) && !index->inst->args[1]->region &&
           follows_element(e, index->inst->args[0], terms - 1);
}

void px_atomic(px_emitter *e, const px_access *a) {
    const bl_inst *inst = a->inst;
    bool may_meet = a->unit >= 4 && !follows_element(e, inst->args[BL_ARG_INDEX], MOST_TERMS);
    if (inst->op == BL_OP_accumulate) {
        if (may_meet) accumulate_together(e, a);
        for (uint32_t k = 0; !may_meet && k < a->count; k++) add(e, a, k, px_value(e, a->operands[k]));
        return;
    }
    bl_value value = a->operands[0];
    px_name old = inst->op == BL_OP_compare_swap                         ? swap(e, a)
                  : may_meet && bl_is_int(value->type) && !value->region ? count_together(e, a)
                                                                         : add(e, a, 0, px_value(e, value));
    px_emit(e, "mov.%s %s, %s", px_untyped(value->type), px_value(e, inst->results[0]), old);
}
