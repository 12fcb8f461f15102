/* The lazy graph of values under the arrays. It knows nothing of gradients or signedness.
 *
 * A term is an immutable, counted array of one IR type. Making one computes nothing; evaluating some fuses
 * them into few kernels. Operands of size 1 broadcast, to size 0 too. Bools take a byte, 0 or 1. Whatever
 * comes through `out` is yours to release, and is NULL after a failure; other terms are borrowed. A term
 * passed as `bl_term **` is yours, and on success may have been released and replaced by another.
 * Any thread may use any term. There is one graph in the process, which starts when first used. */
#pragma once

#include "base/pool.h"
#include "ir/launch.h"

#include <backlight/cuda.h>

typedef struct bl_term bl_term;

enum { BL_MAX_TERM_SIZE = INT32_MAX, BL_MAX_PACKET = 64 }; /* larger terms are BL_NO_MEMORY */

/* --- Looking at terms --- */

bl_term *bl_term_retain(bl_term *term); /* both take NULL */
void bl_term_release(bl_term *term);

bl_type bl_term_type(const bl_term *term);
size_t bl_term_size(const bl_term *term);
bl_place bl_term_place(const bl_term *term);
uint64_t bl_term_id(const bl_term *term); /* from 1, never reused */
uint32_t bl_term_references(const bl_term *term);

/* Where it is computed and kept: on the card if any operand is. It never changes. */
bl_device bl_term_device(const bl_term *term);

typedef enum bl_term_state {
    BL_TERM_LITERAL,
    BL_TERM_EVALUATED,
    BL_TERM_LAZY,
    BL_TERM_WRITTEN,  /* lazy, and what a write will leave */
    BL_TERM_SYMBOLIC, /* descends from a placeholder, so it cannot be evaluated */
} bl_term_state;

bl_term_state bl_term_state_of(const bl_term *term);
bool bl_term_is_literal(const bl_term *term, uint64_t *bits); /* `bits` may be NULL */

/* --- Making terms --- */

bl_status bl_term_literal(bl_term **out, bl_type type, size_t size, uint64_t bits);
bl_status bl_term_counter(bl_term **out, size_t size); /* i32: 0, 1, 2 ... */

/* An evaluated term whose memory, which is not zeroed, the caller fills before any other use. */
bl_status bl_term_allocate(bl_term **out, void **data, bl_type type, size_t size);
bl_status bl_term_allocate_on(bl_term **out, void **data, bl_type type, size_t size, bl_device device);
bl_status bl_term_from_memory(bl_term **out, bl_type type, size_t size, const void *data); /* copies */

/* Uses aligned foreign memory where it lies, as if it had come from bl_term_export. Unless this fails,
 * `release` is called in the end, from any thread and outside the graph's lock. */
bl_status bl_term_adopt(bl_term **out, bl_type type, size_t size, void *data, void (*release)(void *user),
                        void *user);

/* The same values on that device. A term of an open trace stays as it is. */
bl_status bl_term_move(bl_term **out, bl_term *term, bl_device device);

/* A FLOAT, MATH, INT or test row of ops.def, or select. f16 is computed in f32 and rounded. Besides folding
 * literals it drops x + 0, x * 1 and the like, and takes a product with a literal zero to be zero. */
bl_status bl_term_apply(bl_term **out, bl_op op, bl_term *const args[3]);
#define BL_TERM_OP(out, name, ...) bl_term_apply(out, BL_OP_##name, (bl_term *[3]){__VA_ARGS__})

/* convert, uconvert or bitcast, between any types. To bool is `!= 0`; from bool gives 0 or 1. */
bl_status bl_term_cast(bl_term **out, bl_op op, bl_type type, bl_term *term);

/* A term of size 1, or already of that size, at that size. */
bl_status bl_term_broadcast(bl_term **out, bl_term *term, size_t size);

/* out[k] = mask ? source[index * count + k] : 0, for k below `count`. `index` is i32 and `mask` may be NULL.
 * With a count of 1, a source of size 1 ignores the index. */
bl_status bl_term_gather(bl_term **out, uint32_t count, bl_term *source, bl_term *index, bl_term *mask);

/* The sum, of size 1, computed in its operand's kernel. Its bits never depend on the number of threads.
 * Not for bools. Other reductions are host terms. */
bl_status bl_term_sum(bl_term **out, bl_term *term);

/* A term that a C function fills, once its operands are in memory. `out` is not zeroed. `settings` is the
 * term's own copy. The function must not use the graph. `name` is static, for the history. */
typedef bl_status bl_host_fn(bl_span out, const bl_span *operands, const void *settings, bl_pool *pool);

/* The same, for a term on the card, where the spans then lie. */
typedef bl_status bl_card_fn(bl_span out, const bl_span *operands, const void *settings, bl_context *context);

typedef struct bl_host_job {
    const char *name;
    bl_host_fn *run;
    bl_term *const *operands;
    uint32_t operand_count;
    const void *settings;
    size_t settings_size;
    bl_card_fn *run_on_card; /* if NULL, the operands come to the host */
} bl_host_job;

bl_status bl_term_host(bl_term **out, bl_type type, size_t size, const bl_host_job *job);

