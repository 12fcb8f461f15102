#include "array/graph/walk.h"

enum { MOST_KEPT = 1 << 16 };

void bl_walk_begin(bl_walk *walk) {
    walk->visit = bl_fresh_id();
    walk->order.count = walk->stack.count = 0;
}

static bl_status enter(bl_walk *walk, bl_term *t) {
    if (t->symbolic)
        return bl_fail(BL_INVALID,
                       "cannot evaluate a symbolic value: it exists only inside its loop or branch");
    if (t->kind == BL_OPEN_TERM)
        return bl_fail(BL_INVALID, "cannot evaluate an array while a symbolic loop or branch scatters to it");
    if (t->kind == BL_LOST_TERM)
        return bl_fail(BL_INVALID, "the array's values are lost, as a scatter to it was interrupted");
    t->visit = walk->visit;
    t->level = t->lowest = t->cost = t->uses = t->left = 0;
    t->cheap = t->stored = false;
    return BL_PUSH(walk->stack, (bl_step){t, 0});
}

bl_status bl_walk_add(bl_walk *walk, bl_term *root) {
    if (!bl_is_lazy(root) || root->visit == walk->visit) return BL_OK;
    BL_TRY(enter(walk, root));
    while (walk->stack.count) {
        bl_step *top = &walk->stack.items[walk->stack.count - 1];
        if (top->next == top->term->operand_count) {
            BL_TRY(BL_PUSH(walk->order, top->term));
            walk->stack.count--;
            continue;
        }
        bl_term *operand = top->term->operands[top->next++];
        if (!bl_is_lazy(operand)) continue;
        if (operand->visit != walk->visit) BL_TRY(enter(walk, operand));
        operand->uses++;
    }
    return BL_OK;
}

void bl_walk_end(bl_walk *walk, bool keep) {
    if (keep && walk->order.capacity <= MOST_KEPT) return;
    BL_VECTOR_FREE(walk->order);
    BL_VECTOR_FREE(walk->stack);
}
