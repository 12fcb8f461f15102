/* Runs a sweep. An input is a node that brought a gradient of its own and received none; the other nodes that
 * pass one on are interior.
 *
 * BL_GRAD_CLEAR_EDGES forgets only the edges at the inputs, and those that would send a kept gradient a
 * second time. That frees all that no array holds, and leaves a later traversal the paths that it shares. */
#include "array/traverse.h"

#include "array/handle.h"
#include "array/scope.h"
#include "array/sweep.h"
#include "array/trace.h"
#include "base/memory.h"

static _Thread_local bl_seeds queue;
static _Thread_local uint32_t running;

bool bl_traversing(void) { return running > 0; }

bl_status bl_seeds_add(bl_seeds *seeds, bl_node *node, bl_grad_mode direction) {
    BL_TRY(BL_RESERVE(seeds->items, seeds->capacity, seeds->count + 1));
    seeds->items[seeds->count++] = (bl_seed){bl_node_retain(node), direction};
    return BL_OK;
}

void bl_seeds_drop_gradients(const bl_seeds *seeds) {
    bl_tape_lock();
    for (size_t i = 0; i < seeds->count; i++) bl_assign(&seeds->items[i].node->gradient, NULL);
    bl_tape_unlock();
}

void bl_seeds_clear(bl_seeds *seeds) {
    if (!seeds->items) return;
    bl_tape_lock();
    for (size_t i = 0; i < seeds->count; i++) bl_node_release(seeds->items[i].node);
    bl_free(seeds->items);
    *seeds = (bl_seeds){0};
    bl_tape_unlock();
}

static bool is_loaded(const bl_node *node) {
    const bl_slot *slots = bl_node_slots(node);
    for (uint32_t i = 0; i < node->slot_count; i++)
        if (slots[i].gradient) return true;
    return node->gradient != NULL;
}

static bool is_cleared(const bl_sweep_entry *entry, uint32_t flags) {
    if (entry->node->view) return entry->gave || entry->received;
    return entry->gave && flags & (entry->received ? BL_GRAD_CLEAR_INTERIOR : BL_GRAD_CLEAR_INPUT);
}

/* What the rule makes is blamed on the line that made the node. */
static bl_status take_turn(const bl_sweep *sweep, const bl_sweep_entry *entry) {
    bl_node *node = entry->node;
    bl_maker m;
    bl_maker_begin(&m);
    bl_turn turn = {&m, node, sweep->sources + entry->first_source};
    bl_place before = bl_graph_set_place(node->place);
    if (sweep->mode == BL_GRAD_BACKWARD) {
        node->rule->backward(&turn, bl_keep(&m, bl_term_retain(node->gradient)));
    } else {
        bl_term *total = bl_make_plus(&m, node->gradient, node->rule->forward(&turn));
        if (m.status == BL_OK) bl_assign(&node->gradient, total);
    }
    bl_graph_set_place(before);
    return bl_maker_finish(&m);
}

/* --- Backward --- */

/* Only the lanes that are running may start a gradient. */
static bl_status confine_seeds(const bl_sweep *sweep) {
    bl_maker m;
    bl_maker_begin(&m);
    for (size_t i = 0; i < sweep->count; i++) {
        bl_sweep_entry *entry = &sweep->entries[i];
        bl_node *node = entry->node;
        if (bl_is_foreign(node)) {
            bl_trace_plant(&m, node, entry->is_seed);
        } else if (node->gradient && (entry->is_seed || (entry->has_edges && !bl_sweep_holds_back(entry)))) {
            bl_term *mask = bl_running_lanes(node->size);
            if (!mask || bl_wider(node->size, mask) != node->size) continue;
            bl_term *confined = bl_make_masked(&m, mask, node->gradient);
            if (confined) bl_assign(&node->gradient, confined);
            entry->found_with = bl_term_id(node->gradient);
        }
    }
    return bl_maker_finish(&m);
}

