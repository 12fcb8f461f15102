/* Targets, programs and runs. */
#include "judge.h"

#include "base/file.h"
#include "ir/eval.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static bl_status try_compile(bl_program **out, bl_module *module, bl_pool *pool) {
    bl_target target;
    CHECK_OK(bl_target_find(&target, NULL));
    return bl_program_compile(out, &target, module->funcs.items, module->funcs.count, (bl_span){"notes", 5},
                              pool);
}

static bl_program *compile(const char *text, bl_pool *pool) {
    bl_module module = {0};
    parse(&module, text);
    bl_program *program = NULL;
    CHECK_OK(try_compile(&program, &module, pool));
    bl_module_clear(&module);
    return program;
}

TEST(targets_are_found_by_name_or_refused) {
    bl_target targets[MOST_TARGETS], found;
    const char *chosen = getenv("BACKLIGHT_ISA");
    char before[32];
    snprintf(before, sizeof before, "%s", chosen ? chosen : "");
    unsetenv("BACKLIGHT_ISA");
    size_t count = all_targets(targets);
    CHECK(setenv("BACKLIGHT_ISA", targets[count - 1].isa, true) == 0);
    CHECK_OK(bl_target_find(&found, NULL));
    CHECK(found.width == 4);
    unsetenv("BACKLIGHT_ISA");
    CHECK_OK(bl_target_find(&found, NULL));
    CHECK(strcmp(found.isa, targets[0].isa) == 0);
    if (*before) setenv("BACKLIGHT_ISA", before, true);
    CHECK_FAILS(bl_target_find(&found, "avx52"), BL_INVALID, "did you mean \"avx");
    CHECK_FAILS(bl_target_find(&found, strcmp(targets[0].isa, "neon") ? "neon" : "sse4"), BL_UNSUPPORTED,
                "lacks");
}

TEST(what_cannot_be_compiled_is_refused_by_name) {
    static const char *const cases[][2] = {
        {"func @f(%x: f32) -> f32 {\n%y: f32 = sin %x\nreturn %y\n}", "operation sin"},
        {"func @g() {\nreturn\n}\nfunc @f() {\ncall @g()\nreturn\n}", "f still calls g"},
        {"func @g(f32)\nfunc @f() {\nreturn\n}", "g has no body"},
        {"func @f() -> i32 {\n%m: mem = local bytes=4\n%h: i32 = handle %m\nreturn %h\n}", "local variable"},
        {"func @f() {\n%m: mem = local bytes=2147483600\nreturn\n}", "2 GiB"},
    };
    for (size_t i = 0; i < BL_COUNT(cases); i++) {
        bl_module module = {0};
        parse(&module, cases[i][0]);
        bl_program *program = NULL;
        CHECK_FAILS(try_compile(&program, &module, NULL), BL_UNSUPPORTED, cases[i][1]);
        CHECK(!program);
        bl_module_clear(&module);
    }
}

TEST(functions_compile_side_by_side_and_keep_their_numbers) {
    bl_text text = {0};
    for (int i = 0; i < 8; i++) {
        bl_text_printf(&text, "func @f%d(%%x0: i32) -> i32 {\n", i);
        for (int k = 0; k < i; k++) bl_text_printf(&text, "%%x%d: i32 = iadd %%x%d, %%x0\n", k + 1, k);
        bl_text_printf(&text, "return %%x%d\n}\n", i);
    }
    bl_pool *pool = NULL;
    CHECK_OK(bl_pool_new(&pool, 3));
    bl_program *program = compile(text.data, pool);
    uint64_t result = 0;
    for (size_t i = 0; i < 8; i++) {
        CHECK_OK(bl_program_run(&result, program, i, (uint64_t[]){10}, &(bl_launch){0}));
        CHECK(result == 10 * (i + 1));
    }
    CHECK_FAILS(bl_program_run(&result, program, 8, NULL, &(bl_launch){0}), BL_INVALID,
                "no function number 8");
    bl_span notes = bl_program_notes(program);
    CHECK(notes.size == 5 && memcmp(notes.data, "notes", 5) == 0);
    bl_program_free(program);
    bl_pool_free(pool);
    bl_text_clear(&text);
}

TEST(a_fault_names_its_source_after_the_module_is_gone) {
    bl_program *program = compile("func @f() width 8 {\n"
                                  "  %m: mem = buffer 0\n"
                                  "  origin 40\n"
                                  "  store contiguous %m[0], 1.0 at \"mesh.c\":41\n"
                                  "  return\n"
                                  "}",
                                  NULL);
    float data[6] = {0};
    bl_launch launch = {.buffers = &(bl_span){data, 5 * sizeof(float)}, .buffer_count = 1};
    CHECK_OK(bl_program_run(NULL, program, 0, NULL, &launch));
    CHECK_FAILS(bl_launch_check(&launch), BL_OUT_OF_RANGE,
                "mesh.c:41: index 5 is out of range for size 5, in element 45");
    CHECK(data[4] == 1 && data[5] == 0);
    bl_program_free(program);
}

