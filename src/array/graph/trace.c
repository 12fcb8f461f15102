/* Each thread's stack of traces, and what is noted in them until they close. */
#include "array/graph/trace.h"

#include "array/graph/routine.h"

/* A level takes up to three of the IR's, and a derivative adds its own. */
enum { MOST_DEPTH = BL_MAX_NESTING / 4 };

static _Thread_local bl_trace *current;

bl_trace *bl_trace_current(void) { return current; }
uint32_t bl_trace_depth(void) { return current ? current->depth : 0; }

bool bl_term_is_traced(const bl_term *term) {
    BL_LOCKED;
    return term->symbolic || (current && term->scope >= current->root->id);
}

void *bl_trace_suspend(void) {
    bl_trace *suspended = current;
    current = NULL;
    return suspended;
}

void bl_trace_resume(void *suspended) { current = suspended; }

static bl_status need_trace(void) {
    return current ? BL_OK : bl_fail(BL_INVALID, "no loop or branch is being traced");
}

static bl_status push_held(bl_terms *list, bl_term *term) {
    BL_TRY(BL_PUSH(*list, NULL));
    bl_status status = bl_term_hold(&list->items[list->count - 1], term);
    list->count -= status != BL_OK;
    return status;
}

static void release_list(bl_terms *list) {
    bl_terms_release(list->items, list->count);
    BL_VECTOR_FREE(*list);
}

static void free_trace(bl_trace *t) {
    bl_term_release(t->selector);
    bl_term_release(t->mask);
    release_list(&t->state);
    release_list(&t->effects);
    release_list(&t->yields);
    release_list(&t->open);
    BL_VECTOR_FREE(t->sections);
    bl_free(t);
}

/* --- Opening --- */

static bl_status begin(bl_term *selector, bl_term *mask) {
    BL_LOCKED;
    if (mask && mask->type != BL_BOOL) return bl_fail(BL_INVALID, "a mask must be a bool");
    if (bl_trace_depth() == MOST_DEPTH)
        return bl_fail(BL_UNSUPPORTED, "loops and branches nest more than %d deep", MOST_DEPTH);
    bl_trace *t = BL_ALLOC(bl_trace, 1);
    if (!t) return BL_NO_MEMORY;
    *t = (bl_trace){current, current ? current->root : t, bl_fresh_id(), bl_trace_depth() + 1,
                    .place = bl_graph_place()};
    bool always = !mask || (mask->kind == BL_LITERAL_TERM && mask->bits && mask->size == 1);
    bl_status status = always ? BL_OK : bl_term_hold(&t->mask, mask);
    if (status == BL_OK && selector) status = bl_term_hold(&t->selector, selector);
    if (status == BL_OK) current = t;
    else free_trace(t);
    return status;
}

bl_status bl_trace_loop(bl_term *mask) { return begin(NULL, mask); }

bl_status bl_trace_branch(bl_term *selector, bl_term *mask) {
    if (selector->type != BL_BOOL && selector->type != BL_I32)
        return bl_fail(BL_INVALID, "a branch is chosen by a bool or a 32-bit integer");
    return begin(selector, mask);
}

bl_status bl_trace_import(bl_term **out, bl_term *outer) {
    BL_LOCKED;
    *out = NULL;
    BL_TRY(need_trace());
    if (outer->symbolic && outer->scope >= current->id)
        return bl_fail(BL_INVALID, "a value made inside a loop or branch cannot be an input of it");
    BL_TRY(
        bl_term_new(out, &(bl_term_form){BL_PLACEHOLDER_TERM, outer->type, 0, outer->size, 0, &outer, 1, 0}));
    (*out)->symbolic = true;
    (*out)->scope = current->id;
    return BL_OK;
}

bl_status bl_trace_input(bl_term **out, bl_term *outer) {
    BL_LOCKED;
    BL_TRY(bl_trace_import(out, outer));
    bl_status status = current->selector ? BL_OK : push_held(&current->state, *out);
    if (status == BL_OK) return BL_OK;
    bl_term_release(*out);
    *out = NULL;
    return status;
}

/* --- Sections --- */

static bl_status end_section(bl_term *const *outputs, uint32_t count) {
    bl_terms *yields = &current->yields;
    size_t start = yields->count;
    bl_status status = BL_OK;
    for (uint32_t i = 0; i < count && status == BL_OK; i++) status = push_held(yields, outputs[i]);
    if (status == BL_OK)
        status = BL_PUSH(current->sections, (bl_section){current->effects.count, start + count});
    while (status != BL_OK && yields->count > start) bl_term_release(yields->items[--yields->count]);
    return status;
}

bl_status bl_trace_condition(bl_term *condition) {
    BL_LOCKED;
    BL_TRY(need_trace());
    if (current->selector || current->sections.count || condition->type != BL_BOOL)
        return bl_fail(BL_INVALID, "only a loop has a condition, which is one bool");
    return end_section(&condition, 1);
}

bl_status bl_trace_yield(bl_term *const *outputs, uint32_t count) {
    BL_LOCKED;
    BL_TRY(need_trace());
    if (!current->selector && current->sections.count != 1)
        return bl_fail(BL_INVALID, "a loop has a condition and then one body");
    if (current->selector && !current->sections.count) return end_section(outputs, count);
    bl_term *const *like = current->selector ? current->yields.items : current->state.items;
    size_t wanted = current->selector ? current->sections.items[0].yields_end : current->state.count;
    if (count != wanted) return bl_fail(BL_INVALID, "%u outputs were given where %zu are due", count, wanted);
    for (uint32_t i = 0; i < count; i++)
        if (outputs[i]->type != like[i]->type)
            return bl_fail(BL_INVALID, "output %u changes type from %s to %s", i, bl_type_name(like[i]->type),
                           bl_type_name(outputs[i]->type));
    return end_section(outputs, count);
}

