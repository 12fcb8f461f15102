#include "array/tape.h"

#include "array/trace.h"
#include "array/views.h"
#include "base/memory.h"

static uint64_t next_id = 1;
static _Thread_local uint32_t lock_depth;
static _Thread_local bl_node *to_release; /* dead, and waiting for the lock to be free */

void bl_tape_lock(void) {
    if (lock_depth++ == 0) bl_graph_lock();
}

void bl_tape_unlock(void) {
    if (--lock_depth > 0) return;
    bl_graph_unlock();
    while (to_release) {
        bl_node *node = to_release;
        to_release = node->next_dead;
        node->rule->release(node);
        bl_free(node);
    }
}

uint32_t bl_tape_pause(void) {
    uint32_t depth = lock_depth;
    lock_depth = 0;
    bl_graph_unlock();
    return depth;
}

void bl_tape_resume(uint32_t depth) {
    bl_graph_lock();
    lock_depth = depth;
}

uint64_t bl_node_next_id(void) { return next_id; }

static _Thread_local bool making_views;

bl_status bl_protect_as_views(void (*body)(void *), void *argument) {
    bool before = making_views;
    making_views = true;
    bl_status status = bl_protect(body, argument);
    making_views = before;
    return status;
}

bl_node *bl_node_make(bl_maker *m, const bl_node_form *form) {
    size_t size = sizeof(bl_node) + form->edge_count * sizeof(bl_edge) +
                  form->saved_count * sizeof(bl_term *) + form->slot_count * sizeof(bl_slot) +
                  form->data_size;
    bl_node *node = bl_maker_alloc(m, 1, size);
    if (!node) return NULL;
    node->references = 1;
    node->edge_count = form->edge_count;
    node->saved_count = form->saved_count;
    node->slot_count = form->slot_count;
    node->id = next_id++;
    node->trace = form->trace;
    node->saved = (bl_term **)(node->edges + form->edge_count);
    node->place = bl_term_place(form->value);
    node->size = bl_term_size(form->value);
    node->type = bl_term_type(form->value);
    node->device = bl_term_device(form->value);
    node->detail = form->detail;
    node->view = making_views && form->edge_count;
    if (!bl_keep_node(m, node)) return NULL;
    node->rule = form->rule; /* only now, as its `release` expects the data to be filled in */
    return node;
}

void bl_node_link(bl_node *node, uint32_t k, bl_node *from) {
    if (!node || !from) return;
    bl_edge *edge = &node->edges[k];
    *edge = (bl_edge){.from = bl_node_retain(from), .to = node, .next = from->users, .link = &from->users};
    if (edge->next) edge->next->link = &edge->next;
    from->users = edge;
}

static bl_node *unlink_edge(bl_edge *edge) {
    bl_node *from = edge->from;
    if (!from) return NULL;
    *edge->link = edge->next;
    if (edge->next) edge->next->link = edge->link;
    edge->from = NULL;
    return from;
}

static void drop_saved(bl_node *node) {
    for (uint32_t i = 0; i < node->saved_count; i++) bl_assign(&node->saved[i], NULL);
}

void bl_node_forget(bl_node *node, uint32_t k) {
    node->spent = true;
    bl_node_release(unlink_edge(&node->edges[k]));
    for (uint32_t i = 0; i < node->edge_count; i++)
        if (node->edges[i].from) return;
    drop_saved(node);
}

void bl_node_forget_softly(bl_node *node, uint32_t k) {
    bl_node *from = node->edges[k].from;
    bool was_spent = node->spent, keeps = from && !from->rule && (!node->lost || node->lost == from);
    if (keeps && !node->lost) {
        node->lost = from;
        from->references++, from->lost_by++;
    }
    bl_node_forget(node, k);
    if (keeps) node->spent = was_spent;
}

bool bl_node_misses_an_edge(const bl_node *node) {
    return node->spent || (node->lost && node->lost->references > node->lost->lost_by);
}

static void drop_reference(bl_node *node, bl_node **dead) {
    if (!node || --node->references > 0) return;
    node->next_dead = *dead;
    *dead = node;
}

