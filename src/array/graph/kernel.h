/* One launch, from the terms that it computes to the memory that it leaves. All of this needs the turn. */
#pragma once

#include "array/graph/term.h"
#include "backend/backend.h"
#include "base/profile.h"

/* A kernel's own places have this file, and the number of an entry as their line. */
#define BL_ENTRY_FILE "<entry>"

/* Above this many lanes, the speed of a kernel matters more than the cost of launching or compiling it. */
enum { BL_MANY_LANES = 16384 };

enum { BL_MOST_PARTS = 64 };

/* A term in a kernel, whose `slot` is its number. The results of a node follow it, NULL if they are dead. */
typedef struct bl_entry {
    bl_term *term;
    uint32_t handle; /* of its memory, or 0 */
    uint32_t param;  /* from 1, if its one value is passed as an argument */
    bool leaf;       /* it is given, not computed */
    bool baked;      /* a literal that is worth compiling in */
} bl_entry;

typedef enum bl_role { BL_INPUT, BL_OUTPUT, BL_TOTAL, BL_TARGET } bl_role;

/* A buffer. Its handle is its number, and number 0 is empty. */
typedef struct bl_binding {
    bl_role role;
    bl_type type;
    bl_term *source;     /* of an input; of a target, what it starts as */
    bl_term *result;     /* counted: the term that gets the memory, if any */
    bl_storage *storage; /* unless the source's own is read */
    bl_span span;
    uint32_t uses; /* of a target */
    bool distinct;
    bool streamed; /* an input that each lane reads its own element of */
    bool once;     /* a result of an effect, which cannot be computed again */
    /* What the memory must be set to first. */
    bool fills;
    uint64_t bits;
    const void *copies;
} bl_binding;

/* A target whose lanes may meet, and only add. */
static inline bool bl_is_summed(const bl_binding *b) {
    return b->role == BL_TARGET && b->uses == BL_ADDS && !b->distinct;
}

typedef struct bl_kernel {
    /* For one that is not made of terms, whose bindings come with their spans. */
    bl_func *(*build)(bl_module *module, const struct bl_kernel *kernel);
    const void *user;
    bl_place place; /* of its first statement */
    /* The first extents of a grid, or zeros. Elements count along its rows, and args[2..4] say which. */
    uint32_t rows[3];

    /* On the card, where the spans then lie, `rows` is zeros and the function is not vectorised. The key need
     * not name the device. Any pace but BL_IN_PARALLEL takes one thread, and bl_kernel_divide is not needed.
     */
    bl_device device;
    bool cannot_fault; /* so that, unless it loops, a launch on the card need not be waited for */

    uint32_t size;
    BL_VECTOR(bl_entry) entries;
    BL_VECTOR(bl_binding) bindings;
    BL_VECTOR(uint64_t) args;  /* the first element, the end, and the parameters */
    BL_VECTOR(uint32_t) key;   /* all that decides its code, but for the baked values */
    BL_VECTOR(uint64_t) baked; /* those */
    uint64_t mark;
    uint32_t operations;
    uint64_t weight; /* about the instructions for one element */
    bool loops, accesses, find_nans;
    bl_pace pace;
    uint32_t vectors; /* that go through it side by side */

    /* How it is shared among threads. */
    uint32_t chunk;  /* elements */
    uint32_t copies; /* of each summed target, itself included */
    bool parallel, atomic;
    bool prefetches; /* the streamed inputs */
    bool by_parts;   /* each copy belongs to a fixed range of chunks, not to a thread */
    uint32_t parts;  /* unless 0, the chunks make this many ranges, and only those of one phase run at once */
    uint8_t phases[BL_MOST_PARTS];
} bl_kernel;

static inline size_t bl_chunk_count(const bl_kernel *k) {
    return ((size_t)k->size + k->chunk - 1) / k->chunk;
}

/* Whether a term that is not lazy is an argument. A number that the card has computed stays there. */
static inline bool bl_is_passed(const bl_kernel *k, const bl_term *t) {
    return t->kind == BL_LITERAL_TERM || (t->size == 1 && !(k->device & t->device));
}

/* The first chunk of one of that many ranges. */
static inline size_t bl_part_start(const bl_kernel *k, size_t part, size_t parts) {
    return bl_chunk_count(k) * part / parts;
}

/* --- fuse.c --- */

/* Computes and stores terms of one size and device, whose operands that must be in memory are. */
bl_status bl_fuse_and_run(bl_term *const *roots, size_t count, uint32_t size);
void bl_fuse_clear(void);
void bl_fuse_abandon(void);

/* --- build.c --- */

/* The scalar function (element, parameters...). It throws, and needs the terms' slots to be the kernel's. */
bl_func *bl_kernel_build(bl_module *module, const bl_kernel *kernel, bool bake);

/* --- code.c --- */

/* One of the two is set. It lasts until the next is found. */
typedef struct bl_runnable {
    const bl_program *program;
    const bl_func *func;
} bl_runnable;

/* May pause. Fills in the record's account of the code. */
bl_status bl_kernel_code(bl_runnable *out, bl_launch_record *record, const bl_kernel *kernel);
void bl_kernel_code_clear(void);
void bl_kernel_code_abandon(void);

/* --- threads.c, which touches no term --- */

void bl_kernel_divide(bl_kernel *kernel, uint32_t threads);
bool bl_kernel_is_brief(const bl_kernel *kernel);

/* `spare` has room for the copies of the summed targets, as bl_kernel_spare_bytes says. */
size_t bl_kernel_spare_bytes(const bl_kernel *kernel, uint32_t threads);
bl_status bl_kernel_execute(bl_fault *fault, const bl_kernel *kernel, bl_runnable code, void *spare,
                            bl_pool *pool);

/* --- card.c, which touches no term either --- */

/* Zero it first. */
typedef struct bl_card_outcome {
    bool began, ended; /* whether its targets may have changed, and whether they are complete */
    bl_fault fault;
} bl_card_outcome;

bl_status bl_kernel_execute_on_card(bl_card_outcome *out, const bl_kernel *kernel, const bl_program *program,
                                    bl_context *context);

/* --- watch.c --- */

/* Does the work on another thread, and sets `cancel` if this one is interrupted meanwhile. */
bl_status bl_run_watched(bl_status (*work)(void *user), void *user, atomic_bool *cancel);

/* --- run.c --- */

bl_status bl_kernel_run(bl_kernel *kernel);
bl_status bl_host_run(bl_term *term);

/* --- history.c --- */

bool bl_history_is_timed(void); /* so that work on the card has to be waited for */
double bl_history_clock(void);  /* in milliseconds; 0 unless the history is kept */
void bl_history_add(const bl_launch_record *record);

/* For profiles: by the line of its last operation, or of its first statement. */
enum { BL_KERNEL_NAME_SIZE = 128 };
void bl_kernel_name(char out[BL_KERNEL_NAME_SIZE], const bl_kernel *kernel);

/* Stops the timer. `kernel` is NULL for a host term. */
void bl_history_profile(bl_timer timer, const bl_launch_record *record, const bl_kernel *kernel);
void bl_history_count_compile(void);

/* --- plan.c --- */

void bl_plan_clear(void);
void bl_plan_abandon(void);

/* Forgets, without freeing, all that the turn guards: for the child of a fork. */
static inline void bl_kernels_abandon(void) {
    bl_plan_abandon();
    bl_fuse_abandon();
    bl_kernel_code_abandon();
}
