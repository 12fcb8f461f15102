/* Deciding which terms are stored, and when.
 *
 * Some operands must be in memory before the kernel that uses them starts. A term's level is the most such
 * barriers between it and anything wanted. Levels run from the highest down, so everything is computed as
 * late as it can be, and the stored terms of one level, size and device share a kernel. A barrier counts two:
 * the odd levels are for large writes that need their lanes in order, which would slow whatever ran with
 * them. */
#include "array/graph/kernel.h"
#include "array/graph/routine.h"
#include "array/graph/walk.h"

#include <stdlib.h>

enum {
    WORTH_STORING = 32, /* in weight, rather than computing it at two levels or lane by lane */
    HEAVY = 128,        /* worth storing, rather than computing it on one thread */
};

typedef struct root {
    bl_term *term; /* counted */
    uint32_t level, lanes, order;
} root;

static struct planner {
    bl_walk walk;
    BL_VECTOR(root) roots;
    bl_terms group;
} planner;

/* 0 for a host term, which has no kernel. */
static uint32_t lanes_of(const bl_term *t) {
    return t->kind == BL_HOST_TERM ? 0 : t->kind == BL_SUM_TERM ? t->operands[0]->size : t->size;
}

/* Two writes to one array share a kernel if the order of their lanes cannot matter. */
static bool writes_fuse(const bl_term *second, uint32_t use, const bl_term *between) {
    if (between->kind != BL_WRITTEN_TERM || between->references > 1 || !(use & BL_CHANGES)) return false;
    const bl_term *first = between->operands[0];
    uint32_t index = (uint32_t)between->bits - bl_memory_result(first, 0);
    bool both_add = use == BL_ADDS && bl_operand_use(first, index) == BL_ADDS;
    return first->size == second->size && first->device == second->device && (both_add || first->size == 1);
}

static bl_pace pace_of(const bl_term *t) {
    return t->size > (t->device == BL_DEVICE_CUDA ? BL_FEW_LANES : BL_MANY_LANES) ? bl_pace_of(t)
                                                                                  : BL_IN_PARALLEL;
}

static bool is_barrier(const bl_term *t, uint32_t index) {
    const bl_term *operand = t->operands[index];
    uint32_t use = bl_operand_use(t, index);
    if (use) return !writes_fuse(t, use, operand);
    if (bl_is_node(operand)) return false;
    if (operand->kind == BL_SUM_TERM || operand->kind == BL_HOST_TERM || operand->kind == BL_WRITTEN_TERM)
        return true;
    /* The card may compute the CPU's formulas, but never the reverse. */
    if (operand->device != t->device && (operand->device == BL_DEVICE_CUDA || !operand->cheap)) return true;
    /* A single value would otherwise be computed again for each vector. */
    if (operand->size != lanes_of(t)) return !operand->cheap || t->size > BL_MANY_LANES;
    bl_pace pace = pace_of(t);
    return pace != BL_IN_PARALLEL && operand->cost >= (pace == BL_IN_ORDER ? HEAVY : WORTH_STORING);
}

/* A cheap term may be computed in a kernel of any size, and more than once. */
static void appraise(bl_term *t) {
    uint32_t cost = bl_term_weight(t);
    t->cheap = !bl_has_effect(t) && !(t->kind == BL_CALL_NODE && t->routine->loops);
    for (uint32_t i = 0; i < t->operand_count; i++) {
        const bl_term *operand = t->operands[i];
        if (!bl_is_lazy(operand) || is_barrier(t, i)) continue;
        cost += operand->cost;
        t->cheap &= operand->cheap;
    }
    t->cost = BL_MIN(cost, HEAVY);
    t->lowest = UINT32_MAX;
}

/* All its users have been placed. It is computed at each level from `level` to `lowest` that needs it. */
static void place(bl_term *t) {
    if (t->kind == BL_WRITTEN_TERM) t->stored = false; /* its node is */
    else if (bl_is_node(t)) t->stored = bl_has_effect(t);
    else t->stored |= t->lowest < t->level && t->cost >= WORTH_STORING;
    t->level |= pace_of(t) != BL_IN_PARALLEL;
    if (t->stored || t->lowest > t->level) t->lowest = t->level;
    for (uint32_t i = 0; i < t->operand_count; i++) {
        bl_term *operand = t->operands[i];
        if (!bl_is_lazy(operand)) continue;
        bool barrier = is_barrier(t, i);
        operand->stored |= barrier;
        operand->level = BL_MAX(operand->level, barrier ? (t->level | 1) + 1 : t->level);
        operand->lowest = BL_MIN(operand->lowest, t->lowest);
    }
}

