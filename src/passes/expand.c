#include "ir/copy.h"
#include "passes/dump.h"
#include "passes/passes.h"

typedef struct expander {
    const bl_module *math;
    bl_place place; /* of the operation being expanded, which is more use in a dump than its definition's */
    bl_value **circles; /* by id: the sine and the cosine of that value, which are computed together */
} expander;

static bool keep_place(bl_copier *c, const bl_inst *inst) {
    (void)inst;
    c->b->place = ((const expander *)c->user)->place;
    return false;
}

static bl_value *call(bl_copier *c, const bl_inst *inst, const char *stem) {
    expander *e = c->user;
    const char *suffix = inst->args[0]->type == BL_F32 ? "f" : "";
    const char *name = bl_arena_format(c->b->scratch, "bl_math_%s%s", stem, suffix);
    const bl_func *definition = bl_module_find(e->math, name);
    if (!definition || !definition->body) bl_throw(BL_INTERNAL, "%s is not defined", name);
    e->place = inst->place;
    return bl_inline(c->b, definition, bl_copied_all(c, inst->args, inst->arg_count), keep_place, e).items;
}

static bl_value sine_or_cosine(bl_copier *c, const bl_inst *inst) {
    bl_value **both = &((expander *)c->user)->circles[inst->args[0]->id];
    bool is_in_scope = *both && (*both)[0]->region && (*both)[0]->region->open;
    if (!is_in_scope) *both = call(c, inst, "sincos");
    return (*both)[inst->op == BL_OP_cos];
}

static bool expand(bl_copier *c, const bl_inst *inst) {
    bl_op op = inst->op;
    if (op != BL_OP_dual && op != BL_OP_detach && !bl_op_is(op, BL_IS_MATH)) return false;
    bl_value *result = &c->map[inst->results[0]->id];
    if (!bl_op_is(op, BL_IS_MATH)) *result = bl_copied(c, inst->args[0]);
    else if (op == BL_OP_sin || op == BL_OP_cos) *result = sine_or_cosine(c, inst);
    else *result = call(c, inst, bl_ops[op].name)[0];
    return true;
}

void bl_pass_expand(bl_func *func, const bl_module *math) {
    bl_value **circles = BL_NEW(&func->scratch, bl_value *, func->id_count);
    bl_rewrite(func, expand, &(expander){.math = math, .circles = circles});
    bl_pass_done(func, "expand");
}