/* --- Memory --- */

bl_status bl_need_whole(const bl_term *term, const char *what) {
    if (term->symbolic)
        return bl_fail(BL_INVALID, "cannot %s a symbolic value: it exists only inside its loop or branch",
                       what);
    if (term->waits && current && term->scope >= current->root->id)
        return bl_fail(BL_INVALID,
                       "cannot %s a value that depends on an array this loop or branch scatters to", what);
    return BL_OK;
}

bl_status bl_need_memory(const bl_term *term, const char *what) {
    while (current && term->kind == BL_PLACEHOLDER_TERM) term = term->operands[0];
    if (term->kind != BL_OPEN_TERM) return bl_need_whole(term, what);
    if (current && term->scope == current->root->id) return BL_OK;
    return bl_fail(BL_INVALID, "cannot %s an array that an unfinished loop or branch scatters to", what);
}

static bl_status new_open(bl_term **out, bl_term *before) {
    bl_trace *root = current->root;
    BL_TRY(bl_term_new(out, &(bl_term_form){BL_OPEN_TERM, before->type, 0, before->size, 0, &before, 1, 0}));
    (*out)->waits = true;
    (*out)->scope = root->id;
    bl_status status = BL_PUSH(root->open, *out);
    if (status != BL_OK) bl_term_release(*out);
    return status;
}

/* Placeholders remember, so that all arms, and the gathers that came earlier in a loop, share the memory. */
bl_status bl_trace_open(bl_term **out, bl_term *target) {
    bl_term *open = target;
    while (open->kind == BL_PLACEHOLDER_TERM) open = open->memory ? open->memory : open->operands[0];
    if (open->kind != BL_OPEN_TERM) BL_TRY(new_open(&open, open));
    for (; target->kind == BL_PLACEHOLDER_TERM && !target->memory; target = target->operands[0])
        target->memory = bl_term_retain(open);
    *out = open;
    return BL_OK;
}

/* Open memory that is not written after all becomes what it was. */
static void revert(bl_term *term) {
    if (term->kind != BL_OPEN_TERM) return;
    term->kind = BL_COPY_TERM;
    term->scope = 0;
    term->waits = term->ready = false;
    if (term->size == 0) bl_term_reset(term, BL_LITERAL_TERM);
}

bl_status bl_node_place(bl_term *node) {
    if (!current && node->symbolic)
        return bl_fail(BL_INVALID, "a symbolic value is used after its loop or branch has ended");
    if (current) node->scope = BL_MAX(node->scope, current->id);
    else if (!node->waits) node->scope = 0;
    for (uint32_t i = 0; i < node->operand_count; i++)
        node->symbolic |= node->operands[i]->kind == BL_OPEN_TERM;
    for (uint32_t k = 0; k < node->result_count; k++) {
        if (!node->results[k]) continue;
        node->results[k]->scope = node->scope;
        node->results[k]->symbolic = node->symbolic;
    }
    if (!bl_has_effect(node)) return BL_OK;
    return current ? push_held(&current->effects, node) : bl_pending_add(node);
}

/* --- Closing --- */

static bool is_written_by(const bl_traced *traced, const bl_term *open) {
    for (uint32_t i = 0; i < traced->arg_count; i++)
        if (traced->args[i] == open && bl_routine_writes(traced->routine, i)) return true;
    return false;
}

static void pop(const bl_traced *traced) {
    bl_trace *t = current;
    current = t->parent;
    for (size_t i = 0; i < t->open.count; i++)
        if (is_written_by(traced, t->open.items[i])) t->open.items[i]->ready = true;
        else revert(t->open.items[i]);
    free_trace(t);
}

void bl_trace_abandon(void) {
    BL_LOCKED;
    if (current) pop(&(bl_traced){0});
}

bl_status bl_trace_end(bl_traced *out) {
    BL_LOCKED;
    *out = (bl_traced){0};
    BL_TRY(need_trace());
    bl_status status = bl_trace_close(out, current);
    if (status != BL_OK) bl_traced_clear(out);
    pop(out);
    return status;
}

bl_status bl_traced_run(bl_term **outputs, bl_traced *traced) {
    BL_LOCKED;
    for (uint32_t i = 0; i < traced->output_count; i++) outputs[i] = NULL;
    BL_TRY(bl_call_routine(outputs, traced->routine, traced->args, traced->size, traced->any_order));
    /* The results are in the order of their outputs, so spreading them from the end overwrites none. */
    for (uint32_t i = traced->output_count; i-- > 0;)
        outputs[i] = traced->known[i] ? bl_term_retain(traced->known[i]) : outputs[traced->results[i]];
    return BL_OK;
}

void bl_traced_clear(bl_traced *traced) {
    BL_LOCKED;
    for (uint32_t i = 0; i < traced->arg_count; i++)
        if (traced->args[i]->ready) revert(traced->args[i]);
    bl_terms_release(traced->args, traced->arg_count);
    bl_terms_release(traced->before, traced->arg_count);
    bl_terms_release(traced->origins, traced->arg_count);
    bl_terms_release(traced->known, traced->output_count);
    bl_free((void *)traced->args);
    bl_free((void *)traced->known);
    bl_free(traced->results);
    bl_routine_release(traced->routine);
    *traced = (bl_traced){0};
}
