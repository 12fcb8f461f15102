#include "array/sweep.h"

#include "array/scope.h"
#include "array/trace.h"
#include "base/memory.h"

#include <stdlib.h>

typedef struct search {
    bl_sweep *sweep;
    uint32_t *stack;
    size_t count, capacity;
} search;

bool bl_sweep_holds_back(const bl_sweep_entry *entry) {
    return entry->nested || bl_is_foreign(entry->node) || bl_is_isolated(entry->node);
}

/* Afterwards node->entry is its place in the sweep. */
static bl_status enter(bl_sweep *sweep, bl_node *node) {
    if (node->visit == sweep->serial) return BL_OK;
    if (sweep->count == BL_NOT_QUEUED) return bl_fail_no_memory();
    BL_TRY(BL_RESERVE(sweep->entries, sweep->capacity, sweep->count + 1));
    BL_TRY(BL_RESERVE(sweep->sources, sweep->source_capacity, sweep->source_count + node->edge_count + 1));
    sweep->entries[sweep->count] = (bl_sweep_entry){
        .node = bl_node_retain(node),
        .found_with = node->gradient ? bl_term_id(node->gradient) : 0,
        .first_source = sweep->source_count,
        .nested = node->awaited_by == sweep->thread,
    };
    for (uint32_t k = 0; k < node->edge_count; k++) sweep->sources[sweep->source_count++] = BL_NOT_QUEUED;
    node->visit = sweep->serial;
    node->entry = (uint32_t)sweep->count++;
    return BL_OK;
}

static bl_status reach(search *s, bl_node *node, bl_grad_mode direction) {
    BL_TRY(enter(s->sweep, node));
    bool *searched = &s->sweep->entries[node->entry].searched[direction];
    if (*searched) return BL_OK;
    *searched = true;
    BL_TRY(BL_RESERVE(s->stack, s->capacity, s->count + 1));
    s->stack[s->count++] = node->entry;
    return BL_OK;
}

static void queue(bl_sweep *sweep, const bl_edge *edge) {
    bl_sweep_entry *entry = &sweep->entries[edge->to->entry];
    if (entry->nested) return;
    entry->has_edges = true;
    sweep->sources[entry->first_source + (size_t)(edge - edge->to->edges)] = edge->from->entry;
}

static bl_status search_operands(search *s, const bl_sweep_entry *entry) {
    bl_node *node = entry->node;
    bool backward = s->sweep->mode == BL_GRAD_BACKWARD;
    if (backward ? bl_sweep_holds_back(entry) : entry->nested) return BL_OK;
    if (backward && bl_node_misses_an_edge(node))
        return bl_fail_at(BL_INVALID, node->place,
                          "cannot go backward through this value: an earlier traversal cleared its edges. "
                          "Compute it again, or leave ClearEdges out of that traversal's flags");
    for (uint32_t k = 0; k < node->edge_count; k++) {
        if (!node->edges[k].from) continue;
        BL_TRY(reach(s, node->edges[k].from, BL_GRAD_BACKWARD));
        queue(s->sweep, &node->edges[k]);
    }
    return BL_OK;
}

static bl_status search_users(search *s, const bl_node *node) {
    for (const bl_edge *edge = node->users; edge; edge = edge->next) {
        if (bl_home_of(edge->to) == BL_HOME_ENDED) continue;
        BL_TRY(reach(s, edge->to, BL_GRAD_FORWARD));
        queue(s->sweep, edge);
    }
    return BL_OK;
}

static bl_status search_from(search *s, bl_seed seed) {
    BL_TRY(reach(s, seed.node, seed.direction));
    s->sweep->entries[seed.node->entry].is_seed |= seed.direction == BL_GRAD_BACKWARD;
    while (s->count > 0) {
        const bl_sweep_entry *entry = &s->sweep->entries[s->stack[--s->count]];
        BL_TRY(seed.direction == BL_GRAD_BACKWARD ? search_operands(s, entry) : search_users(s, entry->node));
    }
    return BL_OK;
}

static int compare_steps(const void *x, const void *y) {
    uint64_t a = ((const bl_sweep_step *)x)->id, b = ((const bl_sweep_step *)y)->id;
    return (a > b) - (a < b);
}

bl_status bl_sweep_make(bl_sweep *sweep, const bl_seeds *seeds) {
    static uint64_t sweeps_made;
    sweep->serial = ++sweeps_made;
    search s = {.sweep = sweep};
    bl_status status = BL_OK;
    for (size_t i = 0; status == BL_OK && i < seeds->count; i++) status = search_from(&s, seeds->items[i]);
    bl_free(s.stack);
    BL_TRY(status);
    sweep->steps = BL_ALLOC(bl_sweep_step, sweep->count + 1);
    if (!sweep->steps) return BL_NO_MEMORY;
    for (uint32_t i = 0; i < sweep->count; i++)
        sweep->steps[i] = (bl_sweep_step){sweep->entries[i].node->id, i};
    qsort(sweep->steps, sweep->count, sizeof(bl_sweep_step), compare_steps);
    return BL_OK;
}

void bl_sweep_clear(bl_sweep *sweep) {
    for (size_t i = 0; i < sweep->count; i++) bl_node_release(sweep->entries[i].node);
    bl_free(sweep->entries);
    bl_free(sweep->sources);
    bl_free(sweep->steps);
}
