/* The forward sweep of reverse mode: a copy of the primal that also saves what the plan says. */
#include "passes/ad/rules.h"
#include "passes/ad/saving.h"

static void push_saved(bl_saver *s, const bl_region *region) {
    bl_values saved = s->saved[region->id];
    if (s->tags[region->id])
        bl_ad_push(s->copier.b, s->tags[region->id], bl_copied_all(&s->copier, saved.items, saved.count));
}

void bl_ad_restore(bl_saver *s, const bl_region *region) {
    bl_values saved = s->saved[region->id];
    if (s->tags[region->id])
        bl_bind(&s->copier, saved.items, bl_ad_pop(s->copier.b, s->tags[region->id], saved), saved.count);
}

static void record_loop(bl_saver *s, const bl_inst *loop) {
    bl_copier *c = &s->copier;
    bl_builder *b = c->b;
    const bl_region *source = loop->regions[0];
    uint32_t count = loop->arg_count;
    bl_values initial = bl_copied_all(c, loop->args, count);
    BL_APPEND(b->scratch, initial, bl_zero(b, bl_ad_trip_type(s)));
    bl_region *body = bl_open_loop(b, initial);
    bl_bind(c, source->params, body->params, count);
    bl_values yields = bl_copy_region(c, source);
    b->place = loop->place;
    BL_APPEND(b->scratch, yields, BL_OP(b, iadd, body->params[count], bl_constant(b, bl_ad_trip_type(s), 1)));
    push_saved(s, source);
    bl_value *results = bl_loop(b, initial, bl_close(b, yields));
    bl_bind(c, loop->results, results, count);
    c->map[loop->id] = results[count];
}

/* What leaves a region of a branch as extra results. */
static bl_values passed_out(const bl_saver *s, const bl_region *region) {
    return s->tags[region->id] ? BL_NO_VALUES : s->saved[region->id];
}

static void record_branch(bl_saver *s, const bl_inst *branch) {
    bl_copier *c = &s->copier;
    bl_builder *b = c->b;
    bl_region **regions = BL_NEW(b->scratch, bl_region *, branch->region_count);
    for (uint32_t r = 0; r < branch->region_count; r++) {
        bl_open(b);
        bl_values yields = bl_copy_region(c, branch->regions[r]);
        push_saved(s, branch->regions[r]);
        for (uint32_t owner = 0; owner < branch->region_count; owner++) {
            bl_values saved = passed_out(s, branch->regions[owner]);
            for (uint32_t i = 0; i < saved.count; i++)
                BL_APPEND(b->scratch, yields,
                          owner == r ? bl_copied(c, saved.items[i]) : bl_undefined(b, saved.items[i]->type));
        }
        regions[r] = bl_close(b, yields);
    }
    b->place = branch->place;
    bl_value *results = bl_branch_like(b, branch, bl_copied(c, branch->args[0]), regions);
    bl_bind(c, branch->results, results, branch->result_count);
    results += branch->result_count;
    for (uint32_t r = 0; r < branch->region_count; r++) {
        bl_values saved = passed_out(s, branch->regions[r]);
        bl_bind(c, saved.items, results, saved.count);
        results += saved.count;
    }
}

static bool record(bl_copier *c, const bl_inst *inst) {
    bl_saver *s = c->user;
    bool active = BL_ACTIVE(s->activity, inst);
    if (inst->region_count) {
        if (active) (inst->op == BL_OP_loop ? record_loop : record_branch)(s, inst);
        return active;
    }
    bl_inst form = *inst;
    if (active && inst->op == BL_OP_call && !inst->callee->rule)
        form.callee = bl_ad_callee_of(s->activity, inst)->func;
    bl_ad_copy(c, &form);
    return true;
}

bl_values bl_ad_record(bl_saver *s, bl_builder *b, const bl_value *params) {
    const bl_func *source = s->activity->func;
    s->copier = bl_copier_new(b, source, record, s);
    bl_bind(&s->copier, source->body->params, params, source->body->param_count);
    bl_values results = bl_ad_copy_body(&s->copier, source);
    if (s->split) push_saved(s, source->body);
    return results;
}
