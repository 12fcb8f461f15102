#include "ir/copy.h"
#include "passes/dump.h"
#include "passes/passes.h"

typedef struct caller {
    const bl_func *func;
    const struct caller *caller;
    uint32_t depth;
} caller;

static bool inline_call(bl_copier *c, const bl_inst *inst) {
    if (inst->op != BL_OP_call || !inst->callee->body) return false;
    const caller *chain = c->user;
    caller callee = {inst->callee, chain, chain->depth + 1};
    for (const caller *link = chain; link; link = link->caller)
        if (link->func == inst->callee || callee.depth > BL_MAX_NESTING)
            bl_throw_at(BL_UNSUPPORTED, inst->place,
                        "%s is recursive or called too deeply, which a kernel cannot be", inst->callee->name);
    bl_values args = bl_copied_all(c, inst->args, inst->arg_count);
    bl_bind(c, inst->results, bl_inline(c->b, inst->callee, args, inline_call, &callee).items,
            inst->result_count);
    return true;
}

void bl_pass_inline(bl_func *func) {
    bl_rewrite(func, inline_call, &(caller){.func = func});
    bl_pass_done(func, "inline");
}
