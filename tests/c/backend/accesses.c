/* Every shape of access, each on data that reaches its fast, masked, overlapping and faulting paths. */
#include "judge.h"

#include <string.h>

enum { STEERING = 1, SOURCE, MEMORY, OTHER_MEMORY, OUTPUT };
enum { MOST_VALUES = 21, ELEMENTS = 700 };

typedef struct shape {
    const char *op, *flag; /* "contiguous", "packed" or "" */
    const char *memory;    /* "private", "read_only" or "" */
    const char *types[2];  /* the values take turns */
    uint32_t width, bytes, count;
    uint64_t stride;
    bool index_varies, mask_varies, mem_varies;
} shape;

static void write_operands(bl_text *t, const shape *s) {
    bl_text_printf(t,
                   "func @access(%%index: i32, %%mask: bool) width %u {\n"
                   "%%steering: mem = buffer read_only 1\n"
                   "%%source: mem = buffer read_only 2\n"
                   "%%output: mem = buffer 5\n"
                   "%%indices: varying i32, %%on: varying i32, %%handles: varying i32 = "
                   "load contiguous stride=64 %%steering[0]\n"
                   "%%masks: varying bool = ine %%on, 0\n"
                   "%%mem: %s mem = buffer %s %s\n"
                   "origin 100\n",
                   s->width, s->mem_varies ? "varying" : "", s->memory, s->mem_varies ? "%handles" : "3");
}

static void write_function(bl_text *t, const shape *s) {
    bool loads = strcmp(s->op, "load") == 0, fetches = strcmp(s->op, "fetch_add") == 0;
    bool varies = *s->flag || s->index_varies || s->mask_varies || s->mem_varies;
    const char *kind = varies ? "varying" : "";
    uint32_t results = loads || fetches ? s->count : 0;
    write_operands(t, s);
    for (uint32_t k = 0; k < s->count && !loads; k++)
        bl_text_printf(t, "%%v%u: %s %s = load %s %%source[%u]\n", k, k == 2 ? "" : kind, s->types[k % 2],
                       varies && k != 2 ? "contiguous" : "", 64 * k);
    for (uint32_t k = 0; k < results; k++)
        bl_text_printf(t, "%%r%u: %s %s %s ", k, kind, s->types[k % 2], k + 1 < results ? "," : "=");
    bl_text_printf(t, "%s %s stride=%lu %%mem[%s]", s->op, s->flag, s->stride,
                   s->index_varies ? "%indices" : "%index");
    for (uint32_t k = 0; k < s->count && !loads; k++) bl_text_printf(t, ", %%v%u", k);
    bl_text_printf(t, " if %s at \"shape.c\":7\n", s->mask_varies ? "%masks" : "%mask");
    for (uint32_t k = 0; k < results; k++)
        bl_text_printf(t, "store contiguous %%output[%u], %%r%u\n", 64 * k, k);
    bl_text_printf(t, "return\n}\n");
    CHECK_OK(t->status);
}

/* Around `centre`: all the same, overlapping, anywhere, or just past either end. */
static uint32_t pick_index(uint64_t *random, uint32_t style, uint32_t centre, uint32_t rows) {
    switch (style) {
    case 0: return centre;
    case 1: return centre + test_random(random) % 3;
    case 2:
    case 3: return test_random(random) % rows;
    case 4: return rows - 1 - test_random(random) % BL_MIN(rows, 4);
    default: return (test_random(random) % 2 ? rows : 0) + 2 - test_random(random) % 20;
    }
}

static void check_shape(const shape *s, uint64_t seed) {
    static uint8_t numbers[8 * 64 * MOST_VALUES];
    /* Without this bit, no float of any size is infinite or NaN. */
    for (size_t i = 0; i < sizeof numbers; i++) numbers[i] = test_random(&seed) & 0xbf;
    bl_text text = {0};
    write_function(&text, s);
    subject subject;
    subject_new(&subject, text.data);
    uint32_t faults = 0, rounds = 72;
    for (uint32_t round = 0; round < rounds; round++) {
        uint32_t steering[3][64], style = round % 6, density = round / 6 % 4;
        uint32_t size = round >= 66 ? round - 66 : round >= 48 ? 8 + test_random(&seed) % 30 : ELEMENTS;
        uint64_t reach = (s->count - 1) * s->stride;
        uint32_t rows = size > reach ? size - reach : 1, centre = test_random(&seed) % rows;
        for (uint32_t lane = 0; lane < 64; lane++) {
            steering[0][lane] = pick_index(&seed, style, centre, rows);
            steering[1][lane] = test_random(&seed) % 8 < (uint64_t[]){8, 4, 7, 1}[density];
            steering[2][lane] = style == 5 && lane == 3 ? 77 : MEMORY + test_random(&seed) % 2;
        }
        trial t = {.args = {steering[0][0], density != 3},
                   .buffers = {[STEERING] = {steering, sizeof steering},
                               [SOURCE] = {numbers, sizeof numbers},
                               [MEMORY] = {numbers + 8, size * s->bytes},
                               [OTHER_MEMORY] = {numbers + 16, (size - size % 3) * s->bytes},
                               [OUTPUT] = {numbers, sizeof numbers}}};
        judge(&subject, &t);
        faults += t.fault.happened;
    }
    CHECK(faults > 0 && faults < rounds);
    subject_clear(&subject);
    bl_text_clear(&text);
}

