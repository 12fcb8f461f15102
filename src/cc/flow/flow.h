/* Where the pointers of a function lead, what its memory holds, and what depends on the active arguments.
 *
 * This is an inclusion-based points-to analysis (Andersen 1994) that ignores the order of instructions. Calls
 * have been inlined, but for recursive and very large functions, whose uses it does not tell apart. Nothing
 * in host code says reliably which bytes are floats, so types are found along the way: they flow forwards
 * from where floats are stored, and backwards from where they are used. */
#pragma once

#include "cc/bridge/bridge.h"

/* The offsets `offset + k × stride` for any integer k. */
typedef struct cc_range {
    int64_t offset, stride;
} cc_range;

typedef struct cc_object cc_object;
typedef struct cc_frame cc_frame;

typedef struct cc_target {
    cc_object *object;
    cc_range range;
} cc_target;

typedef BL_LIST(cc_target) cc_targets;

/* Why a derivative cannot be followed. That is an error only if the value goes on to matter. */
typedef struct cc_loss {
    const char *cause;
    const cc_frame *frame;
    bl_place place;
} cc_loss;

/* What 8 bytes may hold: an f32 in either half, an f64, or a pointer. An f32 or an i32 has only a low half.
 */
enum { CC_LOW = 1, CC_HIGH = 2, CC_WHOLE = 4, CC_ADDRESS = 8, CC_HALVES = CC_LOW | CC_HIGH };

typedef struct cc_fact {
    uint8_t varied; /* the floats in it that depend on an active argument */
    uint8_t wanted; /* what it is later used as */
    uint8_t lost;   /* the halves that `loss` applies to */
    bool untyped;   /* it is bytes of the caller's that nothing is known about */
    const cc_loss *loss;
    cc_targets targets;
} cc_fact;

/* How sure it is that a cell's type is found at each of its offsets. Where cells disagree the surer one wins.
 */
typedef enum cc_rank {
    CC_GUESSED, /* beyond the declared type, had that been an array's element */
    CC_DENSE,   /* at any index of what may be only one member of the object */
    CC_DECLARED,
    CC_SHARP, /* at a fixed offset in the object, or in each of its elements */
} cc_rank;

typedef struct cc_cell {
    cc_range range;
    bl_type type;
    cc_rank rank;
    bool loose; /* it may rightly be moved as an integer, not having been accessed as a float alone */
    cc_fact fact;
} cc_cell;

typedef enum cc_home {
    CC_ON_STACK,
    CC_ON_HEAP,
    CC_GLOBAL,
    CC_GIVEN, /* the caller's, with a shadow; all its floats are active */
    CC_BARE,  /* anyone else's, with none */
} cc_home;

/* All the memory from one allocation in the code, or that the caller's pointers lead to in one way. */
struct cc_object {
    cc_home home;
    const void *key; /* with the next three, tells the caller's objects apart */
    cc_object *root; /* the argument or global that it is reached from */
    uint32_t depth;
    const cc_declared *declared;
    int64_t size; /* 0 if unknown */
    LLVMValueRef global;
    BL_LIST(cc_cell *) cells;
    uint32_t last_search; /* that found it */
    bool shadowed;
    bool is_declared; /* its declared members have become cells */
    bool untyped;     /* as for a fact */
    bool exposed;     /* the caller can reach it and its shadow afterwards */
    bool shared;      /* the caller or a foreign function can reach it, perhaps under another name */
    bool restricted;  /* it has no other name */
    bool transient;   /* it is gone before the reverse sweep */
    bool lasting;     /* its shadow is allocated and released as it is itself */
    bool kept;        /* the reverse sweep uses it, so it is released only after that */
};

/* What the reverse sweep does about an instruction that reads or writes the program's own memory. */
typedef enum cc_plan { CC_AS_USUAL, CC_UNCHANGED, CC_RESTORED, CC_UNDONE, CC_UNDONE_AND_REDONE } cc_plan;

/* A function. The tables go by id. */
struct cc_frame {
    const bl_func *func;
    const cc_frame *caller; /* the first that was found, for messages */
    bl_place called_at;
    cc_fact *facts, *results;
    cc_object **objects; /* that an instruction allocates */
    cc_plan *plans;
};

