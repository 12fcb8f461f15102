/* A radix sort from the lowest digit up. Whatever the type, it moves records: 32 bits of an element's key
 * above its index. A key of 64 bits takes two rounds. A stable sort has one answer, so threads may cut it
 * anywhere. */
#include "array/across/across.h"
#include "base/memory.h"

#include <string.h>

enum {
    SHORT_BLOCK = 48,  /* up to here insertion is faster */
    LONG_BLOCK = 2048, /* from here wide digits pay for their tables */
    WIDE_DIGIT = 11,
    NARROW_DIGIT = 8,
    LEAST_SHARE = 1 << 15, /* the elements that are worth a task */
};

typedef size_t histogram[1 << WIDE_DIGIT];

typedef struct job {
    const void *in;
    void *sorted;
    uint32_t *order;
    size_t size, block;
    uint32_t bytes;
    uint64_t top;      /* the sign bit */
    uint64_t infinity; /* its bits, or 0 for integers */
    uint64_t flip;     /* what makes keys rise in the wanted order */
    uint64_t *records; /* twice a block's, for each worker that takes whole blocks */
    histogram *counts; /* one for each thread */
} job;

/* The sort of one block, cut into as many pieces as threads work on it. */
typedef struct sorter {
    const job *job;
    bl_pool *pool;
    size_t first, size, pieces;
    uint64_t *from, *to;
    histogram *counts;
    uint32_t key_shift, digit_shift, digit_mask;
    void (*step)(const struct sorter *, size_t begin, size_t end, size_t *counts);
} sorter;

static uint64_t read_element(const job *j, size_t i) {
    switch (j->bytes) {
    case 1: return ((const uint8_t *)j->in)[i];
    case 2: return ((const uint16_t *)j->in)[i];
    case 4: return ((const uint32_t *)j->in)[i];
    default: return ((const uint64_t *)j->in)[i];
    }
}

static void write_element(const job *j, size_t i, uint64_t bits) {
    switch (j->bytes) {
    case 1: ((uint8_t *)j->sorted)[i] = (uint8_t)bits; break;
    case 2: ((uint16_t *)j->sorted)[i] = (uint16_t)bits; break;
    case 4: ((uint32_t *)j->sorted)[i] = (uint32_t)bits; break;
    default: ((uint64_t *)j->sorted)[i] = bits; break;
    }
}

/* A float's key is its signed magnitude, counted from the middle of the range. */
static uint64_t key_of(const job *j, uint64_t bits) {
    if (!j->infinity) return bits ^ j->flip;
    uint64_t magnitude = bits & ~j->top, negative = -(uint64_t)(bits >= j->top);
    uint64_t key = j->top + ((magnitude ^ negative) - negative);
    return (magnitude > j->infinity ? j->top + j->infinity + 1 : key) ^ j->flip;
}

/* Undoes the key where the record has all of it, which spares a random access. Zeros and NaNs share keys. */
static uint64_t element_of(const job *j, uint64_t record) {
    uint64_t key = record >> 32 ^ j->flip;
    if (j->bytes == 8) return read_element(j, (uint32_t)record);
    if (!j->infinity) return key;
    uint64_t magnitude = key < j->top ? j->top - key : key - j->top;
    if (magnitude == 0 || magnitude > j->infinity) return read_element(j, (uint32_t)record);
    return magnitude | (~key & j->top);
}

static void load_keys(const sorter *s, size_t begin, size_t end, size_t *counts) {
    (void)counts;
    const job j = *s->job;
    for (size_t i = begin; i < end; i++) {
        size_t index = s->key_shift ? (uint32_t)s->from[i] : s->first + i;
        s->from[i] = key_of(&j, read_element(&j, index)) >> (s->key_shift ? 32 : 0) << 32 | index;
    }
}

static void count_digits(const sorter *s, size_t begin, size_t end, size_t *counts) {
    const sorter own = *s;
    memset(counts, 0, (own.digit_mask + 1) * sizeof *counts);
    for (size_t i = begin; i < end; i++) counts[own.from[i] >> own.digit_shift & own.digit_mask]++;
}

static void move_records(const sorter *s, size_t begin, size_t end, size_t *places) {
    const sorter own = *s;
    for (size_t i = begin; i < end; i++) {
        uint64_t record = own.from[i];
        own.to[places[record >> own.digit_shift & own.digit_mask]++] = record;
    }
}

static void write_results(const sorter *s, size_t begin, size_t end, size_t *counts) {
    (void)counts;
    const job j = *s->job;
    const uint64_t *records = s->from;
    for (size_t i = begin, first = s->first; i < end; i++) {
        if (j.order) j.order[first + i] = (uint32_t)records[i];
        if (j.sorted) write_element(&j, first + i, element_of(&j, records[i]));
    }
}

