#include "ir/copy.h"
#include "passes/dump.h"
#include "passes/passes.h"

typedef struct expander {
    const bl_module *math;
    bl_place place; /* of the operation being expanded, which is more use in a dump than its definition's */
} expander;

static bool keep_place(bl_copier *c, const bl_inst *inst) {
    (void)inst;
    c->b->place = ((const expander *)c->user)->place;
    return false;
}

static bool expand(bl_copier *c, const bl_inst *inst) {
    if (inst->op == BL_OP_dual || inst->op == BL_OP_detach) {
        c->map[inst->results[0]->id] = bl_copied(c, inst->args[0]);
        return true;
    }
    if (!bl_op_is(inst->op, BL_IS_MATH)) return false;
    expander *e = c->user;
    const char *suffix = inst->args[0]->type == BL_F32 ? "f" : "";
    const char *name = bl_arena_format(c->b->scratch, "bl_math_%s%s", bl_ops[inst->op].name, suffix);
    const bl_func *definition = bl_module_find(e->math, name);
    if (!definition || !definition->body) bl_throw(BL_INTERNAL, "%s is not defined", name);
    e->place = inst->place;
    bl_values args = bl_copied_all(c, inst->args, inst->arg_count);
    c->map[inst->results[0]->id] = bl_inline(c->b, definition, args, keep_place, e).items[0];
    return true;
}

void bl_pass_expand(bl_func *func, const bl_module *math) {
    bl_rewrite(func, expand, &(expander){.math = math});
    bl_pass_done(func, "expand");
}
