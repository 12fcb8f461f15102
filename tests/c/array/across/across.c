/* Each operation against the plainest loop. */
#include "array/across/across.h"
#include "base/memory.h"
#include "ir/eval.h"
#include "support/harness.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const bl_element ELEMENTS[] = {
    {BL_BOOL, false}, {BL_I8, false},  {BL_I8, true},  {BL_I16, false}, {BL_I16, true},  {BL_I32, false},
    {BL_I32, true},   {BL_I64, false}, {BL_I64, true}, {BL_F16, false}, {BL_F32, false}, {BL_F64, false},
};
static const bl_element F32 = {BL_F32, false};

#define EACH(type, item, list) for (const type *item = list; item < list + BL_COUNT(list); item++)

static void *allocate(size_t count, bl_type type) {
    void *memory = bl_alloc(count, bl_type_size(type));
    CHECK(memory);
    return memory;
}

static uint64_t get(const void *memory, bl_element e, size_t i) {
    uint64_t bits = 0;
    memcpy(&bits, (const char *)memory + i * bl_type_size(e.type), bl_type_size(e.type));
    return bits;
}

static void put(void *memory, bl_element e, size_t i, uint64_t bits) {
    memcpy((char *)memory + i * bl_type_size(e.type), &bits, bl_type_size(e.type));
}

static long double number(bl_element e, uint64_t bits) {
    if (bl_is_float(e.type)) return bl_double_of_bits(e.type, bits);
    return e.is_signed ? (long double)bl_signed_of_bits(e.type, bits) : (long double)bits;
}

/* Values whose exact result is a double, and to which long runs of elements do not stop mattering. */
static uint64_t random_operand(uint64_t *seed, bl_combiner c, bl_element e) {
    uint64_t bits = test_random(seed), ones = bl_all_ones(e.type);
    bool rare = test_random(seed) % 5000 == 0;
    if (c == BL_COMBINE_AND) return rare ? ones ^ 1ULL << bits % bl_type_bits(e.type) : ones;
    if (c == BL_COMBINE_OR) return rare ? 1ULL << bits % bl_type_bits(e.type) : 0;
    if (!bl_is_float(e.type)) return (bits | (c == BL_COMBINE_MUL)) & ones;
    if (c == BL_COMBINE_MUL) return bl_bits_of_double(e.type, rare ? 2 : bits % 2 ? 1 : -1);
    if (c == BL_COMBINE_ADD) return bl_bits_of_double(e.type, (double)(bits % 65) - 32);
    return bl_bits_of_double(e.type, bits % 50 ? test_uniform(seed, -9, 9) : NAN);
}

/* A running result: `real` for sums and products of floats, else `bits`. */
typedef struct total {
    uint64_t bits;
    double real;
} total;

static total start(bl_combiner c, bl_element e) {
    return (total){bl_combiner_identity(c, e), c == BL_COMBINE_MUL};
}

static total step(total t, bl_combiner c, bl_element e, uint64_t x) {
    if (c == BL_COMBINE_MIN) return number(e, x) < number(e, t.bits) ? (total){x, 0} : t;
    if (c == BL_COMBINE_MAX) return number(e, x) > number(e, t.bits) ? (total){x, 0} : t;
    if (bl_is_float(e.type)) {
        double real = bl_double_of_bits(e.type, x);
        real = c == BL_COMBINE_ADD ? t.real + real : t.real * real;
        return (total){bl_bits_of_double(e.type, real), real};
    }
    uint64_t by_combiner[] = {t.bits + x, t.bits * x, 0, 0, t.bits & x, t.bits | x};
    return (total){by_combiner[c] & bl_all_ones(e.type), 0};
}

static void check_combining(bl_pool *pool, bl_combiner c, bl_element e, bl_blocks b, uint32_t flags) {
    size_t size = b.outer * b.length * b.inner, count = bl_block_count(b),
           results = b.outer * count * b.inner;
    void *in = allocate(size, e.type), *scanned = allocate(size, e.type),
         *reduced = allocate(results, e.type);
    uint64_t seed = size;
    for (size_t i = 0; i < size; i++) put(in, e, i, random_operand(&seed, c, e));
    CHECK_OK(bl_across_reduce(reduced, pool, c, e, in, b));
    CHECK_OK(bl_across_scan(scanned, pool, c, e, in, b, flags));
    for (size_t r = 0; r < results; r++) {
        size_t first = r / b.inner % count * b.block, rows = BL_MIN(b.block, b.length - first);
        total t = start(c, e);
        bool right = true;
        for (size_t k = 0; k < rows; k++) {
            size_t row =
                r / b.inner / count * b.length + first + (flags & BL_SCAN_REVERSE ? rows - 1 - k : k);
            size_t i = row * b.inner + r % b.inner;
            total before = t;
            t = step(t, c, e, get(in, e, i));
            right &= get(scanned, e, i) == (flags & BL_SCAN_EXCLUSIVE ? before : t).bits;
        }
        if (!right || get(reduced, e, r) != t.bits)
            FAIL("%s %zu is wrong: combiner %d, %s, [%zu][%zu][%zu] by %zu, flags %u",
                 right ? "result" : "scan", r, c, bl_type_name(e.type), b.outer, b.length, b.inner, b.block,
                 flags);
    }
    bl_free(in), bl_free(scanned), bl_free(reduced);
}

