#include "passes/regular.h"

#include "ir/copy.h"
#include "passes/divergence.h"
#include "passes/passes.h"

/* In instructions. Each vector more takes as long again to compile, and needs its own registers. */
enum { MOST_FOR_FOUR = 96, MOST_FOR_TWO = 384 };

/* --- How many vectors --- */

typedef struct survey {
    const bool *varies;
    bool *ramps; /* by id: the element plus something uniform */
    bool loops, scatters, refused;
} survey;

static bool has_calls(const bl_region *region) {
    BL_EACH_INST (inst, region) {
        if (inst->op == BL_OP_call) return true;
        for (uint32_t i = 0; i < inst->region_count; i++)
            if (has_calls(inst->regions[i])) return true;
    }
    return false;
}

static void visit_access(survey *s, const bl_inst *inst, bool in_loop) {
    bl_value index = inst->args[BL_ARG_INDEX];
    bool scatters = s->varies[index->id] && !s->ramps[index->id];
    s->scatters |= scatters;
    s->refused |= s->varies[inst->args[BL_ARG_MEM]->id] || bl_op_fetches(inst->op) || (scatters && in_loop);
}

/* Lanes that go their own ways wait for each other, and the longer the more there are. */
static void visit(survey *s, const bl_region *region, bool in_loop) {
    BL_EACH_INST (inst, region) {
        bool loop = inst->op == BL_OP_loop;
        s->loops |= loop;
        s->refused |= loop && s->varies[inst->regions[0]->yields[0]->id];
        if (bl_op_is(inst->op, BL_IS_ACCESS)) visit_access(s, inst, in_loop);
        for (int side = 0; inst->op == BL_OP_iadd && side < 2; side++)
            s->ramps[inst->results[0]->id] |=
                s->ramps[inst->args[side]->id] && !s->varies[inst->args[!side]->id];
        for (uint32_t i = 0; i < inst->region_count; i++) visit(s, inst->regions[i], in_loop || loop);
    }
}

uint32_t bl_vectors_for(bl_arena *arena, const bl_func *kernel) {
    size_t size = bl_region_size(kernel->body);
    if (size > MOST_FOR_TWO || has_calls(kernel->body)) return 1;
    survey s = {bl_find_divergence(arena, kernel).varies, .ramps = BL_NEW(arena, bool, kernel->id_count)};
    s.ramps[kernel->body->params[0]->id] = true;
    visit(&s, kernel->body, false);
    if (s.refused || (s.scatters && !s.loops)) return 1;
    return s.loops || size > MOST_FOR_FOUR ? 2 : 4;
}

/* --- Whole vectors --- */

static bool is_straight(const bl_region *region) {
    BL_EACH_INST (inst, region) {
        bl_op op = inst->op;
        if (op == BL_OP_loop || op == BL_OP_local || op == BL_OP_push || op == BL_OP_pop) return false;
        if (bl_op_fetches(op) || (op == BL_OP_accumulate && bl_type_size(bl_access_type(inst)) < 4))
            return false;
        for (uint32_t i = 0; i < inst->region_count; i++)
            if (!is_straight(inst->regions[i])) return false;
    }
    return true;
}

bool bl_is_straight(const bl_func *kernel) { return is_straight(kernel->body); }

/* How a value of the top level depends on the element. */
typedef enum course { ANYHOW, STEADY, RISING, GUARD } course;

static course course_of(const uint8_t *courses, bl_value v) { return v->region ? courses[v->id] : STEADY; }

static course course_of_result(const uint8_t *courses, const bl_inst *inst) {
    if (!bl_op_is(inst->op, BL_IS_PURE) || inst->result_count != 1) return ANYHOW;
    uint32_t counts[GUARD + 1] = {0};
    for (uint32_t i = 0; i < inst->arg_count; i++) counts[course_of(courses, inst->args[i])]++;
    if (counts[ANYHOW] || counts[GUARD] || counts[RISING] > 1) return ANYHOW;
    if (inst->op == BL_OP_ult && course_of(courses, inst->args[1]) == STEADY) return GUARD;
    return !counts[RISING] ? STEADY : inst->op == BL_OP_iadd ? RISING : ANYHOW;
}

static const uint8_t *find_courses(bl_arena *arena, const bl_func *kernel) {
    uint8_t *courses = BL_NEW(arena, uint8_t, kernel->id_count);
    for (uint32_t i = 0; i < kernel->body->param_count; i++)
        courses[kernel->body->params[i]->id] = i ? STEADY : RISING;
    BL_EACH_INST (inst, kernel->body)
        if (inst->result_count) courses[inst->results[0]->id] = course_of_result(courses, inst);
    return courses;
}

static bool assume_guard(bl_copier *c, const bl_inst *inst) {
    const uint8_t *courses = c->user;
    if (!inst->result_count || courses[inst->results[0]->id] != GUARD) return false;
    c->map[inst->results[0]->id] = bl_bool(c->b, true);
    return true;
}

bl_func *bl_without_guards(bl_module *module, const bl_func *kernel) {
    bl_builder b;
    bl_value *params = bl_begin(&b, bl_func_new(module, kernel->name, kernel->signature));
    bl_finish(&b, bl_inline(&b, kernel, bl_values_at(params, kernel->signature.param_count), assume_guard,
                            (void *)find_courses(b.scratch, kernel)));
    bl_pass_dce(b.func);
    return b.func;
}

/* An index that has not fallen from one end to the other has not wrapped round, and is greatest at the last.
 */
bl_value bl_guards_hold(bl_builder *b, const bl_func *kernel, bl_value first, bl_value last,
                        const bl_value *params) {
    const uint8_t *courses = find_courses(b->scratch, kernel);
    bl_copier ends[2];
    for (int k = 0; k < 2; k++) {
        ends[k] = bl_copier_new(b, kernel, NULL, NULL);
        bl_bind(&ends[k], kernel->body->params, k ? &last : &first, 1);
        bl_bind(&ends[k], kernel->body->params + 1, params, kernel->body->param_count - 1);
    }
    bl_value hold = bl_bool(b, true);
    BL_EACH_INST (inst, kernel->body) {
        course own = inst->result_count ? courses[inst->results[0]->id] : ANYHOW;
        for (int k = 0; own != ANYHOW && k < 2; k++) bl_copy_inst(&ends[k], inst);
        if (own != GUARD) continue;
        bl_value rises =
            BL_OP(b, ule, bl_copied(&ends[0], inst->args[0]), bl_copied(&ends[1], inst->args[0]));
        hold = BL_OP(b, and, hold, BL_OP(b, and, rises, bl_copied(&ends[1], inst->results[0])));
    }
    return hold;
}
