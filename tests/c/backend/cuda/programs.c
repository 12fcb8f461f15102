/* Programs: what is refused, keeping them, cancelling them, and threads. */
#include "card.h"

#include "base/file.h"
#include "context/context.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char counting[] = "func @\"count them\"(%i: i32) {\naccumulate 1:mem[0], 1\nreturn\n}";

static bl_status try_compiling(const char *text) {
    bl_module module = {0};
    bl_func *func = parse(&module, text);
    bl_program *program = NULL;
    bl_status status = bl_program_compile(&program, &bl_cuda_target, &func, 1, (bl_span){0}, NULL);
    bl_program_free(program);
    bl_module_clear(&module);
    return status;
}

#define KERNEL(lines) "func @f(%i: i32) {\n" lines "\nreturn\n}"

TEST(what_a_card_cannot_run_is_refused) {
    CHECK_FAILS(try_compiling("func @f(%i: i32) width 8 {\nreturn\n}"), BL_INVALID, "must be scalar");
    CHECK_FAILS(try_compiling("func @f(%i: i32) -> i32 {\nreturn %i\n}"), BL_INVALID, "give nothing");
    CHECK_FAILS(try_compiling(KERNEL("%x: f32 = sin 1.0")), BL_UNSUPPORTED, "must be expanded");
    CHECK_FAILS(try_compiling(KERNEL("call @f(%i)")), BL_UNSUPPORTED, "must be inlined");
    CHECK_FAILS(try_compiling(KERNEL("origin %i")), BL_UNSUPPORTED, "cannot use origin");
    CHECK_FAILS(try_compiling(KERNEL("%m: mem = raw 0:ptr")), BL_UNSUPPORTED, "raw pointers");
    CHECK_FAILS(try_compiling(KERNEL("%l: mem = local bytes=8\n%h: i32 = handle %l")), BL_UNSUPPORTED,
                "address of a local");
    CHECK_OK(try_compiling(KERNEL("%l: mem = local bytes=65536")));
    CHECK_FAILS(try_compiling(KERNEL("%l: mem = local bytes=65536\n%k: mem = local bytes=1")), BL_UNSUPPORTED,
                "more than 64 KiB");
}

TEST(a_program_runs_only_where_it_was_compiled_for) {
    subject s;
    subject_new(&s, counting);
    bl_program *program = compile_func(s.func);
    bl_cuda_work *work = NULL;
    CHECK_OK(bl_cuda_work_new(&work, NULL));
    CHECK_FAILS(bl_program_run(NULL, program, 0, NULL, &(bl_launch){0}), BL_INVALID, "for CUDA");
    CHECK_FAILS(bl_cuda_work_run(work, s.programs[0], 0, (bl_cuda_range){.end = 1}, NULL), BL_INVALID,
                "for the processor");
    CHECK_FAILS(bl_cuda_work_run(work, program, 1, (bl_cuda_range){.end = 1}, NULL), BL_INVALID, "number 1");
    bl_cuda_work_free(work);
    bl_program_free(program);
    subject_clear(&s);
}

static uint32_t count_with(const bl_program *program, uint32_t elements) {
    uint32_t count[1] = {0};
    CHECK_OK(run_on_card(program, &(card_trial){BUFFERS(SPAN(count)), .range.end = elements}));
    return count[0];
}

typedef struct order {
    bl_func *func;
    const bl_target *target;
    int compiles;
} order;

static bl_status compile_order(bl_program **out, void *user) {
    order *o = user;
    o->compiles++;
    return bl_program_compile(out, o->target, (bl_func *[]){o->func, o->func}, 2, (bl_span){"notes", 6},
                              NULL);
}

static void outline_order(bl_text *out, void *user) {
    bl_text_printf(out, "%s\n", ((order *)user)->func->name);
}

static bl_status fill_order(bl_kept_code **out, bl_context *context, order *o) {
    return bl_context_code(out, context,
                           &(bl_code_order){o->target, {"key", 3}, outline_order, compile_order, o});
}

TEST(the_context_and_the_disk_keep_a_program_apart_from_the_processors) {
    bl_module module = {0};
    order for_card = {parse(&module, counting), &bl_cuda_target, 0}, for_host = for_card;
    for (int round = 0; round < 2; round++) {
        bl_context *context = NULL;
        CHECK_OK(bl_context_new(&context, &(bl_context_options){.threads = 1}));
        for_host.target = &context->target;
        bl_kept_code *host = NULL, *card = NULL, *again = NULL;
        CHECK_OK(fill_order(&host, context, &for_host));
        CHECK_OK(fill_order(&card, context, &for_card));
        CHECK_OK(fill_order(&again, context, &for_card));
        CHECK(card == again && !bl_program_ptx(host->program) && count_with(card->program, 70) == 70);
        CHECK(strcmp(bl_program_notes(card->program).data, "notes") == 0);
        bl_kept_code_release(host), bl_kept_code_release(card), bl_kept_code_release(again);
        bl_context_release(context);
    }
    CHECK(for_card.compiles == 1 && for_host.compiles == 1);
    bl_module_clear(&module);
}