static bl_pool *new_pool(uint32_t threads) {
    bl_pool *pool = NULL;
    CHECK_OK(bl_pool_new(&pool, threads));
    return pool;
}

TEST(every_type_takes_its_combiners) {
    static const bl_blocks shapes[] = {{2, 90, 1, 37},       {1, 66, 1, 2},     {1, 66, 1, 3}, {1, 68, 1, 4},
                                       {2, 9, 3, 5},         {1, 9, 4, 9},      {1, 5, 1, 1},  {2, 7, 5, 3},
                                       {1, 45000, 1, 44000}, {1, 140, 257, 140}};
    uint32_t flags = 0, accepted = 0;
    EACH(bl_element, e, ELEMENTS) {
        for (bl_combiner c = BL_COMBINE_ADD; c <= BL_COMBINE_OR; c++) {
            if (bl_combiner_check(c, *e) != BL_OK) continue;
            EACH(bl_blocks, b, shapes) check_combining(NULL, c, *e, *b, flags++ % 4);
            accepted++;
        }
    }
    CHECK(accepted == 2 + 8 * 6 + 3 * 4);
}

TEST(every_shape_is_cut_rightly) {
    static const bl_blocks shapes[] = {
        {1, 0, 1, 4},         {0, 5, 2, 5},         {1, 1, 1, 1},         {1, 5, 1, 99},
        {1, 100001, 1, 3},    {3, 32768, 1, 32768}, {2, 32769, 1, 32769}, {2, 140001, 1, 70000},
        {2, 30000, 3, 25000}, {2, 300, 513, 200},   {40000, 3, 1, 2},     {5000, 4, 3, 4},
    };
    bl_pool *pool = new_pool(3);
    EACH(bl_blocks, b, shapes) {
        for (uint32_t flags = 0; flags < 4; flags++)
            check_combining(pool, flags % 2 ? BL_COMBINE_ADD : BL_COMBINE_MUL, (bl_element){BL_I32, true}, *b,
                            flags);
    }
    check_combining(pool, BL_COMBINE_ADD, (bl_element){BL_I8, false}, (bl_blocks){1, 17000, 256, 17000}, 3);
    bl_pool_free(pool);
}

TEST(identities_are_the_extremes) {
    CHECK(bl_combiner_identity(BL_COMBINE_MUL, (bl_element){BL_F16, false}) == 0x3c00);
    CHECK(bl_combiner_identity(BL_COMBINE_MAX, F32) == bl_bits_of_double(BL_F32, -INFINITY));
    CHECK(bl_combiner_identity(BL_COMBINE_MIN, (bl_element){BL_I16, true}) == INT16_MAX);
    CHECK(bl_combiner_identity(BL_COMBINE_AND, (bl_element){BL_BOOL, false}) == 1);
}

TEST(sums_are_accurate_and_the_same_at_any_thread_count) {
    enum { SIZE = 1000003 };
    float *single = allocate(SIZE, BL_F32), single_sum = 0;
    double *values = allocate(SIZE, BL_F64), sums[2];
    long double exact = 0;
    uint64_t seed = 3;
    for (size_t i = 0; i < SIZE; i++) {
        single[i] = 0.1F;
        exact += values[i] = test_uniform(&seed, 0, 1) / 3;
    }
    bl_blocks whole = bl_flat_blocks(SIZE, SIZE);
    CHECK_OK(bl_across_reduce(&single_sum, NULL, BL_COMBINE_ADD, F32, single, whole));
    CHECK(single_sum == (float)((double)0.1F * SIZE));
    for (int i = 0; i < 2; i++) {
        bl_pool *pool = new_pool(1 + 4 * i);
        CHECK_OK(
            bl_across_reduce(&sums[i], pool, BL_COMBINE_ADD, (bl_element){BL_F64, false}, values, whole));
        bl_pool_free(pool);
    }
    CHECK(sums[0] == sums[1] && fabsl(sums[0] - exact) < 1e-15 * exact);
    bl_free(single), bl_free(values);
}

