#include "array/scope.h"

#include "array/handle.h"
#include "base/memory.h"

#include <stdlib.h>

struct bl_view {
    atomic_uint references;
    bl_view *outer;
    bool resumes, covers_all;
    uint64_t first_id; /* of the nodes made under it */
    size_t count;
    uint64_t ids[]; /* rising */
};

typedef struct scope {
    struct scope *outer, *outer_isolation;
    bl_view *view, *outer_view;
    uint64_t first_id;
    bl_seeds postponed;
    uint32_t flags;
} scope;

static _Thread_local scope *innermost, *isolation;
static _Thread_local bl_view *current;

bool bl_anything_suspended(void) { return current != NULL; }
bool bl_everything_suspended(void) { return current && current->covers_all; }

static int compare_ids(const void *x, const void *y) {
    uint64_t a = *(const uint64_t *)x, b = *(const uint64_t *)y;
    return (a > b) - (a < b);
}

bool bl_is_suspended(const bl_node *node) {
    for (const bl_view *view = current; view; view = view->outer) {
        if (view->covers_all) return true;
        if (!node) continue;
        if (bsearch(&node->id, view->ids, view->count, sizeof(uint64_t), compare_ids)) return !view->resumes;
        if (view->resumes && node->id >= view->first_id) return false;
    }
    return false;
}

bl_view *bl_view_capture(void) {
    if (current) atomic_fetch_add(&current->references, 1);
    return current;
}

void bl_view_release(bl_view *view) {
    while (view && atomic_fetch_sub(&view->references, 1) == 1) {
        bl_view *outer = view->outer;
        bl_free(view);
        view = outer;
    }
}

bl_view *bl_view_swap(bl_view *view) {
    bl_view *before = current;
    current = view;
    return before;
}

static bl_status new_view(bl_view **out, bool resumes, bl_array *const *arrays, size_t count) {
    *out = NULL;
    if (resumes && (!arrays || !current)) return BL_OK;
    if (!arrays) count = 0;
    bl_view *view = bl_alloc(1, sizeof(bl_view) + count * sizeof(uint64_t));
    if (!view) return BL_NO_MEMORY;
    *view = (bl_view){1, arrays ? bl_view_capture() : NULL, resumes, !arrays, bl_node_next_id(), 0};
    for (size_t i = 0; i < count; i++)
        if (arrays[i] && arrays[i]->node) view->ids[view->count++] = arrays[i]->node->id;
    qsort(view->ids, view->count, sizeof(uint64_t), compare_ids);
    *out = view;
    return BL_OK;
}

bl_status bl_grad_enter(bl_grad_scope kind, bl_array *const *arrays, size_t count) {
    if ((unsigned)kind > BL_GRAD_ISOLATE) return bl_fail(BL_INVALID, "there is no scope %d", (int)kind);
    scope *s = BL_ALLOC(scope, 1);
    if (!s) return BL_NO_MEMORY;
    bl_status status = BL_OK;
    bl_tape_lock();
    *s = (scope){innermost, isolation, .outer_view = current, .first_id = bl_node_next_id()};
    if (kind == BL_GRAD_ISOLATE) s->view = bl_view_capture();
    else status = new_view(&s->view, kind == BL_GRAD_RESUME, arrays, count);
    bl_tape_unlock();
    if (status != BL_OK) {
        bl_free(s);
        return status;
    }
    innermost = s;
    current = s->view;
    if (kind == BL_GRAD_ISOLATE) isolation = s;
    return BL_OK;
}

bl_status bl_grad_leave(bool finish) {
    scope *s = innermost;
    if (!s) return bl_fail(BL_INVALID, "there is no gradient scope to leave");
    innermost = s->outer;
    isolation = s->outer_isolation;
    current = s->outer_view;
    bl_status status = finish && s->postponed.count ? bl_carry_on(&s->postponed, s->flags) : BL_OK;
    if (!finish) bl_seeds_drop_gradients(&s->postponed);
    bl_seeds_clear(&s->postponed);
    bl_view_release(s->view);
    bl_free(s);
    return status;
}

bool bl_is_isolated(const bl_node *node) { return isolation && node->id < isolation->first_id; }

bl_status bl_postpone(bl_node *node, uint32_t flags) {
    isolation->flags |= flags;
    return bl_seeds_add(&isolation->postponed, node, BL_GRAD_BACKWARD);
}