/* --- Writes --- */

typedef enum bl_write_kind {
    BL_WRITE_STORE, /* of several lanes that meet, the highest wins */
    BL_WRITE_ADD,
    BL_WRITE_MUL,
    BL_WRITE_MIN, /* signed; or of floats, passing over NaN */
    BL_WRITE_MAX,
    BL_WRITE_UMIN,
    BL_WRITE_UMAX,
    BL_WRITE_AND,
    BL_WRITE_OR,
    BL_WRITE_SWAP_IF, /* stores values[0] where the target's bits equal those of `expected` */
} bl_write_kind;

/* Where the mask is on, values[k] goes to target[index * count + k]. */
typedef struct bl_scatter {
    bl_write_kind kind;
    bl_term *const *values;
    uint32_t count;
    bl_term *index, *mask; /* `mask` may be NULL */
    bl_term *expected;
    bool distinct; /* a promise that no two lanes meet, which lets a store use every thread */
} bl_scatter;

/* Replaces *target by the term that the write leaves; other holders of the old one see no change. The
 * write happens at the next evaluation of anything, in place if by then nothing else holds the old term.
 * Unless `previous` is NULL it gets what each lane found there, and the count must be 1: that makes
 * increment, exchange and compare-and-swap. On the CPU the lanes go in order. In a trace the write is part of
 * the routine. The new *target can then be gathered from and written to, in program order, but has a value of
 * its own only once the outermost trace has run or been abandoned. */
bl_status bl_term_scatter(bl_term **target, bl_term **previous, const bl_scatter *scatter);

/* --- Evaluation --- */

/* Evaluates these (NULLs are skipped), whatever is scheduled, and the pending writes. Literals stay so.
 * After a failure the terms are still lazy, and nothing is scheduled or pending any more; but writes that
 * met an index out of range have happened in their other lanes. */
bl_status bl_terms_eval(bl_term *const *terms, size_t count);

/* Adds it to the next evaluation, if it lives that long. */
bl_status bl_term_schedule(bl_term *term);

/* Evaluates it, even a literal. The memory is for reading, and lasts until the term is released or is the
 * target of a write. */
bl_status bl_term_data(const void **data, bl_term *term);
bl_status bl_term_data_on(const void **data, bl_term *term, bl_device device);
bl_status bl_term_lend(const void **data, bl_term *term); /* on the card, to another library's streams */
bl_status bl_term_read(uint64_t *bits, bl_term *term, size_t index);

/* An evaluated term of the same value, which leaves a literal, that others may share, as it is. */
bl_status bl_term_opaque(bl_term **out, bl_term *term);

/* Gives memory that another library may read and write until it calls bl_storage_release. If others hold
 * *term, it is first replaced by a copy. While exported, the memory never moves: a write to *term happens
 * at once and in place (but for one in a trace), and each lazy term made from it takes a copy. */
typedef struct bl_storage bl_storage;
bl_status bl_term_export(bl_storage **out, void **data, bl_term **term);
void bl_storage_release(bl_storage *buffer);

/* bl_term_retain for a second owner, who must not see later changes to exported memory and so gets a copy. */
bl_status bl_term_hold(bl_term **out, bl_term *term);

/* --- Routines: scalar IR functions that are called on terms, and inlined into kernels --- */

typedef struct bl_routine bl_routine;

bl_routine *bl_routine_retain(bl_routine *routine);
void bl_routine_release(bl_routine *routine);
const bl_func *bl_routine_func(const bl_routine *routine);
bool bl_routine_writes(const bl_routine *routine, uint32_t param); /* whether it is a mem that is written */

/* Copies a function, whose faults are then blamed on the place of each call. Its mem parameters may be used
 * only directly in accesses. */
bl_status bl_routine_wrap(bl_routine **out, const bl_func *func);

/* bl_forward or bl_reverse of passes/ad/ad.h, which gives the new signature. It is cached by structure.
 * `read_only` has a bit for each mem whose memory nothing writes while the derivative runs. */
bl_status bl_routine_derive(bl_routine **out, const bl_routine *routine, bool reverse, const bool *active,
                            uint64_t read_only);

/* Calls it in each lane. `args` has a term for each parameter: a mem takes the whole term, and the others
 * broadcast against each other and `size`. Those for written mems are yours, and are replaced as the target
 * of bl_term_scatter is; the others are borrowed. `out` gets a term for each result. */
bl_status bl_routine_call(bl_term **out, bl_routine *routine, bl_term **args, size_t size);

/* --- Tracing control flow. Each thread has a stack of traces; these act on its innermost. ---
 *
 *   a loop:    begin; a placeholder for each state variable; ...; condition; ...; yield the next state; end
 *   a branch:  begin; any placeholders; for each arm { ...; yield its outputs }; end
 *
 * Outer terms are captured just by being used. Gathers and writes run only in the lanes that get there. */

/* `mask` may be NULL. Where it is off the state stays as it was. */
bl_status bl_trace_loop(bl_term *mask);

/* A bool selector takes two arms, the true one first. An i32 takes any number. Where it names no arm, or
 * `mask` is off, the outputs are zero. */
