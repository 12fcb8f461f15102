#include "context/context.h"

#include "base/memory.h"
#include "passes/dump.h"

#include <string.h>

/* So that a run which keeps changing a scene's structure still has bounded memory. */
enum { MAX_KEPT = 32 };

static bl_status start(bl_context *context, const bl_context_options *options) {
    BL_TRY(bl_target_find(&context->target, options->isa));
    BL_TRY(bl_cache_folder(&context->cache_folder, options->cache_dir));
    return bl_pool_new(&context->pool, options->threads);
}

bl_status bl_context_new(bl_context **out, const bl_context_options *options) {
    *out = NULL;
    bl_context *context = BL_ALLOC(bl_context, 1);
    if (!context) return BL_NO_MEMORY;
    atomic_init(&context->references, 1);
    pthread_mutex_init(&context->lock, NULL);
    bl_status status = start(context, options ? options : &(bl_context_options){0});
    if (status == BL_OK) *out = context;
    else bl_context_release(context);
    return status;
}

bl_context *bl_context_retain(bl_context *context) {
    atomic_fetch_add(&context->references, 1);
    return context;
}

void bl_kept_code_release(bl_kept_code *code) {
    if (!code || atomic_fetch_sub(&code->references, 1) > 1) return;
    bl_program_free(code->program);
    bl_text_clear(&code->key);
    bl_free(code);
}

static void evict_from(bl_kept_code **link) {
    while (*link) {
        bl_kept_code *code = *link;
        *link = code->next;
        bl_kept_code_release(code);
    }
}

void bl_context_release(bl_context *context) {
    if (!context || atomic_fetch_sub(&context->references, 1) > 1) return;
    evict_from(&context->kept);
    bl_pool_free(context->pool);
    bl_text_clear(&context->cache_folder);
    pthread_mutex_destroy(&context->lock);
    bl_free(context);
}

/* Unlinks it. */
static bl_kept_code *take_kept(bl_context *context, const bl_target *target, bl_span key) {
    for (bl_kept_code **link = &context->kept; *link; link = &(*link)->next) {
        bl_kept_code *code = *link;
        if (code->key.size != key.size || memcmp(code->key.data, key.data, key.size) != 0) continue;
        if (strcmp(code->isa, target->isa) != 0) continue;
        *link = code->next;
        return code;
    }
    return NULL;
}

static void keep(bl_context *context, bl_kept_code *code) {
    atomic_fetch_add(&code->references, 1);
    code->next = context->kept;
    context->kept = code;
    bl_kept_code **link = &context->kept;
    for (int i = 0; *link && i < MAX_KEPT; i++) link = &(*link)->next;
    evict_from(link);
}

/* Whoever asks for a dump wants to see a compile, so the disk is not read then. */
static bl_status obtain(bl_kept_code *code, bl_context *context, const bl_target *target, bl_span key,
                        bl_compile_fn *compile, void *user) {
    const char *folder = context->cache_folder.size ? context->cache_folder.data : NULL;
    bl_text_append(&code->key, key.data, key.size);
    BL_TRY(code->key.status);
    if (folder && !bl_dump_wanted(NULL)) code->program = bl_cache_load(folder, target, key);
    if (code->program) return BL_OK;
    bl_log(BL_LOG_DEBUG, "compiling new kernels");
    BL_TRY(compile(&code->program, user));
    if (folder) bl_cache_store(folder, target, key, code->program);
    return BL_OK;
}

bl_status bl_context_code(bl_kept_code **out, bl_context *context, bl_span key, bl_compile_fn *compile,
                          void *user) {
    return bl_context_code_for(out, context, &context->target, key, compile, user);
}

bl_status bl_context_code_for(bl_kept_code **out, bl_context *context, const bl_target *target, bl_span key,
                              bl_compile_fn *compile, void *user) {
    pthread_mutex_lock(&context->lock);
    *out = take_kept(context, target, key);
    if (*out) keep(context, *out);
    pthread_mutex_unlock(&context->lock);
    if (*out) return BL_OK;

    bl_kept_code *code = BL_ALLOC(bl_kept_code, 1);
    if (!code) return BL_NO_MEMORY;
    atomic_init(&code->references, 1);
    code->isa = target->isa;
    bl_status status = obtain(code, context, target, key, compile, user);
    if (status != BL_OK) {
        bl_kept_code_release(code);
        return status;
    }
    pthread_mutex_lock(&context->lock);
    keep(context, code);
    pthread_mutex_unlock(&context->lock);
    *out = code;
    return BL_OK;
}
