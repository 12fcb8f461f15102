/* Running a kernel on the pool. Chunks depend on the kernel alone, and each has its own totals, so a sum has
 * the same bits at any thread count. Scatter-adds go to copies of their target if that is small enough. */
#include "array/graph/kernel.h"
#include "ir/eval.h"
#include "ir/interpret.h"

#include <string.h>

/* Work is elements times weight. */
enum {
    LINE = 64,
    CHUNK_WORK = 1 << 20,
    LARGEST_CHUNK = 1 << 14,
    MOST_CHUNKS = 1 << 17,
    BRIEF_WORK = 1 << 20, /* less than it takes to wake a thread */
    LONG_WORK = 1 << 30,  /* long enough to be worth interrupting */
    COPY_WORK = 128,      /* of zeroing and merging an element, times the slowdown that we accept */
    MOST_COPY_BYTES = 1 << 30,
    ATOMIC_WEIGHT = 256, /* of a float addition, beyond a plain one */
    MERGE_BLOCK = 1 << 16,
    CLEARED_BLOCK = 1 << 20,
    PREFETCH_BLOCK = 256, /* elements */
};

static size_t whole_lines(size_t count) { return (count + LINE - 1) / LINE * LINE; }
static uint64_t work_of(const bl_kernel *k) { return k->size * k->weight; }

bool bl_kernel_is_brief(const bl_kernel *k) { return !k->loops && work_of(k) < BRIEF_WORK; }

static size_t summed_bytes(const bl_kernel *k) {
    size_t bytes = 0;
    for (size_t i = 0; i < k->bindings.count; i++) {
        const bl_binding *b = &k->bindings.items[i];
        if (bl_is_summed(b)) bytes += whole_lines(b->source ? bl_term_bytes(b->source) : b->span.size);
    }
    return bytes;
}

/* Whether so many parts, each with a copy, end sooner than all the threads would with atomic additions. */
static bool parts_beat_atomics(const bl_kernel *k, uint32_t parts, uint32_t threads) {
    return k->weight * BL_MIN(threads, bl_chunk_count(k)) <= (k->weight + ATOMIC_WEIGHT) * parts;
}

void bl_kernel_divide(bl_kernel *k, uint32_t threads) {
    size_t chunk = BL_MIN(CHUNK_WORK / k->weight, LARGEST_CHUNK), bytes = summed_bytes(k);
    k->chunk = (uint32_t)whole_lines(BL_MAX(chunk, k->size / MOST_CHUNKS + 1));
    k->parallel = k->pace == BL_IN_PARALLEL && work_of(k) >= BRIEF_WORK;
    k->copies = 1;
    k->parts = 0;
    k->atomic = k->by_parts = false;
    if (!k->parallel || !bytes) return;
    uint64_t affordable =
        1 + BL_MIN(work_of(k) / COPY_WORK / (bytes / sizeof(float)), MOST_COPY_BYTES / bytes);
    uint32_t parts = (uint32_t)BL_MIN(BL_MIN(affordable, BL_MOST_PARTS), bl_chunk_count(k));
    if (bl_graph_flag_is_set(BL_GRAPH_DETERMINISTIC)) {
        k->by_parts = true;
        k->parts = k->copies = 1U << (31 - __builtin_clz(parts));
    } else if (affordable >= threads) k->copies = threads;
    else if (!parts_beat_atomics(k, parts, threads)) k->atomic = true;
    else if (parts > 1) k->by_parts = true, k->parts = k->copies = parts;
    else k->parallel = false;
}

/* --- One launch --- */

typedef struct worker {
    bl_launch launch;
    bl_span *table;
    uint64_t *args, *totals; /* the totals go by handle */
} worker;

typedef struct run {
    const bl_kernel *kernel;
    bl_runnable code;
    bl_pool *pool;
    uint32_t worker_count, total_count;
    char *workers, *copies;
    size_t worker_bytes, copy_bytes;
    uint64_t *totals;             /* for each chunk */
    uint8_t phase[BL_MOST_PARTS]; /* the parts that are running */
    atomic_bool cancel;
} run;

static size_t worker_bytes(const bl_kernel *k) {
    return whole_lines(sizeof(worker) + k->bindings.count * (sizeof(bl_span) + sizeof(uint64_t)) +
                       k->args.count * sizeof(uint64_t));
}

static uint32_t total_count(const bl_kernel *k) {
    uint32_t count = 0;
    for (size_t i = 0; i < k->bindings.count; i++) count += k->bindings.items[i].role == BL_TOTAL;
    return count;
}

size_t bl_kernel_spare_bytes(const bl_kernel *k, uint32_t threads) {
    return (k->parallel ? threads : 1) * worker_bytes(k) + (k->copies - 1) * summed_bytes(k) +
           bl_chunk_count(k) * total_count(k) * sizeof(uint64_t);
}