static bl_status step_backward(const bl_sweep *sweep, bl_sweep_entry *entry, uint32_t flags) {
    bl_node *node = entry->node;
    if (!node->rule || !is_loaded(node)) return BL_OK;
    if (entry->nested || bl_is_foreign(node)) return BL_OK;
    if (bl_is_isolated(node)) return bl_postpone(node, flags);
    if (!entry->has_edges) return BL_OK;
    entry->gave = true;
    entry->received = !node->gradient || bl_term_id(node->gradient) != entry->found_with;
    node->awaited_by = NULL;
    BL_TRY(take_turn(sweep, entry));
    /* A hub's callback may still ask its results for their gradients. */
    if (is_cleared(entry, flags) && !bl_node_is_result(node)) bl_assign(&node->gradient, NULL);
    return BL_OK;
}

static void tidy_backward(const bl_sweep_entry *entry, uint32_t flags) {
    bl_node *node = entry->node;
    if (is_cleared(entry, flags) && bl_node_is_result(node)) bl_assign(&node->gradient, NULL);
    if (entry->is_seed && entry->gave && flags & BL_GRAD_CLEAR_EDGES)
        for (uint32_t k = 0; k < node->edge_count; k++) bl_node_forget(node, k);
}

/* --- Forward --- */

static void use_sources(const bl_sweep *sweep) {
    for (size_t i = sweep->count; i-- > 0;) {
        bl_sweep_entry *entry = &sweep->entries[sweep->steps[i].entry];
        entry->used |= !entry->node->view;
        for (uint32_t k = 0; entry->used && k < entry->node->edge_count; k++) {
            uint32_t source = sweep->sources[entry->first_source + k];
            if (source != BL_NOT_QUEUED) sweep->entries[source].used = true;
        }
    }
}

/* A hub's callback may read any view of its inputs, such as the area that follows from a mesh's vertices. */
static bool use_views_for_hubs(const bl_sweep *sweep) {
    bool has_hub = false;
    for (size_t i = 0; i < sweep->count; i++)
        has_hub |= sweep->entries[i].node->slot_count && !sweep->entries[i].node->view;
    for (size_t i = 0; has_hub && i < sweep->count; i++) {
        bl_sweep_entry *entry = &sweep->entries[sweep->steps[i].entry];
        for (uint32_t k = 0; !entry->used && k < entry->node->edge_count; k++) {
            uint32_t source = sweep->sources[entry->first_source + k];
            entry->used = source != BL_NOT_QUEUED && sweep->entries[source].used;
        }
    }
    return has_hub;
}

static void find_used(const bl_sweep *sweep) {
    use_sources(sweep);
    if (use_views_for_hubs(sweep)) use_sources(sweep);
}

static bl_status step_forward(const bl_sweep *sweep, bl_sweep_entry *entry) {
    bl_node *node = entry->node;
    if (!entry->used) return BL_OK;
    bool symbolic = false;
    for (uint32_t k = 0; k < node->edge_count; k++) {
        uint32_t source = sweep->sources[entry->first_source + k];
        const bl_node *from = node->edges[k].from;
        if (source == BL_NOT_QUEUED || !from || !is_loaded(from)) continue;
        entry->received = sweep->entries[source].gave = true;
        symbolic |= from->gradient && bl_term_is_traced(from->gradient);
    }
    if (!entry->received) return BL_OK;
    if (symbolic || !bl_is_foreign(node) || bl_home_of(node) != BL_HOME_OUTSIDE)
        return take_turn(sweep, entry);
    bl_stepped_out traces = bl_trace_step_out();
    bl_status status = take_turn(sweep, entry);
    bl_trace_step_in(traces);
    return status;
}

static bool loses_tangent(const bl_sweep_entry *entry, uint32_t flags) {
    return is_cleared(entry, flags) && (entry->node->view || !bl_sweep_holds_back(entry));
}

static bool would_repeat(const bl_sweep_entry *from, uint32_t flags) {
    if (from->node->view) return from->repeats;
    return from->gave && !from->node->slot_count && !(from->received && loses_tangent(from, flags));
}

static void tidy_forward(const bl_sweep *sweep, bl_sweep_entry *entry, uint32_t flags) {
    bl_node *node = entry->node;
    /* A body may be traced more than once, and must not add to the tangents outside it again. */
    bool forgets = flags & BL_GRAD_CLEAR_EDGES || bl_is_foreign(node);
    for (uint32_t k = 0; forgets && entry->received && k < node->edge_count; k++) {
        uint32_t source = sweep->sources[entry->first_source + k];
        if (source == BL_NOT_QUEUED || !would_repeat(&sweep->entries[source], flags)) continue;
        if (node->view) entry->repeats = true;
        else bl_node_forget_softly(node, k);
    }
    if (loses_tangent(entry, flags)) bl_assign(&node->gradient, NULL);
}

