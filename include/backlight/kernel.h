/* Kernels given as IR text (docs/ir.md), launched at once on the caller's own memory, on every core and lane
 * or on the card.
 *
 * The text defines `@kernel`, which describes one thread and has no results. Its first four parameters are
 * the thread's i32 coordinates, the fastest first. The others are numbers and `mem`s. Threads must not depend
 * on each other's stores. Every access is checked.
 *
 * It may call the arrays' special functions, "library.<name>.<f32|f64>"; the functions of
 * src/array/launch/builtins, "builtin.<file>.<name>"; and `@bl.resource(i32) -> mem`, which gives that one of
 * the launch's resources. A resource's shadow is reached by `dual`.
 *
 * A call of "reverse.<name>" is of that function's reverse derivative by all its floats. A function named
 * "<name>.back" stands for that derivative in BL_KERNEL_REVERSE, the only mode in which such a text runs: it
 * takes the parameters, the results and the float results' adjoints, and gives the float parameters'. */
#ifndef BACKLIGHT_KERNEL_H
#define BACKLIGHT_KERNEL_H

#include "cuda.h"

typedef struct bl_ir_kernel bl_ir_kernel;

/* With `serial` its threads run one after another, as those that lock or take a minimum in memory must.
 * Fails with BL_INVALID or BL_UNSUPPORTED. */
BL_API bl_status bl_ir_kernel_new(bl_ir_kernel **out, const char *text, size_t size, bool serial);
BL_API void bl_ir_kernel_release(bl_ir_kernel *kernel);

enum { BL_KERNEL_READS = 1, BL_KERNEL_WRITES = 2 };

/* How it uses a `mem` argument. Only adding to memory does not count as reading it. */
BL_API uint32_t bl_ir_kernel_uses(const bl_ir_kernel *kernel, size_t argument);
BL_API bool bl_ir_kernel_has_resources(const bl_ir_kernel *kernel);
/* Whether neighbouring threads store to one place. On the CPU they then run in order, in every mode: for an
 * exact reverse mode, make them the trips of a loop in one thread. */
BL_API bool bl_ir_kernel_threads_meet(const bl_ir_kernel *kernel);

typedef struct bl_kernel_argument {
    uint64_t bits;  /* of a number */
    void *data;     /* of memory, which may overlap another's */
    size_t size;    /* in bytes */
    void *shadow;   /* its derivatives, laid out alike; or NULL */
    bool is_shadow; /* it holds derivatives itself, so writes to it last in any mode */
} bl_kernel_argument;

typedef enum bl_kernel_mode {
    BL_KERNEL_PRIMAL,
    /* In these two the memory must be as it was before the launch, and stays so. The shadows have the
     * tangents of what the launch found, and get those of what it leaves. */
    BL_KERNEL_FORWARD,
    /* The shadows have the adjoints of what the launch leaves, and get those of what it found. */
    BL_KERNEL_REVERSE,
} bl_kernel_mode;

typedef struct bl_kernel_launch {
    bl_kernel_mode mode;
    uint32_t extents[4];                 /* the fastest first; 1 where there is none */
    const bl_kernel_argument *arguments; /* for the parameters after the coordinates */
    size_t argument_count;
    const bl_kernel_argument *resources; /* only their data and size count */
    size_t resource_count;
    bl_device device; /* where all that memory lies */
    /* On the card threads run in no order, and so neither do their fetch_adds. With this, or if the kernel is
     * serial, one of the card's threads takes them in turn. */
    bool in_order;
} bl_kernel_launch;

/* Returns when the work is done. Fails with BL_OUT_OF_RANGE and the line of the access, whose other threads
 * have run; with BL_UNSUPPORTED if it cannot be differentiated; with BL_INVALID if memory that should be
 * on the card is not; or with BL_CANCELLED. */
BL_API bl_status bl_ir_kernel_launch(const bl_ir_kernel *kernel, const bl_kernel_launch *launch);

#endif
