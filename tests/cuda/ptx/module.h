/* A PTX module, read into a form that runs 32 lanes at a time. */
#pragma once

#include "driver/driver.h"

enum { LANES = 32, MAX_OPERANDS = 5, MAX_PARAMS = 64, MAX_PARAM_BYTES = 4096 };

/* Local addresses start here, so that a null one is illegal. */
enum { LOCAL_BASE = 0xf00000 };

typedef struct instruction instruction;
typedef struct warp warp;

/* Runs an instruction on the `active` lanes and goes on to the next, until the warp has to stop. */
typedef void handler(const instruction *i, char *file, uint32_t active, warp *w);

/* Operands are byte offsets in a warp's register file, in the order of the text. There a predicate is a bit
 * for each lane, any other register is an array with an item of 4 or 8 bytes for each, and an immediate is a
 * register that is never written. */
struct instruction {
    handler *run;
    uint32_t guard, invert;
    uint32_t operand[MAX_OPERANDS];
    int32_t offset; /* of an address, or from a branch to its target */
};

/* clang-format off */
#define SPECIALS(X) \
    X(tid, "%tid.x") X(ntid, "%ntid.x") X(ctaid, "%ctaid.x") X(nctaid, "%nctaid.x") X(laneid, "%laneid") \
    X(lanemask_lt, "%lanemask_lt") X(lanemask_gt, "%lanemask_gt")
/* clang-format on */

/* How a register file starts. */
typedef struct fixed_registers {
#define X(name, text) uint32_t name[LANES];
    SPECIALS(X)
#undef X
    _Alignas(128) uint32_t always; /* the guard of an instruction that has none */
} fixed_registers;

typedef struct constant {
    uint64_t bits;
    uint32_t size, at;
} constant;

typedef struct parameter {
    uint32_t offset, size;
} parameter;

typedef struct kernel {
    char *name;
    instruction *code;
    uint32_t *lines; /* of each instruction */
    constant *constants;
    uint32_t start, constant_count;
    uint32_t file_size, local_size, max_threads;
    parameter params[MAX_PARAMS];
    uint32_t param_count, param_size;
    struct kernel *next;
} kernel;

typedef struct module {
    uint32_t version, target; /* 63 for 6.3, and 75 for sm_75 */
    kernel *kernels;
    char error[256];
} module;

/* Takes only PTX that ptxas takes, and of that only the forms that have a handler. Pair with free_module even
 * if it fails. */
bool read_module(module *out, const char *text);
void free_module(module *m);
