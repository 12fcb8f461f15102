/* Elements that meet in memory. */
#include "card.h"

#include "ir/eval.h"

#include <string.h>

enum { ELEMENTS = 1000, PLACES = 64 };

/* From one place for all to hardly any meetings. */
static void scatter(uint32_t places[ELEMENTS], uint32_t spread) {
    uint64_t seed = spread;
    for (size_t i = 0; i < ELEMENTS; i++) places[i] = test_random(&seed) % spread;
}

/* The addends are small whole numbers, whose sum is the same in any order. */
TEST(rows_of_every_type_add_up_where_lanes_meet) {
    static const uint32_t spreads[] = {1, 3, PLACES};
    static uint32_t places[ELEMENTS];
    for (bl_type type = BL_I8; type <= BL_F64; type++)
        for (size_t s = 0; s < 2 * BL_COUNT(spreads); s++) {
            const char *name = bl_type_name(type);
            bl_text text = {0};
            bl_text_printf(
                &text,
                "func @f(%%i: i32) {\n%%at: i32 = load 1:mem[%%i]\n%%third: i32 = urem %%i, 3\n"
                "%%on: bool = ine %%third, 1\n%%odd: i32 = and %%i, 1\n%%handle: i32 = iadd %%odd, 2\n"
                "%%m: mem = buffer %s\n%%small: %s = convert %%third\n%%x: %s = convert %%small\n"
                "accumulate stride=2 %%m[%%at], %%x, 1:%s if %%on\nreturn\n}",
                s % 2 ? "%handle" : "2", type == BL_F64 ? "f32" : "f64", name, name);
            uint64_t sums[2][PLACES + 2] = {0};
            scatter(places, spreads[s / 2]);
            card_trial t = {BUFFERS(SPAN(places), SPAN(sums[0]), SPAN(sums[1])), .range.end = ELEMENTS};
            judge_on_card(text.data, &t);
            CHECK(sums[0][0] && !t.fault.happened);
            bl_text_clear(&text);
        }
}

TEST(float_additions_to_memory_keep_subnormals_and_signed_zeros) {
    static const float values[] = {
        0,         -0.0F,      1e-45F,           -3e-39F,   0x1p-126F,         -0x1.8p-126F,
        0x1p-103F, -0x1p-102F, 0x1.000002p-103F, 0x1p-100F, -0x1.000002p-100F, 0x1.fffffcp-127F,
        1};
    enum { COUNT = BL_COUNT(values), PAIRS = COUNT * COUNT };
    float addends[PAIRS], sums[PAIRS], found[PAIRS] = {0};
    for (size_t i = 0; i < PAIRS; i++) addends[i] = values[i % COUNT], sums[i] = values[i / COUNT];
    judge_on_card("func @f(%i: i32) {\n%x: f32 = load 1:mem[%i]\n%old: f32 = fetch_add 2:mem[%i], %x\n"
                  "store 3:mem[%i], %old\nreturn\n}",
                  &(card_trial){BUFFERS(SPAN(addends), SPAN(sums), SPAN(found)), .range.end = PAIRS});
    float total[1] = {0};
    judge_on_card("func @f(%i: i32) {\naccumulate 1:mem[0], 0x1:f32\nreturn\n}",
                  &(card_trial){BUFFERS(SPAN(total)), .range.end = ELEMENTS});
    CHECK(bl_bits_of_double(BL_F32, total[0]) == ELEMENTS);
}

/* Each element marks the ticket that it drew, so all must be drawn once. */
TEST(counters_give_each_element_its_own_ticket) {
    static const char *const types[] = {"i32", "i64", "i16"};
    static uint32_t places[ELEMENTS];
    static uint8_t marks[3 * 2 * ELEMENTS];
    for (size_t k = 0; k < 2 * BL_COUNT(types); k++) {
        const char *type = types[k / 2];
        bl_text text = {0};
        bl_text_printf(&text, "func @f(%%i: i32, %%step: %s) {\n%%at: i32 = load 1:mem[%%i]\n", type);
        if (k % 2) bl_text_printf(&text, "%%old: %s = fetch_add 2:mem[%%at], %%step\n", type);
        else bl_text_printf(&text, "%%old: %s = fetch_add 2:mem[%%at], 2:%s\n", type, type);
        bl_text_printf(&text, "%%real: f64 = convert %%old\n%%ticket: i32 = convert %%real\n"
                              "%%row: i32 = imul %%ticket, 3\n%%mark: i32 = iadd %%row, %%at\n"
                              "accumulate 3:mem[%%mark], 1:i8\nreturn\n}");
        uint64_t counters[3] = {0};
        scatter(places, 3);
        memset(marks, 0, sizeof marks);
        card_trial t = {BUFFERS(SPAN(places), SPAN(counters), SPAN(marks)), .range.end = ELEMENTS,
                        .args = (uint64_t[]){2}};
        judge_on_card(text.data, &t);
        CHECK(marks[0] == 1 && !t.fault.happened);
        bl_text_clear(&text);
    }
}

TEST(products_by_compare_swap_lose_no_factor) {
    static uint32_t places[ELEMENTS];
    scatter(places, 7);
    for (bl_type type = BL_I8; type <= BL_I64; type++) {
        const char *n = bl_type_name(type);
        bl_text text = {0};
        bl_text_printf(&text,
                       "func @f(%%i: i32) {\n%%at: i32 = load 1:mem[%%i]\n"
                       "%%last: %s = loop (%%guess: %s = 0:%s) {\n%%next: %s = imul %%guess, 3:%s\n"
                       "%%seen: %s = compare_swap 2:mem[%%at], %%guess, %%next\n"
                       "%%again: bool = ine %%seen, %%guess\nyield %%again, %%seen\n}\nreturn\n}",
                       n, n, n, n, n, n);
        uint8_t products[7 * 8];
        memset(products, 1, sizeof products);
        judge_on_card(text.data, &(card_trial){BUFFERS(SPAN(places), SPAN(products)), .range.end = 200});
        CHECK(products[0] != 1);
        bl_text_clear(&text);
    }
}