/* --- Both --- */

/* After a failure what was under way is dropped, so that no later traversal finds it. */
static void tidy(const bl_sweep *sweep, bl_sweep_entry *entry, uint32_t flags, bool failed) {
    bl_node *node = entry->node;
    if (entry->nested) return;
    if (node->awaited_by == sweep->thread) node->awaited_by = NULL;
    for (uint32_t i = 0; i < node->slot_count; i++) bl_assign(&bl_node_slots(node)[i].gradient, NULL);
    if (failed && entry->has_edges && !entry->found_with) bl_assign(&node->gradient, NULL);
    if (failed) return;
    if (sweep->mode == BL_GRAD_BACKWARD) tidy_backward(entry, flags);
    else tidy_forward(sweep, entry, flags);
}

static bl_status run(bl_sweep *sweep, uint32_t flags) {
    bool backward = sweep->mode == BL_GRAD_BACKWARD;
    for (size_t i = 0; i < sweep->count; i++) {
        const bl_sweep_entry *entry = &sweep->entries[i];
        if (!backward || (entry->has_edges && !bl_sweep_holds_back(entry)))
            entry->node->awaited_by = sweep->thread;
    }
    if (!backward) find_used(sweep);
    bl_lanes *lanes = bl_lanes_swap(NULL); /* each rule has the mask that its operation had */
    bl_status status = BL_OK;
    running++;
    for (size_t i = 0; status == BL_OK && i < sweep->count; i++) {
        bl_sweep_entry *entry = &sweep->entries[sweep->steps[backward ? sweep->count - 1 - i : i].entry];
        status = backward ? step_backward(sweep, entry, flags) : step_forward(sweep, entry);
    }
    running--;
    bl_lanes_swap(lanes);
    for (size_t i = 0; i < sweep->count; i++)
        tidy(sweep, &sweep->entries[sweep->steps[i].entry], flags, status != BL_OK);
    return status;
}

static bl_status traverse(const bl_seeds *seeds, bl_grad_mode mode, uint32_t flags, bool fresh) {
    bl_sweep sweep = {.mode = mode, .thread = &running};
    bl_tape_lock();
    bl_status status = bl_sweep_make(&sweep, seeds);
    if (status == BL_OK && fresh && mode == BL_GRAD_BACKWARD) status = confine_seeds(&sweep);
    if (status == BL_OK) status = run(&sweep, flags);
    bl_sweep_clear(&sweep);
    bl_tape_unlock();
    return status;
}

bl_status bl_carry_on(const bl_seeds *seeds, uint32_t flags) {
    uint32_t clearing = flags & BL_GRAD_CLEAR_INTERIOR ? BL_GRAD_CLEAR_INPUT | BL_GRAD_CLEAR_INTERIOR : 0;
    return traverse(seeds, BL_GRAD_BACKWARD, clearing, false);
}

static bl_status check_mode(bl_grad_mode mode) {
    if (mode == BL_GRAD_FORWARD || mode == BL_GRAD_BACKWARD) return BL_OK;
    return bl_fail(BL_INVALID, "a traversal goes forward or backward, and mode %d is neither", (int)mode);
}

bl_status bl_grad_enqueue(bl_grad_mode direction, bl_array *array) {
    BL_TRY(check_mode(direction));
    if (!bl_grad_enabled(array)) return BL_OK;
    bl_tape_lock();
    bl_status status = bl_seeds_add(&queue, array->node, direction);
    bl_tape_unlock();
    return status;
}

bl_status bl_grad_traverse(bl_grad_mode mode, uint32_t flags) {
    BL_TRY(check_mode(mode));
    bl_seeds seeds = queue;
    queue = (bl_seeds){0};
    bl_status status = traverse(&seeds, mode, flags, true);
    bl_seeds_clear(&seeds);
    return status;
}
