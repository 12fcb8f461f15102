/* Scatters, judged by loops in C. */
#include "support.h"

#include <math.h>
#include <string.h>

GRAPH_TEST(the_highest_lane_wins) {
    enum { LANES = 300000, SIZE = 50 };
    bl_term *index = random_ints(LANES, SIZE, 1), **target = own(bl_term_retain(filled(BL_I32, SIZE, -1)));
    scatter(target, BL_WRITE_STORE, counter(LANES), index, NULL);
    int32_t expected[SIZE] = {0};
    const int32_t *indices = data_of(index);
    for (int32_t k = 0; k < LANES; k++) expected[indices[k]] = k;
    CHECK(memcmp(data_of(*target), expected, sizeof expected) == 0);
}

GRAPH_TEST(stores_to_one_array_keep_their_order) {
    bl_term **target = own(bl_term_retain(filled(BL_I32, 100, 0)));
    scatter(target, BL_WRITE_STORE, I(1), counter(100), NULL);
    scatter(target, BL_WRITE_STORE, I(2), OP(isub, I(99), counter(100)), OP(ult, counter(100), I(50)));
    for (int k = 0; k < 6; k++) scatter(target, k % 2 ? BL_WRITE_MUL : BL_WRITE_ADD, I(3), I(7), NULL);
    for (int k = 0; k < 100; k++) CHECK(at(*target, k) == (k == 7 ? 144 : k < 50 ? 1 : 2));
}

static int32_t reduce(bl_write_kind kind, int32_t a, int32_t b) {
    switch (kind) {
    case BL_WRITE_ADD: return a + b;
    case BL_WRITE_MUL: return (int32_t)((uint32_t)a * (uint32_t)b);
    case BL_WRITE_MIN: return BL_MIN(a, b);
    case BL_WRITE_MAX: return BL_MAX(a, b);
    case BL_WRITE_UMIN: return (uint32_t)a < (uint32_t)b ? a : b;
    case BL_WRITE_UMAX: return (uint32_t)a < (uint32_t)b ? b : a;
    case BL_WRITE_AND: return a & b;
    default: return a | b;
    }
}

GRAPH_TEST(every_reduction_sees_every_lane) {
    bl_term *index = random_ints(40, 7, 2), *values = OP(isub, random_ints(40, 100, 3), I(50));
    for (bl_write_kind kind = BL_WRITE_ADD; kind <= BL_WRITE_OR; kind++) {
        bl_term **target = own(bl_term_retain(filled(BL_I32, 7, 21)));
        scatter(target, kind, values, index, NULL);
        int32_t expected[7] = {21, 21, 21, 21, 21, 21, 21};
        for (int k = 0; k < 40; k++) {
            int32_t *place = &expected[(int)at(index, k)];
            *place = reduce(kind, *place, (int32_t)at(values, k));
        }
        CHECK(memcmp(data_of(*target), expected, sizeof expected) == 0);
    }
    bl_term **halves = own(bl_term_retain(filled(BL_F16, 2, 1)));
    scatter(halves, BL_WRITE_ADD, number(BL_F16, 0.5), OP(and, counter(40), I(1)), NULL);
    scatter(halves, BL_WRITE_MIN, number(BL_F16, 3), I(0), NULL);
    scatter(halves, BL_WRITE_MAX, number(BL_F16, NAN), I(1), NULL);
    CHECK(at(*halves, 0) == 3 && at(*halves, 1) == 11);
}

GRAPH_TEST(lanes_can_read_what_was_there) {
    bl_term **count = own(bl_term_retain(I(0))), **tickets = own(NULL), **seen = own(NULL), *one = I(1);
    bl_term *odd = as(BL_BOOL, OP(and, counter(50), one)), *lane = OP(iadd, counter(50), one);
    CHECK_OK(bl_term_scatter(count, tickets, &(bl_scatter){BL_WRITE_ADD, &one, 1, I(0), .mask = odd}));
    CHECK(at(*count, 0) == 25 && at(*tickets, 21) == 10 && at(*tickets, 20) == 0);
    bl_term **owner = own(bl_term_retain(filled(BL_I32, 2, 0)));
    bl_scatter claim = {BL_WRITE_SWAP_IF, &lane, 1, OP(and, counter(50), one), .expected = I(0)};
    CHECK_OK(bl_term_scatter(owner, seen, &claim));
    CHECK(at(*seen, 1) == 0 && at(*seen, 49) == 2 && at(*owner, 0) == 1 && at(*owner, 1) == 2);
}

