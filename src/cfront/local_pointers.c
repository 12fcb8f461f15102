/* Marks the values that may be a local until nothing changes, and objects to taking the handle of one. */
#include "cfront/import.h"

typedef struct marks {
    bool *local; /* by id */
    bool changed;
} marks;

static void flow(marks *m, bl_value to, bl_value from) {
    if (to->type != BL_MEM || !m->local[from->id] || m->local[to->id]) return;
    m->local[to->id] = m->changed = true;
}

static void follow_loop(marks *m, const bl_inst *loop) {
    const bl_region *body = loop->regions[0];
    for (uint32_t i = 0; i < loop->arg_count; i++) {
        flow(m, body->params[i], loop->args[i]);
        flow(m, body->params[i], body->yields[i + 1]);
        flow(m, loop->results[i], body->yields[i + 1]);
    }
}

/* Any result may be any operand, which is true enough of a call too. */
static void follow(marks *m, const bl_inst *inst) {
    for (uint32_t i = 0; i < inst->result_count; i++) {
        for (uint32_t k = 0; k < inst->arg_count; k++) flow(m, inst->results[i], inst->args[k]);
        for (uint32_t k = 0; k < inst->region_count; k++)
            flow(m, inst->results[i], inst->regions[k]->yields[i]);
    }
}

static bl_status check(marks *m, const bl_region *region) {
    BL_EACH_INST (inst, region) {
        if (inst->op == BL_OP_handle && m->local[inst->args[0]->id])
            return bl_fail_at(
                BL_UNSUPPORTED, inst->place,
                "a pointer that may be to a local variable or a table cannot be kept in memory, "
                "or tested for equality with one that may point elsewhere");
        if (inst->op == BL_OP_local) m->local[inst->results[0]->id] = true;
        for (uint32_t i = 0; i < inst->region_count; i++) BL_TRY(check(m, inst->regions[i]));
        if (inst->op == BL_OP_loop) follow_loop(m, inst);
        else follow(m, inst);
    }
    return BL_OK;
}

bl_status bl_check_local_pointers(const bl_func *func) {
    bl_arena arena = {0};
    marks m = {.local = BL_ARENA_ARRAY(&arena, bool, func->id_count), .changed = true};
    bl_status status = m.local ? BL_OK : BL_NO_MEMORY;
    while (status == BL_OK && m.changed) {
        m.changed = false;
        status = check(&m, func->body);
    }
    bl_arena_clear(&arena);
    return status;
}