/* The pushes and pops of an inner derivative that match each other. */
typedef struct cc_channel {
    uint64_t bits;
    uint32_t count;
    cc_fact *facts;
} cc_channel;

typedef struct cc_input {
    bool active, restricted;
    const cc_declared *pointee;
    LLVMValueRef global; /* that an active pointer is known to point into */
} cc_input;

typedef struct cc_task {
    const bl_func *func;
    const cc_input *inputs; /* one for each parameter */
    const char *asked_at;
    uint32_t directions;
    bool reverse, split;
    bool nested; /* the derivative is to be differentiated in turn */
    bool results_matter;
    bool doubts_shadows; /* a pointer in a shadow may be NULL, or the same as the primal's */
} cc_task;

typedef struct cc_flow {
    const cc_task *task;
    BL_LIST(cc_frame *) frames; /* the first is the task's function */
    BL_LIST(cc_object *) objects;
    BL_LIST(cc_channel *) channels;
    bl_c_map frame_of_func, object_of_symbol;
    cc_object *unknown; /* whatever foreign functions return */
    cc_frame *frame;    /* that is being visited */
    uint32_t searches;
    bool changed;
    bool trusts_unknown_calls; /* enough is known to tell which of them are inactive */
    bool checking;             /* all is known, and what cannot be differentiated is refused */
} cc_flow;

/* trace.c. Fails if a derivative would be lost. */
cc_flow *cc_analyse(const cc_task *task);
cc_channel *cc_channel_of(cc_flow *f, const bl_inst *push_or_pop);
void cc_trace_floats(cc_flow *f, const bl_inst *inst);

/* polynomial.c: whether the function only adds and multiplies floats, and chooses nothing by its data. */
bool cc_is_polynomial(const bl_func *func);

/* stable.c: sets the frames' plans, and what follows from them for the objects. */
void cc_plan_reverse(cc_flow *f);

/* --- facts.c --- */

cc_range cc_range_of(int64_t offset, int64_t stride);
cc_range cc_add_ranges(cc_range a, cc_range b);
cc_range cc_subtract_ranges(cc_range a, cc_range b);
cc_range cc_join_ranges(cc_range a, cc_range b);
bool cc_overlap(cc_range a, int64_t a_size, cc_range b, int64_t b_size);

/* The fact of a value in the frame that is being visited. */
cc_fact *cc_fact_of(cc_flow *f, bl_value v);
static inline cc_targets cc_targets_at(cc_flow *f, bl_value pointer) {
    return cc_fact_of(f, pointer)->targets;
}
static inline bl_value cc_address_of(const bl_inst *access) {
    return access->args[BL_ARG_MEM]->inst->args[0];
}

static inline uint8_t cc_lane_of(bl_type type) {
    return type == BL_F64                     ? CC_WHOLE
           : type == BL_F32 || type == BL_F16 ? CC_LOW
           : type == BL_PTR                   ? CC_ADDRESS
                                              : 0;
}

void cc_set(cc_flow *f, bool *flag, bool value);
void cc_mark(cc_flow *f, uint8_t *lanes, uint8_t more);
void cc_aim(cc_flow *f, cc_fact *fact, cc_target target);
void cc_lose(cc_flow *f, cc_fact *fact, uint8_t halves, const cc_loss *loss);
const cc_loss *cc_new_loss(const cc_flow *f, const bl_inst *inst, const char *cause);

/* `from` is moved to `to`. What it holds flows forwards, and what it is used as flows back. */
void cc_pass(cc_flow *f, cc_fact *to, cc_fact *from);

/* Whether any target has a shadow. */
bool cc_has_shadow(const cc_fact *fact);

_Noreturn void cc_refuse(const cc_flow *f, const cc_loss *loss);
#define CC_REFUSE(f, inst, ...) cc_refuse(f, cc_new_loss(f, inst, CC_FORMAT(__VA_ARGS__)))

/* --- objects.c --- */

