/* Works within a region, on accesses whose indices differ by constants. Loads of read-only memory join at
 * the first of them, across small gaps. A run of writes to consecutive places joins at the last of them, if
 * nothing between could see the delay. Leaves dead index arithmetic behind. */
#include "ir/copy.h"
#include "passes/dump.h"
#include "passes/passes.h"

#include <stdlib.h>

enum { MAX_ROW = 32, MAX_GAP = 3 };

typedef struct access {
    const bl_inst *inst;
    bl_value base; /* NULL for a constant index */
    int64_t start, end;
} access;

typedef struct row {
    const access *members; /* in order of place */
    uint32_t count;
    int64_t end;
    const bl_inst *leader; /* where the joined access goes */
} row;

typedef struct coalescer {
    bl_arena *arena;
    const row **rows; /* by instruction */
} coalescer;

typedef BL_LIST(access) accesses;

static access describe(const bl_inst *inst) {
    bl_value base = inst->args[BL_ARG_INDEX];
    int32_t offset = 0;
    if (bl_is_constant(base)) {
        offset = (int32_t)base->bits, base = NULL;
    } else if (bl_is_result_of(base, BL_OP_iadd) && bl_is_constant(base->inst->args[1])) {
        offset = (int32_t)base->inst->args[1]->bits, base = base->inst->args[0];
    }
    return (access){inst, base, offset, (int64_t)offset + bl_access_count(inst)};
}

static int order(int64_t a, int64_t b) { return (a > b) - (a < b); }

/* Zero for accesses that differ in nothing but their offset. */
static int compare_kind(const access *a, const access *b) {
    int by = order(a->inst->op, b->inst->op);
    if (!by) by = order(a->inst->args[BL_ARG_MEM]->id, b->inst->args[BL_ARG_MEM]->id);
    if (!by) by = order(a->inst->args[BL_ARG_MASK]->id, b->inst->args[BL_ARG_MASK]->id);
    if (!by) by = order(a->base ? a->base->id + 1 : 0, b->base ? b->base->id + 1 : 0);
    return by ? by : order(bl_type_size(bl_access_type(a->inst)), bl_type_size(bl_access_type(b->inst)));
}

static int compare_place(const void *left, const void *right) {
    const access *a = left, *b = right;
    int by = compare_kind(a, b);
    if (!by) by = order(a->start, b->start);
    return by ? by : order(a->inst->id, b->inst->id);
}

static bool extends(const row *r, const access *next) {
    if (compare_kind(r->members, next) != 0 || next->end - r->members->start > MAX_ROW) return false;
    return next->inst->op == BL_OP_load ? next->start <= r->end + MAX_GAP : next->start == r->end;
}

static void form_rows(coalescer *co, accesses list) {
    for (uint32_t i = 0; i < list.count;) {
        row *r = BL_NEW(co->arena, row, 1);
        *r = (row){.members = &list.items[i], .end = list.items[i].end, .leader = list.items[i].inst};
        do {
            const access *member = &list.items[i++];
            if ((member->inst->id < r->leader->id) == (member->inst->op == BL_OP_load))
                r->leader = member->inst;
            r->end = BL_MAX(r->end, member->end);
            r->count++;
            co->rows[member->inst->id] = r;
        } while (i < list.count && extends(r, &list.items[i]));
    }
}

static void survey(coalescer *co, const bl_region *region) {
    accesses loads = {0}, writes = {0};
    BL_EACH_INST (inst, region) {
        for (uint32_t i = 0; i < inst->region_count; i++) survey(co, inst->regions[i]);
        bool is_row = bl_op_is(inst->op, BL_IS_ACCESS) && (inst->bits == 1 || bl_access_count(inst) == 1);
        if (is_row && bl_is_repeatable(inst)) {
            BL_APPEND(co->arena, loads, describe(inst));
        } else if (is_row && (inst->op == BL_OP_store || inst->op == BL_OP_accumulate)) {
            BL_APPEND(co->arena, writes, describe(inst));
        } else if (!bl_is_repeatable(inst)) {
            form_rows(co, writes);
            writes = (accesses){0};
        }
    }
    form_rows(co, writes);
    if (loads.count) qsort(loads.items, loads.count, sizeof(access), compare_place);
    form_rows(co, loads);
}

static bl_values row_operands(bl_copier *c, const row *r) {
    const access *first = r->members;
    bl_values args = BL_NO_VALUES;
    bl_value index = bl_i32(c->b, (uint32_t)first->start);
    BL_APPEND(c->b->scratch, args, bl_copied(c, first->inst->args[BL_ARG_MEM]));
    BL_APPEND(c->b->scratch, args, first->base ? BL_OP(c->b, iadd, bl_copied(c, first->base), index) : index);
    BL_APPEND(c->b->scratch, args, bl_copied(c, first->inst->args[BL_ARG_MASK]));
    return args;
}

static void load_row(bl_copier *c, const row *r) {
    const access *first = r->members, *end = first + r->count;
    uint32_t length = (uint32_t)(r->end - first->start);
    bl_type *types = BL_NEW(c->b->scratch, bl_type, length);
    for (uint32_t k = 0; k < length; k++) types[k] = bl_access_type(first->inst);
    for (const access *a = first; a < end; a++)
        for (uint32_t k = 0; k < a->inst->result_count; k++)
            types[a->start - first->start + k] = a->inst->results[k]->type;
    bl_inst form = {.op = BL_OP_load,
                    .bits = 1,
                    .args = row_operands(c, r).items,
                    .arg_count = 3,
                    .result_count = length};
    bl_value *values = bl_emit(c->b, &form, types);
    for (const access *a = first; a < end; a++)
        for (uint32_t k = 0; k < a->inst->result_count; k++) {
            bl_value old = a->inst->results[k];
            c->map[old->id] = bl_cast(c->b, BL_OP_bitcast, old->type, values[a->start - first->start + k]);
        }
}

static void write_row(bl_copier *c, const row *r) {
    bl_values args = row_operands(c, r);
    for (const access *a = r->members; a < r->members + r->count; a++)
        for (uint32_t k = BL_ARG_VALUES; k < a->inst->arg_count; k++)
            BL_APPEND(c->b->scratch, args, bl_copied(c, a->inst->args[k]));
    bl_emit(c->b, &(bl_inst){.op = r->leader->op, .bits = 1, .args = args.items, .arg_count = args.count},
            NULL);
}

static bool join(bl_copier *c, const bl_inst *inst) {
    const row *r = ((const coalescer *)c->user)->rows[inst->id];
    if (!r || r->count == 1) return false;
    if (inst == r->leader) (inst->op == BL_OP_load ? load_row : write_row)(c, r);
    return true;
}

void bl_pass_coalesce(bl_func *func) {
    coalescer co = {&func->scratch, BL_NEW(&func->scratch, const row *, func->id_count)};
    survey(&co, func->body);
    bl_rewrite(func, join, &co);
    bl_pass_done(func, "coalesce");
}
