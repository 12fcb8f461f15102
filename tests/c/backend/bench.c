/* Times the accesses that the renderer leans on, and compiling and running a made-up shading stage.
 * The one optional argument is part of a case's name. */
#include "backend/backend.h"
#include "ir/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { PATHS = 512, STRIDE = PATHS + 16, COLUMNS = 32, ROWS = 256, ROW = 32 };
enum { STEERING = 1, INPUT, TABLE, OUTPUT };

static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t);
    return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

static void must(bl_status status) {
    if (status == BL_OK) return;
    fprintf(stderr, "%s\n", bl_last_error());
    exit(1);
}

static uint32_t below(uint32_t limit) {
    static uint64_t state = 1;
    state = state * 6364136223846793005 + 1442695040888963407;
    return (state >> 33) % limit;
}

/* The body of a loop over the paths. Its floats are named %v0, %v1 ... */
typedef struct body {
    bl_text text;
    uint32_t count;
} body;

static void load(body *b, uint32_t count, const char *kind, const char *access) {
    for (uint32_t k = 0; k < count; k++)
        bl_text_printf(&b->text, "%s%%v%u: %s f32", k ? ", " : "", b->count++, kind);
    bl_text_printf(&b->text, " = load %s\n", access);
}

static void load_columns(body *b, uint32_t count) {
    load(b, count, "varying", "contiguous stride=528 %in[%i]");
}
static void load_record(body *b, uint32_t count) { load(b, count, "varying", "%table[%row] if %on"); }

/* Writes the latest values. */
static void write(body *b, uint32_t count, const char *access) {
    bl_text_printf(&b->text, "%s", access);
    for (uint32_t k = b->count - count; k < b->count; k++) bl_text_printf(&b->text, ", %%v%u", k);
    bl_text_printf(&b->text, " if %%on\n");
}

/* Uses each of the latest values once, in a tree. */
static void consume(body *b, uint32_t count) {
    for (uint32_t next = b->count - count; next + 1 < b->count; next += 2)
        bl_text_printf(&b->text, "%%v%u: varying f32 = add %%v%u, %%v%u\n", b->count++, next, next + 1);
    bl_text_printf(&b->text, "store contiguous %%out[%%i], %%v%u\n", b->count - 1);
}

static void records(body *b, uint32_t count) {
    load_record(b, count);
    consume(b, count);
}

static void compaction(body *b, uint32_t count) {
    load_columns(b, count);
    write(b, count, "store packed stride=528 %out[%i]");
}

static void splats(body *b, uint32_t count) {
    load_columns(b, count);
    write(b, count, "accumulate %out[%row]");
}

/* An operand is mostly recent, and now and then one of the queue's columns. */
static uint32_t operand(const body *b, uint32_t first) {
    return below(8) ? b->count - 1 - below(BL_MIN(b->count - first, 16)) : below(COLUMNS);
}

static void arithmetic(body *b, uint32_t first, uint32_t steps) {
    for (uint32_t step = 0; step < steps; step++) {
        uint32_t x = b->count - 1 - below(3), y = operand(b, first), z = operand(b, first), r = b->count++;
        uint32_t kind = below(8);
        if (kind < 2)
            bl_text_printf(
                &b->text,
                "%%c%u: varying bool = lt %%v%u, %%v%u\n%%v%u: varying f32 = select %%c%u, %%v%u, %u.5\n", r,
                y, z, r, r, x, below(40));
        else if (kind < 5) bl_text_printf(&b->text, "%%v%u: varying f32 = mul %%v%u, %%v%u\n", r, x, y);
        else bl_text_printf(&b->text, "%%v%u: varying f32 = add %%v%u, %%v%u\n", r, x, y);
    }
}

/* Sections of about 250 instructions, each skipped if no lane wants it, with a record and some constants. */
static void stage(body *b, uint32_t instructions) {
    load_columns(b, COLUMNS);
    uint32_t kept[COLUMNS];
    for (uint32_t k = 0; k < COLUMNS; k++) kept[k] = k;
    for (uint32_t section = 0; section < instructions / 250; section++) {
        uint32_t result = b->count++, first = b->count;
        bl_text_printf(&b->text, "%%v%u: varying f32 = if %%any {\n", result);
        load_record(b, 3 + below(14));
        for (uint32_t part = 0; part < 3; part++) {
            arithmetic(b, first, 30);
            uint32_t x = b->count - 1;
            load(b, 3, "", "%table[%i]");
            for (uint32_t k = 0; k < 3; k++)
                bl_text_printf(&b->text, "%%v%u: varying f32 = add %%v%u, %%v%u\n", b->count++, x, x + 1 + k);
            arithmetic(b, b->count - 3, 30);
            first = b->count - 16;
        }
        bl_text_printf(&b->text, "%%sum: varying f32 = add %%v%u, %%v%u\n", b->count - 1,
                       kept[section % COLUMNS]);
        bl_text_printf(&b->text, "yield %%sum\n} else {\nyield %%v%u\n}\n", kept[section % COLUMNS]);
        kept[section % COLUMNS] = result;
    }
    bl_text_printf(&b->text, "store packed stride=528 %%out[%%i]");
    for (uint32_t k = 0; k < COLUMNS; k++) bl_text_printf(&b->text, ", %%v%u", kept[k]);
    bl_text_printf(&b->text, " if %%on\n");
}