static bl_status want(bl_term *t) {
    if (!t || !bl_is_lazy(t)) return BL_OK;
    BL_TRY(bl_walk_add(&planner.walk, t));
    t->stored = true;
    return BL_OK;
}

static int by_launch(const void *left, const void *right) {
    const root *a = left, *b = right;
    if (a->level != b->level) return a->level > b->level ? -1 : 1;
    if (a->term->device != b->term->device) return a->term->device == BL_DEVICE_CUDA ? -1 : 1;
    if (a->lanes != b->lanes) return a->lanes < b->lanes ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static bl_status find_roots(bl_term *const *terms, size_t count) {
    bl_walk_begin(&planner.walk);
    for (size_t i = 0; i < count; i++) BL_TRY(want(terms[i]));
    bl_status status = BL_OK;
    for (size_t i = 0; i < bl_pending.count; i++) {
        bl_pending.items[i]->pending = 0;
        if (status == BL_OK) status = want(bl_pending.items[i]);
    }
    bl_pending.count = 0;
    BL_TRY(status);
    const bl_terms *order = &planner.walk.order;
    for (size_t i = 0; i < order->count; i++) appraise(order->items[i]);
    for (size_t i = order->count; i-- > 0;) place(order->items[i]);
    for (size_t i = 0; i < order->count; i++) {
        bl_term *t = order->items[i];
        if (!t->stored) continue;
        BL_TRY(BL_PUSH(planner.roots, (root){t, t->level, lanes_of(t), (uint32_t)i}));
        t->references++;
    }
    if (planner.roots.count > 1) qsort(planner.roots.items, planner.roots.count, sizeof(root), by_launch);
    return BL_OK;
}

static bool share_a_kernel(root a, root b) {
    return a.lanes && a.level == b.level && a.lanes == b.lanes && a.term->device == b.term->device;
}

/* Runs the roots from *next on that share a launch, and lets go of them. */
static bl_status run_group(size_t *next) {
    const root *roots = planner.roots.items, first = roots[*next];
    bl_terms *group = &planner.group;
    group->count = 0;
    do {
        BL_TRY(BL_PUSH(*group, roots[*next + group->count].term));
    } while (*next + group->count < planner.roots.count &&
             share_a_kernel(first, roots[*next + group->count]));
    BL_TRY(first.lanes ? bl_fuse_and_run(group->items, group->count, first.lanes) : bl_host_run(first.term));
    bl_terms_release(group->items, group->count);
    *next += group->count;
    return BL_OK;
}

bl_status bl_terms_eval(bl_term *const *terms, size_t count) {
    BL_LOCKED;
    bool needed = bl_pending.count;
    for (size_t i = 0; i < count; i++) needed |= terms[i] && bl_is_lazy(terms[i]);
    if (!needed) return BL_OK;
    BL_TRY(bl_turn_take());
    size_t next = 0;
    bl_status status = find_roots(terms, count);
    bl_walk_end(&planner.walk, true);
    while (status == BL_OK && next < planner.roots.count) status = run_group(&next);
    for (; next < planner.roots.count; next++) bl_term_release(planner.roots.items[next].term);
    planner.roots.count = 0;
    bl_turn_give();
    return status;
}

bl_status bl_term_schedule(bl_term *term) {
    BL_LOCKED;
    if (term->symbolic)
        return bl_fail(BL_INVALID,
                       "cannot evaluate a symbolic value: it exists only inside its loop or branch");
    return bl_is_lazy(term) && term->kind != BL_OPEN_TERM ? bl_pending_add(term) : BL_OK;
}

void bl_plan_clear(void) {
    bl_walk_end(&planner.walk, false);
    BL_VECTOR_FREE(planner.roots);
    BL_VECTOR_FREE(planner.group);
}

void bl_plan_abandon(void) { planner = (struct planner){0}; }