TEST(a_loop_that_tests_first_may_run_no_times) {
    subject s;
    subject_new(&s, "func @f(%n: i32) -> i32, i32 width 8 {\n"
                    "  %lane: varying i32 = lane\n"
                    "  %end: i32, %all: varying i32 = loop (%i: i32 = 0, %sum: varying i32 = 0) {\n"
                    "    %more: bool = ult %i, %n\n"
                    "    %next: i32 = iadd %i, 1\n"
                    "    %after: varying i32 = if %more {\n"
                    "      %added: varying i32 = iadd %sum, %lane\n"
                    "      yield %added\n"
                    "    } else {\n"
                    "      %less: varying i32 = isub %sum, 1\n"
                    "      yield %less\n"
                    "    }\n"
                    "    yield %more, %next, %after\n"
                    "  }\n"
                    "  %total: i32 = lanes_sum %all\n"
                    "  return %end, %total\n"
                    "}");
    for (uint32_t n = 0; n < 4; n++) {
        trial t = {.args = {n}};
        judge(&s, &t);
        CHECK(t.results[0] == n + 1 && t.results[1] == (uint32_t)(28 * n - 8));
    }
    subject_clear(&s);
}

/* The buffer is only address space, but for the pages that are touched. */
TEST(only_the_first_two_billion_elements_can_be_reached) {
    size_t size = (size_t)9 << 30;
    uint32_t *words = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    CHECK(words != MAP_FAILED && mprotect(words + 0x7fff0000, 0x80000, PROT_READ | PROT_WRITE) == 0);
    words[0x7fffffff] = words[0x80000000] = 5;
    bl_target target;
    CHECK_OK(bl_target_find(&target, NULL));
    bl_text text = {0};
    bl_text_printf(&text,
                   "func @f(%%first: i32) -> i32 width %u {\n"
                   "  %%lane: varying i32 = lane\n"
                   "  %%index: varying i32 = iadd %%first, %%lane\n"
                   "  %%zero: varying i32 = and %%lane, 0\n"
                   "  %%one: mem = buffer 0\n"
                   "  %%many: varying mem = buffer %%zero\n"
                   "  %%a: varying i32 = load contiguous %%one[%%first]\n"
                   "  %%b: varying i32 = load %%one[%%index]\n"
                   "  %%c: varying i32 = load %%many[%%index]\n"
                   "  %%ab: varying i32 = iadd %%a, %%b\n"
                   "  %%abc: varying i32 = iadd %%ab, %%c\n"
                   "  %%sum: i32 = lanes_sum %%abc\n"
                   "  return %%sum\n"
                   "}",
                   target.width);
    bl_program *program = compile(text.data, NULL);
    bl_launch launch = {.buffers = &(bl_span){words, size}, .buffer_count = 1};
    uint64_t sum = 0;
    CHECK_OK(bl_program_run(&sum, program, 0, (uint64_t[]){0x7ffffffe}, &launch));
    CHECK(sum == 15 && launch.fault.element == 2 && launch.fault.size == 0x80000000);
    bl_program_free(program);
    bl_text_clear(&text);
    munmap(words, size);
}

/* Pushes n records and pops m. Its local is too large for the stack, and must be fresh in each round. */
static const char taping[] = "func @f(%n: i32, %m: i32) -> i32 width 8 {\n"
                             "  %lane: varying i32 = lane\n"
                             "  %pushed: i32 = loop (%i: i32 = 0) {\n"
                             "    %scratch: mem = local bytes=100000\n"
                             "    %old: i32 = fetch_add %scratch[24999], 1\n"
                             "    %x: varying i32 = imul %lane, %i\n"
                             "    %odd: varying bool = convert %x\n"
                             "    push tape=3 %old, %x, %odd, 2:mem\n"
                             "    %next: i32 = iadd %i, 1\n"
                             "    %more: bool = ult %next, %n\n"
                             "    yield %more, %next\n"
                             "  }\n"
                             "  %popped: i32, %total: i32 = loop (%i: i32 = 0, %sum: i32 = 0) {\n"
                             "    %old: i32, %x: varying i32, %odd: varying bool, %h: mem = pop tape=3\n"
                             "    %kept: varying i32 = select %odd, %x, %old\n"
                             "    %part: i32 = lanes_sum %kept\n"
                             "    %added: i32 = iadd %sum, %part\n"
                             "    %next: i32 = iadd %i, 1\n"
                             "    %more: bool = ult %next, %m\n"
                             "    yield %more, %next, %added\n"
                             "  }\n"
                             "  return %total\n"
                             "}";

