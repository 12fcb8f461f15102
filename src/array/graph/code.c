/* The code of kernels, by their keys. A kernel is interpreted until that has cost about as much as compiling
 * it would. Both run the same vector function without fused multiply-adds, and so give the same bits.
 * The card runs the scalar function, and has no interpreter. */
#include "array/graph/kernel.h"
#include "array/graph/routine.h"
#include "backend/cuda/work.h"
#include "cfront/math_ir.h"
#include "context/context.h"
#include "ir/text.h"
#include "passes/passes.h"

#include <string.h>

enum {
    SETS = 256,
    WAYS = 4,
    MOST_LANES = 32,
    MOST_TO_REPEAT = 160,           /* the weight of a kernel that gets a second loop for whole vectors */
    MOST_KEPT_OPERATIONS = 1 << 17, /* of interpreted kernels, whose IR is far larger than code */
    /* What compiling costs, in lanes of interpreted operations. */
    COMPILE_START = 100000,
    COMPILE_EACH = 1000,
    INTERPRET_START = 32,            /* lanes' worth, for each launch */
    MOST_INTERPRETED_LAUNCHES = 128, /* of a kernel given as text: by then it is part of a main loop */
};

typedef struct kept {
    uint64_t hash[2], baked[2];
    uint64_t used; /* when; 0 if it is vacant */
    uint64_t spent;
    uint32_t operations; /* of `func` */
    bl_module *module;
    const bl_func *func;
    bl_kept_code *code;
} kept;

static struct cache {
    kept sets[SETS][WAYS];
    uint64_t clock, operations;
    bl_module *math;
} cache;

static void free_module(bl_module **module) {
    if (*module) bl_module_clear(*module);
    bl_free(*module);
    *module = NULL;
}

static void drop_func(kept *k) {
    free_module(&k->module);
    cache.operations -= k->operations;
    k->operations = 0;
    k->func = NULL;
}

static void vacate(kept *k) {
    drop_func(k);
    bl_kept_code_release(k->code);
    *k = (kept){0};
}

static void for_each_kept(void (*action)(kept *)) {
    for (size_t i = 0; i < (size_t)SETS * WAYS; i++) action(&cache.sets[i / WAYS][i % WAYS]);
}

void bl_kernel_code_clear(void) {
    for_each_kept(vacate);
    free_module(&cache.math);
}

void bl_kernel_code_abandon(void) { memset(&cache, 0, sizeof cache); }

static kept *look_up(bool *hit, const uint64_t hash[2], const uint64_t baked[2]) {
    kept *set = cache.sets[hash[0] % SETS], *found = NULL, *oldest = set;
    for (kept *k = set; k < set + WAYS; k++) {
        if (k->used && memcmp(k->hash, hash, sizeof k->hash) == 0) found = k;
        if (k->used < oldest->used) oldest = k;
    }
    *hit = found;
    if (!found) {
        vacate(found = oldest);
        memcpy(found->hash, hash, sizeof found->hash);
        memcpy(found->baked, baked, sizeof found->baked);
    }
    found->used = ++cache.clock;
    return found;
}

/* The first values seen are compiled in. All others share one kernel that takes them as arguments. */
static kept *find(bl_launch_record *record, bool *bake, const bl_kernel *kernel) {
    uint64_t baked[2], none[2] = {0};
    bl_hash(record->hash, kernel->key.items, kernel->key.count * sizeof(uint32_t));
    record->hash[1] ^= kernel->device;
    bl_hash(baked, kernel->baked.items, kernel->baked.count * sizeof(uint64_t));
    kept *k = look_up(&record->cache_hit, record->hash, baked);
    *bake = memcmp(k->baked, baked, sizeof baked) == 0;
    if (*bake) return k;
    record->hash[0] = ~record->hash[0];
    return look_up(&record->cache_hit, record->hash, none);
}

/* --- Making code --- */

typedef struct job {
    const bl_kernel *kernel;
    bl_context *context;
    const bl_target *target;
    bool bake, compiled;
    bl_module *module;
    bl_func *func;
} job;

static void build(void *argument) {
    job *j = argument;
    const bl_kernel *k = j->kernel;
    j->func = k->build ? k->build(j->module, k) : bl_kernel_build(j->module, k, j->bake);
}

static void vectorise(job *j) {
    bool twice = j->kernel->weight <= MOST_TO_REPEAT;
    uint32_t width = BL_MIN(j->context->target.width * j->kernel->vectors, MOST_LANES);
    if (j->kernel->pace == BL_ONE_BY_ONE) width = 1;
    j->func = (twice ? bl_vectorise_twice : bl_vectorise)(j->module, "arrays", j->func, width);
}

