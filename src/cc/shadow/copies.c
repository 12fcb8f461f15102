/* memcpy, memmove and memset stay as they are for the primal. The shadow's part is spelt out as a load and a
 * store for each float and pointer, whose primal side is at an undefined address and so is dropped. */
#include "cc/shadow/shadow.h"

enum { MAX_LISTED = 32 };

typedef struct copy {
    cc_pointer to, from;
    bl_value size;
    bl_value backwards; /* a bool: a memmove to a higher address */
    bool fills;
} copy;

/* Gives a float, or a shadow pointer for each direction. */
static bl_value *read_leaf(cc_shadower *s, const copy *c, bl_value offset, bl_type type, bl_value mask) {
    bl_builder *b = s->b;
    bl_value *values = CC_NEW(bl_value, s->directions);
    if (c->fills) {
        for (uint32_t d = 0; d < s->directions; d++) values[d] = bl_zero(b, type);
        return values;
    }
    cc_pointer at = cc_advance(s, c->from, offset);
    if (type != BL_PTR) {
        values[0] = cc_access(b, BL_OP_load, cc_dual(s, bl_undefined(b, BL_PTR), at, 0),
                              BL_OP(b, and, mask, at.has_shadow), type, NULL);
        return values;
    }
    bl_value primal = cc_access(b, BL_OP_load, bl_raw(b, at.primal, 0), mask, type, NULL);
    for (uint32_t d = 0; d < s->directions; d++) values[d] = cc_load_shadow(s, at, d, mask, primal, 0);
    return values;
}

static void write_leaf(cc_shadower *s, const copy *c, bl_value offset, bl_type type, bl_value mask,
                       const bl_value *values) {
    bl_builder *b = s->b;
    cc_pointer at = cc_advance(s, c->to, offset);
    mask = BL_OP(b, and, mask, at.has_shadow);
    if (type != BL_PTR)
        cc_access(b, BL_OP_store, cc_dual(s, bl_undefined(b, BL_PTR), at, 0), mask, type, values[0]);
    for (uint32_t d = 0; type == BL_PTR && d < s->directions; d++)
        cc_access(b, BL_OP_store, bl_raw(b, at.shadows[d], 0), mask, type, values[d]);
}

static bl_value fits(bl_builder *b, const copy *c, int64_t offset, bl_type type) {
    return BL_OP(b, ule, cc_i64(b, offset + bl_type_size(type)), c->size);
}

static bl_value count_of(bl_builder *b, const copy *c, cc_run run) {
    bl_value beyond = BL_OP(b, isub, c->size, cc_i64(b, run.offset + bl_type_size(run.type)));
    bl_value count = BL_OP(b, iadd, BL_OP(b, udiv, beyond, cc_i64(b, run.stride)), cc_i64(b, 1)),
             most = cc_i64(b, run.count);
    if (run.count) count = BL_OP(b, select, BL_OP(b, ult, count, most), count, most);
    return BL_OP(b, select, fits(b, c, run.offset, run.type), count, cc_i64(b, 0));
}

/* Reads all before it writes any, so the two sides may overlap. */
static void copy_listed(cc_shadower *s, const copy *c, cc_layout layout) {
    bl_value **read = CC_NEW(bl_value *, MAX_LISTED);
    for (int writing = 0, next = 0; writing < 2; writing++, next = 0)
        CC_EACH (run, layout)
            for (int64_t k = 0, at = run->offset; k < run->count; k++, at += run->stride) {
                bl_value offset = cc_i64(s->b, at), mask = fits(s->b, c, at, run->type);
                if (writing) write_leaf(s, c, offset, run->type, mask, read[next++]);
                else read[next++] = read_leaf(s, c, offset, run->type, mask);
            }
}

static void copy_in_loop(cc_shadower *s, const copy *c, cc_run run) {
    bl_builder *b = s->b;
    bl_value count = count_of(b, c, run), zero = cc_i64(b, 0), on = bl_bool(b, true);
    bl_open(b);
    bl_region *body = bl_open_loop(b, BL_VALUES(zero));
    bl_value next = BL_OP(b, iadd, body->params[0], cc_i64(b, 1));
    bl_value index = BL_OP(b, select, c->backwards, BL_OP(b, isub, count, next), body->params[0]);
    bl_value offset = BL_OP(b, iadd, BL_OP(b, imul, index, cc_i64(b, run.stride)), cc_i64(b, run.offset));
    write_leaf(s, c, offset, run.type, on, read_leaf(s, c, offset, run.type, on));
    bl_loop(b, BL_VALUES(zero), bl_close(b, BL_VALUES(BL_OP(b, ult, next, count), next)));
    bl_region *some = bl_close(b, BL_NO_VALUES);
    bl_if(b, BL_OP(b, ine, count, zero), some, bl_yielding(b, BL_NO_VALUES));
}

static bool may_overlap(cc_shadower *s, const bl_inst *call) {
    cc_targets tos = cc_targets_at(s->f, call->args[0]), froms = cc_targets_at(s->f, call->args[1]);
    CC_EACH (to, tos)
        CC_EACH (from, froms)
            if (to->object == from->object) return cc_foreign_of(call->callee)->role == CC_MOVE;
    return false;
}

static void copy_layout(cc_shadower *s, const bl_inst *call, const copy *c, cc_layout layout) {
    int64_t leaves = 0;
    bool has_head = layout.count > 1 && layout.items[0].count;
    CC_EACH (run, layout) {
        bl_value count = count_of(s->b, c, *run);
        if (bl_is_constant(count)) run->count = (int64_t)count->bits;
        leaves += bl_is_constant(count) || run->count ? run->count : MAX_LISTED + 1;
    }
    if (leaves <= MAX_LISTED) {
        copy_listed(s, c, layout);
        return;
    }
    if (has_head && may_overlap(s, call))
        CC_REFUSE(s->f, call, "memmove shifts active memory that is no array of one type");
    CC_EACH (run, layout) copy_in_loop(s, c, *run);
}

static bool may_hold_floats(cc_shadower *s, bl_value pointer, cc_layout layout) {
    cc_targets targets = cc_targets_at(s->f, pointer);
    CC_EACH (target, targets)
        if (target->object->exposed || target->object->untyped ||
            (target->object->home == CC_GIVEN && !cc_is_inert(target->object->declared)))
            return true;
    return layout.count > 0;
}

void cc_shadow_bytes(cc_shadower *s, const bl_inst *call) {
    bl_builder *b = s->b;
    cc_role role = cc_foreign_of(call->callee)->role;
    if (s->f->frame->plans[call->id] >= CC_UNDONE) cc_undo_bytes(s, call);
    cc_layout layout = cc_layout_at(s->f, call, call->args[0], cc_known_size(call->args[2]));
    copy c = {.to = cc_pointer_of(s, call->args[0]),
              .size = bl_copied(&s->c, call->args[2]),
              .backwards = bl_bool(b, false),
              .fills = role == CC_FILL};
    if (!c.fills) c.from = cc_pointer_of(s, call->args[1]);
    if (role == CC_MOVE)
        c.backwards = BL_OP(b, ult, bl_cast(b, BL_OP_bitcast, BL_I64, c.from.primal),
                            bl_cast(b, BL_OP_bitcast, BL_I64, c.to.primal));
    bool has_pointers = false;
    CC_EACH (run, layout) has_pointers |= run->type == BL_PTR;
    if (!c.fills || (has_pointers && s->reverse)) copy_layout(s, call, &c, layout);
    else if (may_hold_floats(s, call->args[0], layout)) cc_clear_shadow(s, c.to, c.size);
    bl_copy_inst(&s->c, call);
}
