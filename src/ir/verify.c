/* Checks a body's links, ids and scopes. verify_types.c has the rules of each operation. */
#include "ir/verify.h"

#include "ir/eval.h"
#include "ir/print.h"
#include "ir/verify_types.h"

typedef struct verifier {
    const bl_func *func;
    const bl_inst *inst; /* the one to blame, if any */
    bl_arena arena;
    const void **owners; /* by id: what has been met so far */
    bool *inside;        /* by id: the regions around the current instruction */
    BL_LIST(const bl_inst *) pushes, pops;
} verifier;

#define REQUIRE(condition, rule) ((condition) ? (void)0 : bl_throw(BL_INTERNAL, "%s", rule))

static void claim(verifier *v, uint32_t id, const void *owner) {
    REQUIRE(id < v->func->id_count, "an id is not below the body's id_count");
    REQUIRE(!v->owners[id], "an id is used twice");
    v->owners[id] = owner;
}

static void check_uses(verifier *v, const bl_value *values, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        bl_value x = values[i];
        REQUIRE(x != NULL, "an operand or yield is missing");
        bool met = x->id < v->func->id_count && v->owners[x->id] == x;
        if (x->kind == BL_RESULT || x->kind == BL_PARAMETER) {
            REQUIRE(met, "a value is used before its definition, or belongs to another body");
            REQUIRE(v->inside[x->region->id], "a value is used outside its region");
        } else if (!met) {
            claim(v, x->id, x);
            uint64_t most = x->kind == BL_CONSTANT ? bl_all_ones(x->type) : 0;
            REQUIRE(!x->varying && !x->region && !x->inst && x->bits <= most, "a constant is malformed");
        }
    }
}

/* `inst` is NULL for a region's parameters. */
static void define(verifier *v, const bl_value *values, uint32_t count, const bl_region *region,
                   const bl_inst *inst) {
    for (uint32_t i = 0; i < count; i++) {
        bl_value x = values[i];
        REQUIRE(x->kind == (inst ? BL_RESULT : BL_PARAMETER) && x->inst == inst && x->region == region &&
                    x->index == i,
                "a value does not point back to its definition");
        claim(v, x->id, x);
    }
}

static void check_region(verifier *v, const bl_region *region, const bl_inst *owner);

static void check_inst(verifier *v, const bl_inst *inst) {
    claim(v, inst->id, inst);
    check_uses(v, inst->args, inst->arg_count);
    for (uint32_t i = 0; i < inst->region_count; i++) check_region(v, inst->regions[i], inst);
    define(v, inst->results, inst->result_count, inst->parent, inst);
    const char *rule = bl_broken_rule(inst);
    REQUIRE(!rule, rule);
    if (inst->op == BL_OP_push) BL_APPEND(&v->arena, v->pushes, inst);
    if (inst->op == BL_OP_pop) BL_APPEND(&v->arena, v->pops, inst);
}

static void check_region(verifier *v, const bl_region *region, const bl_inst *owner) {
    const bl_region *parent = owner ? owner->parent : NULL;
    REQUIRE(region->owner == owner && region->parent == parent &&
                region->depth == (parent ? parent->depth + 1 : 0),
            "a region was built in one place and put in another");
    REQUIRE(region->depth < BL_MAX_NESTING, "regions nest too deeply");
    REQUIRE(!region->open, "a region is still open");
    claim(v, region->id, region);
    v->inside[region->id] = true;
    define(v, region->params, region->param_count, region, NULL);
    const bl_inst *previous = NULL;
    BL_EACH_INST (inst, region) {
        v->inst = inst;
        REQUIRE(inst->parent == region && inst->previous == previous, "its links are broken");
        check_inst(v, inst);
        previous = inst;
    }
    v->inst = owner;
    REQUIRE(region->last == previous, "a region's last instruction is wrong");
    check_uses(v, region->yields, region->yield_count);
    for (uint32_t i = 0; i < region->yield_count; i++)
        REQUIRE(!bl_is_result_of(region->yields[i], BL_OP_local) || region->yields[i]->region != region,
                "a local is yielded from the region that it ends with");
    v->inside[region->id] = false;
}

static bool gives_back(const bl_inst *pop, const bl_inst *push) {
    bool same = pop->result_count == push->arg_count;
    for (uint32_t i = 0; same && i < pop->result_count; i++)
        same = pop->results[i]->type == push->args[i]->type &&
               pop->results[i]->varying == push->args[i]->varying;
    return same;
}

/* A pop's push may be in another function, and inlining can bring together two uses of one tag. So a pop
 * is wrong only if it has pushes here and suits none of them. */
static void check_pop(verifier *v, const bl_inst *pop) {
    bool pushed = false;
    for (uint32_t i = 0; i < v->pushes.count; i++) {
        if (v->pushes.items[i]->bits != pop->bits) continue;
        if (gives_back(pop, v->pushes.items[i])) return;
        pushed = true;
    }
    v->inst = pop;
    REQUIRE(!pushed, "it differs from its push in types or uniformity");
}

static void check_func(void *argument) {
    verifier *v = argument;
    const bl_func *f = v->func;
    const bl_region *body = f->body;
    REQUIRE(f->width <= BL_MAX_WIDTH && __builtin_popcount(f->width) == 1,
            "its width is no power of two up to 64");
    if (!body) return;
    v->owners = BL_NEW(&v->arena, const void *, f->id_count);
    v->inside = BL_NEW(&v->arena, bool, f->id_count);
    check_region(v, body, NULL);
    REQUIRE(
        bl_have_types(body->params, body->param_count, f->signature.params, f->signature.param_count) &&
            bl_have_types(body->yields, body->yield_count, f->signature.results, f->signature.result_count),
        "its body does not match its signature");
    REQUIRE(!bl_any_varies(body->params, body->param_count) &&
                !bl_any_varies(body->yields, body->yield_count),
            "its parameters and results must be uniform");
    for (uint32_t i = 0; i < v->pops.count; i++) check_pop(v, v->pops.items[i]);
}

static bl_status blame(const verifier *v, const char *maker) {
    if (!v->inst)
        return bl_fail(BL_INTERNAL, "%s left @%s invalid: %s", maker, v->func->name, bl_last_error());
    bl_text line = {0};
    bl_inst_print(&line, v->func, v->inst);
    bl_status status = line.status;
    if (status == BL_OK)
        status = bl_fail(BL_INTERNAL, "%s left @%s invalid: %s: %s", maker, v->func->name, bl_last_error(),
                         line.data);
    bl_text_clear(&line);
    return status;
}

bl_status bl_func_verify(const bl_func *func, const char *maker) {
    verifier v = {.func = func};
    bl_status status = bl_protect(check_func, &v);
    bl_arena_clear(&v.arena);
    return status == BL_INTERNAL ? blame(&v, maker) : status;
}
