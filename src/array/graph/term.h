/* Inside a term. Everything here needs the graph's lock.
 *
 * Gathers, writes and calls are nodes: they have no value of their own, their size is their number of lanes,
 * and each of their results is a term whose one operand is the node. */
#pragma once

#include "array/graph/process.h"
#include "array/graph/storage.h"
#include "array/graph/vector.h"

typedef enum bl_term_kind {
    BL_LITERAL_TERM,
    BL_DATA_TERM,
    BL_COUNTER_TERM,
    BL_OP_TERM,
    BL_COPY_TERM, /* its operand, perhaps broadcast */
    BL_SUM_TERM,
    BL_HOST_TERM,
    BL_GATHER_NODE,      /* operands as an access has them */
    BL_WRITE_NODE,       /* likewise, and then what is expected. Results: the memory, and what was there. */
    BL_CALL_NODE,        /* results: the routine's, and then one for each parameter that is written memory */
    BL_RESULT_TERM,      /* a value in each lane of its node */
    BL_WRITTEN_TERM,     /* the memory that its node leaves */
    BL_PLACEHOLDER_TERM, /* its operand is the outer term */
    BL_OPEN_TERM,        /* memory that a trace writes to; its operand is what it held before */
    BL_LOST_TERM,        /* a write has taken its memory */
} bl_term_kind;

/* How a node uses an operand: 0 as a value, and otherwise as memory. */
enum { BL_LOADS = 1, BL_STORES = 2, BL_ADDS = 4, BL_FETCHES = 8 };
enum { BL_CHANGES = BL_STORES | BL_ADDS | BL_FETCHES };

enum { BL_WRITE_MEMORY, BL_WRITE_PREVIOUS };

typedef struct bl_host {
    const char *name;
    bl_host_fn *run;
    bl_card_fn *run_on_card;
    _Alignas(16) char settings[];
} bl_host;

struct bl_term {
    uint32_t references, size;
    uint8_t kind, type;
    uint8_t op; /* a bl_op, or a write's kind; for a term without operands, its device */
    uint8_t device;
    uint8_t computed; /* how many kernels have computed it without storing it */
    bool symbolic : 1;
    bool waits : 1;  /* it descends from memory that was open when it was made */
    bool shared : 1; /* it is in the table of equal terms */
    bool ready : 1;  /* open memory whose outermost trace has ended, and is yet to run */
    bool distinct : 1, fetches : 1;
    bool any_order : 1;         /* its lanes write in no order, on the card */
    bool cheap : 1, stored : 1; /* the planner's */
    uint32_t operand_count, result_count;
    uint32_t pending; /* one more than its place in the next evaluation, or 0 */
    bl_term **operands, *few[3];
    bl_term **results; /* not counted: each removes itself */
    union {
        uint64_t bits; /* of a literal; of a result, its place */
        bl_storage *storage;
        bl_routine *routine;
        bl_host *host;
        bl_term *memory; /* the open term that writes to a placeholder went to */
    };
    uint64_t id;
    uint64_t scope; /* the id of the innermost trace that it belongs in, or 0 */
    bl_place place;
    bl_term *next; /* in its bucket, or among the dead */

    /* Scratch for whoever has the turn, which holds if `visit` is theirs. */
    uint64_t visit;
    uint32_t level, lowest, cost, uses, left;
    /* Scratch for whoever has the lock, which holds if `mark` is theirs. */
    uint32_t slot;
    uint64_t mark;
};

typedef BL_VECTOR(bl_term *) bl_terms;

uint64_t bl_fresh_id(void);

/* What a new term is made from. */
typedef struct bl_term_form {
    bl_term_kind kind;
    bl_type type;
    uint32_t op;
    size_t size;
    uint64_t bits;
    bl_term *const *operands;
    uint32_t operand_count, result_count;
} bl_term_form;

/* Holds the operands as bl_term_hold does, and inherits their scope and device. */
bl_status bl_term_new(bl_term **out, const bl_term_form *form);

/* The same, unless an equal term exists. */
bl_status bl_term_share(bl_term **out, const bl_term_form *form);

bl_status bl_literal_on(bl_term **out, bl_type type, size_t size, uint64_t bits, bl_device device);

/* Replaces a term of the caller's by one on the card, if that is the device; on failure, by NULL. */
bl_status bl_term_send(bl_term **term, bl_device device);

/* bl_term_read of a term that is not lazy, without a pause. */
bl_status bl_term_peek(uint64_t *bits, const bl_term *term, size_t index);

bl_status bl_result_new(bl_term **out, bl_term *node, uint32_t index, bl_term_kind kind, bl_type type,
                        size_t size);

/* Makes it a term of that kind without operands, and so outside any trace. */
void bl_term_reset(bl_term *term, bl_term_kind kind);

/* Makes it evaluated, and takes the storage. */
void bl_term_settle(bl_term *term, bl_storage *storage);

/* Widens *size, which starts at 1, to what it and another broadcast to. */
bl_status bl_size_join(size_t *size, size_t other);

uint32_t bl_operand_use(const bl_term *term, uint32_t index);
bool bl_has_effect(const bl_term *term);
uint32_t bl_term_weight(const bl_term *term); /* about its instructions for one element */

enum { BL_FEW_LANES = 32 }; /* for one of the card's threads to take in turn */

typedef enum bl_pace {
    BL_IN_PARALLEL,
    BL_IN_ORDER,  /* one thread goes through the vectors */
    BL_ONE_BY_ONE /* and they have one lane */
} bl_pace;

/* How fast its lanes can go, and still leave in memory what they should. */
bl_pace bl_pace_of(const bl_term *term);

static inline bool bl_is_lazy(const bl_term *t) { return t->kind > BL_DATA_TERM; }
static inline bool bl_is_node(const bl_term *t) {
    return t->kind >= BL_GATHER_NODE && t->kind <= BL_CALL_NODE;
}
static inline size_t bl_term_bytes(const bl_term *t) { return (size_t)t->size * bl_type_size(t->type); }

/* How many values a gather or a write moves in each lane. */
static inline uint32_t bl_packet_size(const bl_term *node) {
    if (node->kind == BL_GATHER_NODE) return node->result_count;
    return node->operand_count - BL_ARG_VALUES - (node->op == BL_WRITE_SWAP_IF);
}

/* Which of a node's results is the memory that it leaves of an operand that it writes to. */
static inline uint32_t bl_memory_result(const bl_term *node, uint32_t operand) {
    return node->kind == BL_CALL_NODE ? node->result_count - node->operand_count + operand : BL_WRITE_MEMORY;
}

/* What the next evaluation includes. They are not counted: each removes itself. */
extern bl_terms bl_pending;
bl_status bl_pending_add(bl_term *term);

size_t bl_terms_alive(void);
void bl_terms_clear(void);
void bl_terms_release(bl_term *const *terms, size_t count);