TEST(compress_lists_the_true_entries) {
    static const size_t sizes[] = {0, 1, 65536, 200001};
    static const double densities[] = {0, 1e-5, 0.5, 1};
    bl_pool *pool = new_pool(3);
    uint64_t seed = 4;
    EACH(size_t, size, sizes) EACH(double, density, densities) {
        uint8_t *mask = allocate(*size, BL_BOOL);
        size_t count = 0;
        for (size_t i = 0; i < *size; i++) count += mask[i] = test_uniform(&seed, 0, 1) < *density;
        CHECK(bl_across_count(pool, mask, *size) == count);
        uint32_t *indices = allocate(count, BL_I32);
        CHECK_OK(bl_across_compress(indices, pool, mask, *size));
        for (size_t i = 0; i < count; i++) CHECK(mask[indices[i]] && (i == 0 || indices[i - 1] < indices[i]));
        bl_free(mask), bl_free(indices);
    }
    bl_pool_free(pool);
}

static int compare(long double a, long double b) {
    return isnan(a) || isnan(b) ? !!isnan(a) - !!isnan(b) : (a > b) - (a < b);
}

/* Indices of the block that rise strictly in (key, index) are the one stable order. */
static void check_sorting(bl_pool *pool, bl_element e, size_t size, size_t block, bool descending) {
    static const double specials[] = {0, -0.0, NAN, -NAN, INFINITY, -INFINITY};
    void *in = allocate(size, e.type), *sorted = allocate(size, e.type);
    uint32_t *order = allocate(size, BL_I32);
    uint64_t seed = size;
    for (size_t i = 0; i < size; i++) {
        uint64_t bits = test_random(&seed), kind = test_random(&seed) % 4;
        if (kind == 0) bits = bl_is_float(e.type) ? bl_bits_of_double(e.type, specials[bits % 6]) : bits % 3;
        if (kind == 1) bits &= 0x8000000300000003;
        put(in, e, i, bits & bl_all_ones(e.type));
    }
    CHECK_OK(bl_across_sort(sorted, order, pool, e, in, size, block, descending));
    for (size_t i = 0; i < size; i++) {
        CHECK(order[i] < size && order[i] / block == i / block && get(sorted, e, i) == get(in, e, order[i]));
        if (i % block == 0) continue;
        int relation = compare(number(e, get(sorted, e, i - 1)), number(e, get(sorted, e, i)));
        if (relation == 0 ? order[i - 1] >= order[i] : (relation > 0) != descending)
            FAIL("%s, %zu by %zu: out of order at %zu", bl_type_name(e.type), size, block, i);
    }
    bl_free(in), bl_free(sorted), bl_free(order);
}

TEST(sorting_is_stable_in_both_directions) {
    static const bl_blocks shapes[] = {{1, 0, 1, 1},    {1, 1, 1, 5},       {1, 40000, 1, 7},
                                       {1, 500, 1, 49}, {1, 5000, 1, 2048}, {1, 80000, 1, 70000}};
    bl_pool *pool = new_pool(3);
    EACH(bl_element, e, ELEMENTS) EACH(bl_blocks, b, shapes) {
        check_sorting(pool, *e, b->length, b->block, false);
        check_sorting(NULL, *e, b->length / 4, b->block, true);
    }
    bl_pool_free(pool);
}

TEST(bad_requests_are_refused) {
    float x = 0, y = 0;
    CHECK_FAILS(bl_across_reduce(&y, NULL, BL_COMBINE_OR, F32, &x, bl_flat_blocks(1, 1)), BL_INVALID, "f32");
    CHECK_FAILS(bl_across_scan(&y, NULL, BL_COMBINE_ADD, F32, &x, bl_flat_blocks(1, 0), 0), BL_INVALID,
                "block");
    CHECK_FAILS(bl_across_sort(&y, NULL, NULL, F32, &x, 1, 0, false), BL_INVALID, "block");
}

static bl_status use_scratch_memory(void *user) {
    (void)user;
    enum { SIZE = 40000 };
    static uint8_t in[SIZE], out[SIZE];
    static uint32_t indices[SIZE];
    bl_element bytes = {BL_I8, false};
    BL_TRY(bl_across_scan(out, NULL, BL_COMBINE_ADD, bytes, in, bl_flat_blocks(SIZE, SIZE), 0));
    BL_TRY(bl_across_compress(indices, NULL, in, SIZE));
    return bl_across_sort(NULL, indices, NULL, bytes, in, SIZE, SIZE, false);
}

TEST(any_allocation_may_fail) { test_fail_each_allocation(use_scratch_memory, NULL, 1); }
