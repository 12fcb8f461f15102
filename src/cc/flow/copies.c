/* memcpy, memmove and memset. A copy gives each side the other's cells, since either may be the one that
 * shows the types, and gives the destination's what the source's hold. */
#include "cc/flow/flow.h"

enum { MAX_LISTED = 32 }; /* places of one cell in a copy of known size */

typedef struct copy {
    const bl_inst *call;
    cc_target to, from;
    int64_t size;
} copy;

/* `place` is relative to the start of the copy. */
static void mirror_at(cc_flow *f, const copy *c, const cc_cell *cell, cc_range place, bool forwards) {
    cc_target here = forwards ? c->from : c->to, there = forwards ? c->to : c->from;
    int64_t size = bl_type_size(cell->type);
    cc_range range = cc_aligned(cc_add_ranges(there.range, place), size);
    if (there.object->size && !range.stride && (range.offset < 0 || range.offset >= there.object->size))
        return;
    /* A copy of unknown size may well stop short of a cell. */
    bool is_sure = (c->size >= 0 || place.stride) && cc_rank_of(here.range, size) == CC_SHARP &&
                   cc_rank_of(there.range, size) == CC_SHARP;
    cc_cell *twin =
        cc_cell_at(f, there.object, range, cell->type, is_sure ? cell->rank : BL_MIN(cell->rank, CC_DENSE));
    cc_set(f, &twin->loose, twin->rank != CC_DECLARED);
    if (!forwards) return;
    cc_write_cell(f, c->call, there.object, twin, &cell->fact);
    if (cell->type == BL_PTR) cc_check_pointer_source(f, c->call, here.object, cell);
    if (cell->fact.varied) cc_shadow_all(f, cc_targets_at(f, c->call->args[1]));
}

static void mirror(cc_flow *f, const copy *c, bool forwards) {
    cc_target here = forwards ? c->from : c->to;
    for (uint32_t i = 0; i < here.object->cells.count; i++) {
        const cc_cell *cell = here.object->cells.items[i];
        if (!forwards && bl_is_int(cell->type)) continue;
        cc_range place = cc_aligned(cc_subtract_ranges(cell->range, here.range), bl_type_size(cell->type));
        bool is_listed = c->size >= 0 && (!place.stride || c->size / place.stride <= MAX_LISTED);
        if (!is_listed && place.offset >= 0) mirror_at(f, c, cell, place, forwards);
        for (int64_t at = place.offset; is_listed && at >= 0 && at < c->size;
             at += place.stride ? place.stride : c->size)
            mirror_at(f, c, cell, (cc_range){at, 0}, forwards);
    }
}

static bool is_covered(const cc_object *o, cc_range start, int64_t size) {
    enum { ENOUGH = 256 };
    for (int64_t at = 0; at < (size < 0 ? ENOUGH : BL_MIN(size, ENOUGH)); at++) {
        bool covered = false;
        CC_EACH (cell, o->cells)
            covered |= cc_overlap((*cell)->range, bl_type_size((*cell)->type),
                                  cc_add_ranges(start, (cc_range){at, 0}), 1);
        if (!covered) return false;
    }
    return true;
}

static void shadow_if_active(cc_flow *f, cc_targets targets) {
    CC_EACH (target, targets)
        CC_EACH (cell, target->object->cells)
            if ((*cell)->fact.varied) {
                cc_shadow_all(f, targets);
                return;
            }
}

void cc_trace_copy(cc_flow *f, const bl_inst *call) {
    cc_targets tos = cc_targets_at(f, call->args[0]), froms = cc_targets_at(f, call->args[1]);
    CC_EACH (to, tos)
        CC_EACH (from, froms) {
            copy c = {call, *to, *from, cc_known_size(call->args[2])};
            cc_add_declared_cells(f, to->object);
            cc_add_declared_cells(f, from->object);
            mirror(f, &c, false);
            mirror(f, &c, true);
            bool is_given = to->object->home == CC_GIVEN;
            if (f->checking && is_given && to->object->untyped && from->object->untyped &&
                !is_covered(to->object, to->range, c.size))
                CC_REFUSE(f, call, CC_UNTYPED_COPY);
            cc_set(f, &to->object->untyped, from->object->untyped && !is_given);
        }
    shadow_if_active(f, tos);
}

void cc_trace_fill(cc_flow *f, const bl_inst *call) {
    cc_targets targets = cc_targets_at(f, call->args[0]);
    CC_EACH (target, targets) cc_add_declared_cells(f, target->object);
    shadow_if_active(f, targets);
}
