/* Decides, byte by byte, what a block of memory holds. The cells at fixed offsets make up a head, and the
 * rest repeat with a period. */
#include "cc/flow/flow.h"

enum { MAX_PERIOD = 1 << 16, MAX_HEAD = 1 << 20 };

typedef struct claim {
    cc_range place;
    const cc_cell *cell;
} claim;

typedef BL_LIST(claim) claims;

/* A byte belongs to the leaf that starts at `start`. */
typedef struct byte {
    const cc_cell *cell;
    int64_t start;
} byte;

typedef struct table {
    byte *bytes;
    int64_t head, period;
} table;

static claims find_claims(cc_flow *f, const bl_inst *inst, cc_targets targets, int64_t size) {
    claims all = {0};
    bool is_access = bl_op_is(inst->op, BL_IS_ACCESS);
    CC_EACH (target, targets) {
        cc_range start = is_access ? cc_aligned(target->range, size) : target->range;
        CC_EACH (each, target->object->cells) {
            const cc_cell *cell = *each;
            if (!target->object->shadowed || (cell->type != BL_PTR && !cell->fact.varied)) continue;
            if (is_access && !cc_sees(cell, start, bl_access_type(inst), cc_is_typed(f, inst))) continue;
            cc_range place = cc_aligned(cc_subtract_ranges(cell->range, start), bl_type_size(cell->type));
            if (place.offset >= 0 && (size < 0 || place.offset < size)) CC_APPEND(all, (claim){place, cell});
        }
    }
    return all;
}

static table measure(cc_flow *f, const bl_inst *inst, claims all, int64_t size) {
    table t = {0};
    CC_EACH (c, all) {
        int64_t stride = c->place.stride;
        if (!stride || (size >= 0 && stride >= size))
            t.head = BL_MAX(t.head, c->place.offset + bl_type_size(c->cell->type));
        else if (t.period <= MAX_PERIOD)
            t.period = t.period ? t.period / cc_add_ranges((cc_range){0, t.period}, c->place).stride * stride
                                : stride;
    }
    if (t.period) t.head = (t.head + t.period - 1) / t.period * t.period;
    if (size >= 0 && t.head + t.period >= size) t = (table){.head = t.period ? size : BL_MIN(size, t.head)};
    if (t.period > MAX_PERIOD || t.head > MAX_HEAD)
        CC_REFUSE(f, inst, "the layout of this memory is too irregular to follow");
    t.bytes = CC_NEW(byte, t.head + t.period);
    return t;
}

static void take(cc_flow *f, const bl_inst *inst, table t, const cc_cell *cell, int64_t start) {
    int64_t end = start + bl_type_size(cell->type);
    if (end > t.head + t.period) return;
    for (const byte *b = t.bytes + start; b < t.bytes + end; b++) {
        if (!b->cell) continue;
        if (b->cell->rank == cell->rank && b->cell->type != cell->type)
            CC_REFUSE(f, inst, "bytes are moved that may hold %s or %s",
                      b->cell->type == BL_PTR || cell->type == BL_PTR ? "pointers" : "doubles",
                      "active floats");
        return;
    }
    for (int64_t at = start; at < end; at++) t.bytes[at] = (byte){cell, start};
}

static bl_type type_at(table t, int64_t at) {
    return t.bytes[at].cell && t.bytes[at].start == at ? t.bytes[at].cell->type : BL_BOOL;
}

static bool repeats_from(table t, int64_t start) {
    for (int64_t at = start; at < start + t.period; at++)
        if (type_at(t, at) != type_at(t, at + t.period)) return false;
    return true;
}

static cc_layout list_runs(table t) {
    cc_layout runs = {0};
    while (t.period && t.head && repeats_from(t, t.head - t.period)) t.head -= t.period;
    for (int64_t at = 0; at < t.head + t.period; at++) {
        bl_type type = type_at(t, at);
        if (type == BL_BOOL) continue;
        cc_run *last = runs.count ? &runs.items[runs.count - 1] : NULL;
        if (at >= t.head) CC_APPEND(runs, (cc_run){at, t.period, 0, type});
        else if (last && last->type == type && last->offset + last->count * last->stride == at) last->count++;
        else CC_APPEND(runs, (cc_run){at, bl_type_size(type), 1, type});
    }
    return runs;
}

cc_layout cc_layout_at(cc_flow *f, const bl_inst *inst, bl_value pointer, int64_t size) {
    claims all = find_claims(f, inst, cc_targets_at(f, pointer), size);
    if (!all.count) return (cc_layout){0};
    table t = measure(f, inst, all, size);
    for (int rank = CC_SHARP; rank >= CC_GUESSED; rank--)
        CC_EACH (c, all)
            for (int64_t at = c->place.offset; (int)c->cell->rank == rank && at < t.head + t.period;
                 at += c->place.stride ? c->place.stride : INT32_MAX)
                take(f, inst, t, c->cell, at);
    return list_runs(t);
}
