/* Splits each local into slots, one for each place that is accessed, and tracks the value that each slot
 * holds. A branch or loop that writes a slot of an outer local gains a result for it. */
#include "ir/copy.h"
#include "passes/dump.h"
#include "passes/passes.h"

enum { MAX_LOCAL_BYTES = 1 << 16 };

typedef struct slot {
    const bl_inst *local;
    uint64_t offset;
    bl_type type;
    bl_value value;
    const bl_inst *listed_by; /* keeps a slot from being listed twice */
} slot;

typedef BL_LIST(slot *) slots;

typedef struct local {
    bool escapes;
    slot **at; /* by byte */
    slots slots;
} local;

typedef struct promoter {
    bl_arena *arena;
    local *locals;  /* by the id of the mem */
    uint32_t count; /* that have not escaped */
} promoter;

static local *promoted(const promoter *p, bl_value mem) {
    return bl_is_result_of(mem, BL_OP_local) && !p->locals[mem->id].escapes ? &p->locals[mem->id] : NULL;
}

static void escape(promoter *p, bl_value v) {
    if (!promoted(p, v)) return;
    p->locals[v->id].escapes = true;
    p->count--;
}

static bl_value moved(const bl_inst *access, uint32_t k) {
    return access->op == BL_OP_load ? access->results[k] : access->args[BL_ARG_VALUES + k];
}

static uint64_t offset_of(const bl_inst *access, uint32_t k) {
    return (access->args[BL_ARG_INDEX]->bits + k * access->bits) * bl_type_size(bl_access_type(access));
}

/* Fails if the place lies outside the local, or overlaps a different one. */
static bool claim(promoter *p, bl_value mem, uint64_t offset, bl_type type) {
    local *l = &p->locals[mem->id];
    uint32_t size = bl_type_size(type);
    if (offset + size > mem->inst->bits) return false;
    slot *s = l->at[offset];
    if (s) {
        if (s->offset != offset || bl_type_size(s->type) != size) return false;
        if (bl_is_float(type)) s->type = type; /* a float that travels as an integer has no derivative */
        return true;
    }
    s = BL_NEW(p->arena, slot, 1);
    *s = (slot){.local = mem->inst, .offset = offset, .type = type};
    for (uint32_t i = 0; i < size; i++) {
        if (l->at[offset + i]) return false;
        l->at[offset + i] = s;
    }
    BL_APPEND(p->arena, l->slots, s);
    return true;
}

static bool claim_all(promoter *p, const bl_inst *access) {
    if (!promoted(p, access->args[BL_ARG_MEM]) || !bl_is_constant(access->args[BL_ARG_INDEX])) return false;
    for (uint32_t k = 0; k < bl_access_count(access); k++)
        if (!claim(p, access->args[BL_ARG_MEM], offset_of(access, k), moved(access, k)->type)) return false;
    return true;
}

static void survey(promoter *p, const bl_region *region) {
    BL_EACH_INST (inst, region) {
        if (inst->op == BL_OP_local) {
            p->count++;
            if (inst->bits > MAX_LOCAL_BYTES) escape(p, inst->results[0]);
            else p->locals[inst->results[0]->id].at = BL_NEW(p->arena, slot *, inst->bits);
        }
        if (bl_op_is(inst->op, BL_IS_ACCESS) && claim_all(p, inst)) continue;
        for (uint32_t i = 0; i < inst->arg_count; i++) escape(p, inst->args[i]);
        for (uint32_t i = 0; i < inst->region_count; i++) survey(p, inst->regions[i]);
    }
    for (uint32_t i = 0; i < region->yield_count; i++) escape(p, region->yields[i]);
}

static slot *slot_of(const promoter *p, const bl_inst *access, uint32_t k) {
    return p->locals[access->args[BL_ARG_MEM]->id].at[offset_of(access, k)];
}

/* Lists the slots that `inst` writes of locals from outside `control`. */
static void list_written(const promoter *p, slots *out, const bl_inst *control, const bl_inst *inst) {
    for (uint32_t i = 0; i < inst->region_count; i++)
        BL_EACH_INST (inner, inst->regions[i]) list_written(p, out, control, inner);
    if (!bl_op_is(inst->op, BL_IS_ACCESS) || inst->op == BL_OP_load || !promoted(p, inst->args[BL_ARG_MEM]))
        return;
    for (uint32_t k = 0; k < bl_access_count(inst); k++) {
        slot *s = slot_of(p, inst, k);
        if (s->listed_by == control || s->local->parent->depth > control->parent->depth) continue;
        s->listed_by = control;
        BL_APPEND(p->arena, *out, s);
    }
}

