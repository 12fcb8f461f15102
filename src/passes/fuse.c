/* Fuses a product into a sum only where nothing else uses the product, so that no product is computed
 * twice or seen with two roundings. Leaves dead products behind. */
#include "ir/copy.h"
#include "passes/dump.h"
#include "passes/passes.h"

static void count_uses(uint32_t *uses, const bl_region *region) {
    BL_EACH_INST (inst, region) {
        for (uint32_t i = 0; i < inst->arg_count; i++) uses[inst->args[i]->id]++;
        for (uint32_t i = 0; i < inst->region_count; i++) count_uses(uses, inst->regions[i]);
    }
    for (uint32_t i = 0; i < region->yield_count; i++) uses[region->yields[i]->id]++;
}

static bool fuse(bl_copier *c, const bl_inst *inst) {
    if (inst->op != BL_OP_add && inst->op != BL_OP_sub) return false;
    const uint32_t *uses = c->user;
    bl_builder *b = c->b;
    for (int side = 0; side < 2; side++) {
        bl_value product = inst->args[side];
        if (!bl_is_result_of(product, BL_OP_mul) || uses[product->id] > 1 || product->region != inst->parent)
            continue;
        bl_value x = bl_copied(c, product->inst->args[0]), y = bl_copied(c, product->inst->args[1]);
        bl_value z = bl_copied(c, inst->args[!side]);
        if (inst->op == BL_OP_sub && side == 0) z = BL_OP(b, neg, z);
        if (inst->op == BL_OP_sub && side == 1) x = BL_OP(b, neg, x);
        c->map[inst->results[0]->id] = BL_OP(b, fma, x, y, z);
        return true;
    }
    return false;
}

void bl_pass_fuse(bl_func *func) {
    uint32_t *uses = BL_NEW(&func->scratch, uint32_t, func->id_count);
    count_uses(uses, func->body);
    bl_rewrite(func, fuse, uses);
    bl_pass_done(func, "fuse");
}