static void check_only_file(const char *folder, const char *wanted) {
    struct dirent **names = NULL;
    CHECK(scandir(folder, &names, NULL, alphasort) == 3);
    bl_text path = {0}, found = {0};
    bl_text_printf(&path, "%s/%s", folder, names[2]->d_name);
    CHECK_OK(bl_file_read(&found, path.data));
    CHECK(strcmp(found.data, wanted) == 0);
    for (int i = 0; i < 3; i++) free(names[i]);
    free((void *)names);
    bl_text_clear(&path), bl_text_clear(&found);
}

TEST(the_ptx_can_be_dumped_and_collected) {
    const char *chosen = getenv("BACKLIGHT_KEEP_PTX");
    char *before = strdup(chosen ? chosen : "");
    CHECK(before);
    setenv("BACKLIGHT_KEEP_PTX", test_path("kept"), true);
    setenv("BACKLIGHT_DUMP_DIR", test_path("dumped"), true);
    setenv("BACKLIGHT_DUMP", "ptx", true);
    bl_program *program = compile_text(counting);
    setenv("BACKLIGHT_KEEP_PTX", before, true);
    unsetenv("BACKLIGHT_DUMP_DIR"), unsetenv("BACKLIGHT_DUMP");
    free(before);
    check_only_file(test_path("kept"), bl_program_ptx(program));
    check_only_file(test_path("dumped"), bl_program_ptx(program));
    bl_program_free(program);
}

TEST(programs_and_work_may_be_freed_while_their_launches_are_pending) {
    uint32_t count = 0;
    bl_span spans[] = {{0}, {new_on_card(&count, sizeof count), sizeof count}};
    for (int i = 0; i < 100; i++) {
        bl_program *program = compile_text(counting);
        bl_cuda_work *work = NULL;
        CHECK_OK(bl_cuda_work_new(&work, NULL));
        CHECK_OK(bl_cuda_work_bind(work, spans, 2));
        CHECK_OK(bl_cuda_work_run(work, program, 0, (bl_cuda_range){.end = 5}, NULL));
        bl_program_free(program);
        bl_cuda_work_free(work);
    }
    CHECK_OK(bl_cuda_download(&count, spans[1].data, sizeof count));
    CHECK(count == 500);
    bl_cuda_free(spans[1].data, false);
}

static void *cancel_soon(void *flag) {
    usleep(20000);
    *(atomic_bool *)flag = true;
    return NULL;
}

static void check_cancelling(const char *body) {
    bl_text text = {0};
    bl_text_printf(&text,
                   "func @f(%%i: i32, %%trips: i32) {\n%%n: i32 = loop (%%k: i32 = 0) {\n%s\n"
                   "%%next: i32 = iadd %%k, 2\n%%more: bool = ine %%next, %%trips\nyield %%more, %%next\n}\n"
                   "store 1:mem[%%i], %%n\nreturn\n}",
                   body);
    bl_program *program = compile_text(text.data);
    atomic_bool cancel = false;
    bl_cuda_work *work = NULL;
    bl_fault fault;
    pthread_t thread;
    CHECK_OK(bl_cuda_work_new(&work, &cancel));
    CHECK(pthread_create(&thread, NULL, cancel_soon, &cancel) == 0);
    bl_status status = bl_cuda_work_run(work, program, 0, (bl_cuda_range){.end = 200}, (uint64_t[]){1});
    CHECK(status == (*body ? BL_CANCELLED : BL_OK));
    CHECK_FAILS(bl_cuda_work_finish(&fault, work), BL_CANCELLED, "cancelled");
    pthread_join(thread, NULL);

    cancel = false; /* the fault after its loop shows that the next launch runs to its end */
    CHECK_OK(bl_cuda_work_run(work, program, 0, (bl_cuda_range){.end = 1}, (uint64_t[]){10000}));
    CHECK_OK(bl_cuda_work_finish(&fault, work));
    CHECK(fault.happened);
    bl_cuda_work_free(work);
    bl_program_free(program);
    bl_text_clear(&text);
}

TEST(an_endless_loop_is_cancelled_and_the_work_goes_on) {
    check_cancelling("");
    check_cancelling("push %i\n%popped: i32 = pop");
}

static bl_status count_in_turn(void *program, size_t item, uint32_t worker) {
    (void)worker;
    if (item % 16 == 0) bl_cuda_trim();
    return count_with(program, item + 1) == item + 1 ? BL_OK
                                                     : bl_fail(BL_INTERNAL, "item %zu miscounts", item);
}

TEST(threads_share_the_card_and_a_program) {
    bl_pool *pool = NULL;
    bl_program *program = compile_text(counting);
    CHECK_OK(bl_pool_new(&pool, 4));
    CHECK_OK(bl_pool_run(pool, 300, count_in_turn, program));
    bl_pool_free(pool);
    bl_program_free(program);
}
