/* Ranges and facts. Both only ever grow, so the analysis ends. */
#include "cc/flow/flow.h"

#include <stdlib.h>

static int64_t gcd(int64_t a, int64_t b) { return b ? gcd(b, a % b) : llabs(a); }

cc_range cc_range_of(int64_t offset, int64_t stride) {
    return (cc_range){stride ? (offset % stride + stride) % stride : offset, stride};
}

cc_range cc_add_ranges(cc_range a, cc_range b) {
    return cc_range_of(a.offset + b.offset, gcd(a.stride, b.stride));
}
cc_range cc_subtract_ranges(cc_range a, cc_range b) {
    return cc_range_of(a.offset - b.offset, gcd(a.stride, b.stride));
}
cc_range cc_join_ranges(cc_range a, cc_range b) {
    return cc_range_of(a.offset, gcd(gcd(a.stride, b.stride), a.offset - b.offset));
}

bool cc_overlap(cc_range a, int64_t a_size, cc_range b, int64_t b_size) {
    cc_range gap = cc_subtract_ranges(b, a);
    if (!gap.stride) return gap.offset < a_size && -gap.offset < b_size;
    return gap.offset < a_size || gap.stride - gap.offset < b_size;
}

cc_fact *cc_fact_of(cc_flow *f, bl_value v) {
    cc_fact *fact = &f->frame->facts[v->id];
    if (v->type == BL_PTR && bl_is_constant(v) && v->bits && !fact->targets.count)
        cc_aim(f, fact, (cc_target){.object = cc_global_object(f, cc_symbol_at(v->bits))});
    return fact;
}

void cc_set(cc_flow *f, bool *flag, bool value) {
    f->changed |= value && !*flag;
    *flag |= value;
}

void cc_mark(cc_flow *f, uint8_t *lanes, uint8_t more) {
    f->changed |= (more & ~*lanes) != 0;
    *lanes |= more;
}

void cc_aim(cc_flow *f, cc_fact *fact, cc_target target) {
    CC_EACH (known, fact->targets) {
        if (known->object != target.object) continue;
        cc_range both = cc_join_ranges(known->range, target.range);
        f->changed |= both.stride != known->range.stride;
        known->range = both;
        return;
    }
    CC_APPEND(fact->targets, target);
    f->changed = true;
}

void cc_lose(cc_flow *f, cc_fact *fact, uint8_t halves, const cc_loss *loss) {
    if (!halves) return;
    if (!fact->loss) fact->loss = loss;
    cc_mark(f, &fact->lost, halves);
}

const cc_loss *cc_new_loss(const cc_flow *f, const bl_inst *inst, const char *cause) {
    cc_loss *loss = CC_NEW(cc_loss, 1);
    *loss = (cc_loss){cause, f->frame, inst ? inst->place : (bl_place){0}};
    return loss;
}

void cc_pass(cc_flow *f, cc_fact *to, cc_fact *from) {
    cc_mark(f, &to->varied, from->varied);
    cc_mark(f, &from->wanted, to->wanted);
    cc_lose(f, to, from->lost, from->loss);
    cc_set(f, &to->untyped, from->untyped);
    for (uint32_t i = 0; i < from->targets.count; i++) cc_aim(f, to, from->targets.items[i]);
}

bool cc_has_shadow(const cc_fact *fact) {
    CC_EACH (target, fact->targets)
        if (target->object->shadowed) return true;
    return false;
}

void cc_refuse(const cc_flow *f, const cc_loss *loss) {
    bl_text calls = {0};
    cc_print_calls(&calls, loss->place);
    for (const cc_frame *frame = loss->frame; frame; frame = frame->caller)
        cc_print_calls(&calls, frame->called_at);
    const char *where =
        loss->place.file ? CC_FORMAT("%s:%u", loss->place.file, loss->place.line) : f->task->asked_at;
    cc_fail("%s: cannot differentiate: %s%s\n  in the derivative asked for at %s", where, loss->cause,
            calls.data ? calls.data : "", f->task->asked_at);
}