cc_object *cc_new_object(cc_flow *f, cc_object object);
cc_object *cc_global_object(cc_flow *f, LLVMValueRef symbol);

/* The caller's object that is reached from `parent` by `key`. */
cc_object *cc_outer_object(cc_flow *f, cc_object *parent, const void *key, uint32_t depth,
                           const cc_declared *declared);

/* Where values of this size lie, given that they are aligned; and how sure that is. */
cc_range cc_aligned(cc_range range, int64_t size);
cc_rank cc_rank_of(cc_range range, int64_t size);

/* Finds or makes the cell. */
cc_cell *cc_cell_at(cc_flow *f, cc_object *object, cc_range range, bl_type type, cc_rank rank);
void cc_add_declared_cells(cc_flow *f, cc_object *object);

/* Gives the object a shadow, or says that it cannot have one. */
bool cc_give_shadow(cc_flow *f, cc_object *object);

/* Draws the conclusions from what the object's cells hold. */
void cc_settle(cc_flow *f, cc_object *object);
void cc_expose(cc_flow *f, cc_object *object);

/* --- halves.c: integers that carry floats and pointers --- */

typedef struct cc_source {
    enum { CC_CLEAN, CC_MOVED, CC_MIXED } kind;
    bl_value operand; /* the rest is for a half that is moved */
    uint8_t half;
    bool clears_sign, flips_sign; /* in that order */
} cc_source;

/* Where a lane of an integer instruction's result comes from. For CC_WHOLE, `half` is that too. */
cc_source cc_source_of(const bl_inst *inst, uint8_t lane);

/* Whether the result of an integer instruction points where this operand does. */
bool cc_keeps_address(const bl_inst *inst, uint32_t operand);
void cc_trace_integer(cc_flow *f, const bl_inst *inst);

/* --- accesses.c, copies.c and calls.c --- */

#define CC_UNTYPED_COPY \
    "bytes are copied between active arguments, and nothing shows their type; " \
    "declare the pointers with it, or call __enzyme_double(pointer, size)"

/* Whether an access of this type and these flags at `range` reads or writes the cell. */
bool cc_sees(const cc_cell *cell, cc_range range, bl_type type, bool typed);

/* Whether the access is to be trusted with its type. */
bool cc_is_typed(cc_flow *f, const bl_inst *access);

/* Whether it meets a float that has a derivative. */
bool cc_is_active_access(cc_flow *f, const bl_inst *access);
void cc_trace_access(cc_flow *f, const bl_inst *access);

/* A cell of the object gets what `from` holds. */
void cc_write_cell(cc_flow *f, const bl_inst *inst, cc_object *object, cc_cell *cell, const cc_fact *from);
void cc_check_pointer_source(cc_flow *f, const bl_inst *inst, const cc_object *object, const cc_cell *cell);

/* Memory that is used together with active memory gets a shadow too, which spares asking at run time. */
void cc_shadow_all(cc_flow *f, cc_targets targets);

void cc_trace_copy(cc_flow *f, const bl_inst *call);
void cc_trace_fill(cc_flow *f, const bl_inst *call);
void cc_trace_foreign(cc_flow *f, const bl_inst *call);

typedef BL_LIST(cc_object *) cc_objects;

/* All that the call's arguments lead to, and whether any of it, or of them, is active. */
cc_objects cc_reachable(cc_flow *f, const bl_inst *call);
bool cc_is_given_active(cc_flow *f, const bl_inst *call);

/* --- layout.c: the active floats and the pointers among some bytes --- */

typedef struct cc_run {
    int64_t offset, stride;
    int64_t count; /* 0: as many as fit */
    bl_type type;
} cc_run;

typedef BL_LIST(cc_run) cc_layout;

/* Of the bytes that `pointer` points at. A negative size is not known. If `inst` is an access, that
 * limits the cells to those that it sees. */
cc_layout cc_layout_at(cc_flow *f, const bl_inst *inst, bl_value pointer, int64_t size);

static inline int64_t cc_known_size(bl_value size) { return bl_is_constant(size) ? (int64_t)size->bits : -1; }