static bl_status run_piece(void *user, size_t piece, uint32_t worker) {
    (void)worker;
    const sorter *s = user;
    s->step(s, s->size * piece / s->pieces, s->size * (piece + 1) / s->pieces, s->counts[piece]);
    return BL_OK;
}

static void each_piece(sorter *s, void (*step)(const sorter *, size_t, size_t, size_t *)) {
    s->step = step;
    if (s->pieces == 1) step(s, 0, s->size, s->counts[0]);
    else (void)bl_pool_run(s->pool, s->pieces, run_piece, s); /* no piece fails */
}

/* Turns the counts into places, and says whether the records differ in this digit. */
static bool find_places(const sorter *s) {
    size_t place = 0;
    for (uint32_t digit = 0; digit <= s->digit_mask; digit++) {
        size_t start = place;
        for (size_t piece = 0; piece < s->pieces; piece++) {
            size_t count = s->counts[piece][digit];
            s->counts[piece][digit] = place;
            place += count;
        }
        if (place - start == s->size) return false;
    }
    return true;
}

static void sort_by_digits(sorter *s) {
    uint32_t width = s->size >= LONG_BLOCK ? WIDE_DIGIT : NARROW_DIGIT,
             end = 32 + 8 * BL_MIN(s->job->bytes, 4);
    s->digit_mask = (1U << width) - 1;
    for (s->digit_shift = 32; s->digit_shift < end; s->digit_shift += width) {
        each_piece(s, count_digits);
        if (!find_places(s)) continue;
        each_piece(s, move_records);
        uint64_t *moved = s->to;
        s->to = s->from;
        s->from = moved;
    }
}

static void sort_by_insertion(uint64_t *records, size_t size) {
    for (size_t i = 1; i < size; i++) {
        uint64_t record = records[i];
        size_t place = i;
        for (; place > 0 && records[place - 1] >> 32 > record >> 32; place--)
            records[place] = records[place - 1];
        records[place] = record;
    }
}

static void sort_block(const job *j, size_t first, bl_pool *pool, uint32_t worker) {
    sorter s = {.job = j, .pool = pool, .first = first, .size = BL_MIN(j->block, j->size - first)};
    s.pieces = pool ? BL_MIN(bl_pool_threads(pool), s.size / LEAST_SHARE + 1) : 1;
    s.from = j->records + 2 * j->block * worker;
    s.to = s.from + j->block;
    s.counts = j->counts + worker;
    for (; s.key_shift < 8 * j->bytes; s.key_shift += 32) {
        each_piece(&s, load_keys);
        if (s.size <= SHORT_BLOCK) sort_by_insertion(s.from, s.size);
        else sort_by_digits(&s);
    }
    each_piece(&s, write_results);
}

/* How many elements, in whole blocks, make a task. */
static size_t share(const job *j) { return BL_MAX(LEAST_SHARE / j->block, 1) * j->block; }

static bl_status sort_share(void *user, size_t item, uint32_t worker) {
    const job *j = user;
    size_t first = item * share(j), end = BL_MIN(first + share(j), j->size);
    for (; first < end; first += j->block) sort_block(j, first, NULL, worker);
    return BL_OK;
}

bl_status bl_across_sort(void *sorted, uint32_t *order, bl_pool *pool, bl_element element, const void *in,
                         size_t size, size_t block, bool descending) {
    if (block == 0) return bl_fail(BL_INVALID, "the size of a block must be at least 1");
    if (size == 0) return BL_OK;
    job j = {.in = in, .sorted = sorted, .order = order, .size = size, .block = BL_MIN(block, size)};
    j.bytes = bl_type_size(element.type);
    j.top = 1ULL << (8 * j.bytes - 1);
    if (bl_is_float(element.type)) j.infinity = bl_combiner_identity(BL_COMBINE_MIN, element);
    else if (element.is_signed) j.flip = j.top;
    if (descending) j.flip ^= j.top | (j.top - 1);

    if (size <= LEAST_SHARE) pool = NULL;
    uint32_t threads = bl_pool_threads(pool);
    bool threads_take_blocks = j.block <= LEAST_SHARE || size / j.block >= 4 * (size_t)threads;
    j.records = BL_ALLOC(uint64_t, 2 * j.block * (threads_take_blocks ? threads : 1));
    j.counts = BL_ALLOC(histogram, threads);
    bl_status status = j.records && j.counts ? BL_OK : BL_NO_MEMORY;
    if (status == BL_OK && threads_take_blocks)
        status = bl_pool_run(pool, (size - 1) / share(&j) + 1, sort_share, &j);
    else if (status == BL_OK)
        for (size_t first = 0; first < size; first += j.block) sort_block(&j, first, pool, 0);
    bl_free(j.counts);
    bl_free(j.records);
    return status;
}