typedef struct bench_case {
    const char *name;
    void (*make)(body *b, uint32_t count);
    uint32_t count;
} bench_case;

static bl_func *make_function(bl_module *module, const bench_case *c, uint32_t width) {
    body b = {0};
    bl_text_printf(&b.text,
                   "func @bench() width %u {\n"
                   "%%steering: mem = buffer read_only 1\n%%in: mem = buffer read_only 2\n"
                   "%%table: mem = buffer read_only 3\n%%out: mem = buffer private 4\n"
                   "%%end: i32 = loop (%%i: i32 = 0) {\n"
                   "%%row: varying i32, %%flag: varying i32 = load contiguous stride=528 %%steering[%%i]\n"
                   "%%on: varying bool = ine %%flag, 0\n%%any: bool = any %%on\n",
                   width);
    c->make(&b, c->count);
    bl_text_printf(
        &b.text,
        "%%next: i32 = iadd %%i, %u\n%%more: bool = ult %%next, %d\nyield %%more, %%next\n}\nreturn\n}",
        width, PATHS);
    must(b.text.status);
    must(bl_module_parse(module, c->name, b.text.data, b.text.size));
    bl_text_clear(&b.text);
    return module->funcs.items[0];
}

/* The least of several tries, since noise only adds. */
static void measure(const bench_case *c, const bl_target *target, bl_launch *launch) {
    bl_module module = {0};
    bl_func *func = make_function(&module, c, target->width);
    bl_program *program = NULL;
    double compiling = 1e9, running = 1e9;
    for (int i = 0; i < 3; i++) {
        bl_program_free(program);
        double start = now();
        must(bl_program_compile(&program, target, &func, 1, (bl_span){0}, NULL));
        compiling = BL_MIN(compiling, now() - start);
    }
    for (int i = 0; i < 30; i++) {
        double start = now();
        for (int k = 0; k < 20; k++) must(bl_program_run(NULL, program, 0, NULL, launch));
        running = BL_MIN(running, (now() - start) / 20);
    }
    must(bl_launch_check(launch));
    printf("%-7s %-16s compile %6.1f ms   run %7.2f ns a path\n", target->isa, c->name, 1e3 * compiling,
           1e9 * running / PATHS);
    bl_program_free(program);
    bl_module_clear(&module);
}

int main(int argc, char **argv) {
    static const bench_case cases[] = {
        {"record of 1", records, 1},   {"record of 2", records, 2},    {"record of 3", records, 3},
        {"record of 4", records, 4},   {"record of 8", records, 8},    {"record of 16", records, 16},
        {"record of 32", records, 32}, {"compact 32", compaction, 32}, {"splat of 3", splats, 3},
        {"splat of 20", splats, 20},   {"stage of 5000", stage, 5000}, {"stage of 15000", stage, 15000}};
    static _Alignas(64) uint32_t steering[2][STRIDE];
    static _Alignas(64) float input[COLUMNS * STRIDE], table[ROWS * ROW], output[COLUMNS * STRIDE];
    for (uint32_t i = 0; i < PATHS; i++) steering[0][i] = below(ROWS) * ROW, steering[1][i] = below(8);
    bl_span buffers[] = {[STEERING] = {steering, sizeof steering},
                         [INPUT] = {input, sizeof input},
                         [TABLE] = {table, sizeof table},
                         [OUTPUT] = {output, sizeof output}};
    bl_launch launch = {.buffers = buffers, .buffer_count = BL_COUNT(buffers)};
    bl_target target;
    must(bl_target_find(&target, NULL));
    for (size_t i = 0; i < BL_COUNT(cases); i++)
        if (argc < 2 || strstr(cases[i].name, argv[1])) measure(&cases[i], &target, &launch);
    return 0;
}