static shape words(const char *op, const char *flag, const char *memory, uint32_t count, uint64_t stride) {
    return (shape){op,
                   flag,
                   memory,
                   {"f32", "f32"},
                   .bytes = 4,
                   .count = count,
                   .stride = stride,
                   .index_varies = !*flag,
                   .mask_varies = true};
}

static void check_at_native_widths(shape s) {
    for (s.width = 4; s.width <= 32; s.width *= 2) check_shape(&s, s.count);
}

TEST(records_load_whole) {
    static const uint32_t counts[] = {1, 2, 3, 4, 7, 8, 13, 21};
    for (size_t i = 0; i < BL_COUNT(counts); i++)
        check_at_native_widths(words("load", "", "read_only", counts[i], 1));
    check_at_native_widths(words("load", "", "", 5, 3));
}

TEST(rows_are_written_in_lane_order) {
    check_at_native_widths(words("accumulate", "", "private", 1, 1));
    check_at_native_widths(words("accumulate", "", "private", 3, 1));
    check_at_native_widths(words("accumulate", "", "private", 10, 1));
    check_at_native_widths(words("accumulate", "", "private", 20, 1));
    check_at_native_widths(words("accumulate", "", "private", 4, 0));
    check_at_native_widths(words("accumulate", "", "", 5, 1));
    check_at_native_widths(words("store", "", "", 9, 1));
}

TEST(each_lane_may_have_a_buffer_of_its_own) {
    shape shapes[] = {words("load", "", "read_only", 1, 1), words("load", "", "", 3, 1),
                      words("load", "", "", 6, 1), words("store", "", "", 2, 5),
                      words("accumulate", "", "private", 7, 1)};
    for (size_t i = 0; i < BL_COUNT(shapes); i++) {
        shapes[i].mem_varies = true;
        shapes[i].index_varies = i != 1;
        check_at_native_widths(shapes[i]);
    }
}

TEST(columns_move_value_by_value) {
    for (uint32_t count = 2; count <= 6; count += 4) {
        check_at_native_widths(words("load", "contiguous", "", count, 40));
        check_at_native_widths(words("accumulate", "contiguous", "private", count, 3));
        for (int shared = 0; shared < 2; shared++) {
            check_at_native_widths(words("store", "contiguous", shared ? "" : "private", count, 3));
            check_at_native_widths(words("store", "packed", shared ? "" : "private", count, 3));
        }
    }
}

TEST(accesses_of_random_shapes_agree_with_the_interpreter) {
    static const char *const ops[][2] = {
        {"load", ""},        {"load", "contiguous"}, {"store", ""},     {"store", "contiguous"},
        {"store", "packed"}, {"accumulate", ""},     {"fetch_add", ""}, {"accumulate", "contiguous"}};
    static const char *const types[][2] = {{"i8", "i8"},   {"i16", "f16"}, {"f16", "f16"}, {"i32", "i32"},
                                           {"f32", "i32"}, {"f64", "i64"}, {"i64", "i64"}};
    static const uint32_t bytes[] = {1, 2, 2, 4, 4, 8, 8}, strides[] = {1, 1, 0, 2, 70};
    for (uint64_t seed = 0; seed < 96; seed++) {
        uint64_t random = seed, type = test_random(&random) % BL_COUNT(types), bits = test_random(&random);
        shape s = words(ops[seed % 8][0], ops[seed % 8][1], bits & 1 ? "private" : "", 1 + (bits >> 8) % 6,
                        strides[(bits >> 16) % BL_COUNT(strides)]);
        if (strcmp(s.op, "fetch_add") == 0) s.count = s.stride = 1;
        memcpy((void *)s.types, (const void *)types[type], sizeof s.types);
        if (seed % 8 >= 5 && bytes[type] == 2) s.types[0] = s.types[1] = "i16"; /* halves cannot be added */
        s.bytes = bytes[type];
        s.width = 1 << test_random(&random) % 6;
        s.index_varies = !*s.flag && (bits & 6) == 6;
        s.mem_varies = !*s.flag && (bits & 24) == 24;
        s.mask_varies = bits & 32;
        check_shape(&s, seed);
    }
}

TEST(a_huge_stride_faults_and_does_not_wrap) {
    subject s;
    subject_new(&s, "func @f(%i: i32) -> f32 width 4 {\n"
                    "  %m: mem = buffer 1\n"
                    "  %a: f32, %b: f32, %c: f32 = load stride=2147483648 %m[%i]\n"
                    "  store contiguous stride=4294967295 %m[%i], %a, %b\n"
                    "  return %a\n"
                    "}");
    float data[32] = {1, 2, 3};
    trial t = {.args = {1}, .buffers = {[1] = {data, sizeof data}}};
    judge(&s, &t);
    CHECK(t.fault.happened && t.fault.index == 0x80000001 && t.results[0] == 0);
    subject_clear(&s);
}