bl_status bl_trace_branch(bl_term *selector, bl_term *mask);

/* A placeholder that starts as `outer`. In a loop each is a state variable; in a branch it is an import. */
bl_status bl_trace_input(bl_term **out, bl_term *outer);

/* A placeholder that equals `outer` throughout, and is a parameter of its own. It may be made at any time.
 * Gathering from a placeholder or writing to it acts on the outer term, as a mem parameter. */
bl_status bl_trace_import(bl_term **out, bl_term *outer);

bl_status bl_trace_condition(bl_term *condition);
bl_status bl_trace_yield(bl_term *const *outputs, uint32_t count);

enum { BL_NO_RESULT = -1 };

/* A finished trace, which owns all that it points to. */
typedef struct bl_traced {
    bl_routine *routine;
    size_t size;    /* of the call */
    bool any_order; /* on the card its lanes may write in no order, unless the caller clears this */
    uint32_t arg_count, output_count;
    bl_term **args;    /* for each parameter. For a written mem, the term that the write made its target. */
    bl_term **before;  /* the same, but for a written mem what it held before the outermost trace */
    bl_term **origins; /* the placeholder that the parameter stands for, or NULL for a plain capture */
    int32_t *results;  /* for each output, its place among the routine's results, or BL_NO_RESULT... */
    bl_term **known;   /* ...when it is this term: a placeholder's outer one unchanged, or written memory */
} bl_traced;

/* Closes the trace, even if it fails. Then call bl_traced_run once, and bl_traced_clear. */
bl_status bl_trace_end(bl_traced *out);
bl_status bl_traced_run(bl_term **outputs, bl_traced *traced);
void bl_traced_clear(bl_traced *traced);

/* Closes the trace, and its writes never happen. */
void bl_trace_abandon(void);
uint32_t bl_trace_depth(void);

/* Whether it is symbolic, or comes from an access in one of this thread's open traces. */
bool bl_term_is_traced(const bl_term *term);

/* Between these two the thread has no trace. */
void *bl_trace_suspend(void);
void bl_trace_resume(void *suspended);

/* --- The process --- */

/* All optional. Never release the interpreter's lock around a call into the graph: `pause` is the time. */
typedef struct bl_graph_hooks {
    bl_place (*place)(void); /* the user's line, for each new term. Its file comes from bl_graph_intern. */
    void *(*pause)(void);    /* before a long wait, compile or launch */
    void (*resume)(void *paused);
    bool (*interrupted)(void); /* between those two, some 50 times a second; true gives BL_CANCELLED */
} bl_graph_hooks;

void bl_graph_set_hooks(const bl_graph_hooks *hooks);
const char *bl_graph_intern(const char *text); /* a copy that lasts; NULL if memory is out */

/* Gives this thread's new terms that place, not the hook's, until it is set to one without a file.
 * Returns the one set before. bl_graph_place is what a new term would get. */
bl_place bl_graph_set_place(bl_place place);
bl_place bl_graph_place(void);

/* The graph's own lock, for the layer above to share. It nests. An evaluation lets go of it while paused. */
void bl_graph_lock(void);
void bl_graph_unlock(void);

typedef enum bl_graph_flag {
    BL_GRAPH_DETERMINISTIC, /* float scatter-adds have the same bits on each run, at any thread count */
    BL_GRAPH_FIND_NANS,     /* making a NaN out of numbers is BL_INVALID, with the place */
    BL_GRAPH_HISTORY,
    BL_GRAPH_ALWAYS_COMPILE,
    BL_GRAPH_FLAG_COUNT
} bl_graph_flag;

void bl_graph_set_flag(bl_graph_flag flag, bool on);
bool bl_graph_flag_is_set(bl_graph_flag flag);

bl_status bl_graph_set_threads(uint32_t threads); /* 0: one for each core */
uint32_t bl_graph_threads(void);
void bl_graph_flush_buffers(void); /* frees the memory kept for reuse */
void bl_graph_flush_kernels(void); /* forgets the code in memory */
void bl_graph_stop(void);          /* frees everything, once no term is left. The graph can start again. */

typedef struct bl_launch_record {
    const char *host; /* the name of a host term, or NULL for a kernel */
    bl_device device;
    uint64_t hash[2];
    size_t size;
    uint32_t operations, inputs, outputs;
    bool interpreted, cache_hit, disk_hit; /* cache_hit: this structure had been launched before */
    double build_ms, compile_ms, run_ms;
} bl_launch_record;

/* Takes the launches recorded since the last call. Free the list with bl_free. */
void bl_graph_take_history(bl_launch_record **out, size_t *count);

typedef struct bl_graph_counts {
    uint64_t launches, compiles; /* so far; code from the disk counts as a compile */
    size_t terms, buffer_bytes, spare_bytes;
} bl_graph_counts;

bl_graph_counts bl_graph_count(void);

typedef struct bl_memory_use {
    bl_place place;
    size_t buffers, bytes, card_bytes;
} bl_memory_use;

/* The live buffers by the place that made them, the largest first. Free the list with bl_free. */
bl_status bl_graph_memory(bl_memory_use **out, size_t *count);