GRAPH_TEST(a_write_is_in_place_unless_the_old_values_are_held) {
    bl_term **x = own(NULL);
    CHECK_OK(bl_term_from_memory(x, BL_F32, 4, (float[]){1, 2, 3, 4}));
    const void *memory = data_of(*x);
    scatter(x, BL_WRITE_ADD, F(1), I(2), NULL);
    CHECK(data_of(*x) == memory);
    bl_term *reader = OP(neg, *x);
    scatter(x, BL_WRITE_STORE, F(5), I(3), NULL);
    CHECK(at(*x, 3) == 5 && at(reader, 3) == -4);
}

GRAPH_TEST(additions_to_one_array_share_a_kernel) {
    bl_term **x = own(bl_term_retain(filled(BL_F32, 12, 0))), *packet[] = {F(1), F(2), F(3)};
    bl_term *index = OP(and, counter(40), I(3));
    scatter(x, BL_WRITE_ADD, F(10), index, NULL);
    CHECK_OK(bl_term_scatter(x, NULL, &(bl_scatter){BL_WRITE_ADD, packet, 3, .index = index}));
    uint64_t before = launches();
    CHECK_OK(bl_terms_eval(NULL, 0));
    CHECK(launches() == before + 1 && bl_term_state_of(*x) == BL_TERM_EVALUATED);
    for (int k = 0; k < 12; k++) CHECK(at(*x, k) == (k < 4 ? 100 : 0) + 10 * (k % 3 + 1));
}

static void add_up(float *out, uint32_t size, bl_term *values, bl_term *index) {
    bl_term **target = own(bl_term_retain(filled(BL_F32, size, 0)));
    scatter(target, BL_WRITE_ADD, values, index, NULL);
    memcpy(out, data_of(*target), 100 * sizeof(float));
    out[100] = (float)at(sum(values), 0);
}

/* The sizes and the weight choose copies for each thread, one thread alone, and atomic additions. */
TEST(float_additions_are_right_and_can_be_deterministic) {
    enum { LANES = 200000 };
    start_graph();
    bl_term *x = random_floats(LANES, 5), *index = random_ints(LANES, 100, 6);
    double expected[101] = {0};
    for (int k = 0; k < LANES; k++) expected[(int)at(index, k)] += at(x, k), expected[100] += at(x, k);
    for (int way = 0; way < 3; way++) {
        float first[101], again[101];
        for (uint32_t threads = 1; threads <= 4; threads++) {
            bl_graph_set_flag(BL_GRAPH_DETERMINISTIC, threads < 4);
            CHECK_OK(bl_graph_set_threads(threads));
            drop_all_but(NULL); /* or earlier results would be reused */
            bl_term *values = random_floats(LANES, 5);
            for (int i = 0; way == 2 && i < 100; i++) values = OP(neg, values);
            add_up(threads == 1 ? first : again, way ? 1000000 : 100, values, random_ints(LANES, 100, 6));
            for (int k = 0; threads > 1 && k <= 100; k++) {
                CHECK(fabs(again[k] / expected[k] - 1) < 1e-5);
                CHECK(threads == 4 || again[k] == first[k]);
            }
        }
    }
    stop_graph();
}

GRAPH_TEST(exported_memory_never_moves_and_lazy_readers_get_copies) {
    bl_term **x = own(bl_term_retain(as(BL_F32, counter(8)))), *earlier = OP(neg, *x);
    bl_storage *storage = NULL;
    void *memory = NULL;
    CHECK_OK(bl_term_export(&storage, &memory, x));
    float *view = memory;
    view[1] = 50;
    bl_term *later = OP(neg, *x);
    view[1] = 60;
    scatter(x, BL_WRITE_STORE, F(70), I(2), NULL);
    CHECK(view[2] == 70 && at(*x, 1) == 60 && at(earlier, 1) == -1 && at(later, 1) == -50);
    drop_all_but(NULL);
    data_of(filled(BL_F32, 8, 9));
    CHECK(view[7] == 7);
    bl_storage_release(storage);
}

static void count_call(void *user) { ++*(int *)user; }

GRAPH_TEST(foreign_memory_is_given_back_once) {
    float memory[3] = {1, 2, 3};
    int calls = 0;
    bl_term **x = own(NULL);
    CHECK_OK(bl_term_adopt(x, BL_F32, 3, memory, count_call, &calls));
    bl_term *total = sum(*x);
    memory[0] = 100;
    CHECK(calls == 0);
    drop_all_but(total);
    CHECK(calls == 1 && at(total, 0) == 6);
}