static worker *worker_at(const run *r, uint32_t number) {
    return (worker *)(r->workers + number * r->worker_bytes);
}

static void start_worker(run *r, worker *w) {
    const bl_kernel *k = r->kernel;
    w->table = (bl_span *)(w + 1);
    w->totals = (uint64_t *)(w->table + k->bindings.count);
    w->args = w->totals + k->bindings.count;
    w->launch = (bl_launch){w->table, (uint32_t)k->bindings.count, .cancel = &r->cancel};
    memcpy(w->args, k->args.items, k->args.count * sizeof(uint64_t));
    for (size_t i = 0; i < k->bindings.count; i++) {
        w->table[i] = k->bindings.items[i].span;
        if (k->bindings.items[i].role == BL_TOTAL) w->table[i].data = &w->totals[i];
        w->totals[i] = 0;
    }
}

/* Copy 0 is the target itself. */
static void use_copy(const run *r, const worker *w, size_t copy) {
    size_t offset = copy ? (copy - 1) * r->copy_bytes : 0;
    for (size_t i = 0; i < r->kernel->bindings.count; i++) {
        const bl_binding *b = &r->kernel->bindings.items[i];
        if (!bl_is_summed(b)) continue;
        w->table[i].data = copy ? r->copies + offset : b->span.data;
        offset += whole_lines(b->span.size);
    }
}

static void prefetch(const bl_kernel *k, size_t first) {
    for (size_t i = 0; i < k->bindings.count; i++) {
        const bl_binding *b = &k->bindings.items[i];
        size_t unit = bl_type_size(b->type), end = BL_MIN((first + PREFETCH_BLOCK) * unit, b->span.size);
        for (size_t at = first * unit; b->streamed && at < end; at += LINE)
            __builtin_prefetch((const char *)b->span.data + at);
    }
}

static bl_status run_range(const run *r, worker *w, size_t first, size_t end) {
    size_t step = r->kernel->prefetches ? PREFETCH_BLOCK : end - first;
    for (; first < end; first += step) {
        if (r->kernel->prefetches) prefetch(r->kernel, first + step);
        w->args[0] = first;
        w->args[1] = BL_MIN(first + step, end);
        BL_TRY(r->code.program ? bl_program_run(NULL, r->code.program, 0, w->args, &w->launch)
                               : bl_interpret(NULL, r->code.func, w->args, &w->launch));
    }
    return BL_OK;
}

static bl_status run_rows(const run *r, worker *w, size_t first, size_t end) {
    const uint32_t *extents = r->kernel->rows;
    size_t length = extents[0];
    for (size_t start = first / length * length; start < end; start += length) {
        uint32_t row = start / length, plane = row / extents[1];
        w->args[2] = row % extents[1];
        w->args[3] = plane % extents[2];
        w->args[4] = plane / extents[2];
        BL_TRY(run_range(r, w, BL_MAX(first, start) - start, BL_MIN(end - start, length)));
    }
    return BL_OK;
}

static bl_status run_chunk(void *user, size_t chunk, uint32_t number) {
    run *r = user;
    const bl_kernel *k = r->kernel;
    worker *w = worker_at(r, number);
    if (atomic_load_explicit(&r->cancel, memory_order_relaxed)) return bl_fail(BL_CANCELLED, "cancelled");
    bl_status status =
        (k->rows[0] ? run_rows : run_range)(r, w, chunk * k->chunk, BL_MIN((chunk + 1) * k->chunk, k->size));
    uint64_t *totals = r->totals + chunk * r->total_count;
    for (size_t i = 0; r->total_count && i < k->bindings.count; i++) {
        if (k->bindings.items[i].role == BL_TOTAL) *totals++ = w->totals[i];
        w->totals[i] = 0;
    }
    return status;
}

static bl_status run_part(void *user, size_t item, uint32_t number) {
    run *r = user;
    const bl_kernel *k = r->kernel;
    size_t part = r->phase[item];
    if (k->by_parts && part) memset(r->copies + (part - 1) * r->copy_bytes, 0, r->copy_bytes);
    if (k->by_parts) use_copy(r, worker_at(r, number), part);
    for (size_t chunk = bl_part_start(k, part, k->parts); chunk < bl_part_start(k, part + 1, k->parts);
         chunk++)
        BL_TRY(run_chunk(r, chunk, number));
    return BL_OK;
}

static bl_status run_phases(run *r) {
    const bl_kernel *k = r->kernel;
    for (uint32_t phase = 0, done = 0; done < k->parts; phase++) {
        uint32_t count = 0;
        for (uint32_t part = 0; part < k->parts; part++)
            if (k->phases[part] == phase) r->phase[count++] = (uint8_t)part;
        BL_TRY(bl_pool_run(r->pool, count, run_part, r));
        done += count;
    }
    return BL_OK;
}