void bl_node_release(bl_node *node) {
    bl_node *dead = NULL;
    drop_reference(node, &dead);
    while (dead) {
        node = dead;
        dead = node->next_dead;
        for (uint32_t i = 0; i < node->edge_count; i++) drop_reference(unlink_edge(&node->edges[i]), &dead);
        if (node->lost) node->lost->lost_by--;
        drop_reference(node->lost, &dead);
        drop_saved(node);
        bl_term_release(node->gradient);
        if (node->rule && node->rule->release) {
            node->next_dead = to_release;
            to_release = node;
        } else {
            bl_free(node);
        }
    }
}

/* --- The results of hubs --- */

static bl_term *result_forward(const bl_turn *turn) {
    return bl_node_slots(bl_operand(turn, 0))[turn->node->detail].gradient;
}

static void result_backward(const bl_turn *turn, bl_term *gradient) {
    const bl_node *hub = bl_operand(turn, 0);
    if (hub) bl_assign(&bl_node_slots(hub)[turn->node->detail].gradient, gradient);
}

static const bl_rule result_rule = {.forward = result_forward, .backward = result_backward};

bl_node *bl_node_result(bl_maker *m, bl_node *hub, uint32_t slot, const bl_term *value) {
    if (m->status != BL_OK) return NULL;
    bl_node *node = bl_node_make(m, &(bl_node_form){&result_rule, value, hub->trace, slot, .edge_count = 1});
    bl_node_link(node, 0, hub);
    bl_node_slots(hub)[slot] = (bl_slot){.type = bl_term_type(value), .size = bl_term_size(value)};
    return node;
}

bool bl_node_is_result(const bl_node *node) { return node->rule == &result_rule; }

/* --- Refusals --- */

static bl_term *refuse_forward(const bl_turn *turn) {
    const char *cause = *(const char **)bl_node_data(turn->node);
    bl_maker_check(turn->m, bl_fail_at(BL_UNSUPPORTED, turn->node->place, "cannot differentiate %s", cause));
    return NULL;
}

static void refuse_backward(const bl_turn *turn, bl_term *gradient) {
    (void)gradient;
    refuse_forward(turn);
}

bl_node *bl_node_refusing(bl_maker *m, bl_node_form form, const char *cause) {
    static const bl_rule rule = {.forward = refuse_forward, .backward = refuse_backward};
    form.rule = &rule;
    form.data_size = sizeof(cause);
    bl_node *node = bl_node_make(m, &form);
    if (node) *(const char **)bl_node_data(node) = cause;
    return node;
}

/* --- Adding to gradients --- */

bl_term *bl_fit_gradient(bl_maker *m, const bl_node *node, bl_term *gradient, size_t lanes) {
    /* In a trace even a value of size 1 has a gradient for each lane. */
    if (node->size != 1 || lanes == 1 || bl_home_of(node) != BL_HOME_OUTSIDE || bl_term_is_traced(gradient))
        return gradient;
    return bl_make_sum(m, bl_make_wide(m, gradient, lanes));
}

bl_term **bl_shadow(bl_maker *m, bl_node *node) {
    if (m->status != BL_OK) return NULL;
    if (bl_is_foreign(node)) return bl_trace_deposit(m, node);
    bl_term *start = node->gradient ? bl_make_wide(m, node->gradient, node->size)
                                    : bl_make_zeros(m, node->type, node->size);
    start = bl_make_on(m, start, node->device);
    if (!start) return NULL;
    bl_assign(&node->gradient, start);
    return &node->gradient;
}

static void deposit_by_lane(bl_maker *m, bl_node *node, bl_term *gradient) {
    bl_term *index = node->size == 1 ? bl_make_bits(m, BL_I32, 0) : bl_make_counter(m, node->size);
    bl_term **shadow = bl_shadow(m, node);
    bl_scatter add = {.kind = BL_WRITE_ADD, .values = &gradient, .count = 1, .index = index};
    if (shadow) bl_maker_check(m, bl_term_scatter(shadow, NULL, &add));
}

void bl_accumulate(bl_maker *m, bl_node *node, bl_term *gradient, size_t lanes) {
    if (!node || !gradient) return;
    if (bl_is_foreign(node)) {
        deposit_by_lane(m, node, gradient);
        return;
    }
    bl_term *total = bl_make_plus(m, node->gradient, bl_fit_gradient(m, node, gradient, lanes));
    if (m->status == BL_OK) bl_assign(&node->gradient, total);
}
