/* The builder does the folding. This adds unrolling, which makes the indices of small arrays constant. */
#include "ir/copy.h"
#include "ir/eval.h"
#include "passes/dump.h"
#include "passes/passes.h"

enum { MAX_TRIPS = 16, MAX_UNROLLED_SIZE = 4000, MAX_DEPTH = 8 };

typedef struct known {
    bool constant;
    uint64_t bits;
} known;

/* What `v` is on a trip through `body` that starts with `params`, if arithmetic on constants tells. */
static known evaluate(bl_copier *c, const bl_region *body, const known *params, bl_value v, int depth) {
    if (v->region != body) {
        bl_value copy = bl_copied(c, v);
        return (known){bl_is_constant(copy), copy->bits};
    }
    if (v->kind == BL_PARAMETER) return params[v->index];
    const bl_inst *inst = v->inst;
    bool cast = inst->op == BL_OP_convert || inst->op == BL_OP_uconvert;
    if (depth == MAX_DEPTH || !(cast || bl_op_is(inst->op, BL_ON_INTS))) return (known){0};
    uint64_t bits[3] = {0};
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        known arg = evaluate(c, body, params, inst->args[i], depth + 1);
        if (!arg.constant) return arg;
        bits[i] = arg.bits;
    }
    return (known){true, bl_eval(inst->op, v->type, inst->args[0]->type, bits)};
}

/* 0 if there are too many, or it cannot tell. */
static uint32_t count_trips(bl_copier *c, const bl_inst *loop) {
    const bl_region *body = loop->regions[0];
    known *params = BL_NEW(c->b->scratch, known, loop->arg_count);
    for (uint32_t i = 0; i < loop->arg_count; i++) params[i] = evaluate(c, body, params, loop->args[i], 0);
    for (uint32_t trips = 1; trips <= MAX_TRIPS; trips++) {
        known again = evaluate(c, body, params, body->yields[0], 0);
        if (!again.constant || !again.bits) return again.constant ? trips : 0;
        known *next = BL_NEW(c->b->scratch, known, loop->arg_count);
        for (uint32_t i = 0; i < loop->arg_count; i++)
            next[i] = evaluate(c, body, params, body->yields[i + 1], 0);
        params = next;
    }
    return 0;
}

static bool unroll(bl_copier *c, const bl_inst *inst) {
    if (inst->op != BL_OP_loop) return false;
    const bl_region *body = inst->regions[0];
    uint32_t trips = count_trips(c, inst), *copies = c->user;
    if (trips == 0 || (trips > 1 && *copies * trips * bl_region_size(body) > MAX_UNROLLED_SIZE)) return false;
    *copies *= trips;
    bl_value *values = bl_copied_all(c, inst->args, inst->arg_count).items;
    for (uint32_t trip = 0; trip < trips; trip++) {
        bl_bind(c, body->params, values, inst->arg_count);
        values = bl_copy_region(c, body).items + 1;
    }
    *copies /= trips;
    bl_bind(c, inst->results, values, inst->result_count);
    return true;
}

void bl_pass_fold(bl_func *func) {
    uint32_t copies = 1; /* that the loops being unrolled make of whatever is inside them */
    bl_rewrite(func, unroll, &copies);
    bl_pass_done(func, "fold");
}
