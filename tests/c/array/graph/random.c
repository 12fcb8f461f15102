/* Random programs of lazy steps, writes, copies and evaluations, judged by doing each step at once in C. */
#include "support.h"

#include <stdlib.h>
#include <string.h>

enum { VARIABLES = 8, LARGE = 17000 };

typedef struct variable {
    bl_term *term;
    uint32_t size, values[LARGE];
} variable;

static variable variables[VARIABLES], result;
static uint64_t dice;
static uint32_t sizes[3];
static bool has_card;

static uint32_t below(uint32_t limit) { return (uint32_t)(test_random(&dice) % limit); }
static variable *any(void) { return &variables[below(VARIABLES)]; }
static uint32_t lane(const variable *v, uint32_t k) { return v->values[v->size == 1 ? 0 : k]; }

/* One that broadcasts against `other`, which is itself one. */
static variable *like(const variable *other) {
    for (;;) {
        variable *v = any();
        if (v->size == other->size || v->size == 1) return v;
    }
}

static bl_term *index_into(const variable *table, const variable *v) {
    return OP(urem, v->term, I(table->size));
}

static void assign(variable *v, bl_term *term) {
    bl_term_retain(term);
    bl_term_release(v->term);
    v->term = term;
    v->size = (uint32_t)bl_term_size(term);
    memcpy(v->values, result.values, v->size * sizeof(uint32_t));
}

static void move(variable *v) {
    bl_term **moved = own(NULL);
    CHECK_OK(bl_term_move(moved, v->term, below(2) ? BL_DEVICE_CUDA : BL_DEVICE_CPU));
    memcpy(result.values, v->values, v->size * sizeof(uint32_t));
    assign(v, *moved);
}

static void restart(variable *v) {
    uint32_t size = sizes[below(3)], start = below(5), counts = below(2);
    for (uint32_t k = 0; k < size; k++) result.values[k] = start + counts * k;
    assign(v, counts ? OP(iadd, counter(size), I(start)) : filled(BL_I32, size, start));
}

static void mix(const variable *a, const variable *b) {
    uint32_t rounds = below(4) ? 1 : 20;
    bl_term *term = a->term;
    for (uint32_t i = 0; i < rounds; i++) term = OP(iadd, OP(imul, term, I(3)), b->term);
    for (uint32_t k = 0; k < a->size; k++) {
        result.values[k] = a->values[k];
        for (uint32_t i = 0; i < rounds; i++) result.values[k] = result.values[k] * 3 + lane(b, k);
    }
    assign(any(), term);
}

static void write_to(variable *target, const variable *index, const variable *value) {
    bl_write_kind kind =
        (bl_write_kind[]){BL_WRITE_STORE, BL_WRITE_ADD, BL_WRITE_ADD, BL_WRITE_UMAX}[below(4)];
    static uint32_t after[LARGE];
    memcpy(after, target->values, target->size * sizeof(uint32_t));
    for (uint32_t k = 0; k < index->size; k++) {
        uint32_t *place = &after[index->values[k] % target->size], x = lane(value, k);
        result.values[k] = *place;
        *place = kind == BL_WRITE_STORE ? x : kind == BL_WRITE_ADD ? *place + x : BL_MAX(*place, x);
    }
    bool in_order = !has_card || bl_graph_flag_is_set(BL_GRAPH_DETERMINISTIC);
    bl_term **previous = below(4) || !in_order ? NULL : own(NULL),
            *values = *own(bl_term_retain(value->term));
    CHECK_OK(bl_term_scatter(&target->term, previous,
                             &(bl_scatter){kind, &values, 1, .index = index_into(target, index)}));
    memcpy(target->values, after, target->size * sizeof(uint32_t));
    if (previous) assign(any(), *previous);
}

/* Each lane adds its value to the target on each of its few trips, and gives their number. */
static void loop_over(variable *target, const variable *a) {
    bl_term *trips = OP(and, a->term, I(3)), *value = *own(bl_term_retain(a->term));
    static uint32_t after[LARGE];
    memcpy(after, target->values, target->size * sizeof(uint32_t));
    for (uint32_t k = 0; k < a->size; k++)
        for (result.values[k] = 0; result.values[k] < (a->values[k] & 3); result.values[k]++)
            after[result.values[k] % target->size] += a->values[k];
    CHECK_OK(bl_trace_loop(NULL));
    bl_term *i = input(I(0));
    CHECK_OK(bl_trace_condition(OP(ult, i, trips)));
    scatter(&target->term, BL_WRITE_ADD, value, OP(urem, i, I(target->size)), NULL);
    YIELD(OP(iadd, i, I(1)));
    bl_term *count = finish(NULL);
    memcpy(target->values, after, target->size * sizeof(uint32_t));
    assign(any(), count);
}

static void judge(const variable *v, uint64_t seed) {
    if (memcmp(data_of(v->term), v->values, v->size * sizeof(uint32_t)) != 0)
        FAIL("seed %llu gives wrong values", (unsigned long long)seed);
}

static void step(uint64_t seed) {
    variable *a = any(), *b = any();
    uint32_t choice = below(40);
    if (choice < 4) restart(a);
    else if (choice < 16) mix(a, like(a));
    else if (choice < 26) write_to(b, a, like(a));
    else if (choice < 31) {
        for (uint32_t k = 0; k < a->size; k++) result.values[k] = b->values[a->values[k] % b->size];
        assign(any(), gather(b->term, index_into(b, a), NULL));
    } else if (choice < 33) {
        result.values[0] = 0;
        for (uint32_t k = 0; k < a->size; k++) result.values[0] += a->values[k];
        assign(b, sum(a->term));
    } else if (choice < 36) {
        memcpy(result.values, a->values, a->size * sizeof(uint32_t));
        assign(b, a->term);
    } else if (choice == 36) CHECK_OK(bl_term_schedule(a->term));
    else if (choice == 37 && seed % 8 == 0) loop_over(b, a);
    else if (choice == 38) judge(a, seed);
    if (has_card && !below(4)) move(any());
    drop_all_but(NULL);
}

/* BACKLIGHT_TEST_SEEDS asks for more. */
static void run_programs(uint64_t usual_count) {
    const char *wanted = getenv("BACKLIGHT_TEST_SEEDS");
    start_graph();
    for (uint64_t seed = 0, count = wanted ? strtoull(wanted, NULL, 10) : usual_count; seed < count; seed++) {
        dice = seed;
        bl_graph_set_flag(BL_GRAPH_DETERMINISTIC, has_card && seed % 3 == 1);
        sizes[0] = 1, sizes[1] = 5, sizes[2] = seed % 16 == 3 ? LARGE : 37;
        for (int i = 0; i < VARIABLES; i++) restart(&variables[i]);
        for (int i = 0; i < 120; i++) step(seed);
        for (int i = 0; i < VARIABLES; i++) judge(&variables[i], seed);
    }
    for (int i = 0; i < VARIABLES; i++) {
        bl_term_release(variables[i].term);
        variables[i].term = NULL;
    }
    stop_graph();
}

TEST(random_programs_give_what_eager_ones_do) {
    has_card = false;
    run_programs(30);
}

/* The card is the stand-in driver's, unless $BACKLIGHT_CUDA_DRIVER names another. */
TEST(so_do_those_that_move_between_devices) {
    setenv("BACKLIGHT_CUDA_DRIVER", STAND_IN, false);
    has_card = true;
    run_programs(12);
    CHECK(bl_cuda_memory_usage().peak && !bl_cuda_memory_usage().used);
    bl_cuda_trim();
}