static bl_values with_slots(const promoter *p, bl_values values, slots written) {
    for (uint32_t i = 0; i < written.count; i++) BL_APPEND(p->arena, values, written.items[i]->value);
    return values;
}

static void set_slots(slots written, const bl_value *values) {
    for (uint32_t i = 0; i < written.count; i++) written.items[i]->value = values[i];
}

static bl_value *rewrite_loop(bl_copier *c, const bl_inst *inst, slots written) {
    const bl_region *source = inst->regions[0];
    bl_values initial = with_slots(c->user, bl_copied_all(c, inst->args, inst->arg_count), written);
    bl_region *body = bl_open_loop(c->b, initial);
    bl_bind(c, source->params, body->params, inst->arg_count);
    set_slots(written, body->params + inst->arg_count);
    bl_close(c->b, with_slots(c->user, bl_copy_region(c, source), written));
    c->b->place = inst->place;
    return bl_loop(c->b, initial, body);
}

static bl_value *rewrite_branch(bl_copier *c, const bl_inst *inst, slots written) {
    bl_values before = with_slots(c->user, BL_NO_VALUES, written);
    bl_region **regions = BL_NEW(c->b->scratch, bl_region *, inst->region_count);
    for (uint32_t i = 0; i < inst->region_count; i++) {
        set_slots(written, before.items);
        bl_open(c->b);
        regions[i] = bl_close(c->b, with_slots(c->user, bl_copy_region(c, inst->regions[i]), written));
    }
    c->b->place = inst->place;
    return bl_branch_like(c->b, inst, bl_copied(c, inst->args[0]), regions);
}

static void rewrite_access(bl_copier *c, const bl_inst *inst) {
    bl_builder *b = c->b;
    bl_value mask = bl_copied(c, inst->args[BL_ARG_MASK]);
    for (uint32_t k = 0; k < bl_access_count(inst); k++) {
        slot *s = slot_of(c->user, inst, k);
        bl_type type = moved(inst, k)->type;
        bl_value old = inst->op == BL_OP_store ? NULL : bl_cast(b, BL_OP_bitcast, type, s->value);
        if (inst->result_count) c->map[inst->results[k]->id] = BL_OP(b, select, mask, old, bl_zero(b, type));
        if (inst->op == BL_OP_load) continue;
        bl_value value = bl_copied(c, moved(inst, k));
        if (inst->op == BL_OP_compare_swap)
            value = BL_OP(b, select, BL_OP(b, ieq, old, value), bl_copied(c, moved(inst, 1)), old);
        else if (old) value = bl_is_float(type) ? BL_OP(b, add, old, value) : BL_OP(b, iadd, old, value);
        s->value = BL_OP(b, select, mask, bl_cast(b, BL_OP_bitcast, s->type, value), s->value);
    }
}

static bool rewrite(bl_copier *c, const bl_inst *inst) {
    const promoter *p = c->user;
    if (inst->op == BL_OP_local && promoted(p, inst->results[0])) {
        slots all = p->locals[inst->results[0]->id].slots;
        for (uint32_t i = 0; i < all.count; i++) {
            slot *s = all.items[i];
            s->value = inst->flags & BL_UNSET ? bl_undefined(c->b, s->type) : bl_zero(c->b, s->type);
        }
        return true;
    }
    if (bl_op_is(inst->op, BL_IS_ACCESS) && promoted(p, inst->args[BL_ARG_MEM])) {
        rewrite_access(c, inst);
        return true;
    }
    if (!inst->region_count) return false;
    slots written = {0};
    list_written(p, &written, inst, inst);
    if (!written.count) return false;
    bl_value *results = (inst->op == BL_OP_loop ? rewrite_loop : rewrite_branch)(c, inst, written);
    bl_bind(c, inst->results, results, inst->result_count);
    set_slots(written, results + inst->result_count);
    return true;
}

bool bl_pass_promote(bl_func *func) {
    promoter p = {.arena = &func->scratch, .locals = BL_NEW(&func->scratch, local, func->id_count)};
    survey(&p, func->body);
    if (!p.count) {
        bl_arena_clear(p.arena);
        return false;
    }
    bl_rewrite(func, rewrite, &p);
    bl_pass_done(func, "promote");
    return true;
}
