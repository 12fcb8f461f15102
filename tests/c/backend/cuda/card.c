#include "card.h"

#include "ir/interpret.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

__attribute__((constructor)) static void choose_driver(void) {
    setenv("BACKLIGHT_CUDA_DRIVER", STAND_IN, false);
}

void *driver_symbol(const char *name) {
    void *driver = dlopen(getenv("BACKLIGHT_CUDA_DRIVER"), RTLD_NOW);
    CHECK(driver);
    return dlsym(driver, name);
}

void stand_in_choose(const char *setting, uint64_t value) {
    void (*set)(const char *, uint64_t) = driver_symbol("stand_in_set");
    if (set) set(setting, value);
    else skip();
}

int64_t stand_in_fail(int64_t after_calls, int result) {
    int64_t (*plan)(int64_t, int) = driver_symbol("stand_in_fail_after");
    if (!plan) skip();
    return plan ? plan(after_calls, result) : -1;
}

bl_program *compile_func(bl_func *func) {
    bl_program *program = NULL;
    CHECK_OK(bl_program_compile(&program, &bl_cuda_target, &func, 1, (bl_span){0}, NULL));
    return program;
}

bl_program *compile_text(const char *text) {
    bl_module module = {0};
    bl_program *program = compile_func(parse(&module, text));
    bl_module_clear(&module);
    return program;
}

void *new_on_card(const void *bytes, size_t size) {
    void *memory = NULL;
    CHECK_OK(bl_cuda_allocate(&memory, size));
    CHECK_OK(bl_cuda_upload(memory, bytes, size));
    return memory;
}

bl_status run_on_card(const bl_program *program, card_trial *t) {
    bl_span *spans = calloc(t->buffer_count, sizeof(bl_span));
    CHECK(spans);
    for (uint32_t i = 0; i < t->buffer_count; i++) {
        void *memory = NULL;
        CHECK_OK(bl_cuda_allocate(&memory, t->skew + t->buffers[i].size));
        spans[i] = (bl_span){(char *)memory + t->skew, t->buffers[i].size};
        CHECK_OK(bl_cuda_upload(spans[i].data, t->buffers[i].data, spans[i].size));
    }
    bl_cuda_work *work = NULL;
    CHECK_OK(bl_cuda_work_new(&work, NULL));
    CHECK_OK(bl_cuda_work_bind(work, spans, t->buffer_count));
    bl_status status = bl_cuda_work_run(work, program, 0, t->range, t->args);
    CHECK_OK(bl_cuda_work_finish(&t->fault, work));
    bl_cuda_work_free(work);
    for (uint32_t i = 0; i < t->buffer_count; i++) {
        CHECK_OK(bl_cuda_download(t->buffers[i].data, spans[i].data, spans[i].size));
        bl_cuda_free((char *)spans[i].data - t->skew, false);
    }
    free(spans);
    return status;
}

static bl_fault interpret(const bl_func *func, const card_trial *t, bl_span *buffers) {
    bl_launch launch = {.buffers = buffers, .buffer_count = t->buffer_count};
    uint64_t *args = calloc(func->signature.param_count, sizeof(uint64_t));
    CHECK(args);
    for (uint32_t i = 1; i < func->signature.param_count; i++) args[i] = t->args[i - 1];
    for (uint32_t element = t->range.first; element < t->range.end; element++) {
        args[0] = launch.origin = element;
        CHECK_OK(bl_interpret(NULL, func, args, &launch));
        bl_launch_clear(&launch);
    }
    free(args);
    return launch.fault;
}

void judge_on_card(const char *text, card_trial *t) {
    bl_module module = {0};
    bl_func *func = parse(&module, text);
    bl_span *wanted = calloc(t->buffer_count, sizeof(bl_span));
    CHECK(wanted);
    for (uint32_t i = 0; i < t->buffer_count; i++) {
        size_t size = t->buffers[i].size;
        if (!size) continue;
        CHECK((wanted[i].data = malloc(size)));
        wanted[i] = (bl_span){memcpy(wanted[i].data, t->buffers[i].data, size), size};
    }
    bl_fault a = interpret(func, t, wanted);
    bl_program *program = compile_func(func);
    CHECK_OK(run_on_card(program, t));
    bl_fault b = t->fault;
    if (!same_fault(a, b))
        FAIL("the fault is index %u of %u in element %u, not %u of %u in %u\n%s", b.index, b.size, b.element,
             a.index, a.size, a.element, text);
    for (uint32_t i = 0; i < t->buffer_count; i++) {
        bl_type type = i + 1 == t->buffer_count && bl_is_float(t->float_output) ? t->float_output : BL_I8;
        size_t at = first_difference(wanted[i], t->buffers[i], type);
        if (at < wanted[i].size) FAIL("buffer %u differs at byte %zu\n%s", i, at, text);
        free(wanted[i].data);
    }
    t->fault.place.file = NULL;
    free(wanted);
    bl_program_free(program);
    bl_module_clear(&module);
}
