#include "array/across/card_kernel.h"

#include "base/memory.h"
#include "context/context.h"
#include "passes/passes.h"

#include <stdio.h>
#include <string.h>

/* --- Code --- */

/* There are only so many forms, and a context would evict them for kernels that are used once. */
typedef struct kept {
    char key[64];
    bl_kept_code *code;
    struct kept *next;
} kept;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static kept *all_kept;

typedef struct making {
    const bl_card_form *form;
    bl_module module;
    bl_func *func;
} making;

static void build(void *argument) {
    making *m = argument;
    const bl_card_kernel *kernel = m->form->kernel;
    bl_type types[1 + BL_CARD_NUMBERS];
    for (size_t i = 0; i < BL_COUNT(types); i++) types[i] = BL_I32;
    m->func = bl_func_new(&m->module, kernel->name, (bl_signature){types, NULL, 1 + kernel->number_count, 0});
    bl_builder b;
    const bl_value *params = bl_begin(&b, m->func);
    kernel->build(&b, m->form, params);
    bl_finish(&b, BL_NO_VALUES);
    bl_optimise(m->func);
}

static bl_status compile(bl_program **out, void *user) {
    making m = {.form = user};
    bl_status status = bl_protect(build, &m);
    if (status == BL_OK) status = bl_program_compile(out, &bl_cuda_target, &m.func, 1, (bl_span){0}, NULL);
    bl_module_clear(&m.module);
    return status;
}

static void outline(bl_text *out, void *user) {
    const bl_card_form *form = user;
    bl_text_printf(out, "%s on the card\nelements of %s\n", form->kernel->name, bl_type_name(form->in));
}

static bl_status find_kept(bl_kept_code **out, bl_context *context, const bl_card_form *form) {
    kept wanted = {.next = all_kept}, *found = all_kept;
    snprintf(wanted.key, sizeof wanted.key, "across %s %d %d %d %d %d", form->kernel->name, form->in,
             form->wide, form->out, form->combiner, form->is_signed);
    while (found && strcmp(found->key, wanted.key) != 0) found = found->next;
    if (!found) {
        bl_span key = {wanted.key, strlen(wanted.key)};
        bl_code_order order = {&bl_cuda_target, key, outline, compile, (void *)form};
        BL_TRY(bl_context_code(&wanted.code, context, &order));
        found = BL_ALLOC(kept, 1);
        if (!found) {
            bl_kept_code_release(wanted.code);
            return BL_NO_MEMORY;
        }
        *found = wanted;
        all_kept = found;
    }
    atomic_fetch_add(&found->code->references, 1);
    *out = found->code;
    return BL_OK;
}

void bl_card_forget(void) {
    pthread_mutex_lock(&lock);
    for (kept *k; (k = all_kept);) {
        all_kept = k->next;
        bl_kept_code_release(k->code);
        bl_free(k);
    }
    pthread_mutex_unlock(&lock);
}

/* --- Launches --- */

static bl_status start(const bl_program *program, const bl_card_launch *launch) {
    bl_span table[1 + BL_CARD_BUFFERS] = {0};
    memcpy(table + 1, launch->buffers, sizeof launch->buffers);
    bl_cuda_work *work = NULL;
    BL_TRY(bl_cuda_work_new(&work, NULL));
    bl_status status = bl_cuda_work_bind(work, table, BL_COUNT(table));
    if (status == BL_OK)
        status = bl_cuda_work_run(work, program, 0, (bl_cuda_range){.end = (uint32_t)launch->size},
                                  launch->numbers);
    bl_cuda_work_free(work);
    return status;
}

bl_status bl_card_run(bl_context *context, const bl_card_launch *launch) {
    bl_kept_code *code = NULL;
    pthread_mutex_lock(&lock);
    bl_status status = find_kept(&code, context, &launch->form);
    pthread_mutex_unlock(&lock);
    if (status == BL_OK) status = start(code->program, launch);
    bl_kept_code_release(code);
    return status;
}

bl_status bl_card_scratch(bl_span *out, bl_type type, size_t count) {
    *out = (bl_span){0};
    if (count > INT32_MAX)
        return bl_fail(BL_NO_MEMORY, "out of memory: a table of %zu elements is too large", count);
    void *data = NULL;
    BL_TRY(bl_cuda_allocate(&data, count * bl_type_size(type)));
    *out = bl_card_span(data, type, count);
    return BL_OK;
}

void bl_card_free(bl_span scratch) {
    if (scratch.data) bl_cuda_free(scratch.data, false);
}

/* --- Building --- */

bl_value bl_card_load(bl_builder *b, bl_type type, uint32_t buffer, bl_value index, bl_value mask) {
    bl_value args[] = {bl_buffer(b, bl_i32(b, buffer + 1), BL_READ_ONLY), index, mask};
    bl_inst load = {
        .op = BL_OP_load, .bits = 1, .args = args, .arg_count = BL_COUNT(args), .result_count = 1};
    return bl_emit(b, &load, &type)[0];
}

void bl_card_store(bl_builder *b, uint32_t buffer, bl_value index, bl_value mask, bl_value value) {
    bl_value args[] = {bl_buffer(b, bl_i32(b, buffer + 1), 0), index, mask, value};
    bl_emit(b, &(bl_inst){.op = BL_OP_store, .bits = 1, .args = args, .arg_count = BL_COUNT(args)}, NULL);
}

bl_card_loop bl_card_open_loop(bl_builder *b, bl_value first, bl_value end, bl_value step, bl_values state) {
    bl_card_loop loop = {.end = end, .step = step};
    BL_APPEND(b->scratch, loop.initial, first);
    for (uint32_t i = 0; i < state.count; i++) BL_APPEND(b->scratch, loop.initial, state.items[i]);
    bl_value *params = bl_open_loop(b, loop.initial)->params;
    loop.index = params[0];
    loop.state = params + 1;
    loop.on = BL_OP(b, ult, loop.index, end);
    return loop;
}

bl_value *bl_card_close_loop(bl_builder *b, const bl_card_loop *loop, bl_values next) {
    bl_value index = BL_OP(b, iadd, loop->index, loop->step);
    bl_values yields = BL_NO_VALUES;
    BL_APPEND(b->scratch, yields, BL_OP(b, ult, index, loop->end));
    BL_APPEND(b->scratch, yields, index);
    for (uint32_t i = 0; i < next.count; i++)
        BL_APPEND(b->scratch, yields, BL_OP(b, select, loop->on, next.items[i], loop->state[i]));
    return bl_loop(b, loop->initial, bl_close(b, yields)) + 1;
}
