/* The intermediate representation: SSA values in nested regions. ops.def says what each operation means.
 *
 * A function starts out scalar. The vectoriser gives it a width, and then each value is either uniform or
 * `varying`, with a copy for each lane. Wherever a varying value is wanted, a uniform one serves for all
 * lanes. Branch conditions, locals, and a function's parameters and results are always uniform.
 *
 * IR is immutable: a pass builds a function's new body while it reads the old one. Everything here that
 * allocates throws on failure, and all memory belongs to the module. */
#pragma once

#include "base/arena.h"
#include "base/text.h"

typedef enum bl_type {
    BL_BOOL,
    BL_I8,
    BL_I16,
    BL_I32,
    BL_I64,
    BL_F16,
    BL_F32,
    BL_F64,
    BL_MEM,
    BL_PTR
} bl_type;

enum {
    BL_TYPE_COUNT = BL_PTR + 1,
    BL_MAX_WIDTH = 64,    /* a width is a power of two */
    BL_MAX_NESTING = 256, /* of regions, which is what lets passes recurse on them */
    BL_TAPE_COUNT = 16,
};

const char *bl_type_name(bl_type type);
uint32_t bl_type_bits(bl_type type); /* mem is a 32-bit handle */
static inline uint32_t bl_type_size(bl_type type) { return (bl_type_bits(type) + 7) / 8; }
static inline bool bl_is_float(bl_type type) { return type >= BL_F16 && type <= BL_F64; }
static inline bool bl_is_int(bl_type type) { return type >= BL_I8 && type <= BL_I64; }

typedef enum bl_op {
#define ROW(name, args, traits) BL_OP_##name,
#include "ops.def"
    BL_OP_COUNT
} bl_op;

enum bl_op_traits {
    BL_ON_FLOATS = 1 << 0,
    BL_ON_INTS = 1 << 1,
    BL_IS_PLAIN = 1 << 2, /* like arithmetic, its one result depends on its operands alone */
    BL_IS_MATH = 1 << 3,
    BL_IS_TEST = 1 << 4,
    BL_IS_ACCESS = 1 << 5,
    BL_IS_CONTROL = 1 << 6,
    BL_HAS_EFFECT = 1 << 7,
    BL_GIVES_UNIFORM = 1 << 8,
    BL_GIVES_VARYING = 1 << 9,
    BL_IS_RAW = 1 << 10,
    BL_IS_PURE = BL_ON_FLOATS | BL_ON_INTS | BL_IS_PLAIN, /* any of these: safe to move, repeat or drop */
};

enum { BL_ANY = -1 };

typedef struct bl_op_info {
    const char *name;
    int arg_count; /* or BL_ANY */
    uint32_t traits;
} bl_op_info;

extern const bl_op_info bl_ops[BL_OP_COUNT];

static inline bool bl_op_is(bl_op op, uint32_t traits) { return bl_ops[op].traits & traits; }

enum bl_inst_flags {
    BL_READ_ONLY = 1 << 0,  /* buffer: nothing writes to it while the function runs */
    BL_PRIVATE = 1 << 1,    /* buffer: no other thread touches it */
    BL_UNSET = 1 << 2,      /* local: the program never relies on its zeros */
    BL_CONTIGUOUS = 1 << 3, /* load, store, accumulate: mem and index are uniform; lane k uses index + k */
    BL_PACKED = 1 << 4,     /* store: likewise, but the k-th lane that is on uses index + k */
    BL_STABLE = 1 << 5,     /* raw: a reverse sweep that loads from it finds what the forward sweep found */
    BL_TYPED = 1 << 6,      /* raw: the source says that it holds the type that is moved, not just bytes */
    BL_SHADOW = 1 << 7,     /* raw: it holds derivatives, and so overlaps no memory without this flag */
};

/* The operands of an access. */
enum { BL_ARG_MEM, BL_ARG_INDEX, BL_ARG_MASK, BL_ARG_VALUES };

typedef struct bl_inst bl_inst;
typedef struct bl_region bl_region;
typedef struct bl_func bl_func;
typedef struct bl_module bl_module;

/* An undefined value may be folded as if it were whatever suits. If it survives, it is zero. */
typedef enum bl_value_kind { BL_RESULT, BL_PARAMETER, BL_CONSTANT, BL_UNDEFINED } bl_value_kind;

