#include "context/context.h"

#include "base/memory.h"
#include "base/profile.h"
#include "passes/dump.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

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

/* It lies in the memory itself. */
typedef struct bl_spare {
    struct bl_spare *next;
    size_t size;
} bl_spare;

static bl_spare *take_spare(bl_context *context) {
    pthread_mutex_lock(&context->lock);
    bl_spare *spare = context->spares;
    if (spare) context->spares = spare->next;
    pthread_mutex_unlock(&context->lock);
    return spare;
}

bl_span bl_context_borrow(bl_context *context, size_t size) {
    bl_spare *spare = take_spare(context);
    if (spare && spare->size >= size) return (bl_span){spare, spare->size};
    bl_free(spare);
    size = BL_MAX(size, sizeof *spare);
    return (bl_span){bl_alloc(size, 1), size};
}

void bl_context_give_back(bl_context *context, bl_span memory) {
    if (!memory.data) return;
    pthread_mutex_lock(&context->lock);
    *(bl_spare *)memory.data = (bl_spare){context->spares, memory.size};
    context->spares = memory.data;
    pthread_mutex_unlock(&context->lock);
}

void bl_kept_code_release(bl_kept_code *code) {
    if (!code || atomic_fetch_sub(&code->references, 1) > 1) return;
    bl_program_free(code->program);
    bl_text_clear(&code->key);
    bl_text_clear(&code->name);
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
    while (context->spares) bl_free(take_spare(context));
    bl_outlines_clear(&context->outlines);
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

static bl_status explain(bl_text *name, bl_text *reason, bl_context *context, const bl_code_order *order) {
    bl_text outline = {0};
    order->outline(&outline, order->user);
    bl_status status = outline.status;
    if (status == BL_OK) {
        bl_text_append(name, outline.data, strcspn(outline.data, "\n"));
        uint64_t hash = XXH3_64bits(order->key.data, order->key.size);
        pthread_mutex_lock(&context->lock);
        bl_outlines_add(reason, &context->outlines, &outline, hash);
        pthread_mutex_unlock(&context->lock);
        status = name->status != BL_OK ? name->status : reason->status;
    }
    bl_text_clear(&outline);
    return status;
}

/* Whoever asks for a dump wants to see a compile, so the disk is not read then. */
static bl_status load_or_compile(bl_program **out, const bl_context *context, const bl_code_order *order,
                                 const char *name, const char *reason) {
    const char *folder = context->cache_folder.size ? context->cache_folder.data : NULL;
    bl_timer timer = bl_timer_start();
    if (folder && !bl_dump_wanted(NULL)) *out = bl_cache_load(folder, order->target, order->key);
    if (*out) {
        bl_profile_note(timer, "compiler", "read the disk cache", 0);
        return BL_OK;
    }
    bl_log(BL_LOG_DEBUG, "compiling %s: %s", name, reason);
    BL_TRY(order->compile(out, order->user));
    if (folder) bl_cache_store(folder, order->target, order->key, *out);
    bl_profile_add_compile(name, reason, bl_timer_stop(timer));
    return BL_OK;
}

static bl_status obtain(bl_kept_code *code, bl_context *context, const bl_code_order *order) {
    bl_text reason = {0};
    bl_text_append(&code->key, order->key.data, order->key.size);
    bl_status status = code->key.status;
    if (status == BL_OK) status = explain(&code->name, &reason, context, order);
    if (status == BL_OK)
        status = load_or_compile(&code->program, context, order, code->name.data, reason.data);
    if (status == BL_OK) bl_program_tell_perf(code->program, code->name.data);
    bl_text_clear(&reason);
    return status;
}

bl_status bl_context_code(bl_kept_code **out, bl_context *context, const bl_code_order *order) {
    pthread_mutex_lock(&context->lock);
    *out = take_kept(context, order->target, order->key);
    if (*out) keep(context, *out);
    pthread_mutex_unlock(&context->lock);
    if (*out) return BL_OK;

    bl_kept_code *code = BL_ALLOC(bl_kept_code, 1);
    if (!code) return BL_NO_MEMORY;
    atomic_init(&code->references, 1);
    code->isa = order->target->isa;
    bl_status status = obtain(code, context, order);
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
