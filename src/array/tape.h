/* The gradient tape: a node for each attached value. A node owns the edges to its operands' nodes, and knows
 * its users without owning them. Ids rise with time, so they sort the tape. The lock guards all of it.
 *
 * An operation with several results is a hub: a node with a slot for each, and no gradient of its own. */
#pragma once

#include "array/maker.h"

typedef struct bl_edge {
    bl_node *from; /* NULL: the operand is not attached, or the edge is forgotten */
    bl_node *to;
    struct bl_edge *next, **link; /* among the users of `from` */
} bl_edge;

typedef struct bl_slot {
    bl_term *gradient; /* only during a traversal */
    bl_type type;
    size_t size;
} bl_slot;

/* One node's turn in a traversal. */
typedef struct bl_turn {
    bl_maker *m;
    bl_node *node;
    const uint32_t *sources; /* for each edge, BL_NOT_QUEUED unless it takes part */
} bl_turn;

#define BL_NOT_QUEUED UINT32_MAX

/* Each is called only if there is something to pass on. */
typedef struct bl_rule {
    bl_term *(*forward)(const bl_turn *turn); /* the node's tangent, or NULL; a hub fills its slots */
    void (*backward)(const bl_turn *turn, bl_term *gradient);
    void (*release)(bl_node *node); /* may be NULL. Called outside the lock. */
} bl_rule;

struct bl_node {
    uint32_t references, edge_count, saved_count, slot_count;
    uint64_t id;
    uint64_t trace; /* the serial number of the trace it belongs to, or 0 */
    const bl_rule *rule;
    bl_term *gradient; /* NULL is zero. Size 1 stands for every lane. */
    union {
        bl_edge *users;
        bl_node *next_dead;
    };
    bl_term **saved; /* what the rule needs; entries may be NULL */
    bl_place place;
    size_t size;
    bl_type type;
    bl_device device;
    uint32_t detail;        /* the rule's */
    uint64_t visit;         /* the latest sweep to find it, */
    uint32_t entry;         /* and where it stands there */
    bool view;              /* see views.h */
    bool spent;             /* it has forgotten an edge that `lost` does not stand for */
    bl_node *lost;          /* a leaf whose edge it has forgotten; held */
    uint32_t lost_by;       /* the references that are such */
    const void *awaited_by; /* the thread whose traversal is yet to finish with it */
    bl_edge edges[];        /* then the saved terms, the slots, and the rule's own data */
};

static inline bl_slot *bl_node_slots(const bl_node *node) {
    return (bl_slot *)(node->saved + node->saved_count);
}

static inline void *bl_node_data(const bl_node *node) { return bl_node_slots(node) + node->slot_count; }

/* It nests. */
void bl_tape_lock(void);
void bl_tape_unlock(void);

/* Lets go of the lock however deeply it is held, and takes it back. */
uint32_t bl_tape_pause(void);
void bl_tape_resume(uint32_t depth);

typedef struct bl_node_form {
    const bl_rule *rule;
    const bl_term *value; /* for the type, the size, the device and the place */
    uint64_t trace;
    uint32_t detail, edge_count, saved_count, slot_count;
    size_t data_size;
} bl_node_form;

/* Held by the maker, and as yet without edges. */
bl_node *bl_node_make(bl_maker *m, const bl_node_form *form);
void bl_node_link(bl_node *node, uint32_t k, bl_node *from); /* `from` may be NULL */
void bl_node_forget(bl_node *node, uint32_t k);
/* The same, but once nobody can read the gradient of a leaf there, the edge is not missed. */
void bl_node_forget_softly(bl_node *node, uint32_t k);
bool bl_node_misses_an_edge(const bl_node *node);

/* The node of a hub's result. */
bl_node *bl_node_result(bl_maker *m, bl_node *hub, uint32_t slot, const bl_term *value);
bool bl_node_is_result(const bl_node *node);

/* A node that fails with BL_UNSUPPORTED and this static cause if a derivative gets there. */
bl_node *bl_node_refusing(bl_maker *m, bl_node_form form, const char *cause);

static inline bl_node *bl_node_retain(bl_node *node) {
    if (node) node->references++;
    return node;
}

void bl_node_release(bl_node *node);

/* The id that the next node will have. */
uint64_t bl_node_next_id(void);

/* --- For rules --- */

static inline bl_node *bl_operand(const bl_turn *turn, uint32_t k) {
    return turn->sources[k] == BL_NOT_QUEUED ? NULL : turn->node->edges[k].from;
}

static inline bl_term *bl_tangent(const bl_turn *turn, uint32_t k) {
    const bl_node *from = bl_operand(turn, k);
    return from ? from->gradient : NULL;
}

/* Adds to a node's gradient what came from that many lanes. `node` and `gradient` may be NULL. */
void bl_accumulate(bl_maker *m, bl_node *node, bl_term *gradient, size_t lanes);

/* The term of the node's size that scattered additions to its gradient should replace. NULL on failure. */
bl_term **bl_shadow(bl_maker *m, bl_node *node);

/* A gradient from that many lanes, summed if the node has only one. */
bl_term *bl_fit_gradient(bl_maker *m, const bl_node *node, bl_term *gradient, size_t lanes);