/* The values, instructions and regions of a body each have a distinct `id` below its `id_count`, so a
 * table about them is an array. */
typedef struct bl_definition {
    uint32_t id;
    bl_type type;
    bl_value_kind kind;
    bool varying;
    uint32_t index;    /* among the results or the parameters */
    bl_inst *inst;     /* of a result, else NULL */
    bl_region *region; /* where a result or parameter is defined, else NULL */
    /* Of a constant, zero-extended: a mem is a handle, and a ptr numbers a symbol. Of a parameter, its flags.
     */
    uint64_t bits;
} *bl_value;

typedef BL_LIST(bl_value) bl_values;

struct bl_inst {
    uint32_t id;
    bl_op op;
    uint32_t flags;
    uint32_t arg_count, result_count, region_count;
    bl_value *args, *results;
    bl_region **regions;
    uint64_t bits; /* the immediate that ops.def describes, else 0 */
    bl_func *callee;
    bl_place place; /* its file must outlive the module, as bl_module_intern's strings do */
    bl_region *parent;
    bl_inst *previous, *next;
};

struct bl_region {
    uint32_t id, depth;
    uint32_t param_count, yield_count;
    bl_value *params, *yields;
    bl_inst *first, *last;
    bl_inst *owner; /* NULL for a function's body */
    bl_region *parent;
    bool open; /* a builder is inside it */
};

#define BL_EACH_INST(inst, region) for (const bl_inst *inst = (region)->first; inst; inst = inst->next)
#define BL_EACH_INST_BACKWARDS(inst, region) \
    for (const bl_inst *inst = (region)->last; inst; inst = inst->previous)

typedef struct bl_signature {
    const bl_type *params, *results;
    uint32_t param_count, result_count;
} bl_signature;

/* Derivatives that are given rather than found; passes/ad/ad.h has their signatures. */
typedef struct bl_given_rule {
    bl_func **slopes; /* of a function without effects: one for each parameter, NULL for zero */
    bl_func *forward, *back;
} bl_given_rule;

struct bl_func {
    const char *name;
    bl_module *module;
    bl_signature signature;
    bl_region *body; /* NULL: it is only declared */
    uint32_t id_count;
    uint32_t width;
    const bl_given_rule *rule;
    uint64_t read_only;             /* a bit for each mem parameter that is as good as BL_READ_ONLY */
    bool outlined;                  /* differentiation keeps calls to it as calls */
    bl_arena arena, draft, scratch; /* the body; and, while a new one is built, it and the pass's tables */
};

/* Zeroed, it is empty. A function may call into another module that outlives this one. */
struct bl_module {
    bl_arena arena;
    BL_LIST(bl_func *) funcs;
    BL_LIST(const char *) strings;
};

void bl_module_clear(bl_module *module);
bl_func *bl_module_find(const bl_module *module, const char *name);
const char *bl_module_intern(bl_module *module, const char *text, size_t length);

/* Declares a function of width 1, with copies of the name and the signature. */
bl_func *bl_func_new(bl_module *module, const char *name, bl_signature signature);

static inline bool bl_is_constant(bl_value v) { return v->kind == BL_CONSTANT; }
static inline bool bl_is_result_of(bl_value v, bl_op op) { return v->inst && v->inst->op == op; }

/* The type of the first value that an access moves, and how many it moves. */
bl_type bl_access_type(const bl_inst *access);
uint32_t bl_access_count(const bl_inst *access);

/* Whether it changes one place and gives what was there. */
static inline bool bl_op_fetches(bl_op op) { return op == BL_OP_fetch_add || op == BL_OP_compare_swap; }

/* The flags of the `buffer` or `raw` behind this memory. A local is BL_PRIVATE. */
uint32_t bl_mem_flags(bl_value mem);

/* Whether the instruction is pure, or a load of memory that cannot change. */
bool bl_is_repeatable(const bl_inst *inst);

/* Counts the instructions in the region and in those inside it. */
size_t bl_region_size(const bl_region *region);

/* Whether `inner` is `outer` or lies inside it. NULL, the region of a constant, lies inside none. */
bool bl_region_holds(const bl_region *outer, const bl_region *inner);