TEST(tapes_grow_and_give_zeros_when_empty) {
    subject s;
    subject_new(&s, taping);
    trial leftover = {.args = {100, 30}}, too_many = {.args = {100, 130}};
    judge(&s, &leftover);
    judge(&s, &too_many);
    CHECK(too_many.results[0] == (1 + 3 + 5 + 7) * 50 * 50);
    subject_clear(&s);
}

static bl_status compile_and_tape(void *module) {
    bl_program *program = NULL;
    BL_TRY(try_compile(&program, module, NULL));
    bl_launch launch = {0};
    uint64_t total = 0;
    bl_status status = bl_program_run(&total, program, 0, (uint64_t[]){10, 10}, &launch);
    CHECK(status != BL_OK || total == 16 * 25);
    bl_launch_clear(&launch);
    bl_program_free(program);
    return status;
}

TEST(compiling_and_running_survive_any_failed_allocation) {
    bl_module module = {0};
    parse(&module, taping);
    test_fail_each_allocation(compile_and_tape, &module, 1);
    bl_module_clear(&module);
}

typedef struct race {
    bl_program *program;
    atomic_bool cancel;
    _Atomic uint32_t words[2];
} race;

static bl_status run_in(race *r, uint64_t arg) {
    bl_launch launch = {
        .buffers = &(bl_span){(void *)r->words, sizeof r->words}, .buffer_count = 1, .cancel = &r->cancel};
    return bl_program_run(NULL, r->program, 0, &arg, &launch);
}

static void *cancel_once_it_spins(void *argument) {
    race *r = argument;
    while (r->words[0] < 100) sched_yield();
    r->cancel = true;
    return NULL;
}

TEST(another_thread_can_cancel_an_endless_loop) {
    race r = {.program = compile("func @f(%unused: i32) {\n"
                                 "  %m: mem = buffer 0\n"
                                 "  loop () {\n"
                                 "    accumulate %m[0], 1\n"
                                 "    yield true\n"
                                 "  }\n"
                                 "  return\n"
                                 "}",
                                 NULL)};
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, cancel_once_it_spins, &r) == 0);
    CHECK_FAILS(run_in(&r, 0), BL_CANCELLED, "cancelled");
    pthread_join(thread, NULL);
    bl_program_free(r.program);
}

static bl_status add_many(void *user, size_t item, uint32_t worker) {
    (void)item, (void)worker;
    return run_in(user, 20000);
}

TEST(additions_to_shared_memory_are_atomic) {
    race r = {.program = compile("func @f(%n: i32) width 16 {\n"
                                 "  %m: mem = buffer 0\n"
                                 "  %lane: varying i32 = lane\n"
                                 "  %zero: varying i32 = and %lane, 0\n"
                                 "  %end: i32 = loop (%i: i32 = 1) {\n"
                                 "    accumulate %m[0], 1, 1.0\n"
                                 "    accumulate %m[%zero], 1, 1.0\n"
                                 "    %more: bool = ult %i, %n\n"
                                 "    %next: i32 = iadd %i, 1\n"
                                 "    yield %more, %next\n"
                                 "  }\n"
                                 "  return\n"
                                 "}",
                                 NULL)};
    bl_pool *pool = NULL;
    CHECK_OK(bl_pool_new(&pool, 4));
    CHECK_OK(bl_pool_run(pool, 8, add_many, &r));
    CHECK(r.words[0] == 8 * 20000 * 17 && r.words[1] == bl_bits_of_double(BL_F32, 8 * 20000 * 17));
    bl_pool_free(pool);
    bl_program_free(r.program);
}

static void check_file_has(const char *path, const char *words) {
    bl_text text = {0};
    CHECK_OK(bl_file_read(&text, path));
    if (!strstr(text.data, words)) FAIL("%s lacks \"%s\"", path, words);
    bl_text_clear(&text);
}

TEST(code_can_be_dumped_and_named_for_perf) {
    setenv("BACKLIGHT_DUMP", "llvm,asm", true);
    setenv("BACKLIGHT_DUMP_DIR", test_path("dumps"), true);
    setenv("BACKLIGHT_PERF", "1", true);
    bl_program *program = compile("func @root(%x: f32) -> f32 {\n%y: f32 = sqrt %x\nreturn %y\n}", NULL);
    bl_program_tell_perf(program, "root");
    unsetenv("BACKLIGHT_DUMP");
    unsetenv("BACKLIGHT_DUMP_DIR");
    unsetenv("BACKLIGHT_PERF");
    check_file_has(test_path("dumps/root.llvm.txt"), "llvm.sqrt.f32");
    check_file_has(test_path("dumps/root.asm.txt"), "sqrt");
    char map[64];
    snprintf(map, sizeof map, "/tmp/perf-%d.map", (int)getpid());
    check_file_has(map, " root\n");
    unlink(map);
    bl_program_free(program);
}