/* Coalescing decides the order of additions, so it happens here too. */
static void prepare_to_interpret(void *argument) {
    job *j = argument;
    bl_optimise(j->func);
    bl_pass_coalesce(j->func);
    vectorise(j);
    bl_intern_places(j->module, j->func->body);
}

static void prepare_to_compile(void *argument) {
    job *j = argument;
    bl_legalise(j->func, cache.math, false);
    if (j->kernel->device == BL_DEVICE_CPU) vectorise(j);
}

static bl_status load_math(void) {
    if (cache.math) return BL_OK;
    cache.math = BL_ALLOC(bl_module, 1);
    if (!cache.math) return BL_NO_MEMORY;
    bl_status status = bl_module_parse(cache.math, "embedded IR", bl_math_ir, strlen(bl_math_ir));
    if (status != BL_OK) free_module(&cache.math);
    return status;
}

static bl_status compile(bl_program **out, void *user) {
    job *j = user;
    j->compiled = true;
    BL_TRY(load_math());
    BL_TRY(bl_protect(prepare_to_compile, j));
    return bl_program_compile(out, j->target, &j->func, 1, (bl_span){0}, NULL);
}

static void outline(bl_text *out, void *user) {
    const job *j = user;
    const bl_kernel *k = j->kernel;
    char name[BL_KERNEL_NAME_SIZE];
    bl_kernel_name(name, k);
    bl_text_printf(out, "%s\noperations: %u\nbuffers: %zu\n", name, k->operations, k->bindings.count - 1);
    if (!j->bake) bl_text_printf(out, "constants that change, and so are arguments\n");
    if (k->find_nans) bl_text_printf(out, "checks for NaN\n");
    if (k->device == BL_DEVICE_CUDA) bl_text_printf(out, "on the card\n");
    else if (k->size >= BL_MANY_LANES) bl_text_printf(out, "%d lanes or more\n", BL_MANY_LANES);
}

static bl_status make_program(kept *k, job *j) {
    uint64_t key[] = {k->hash[0], k->hash[1], k->baked[0], k->baked[1]};
    bl_history_count_compile();
    bl_pause pause = bl_pause_begin();
    bl_code_order order = {j->target, {key, sizeof key}, outline, compile, j};
    bl_status status = bl_context_code(&k->code, j->context, &order);
    bl_pause_end(pause);
    if (status == BL_OK) drop_func(k);
    return status;
}

static bl_status make_func(kept *k, job *j) {
    BL_TRY(bl_protect(prepare_to_interpret, j));
    if (cache.operations > MOST_KEPT_OPERATIONS) for_each_kept(drop_func);
    k->func = j->func;
    k->module = j->module;
    j->module = NULL;
    cache.operations += k->operations = j->kernel->operations;
    return BL_OK;
}

static bl_status make(kept *k, bl_launch_record *record, job *j, bool compiles) {
    double start = bl_history_clock();
    BL_TRY(bl_turn_context(&j->context));
    j->target = j->kernel->device == BL_DEVICE_CUDA ? &bl_cuda_target : &j->context->target;
    j->module = BL_ALLOC(bl_module, 1);
    if (!j->module) return BL_NO_MEMORY;
    bl_status status = bl_protect(build, j);
    double built = bl_history_clock();
    if (status == BL_OK) status = compiles ? make_program(k, j) : make_func(k, j);
    free_module(&j->module);
    record->build_ms = built - start;
    record->compile_ms = bl_history_clock() - built;
    record->disk_hit = compiles && !j->compiled;
    return status;
}

/* Nobody knows how long a loop runs, so one is always compiled. */
static bool is_worth_compiling(kept *k, const bl_kernel *kernel) {
    uint64_t operations = kernel->operations + kernel->bindings.count;
    k->spent += (kernel->size + INTERPRET_START) * operations;
    uint64_t price = COMPILE_START + COMPILE_EACH * kernel->weight;
    if (kernel->build) k->spent += price / MOST_INTERPRETED_LAUNCHES;
    return kernel->loops || k->spent > price || bl_graph_flag_is_set(BL_GRAPH_ALWAYS_COMPILE);
}

bl_status bl_kernel_code(bl_runnable *out, bl_launch_record *record, const bl_kernel *kernel) {
    job j = {.kernel = kernel};
    kept *k = find(record, &j.bake, kernel);
    if (!k->code) {
        bool compiles = kernel->device == BL_DEVICE_CUDA || is_worth_compiling(k, kernel);
        if (compiles || !k->func) BL_TRY(make(k, record, &j, compiles));
    }
    *out = (bl_runnable){k->code ? k->code->program : NULL, k->func};
    record->interpreted = !k->code;
    return BL_OK;
}