/* --- Putting the results together --- */

typedef struct merge {
    const run *run;
    const bl_binding *target;
    const char *first; /* of its copies */
} merge;

#define ADD_BLOCK(type) \
    for (size_t i = 0; i < bytes / sizeof(type); i++) ((type *)to)[i] += ((const type *)from)[i]; \
    break

static void add_block(bl_type type, void *restrict to, const void *restrict from, size_t bytes) {
    switch (type) {
    case BL_F32: ADD_BLOCK(float);
    case BL_F64: ADD_BLOCK(double);
    case BL_I64: ADD_BLOCK(uint64_t);
    case BL_I32: ADD_BLOCK(uint32_t);
    case BL_I16: ADD_BLOCK(uint16_t);
    default: ADD_BLOCK(uint8_t);
    }
}

static bl_status merge_block(void *user, size_t block, uint32_t number) {
    (void)number;
    const merge *m = user;
    size_t start = block * MERGE_BLOCK, bytes = BL_MIN(m->target->span.size - start, MERGE_BLOCK);
    for (size_t copy = 0; copy + 1 < m->run->kernel->copies; copy++)
        add_block(m->target->type, (char *)m->target->span.data + start,
                  m->first + copy * m->run->copy_bytes + start, bytes);
    return BL_OK;
}

static void add_totals(const run *r, const bl_binding *b, const uint64_t *totals) {
    double real = 0;
    uint64_t bits = 0;
    for (size_t chunk = 0, count = bl_chunk_count(r->kernel); chunk < count;
         chunk++, totals += r->total_count)
        if (bl_is_float(b->type)) real += bl_double_of_bits(b->type, *totals);
        else bits += *totals;
    if (bl_is_float(b->type)) bits = bl_bits_of_double(b->type, real);
    memcpy(b->span.data, &bits, b->span.size);
}

static bl_status gather_results(const run *r) {
    const uint64_t *totals = r->totals;
    merge m = {.run = r, .first = r->copies};
    for (size_t i = 0; i < r->kernel->bindings.count; i++) {
        m.target = &r->kernel->bindings.items[i];
        if (m.target->role == BL_TOTAL) add_totals(r, m.target, totals++);
        if (r->kernel->copies == 1 || !bl_is_summed(m.target)) continue;
        BL_TRY(bl_pool_run(r->pool, (m.target->span.size + MERGE_BLOCK - 1) / MERGE_BLOCK, merge_block, &m));
        m.first += whole_lines(m.target->span.size);
    }
    return BL_OK;
}

static void clear_bytes(void *bytes, size_t first, size_t end) {
    memset((char *)bytes + first, 0, end - first);
}

static bl_status run_all(void *user) {
    run *r = user;
    const bl_kernel *k = r->kernel;
    if (!k->by_parts && k->copies > 1) {
        bl_pool_split(r->pool, (k->copies - 1) * r->copy_bytes, CLEARED_BLOCK, clear_bytes, r->copies);
        for (uint32_t i = 1; i < r->worker_count; i++) use_copy(r, worker_at(r, i), i);
    }
    if (k->parts) BL_TRY(run_phases(r));
    else BL_TRY(bl_pool_run(r->pool, bl_chunk_count(k), run_chunk, r));
    return gather_results(r);
}

bl_status bl_kernel_execute(bl_fault *fault, const bl_kernel *k, bl_runnable code, void *spare,
                            bl_pool *pool) {
    run r = {k, code, k->parallel ? pool : NULL, .workers = spare, .worker_bytes = worker_bytes(k)};
    r.worker_count = bl_pool_threads(r.pool);
    r.total_count = total_count(k);
    r.copies = r.workers + r.worker_count * r.worker_bytes;
    for (size_t i = 0; i < k->bindings.count; i++)
        if (bl_is_summed(&k->bindings.items[i])) r.copy_bytes += whole_lines(k->bindings.items[i].span.size);
    r.totals = (uint64_t *)(r.copies + (k->copies - 1) * r.copy_bytes);
    for (uint32_t i = 0; i < r.worker_count; i++) start_worker(&r, worker_at(&r, i));
    bool watched = (k->loops || work_of(k) >= LONG_WORK) && bl_can_be_interrupted();
    bl_status status = watched ? bl_run_watched(run_all, &r, &r.cancel) : run_all(&r);
    *fault = (bl_fault){0};
    for (uint32_t i = 0; i < r.worker_count; i++) {
        bl_launch *launch = &worker_at(&r, i)->launch;
        if (launch->fault.happened && (!fault->happened || launch->fault.element < fault->element))
            *fault = launch->fault;
        bl_launch_clear(launch);
    }
    return status;
}
