/* The threads and the compiled code that scenes share. */
#pragma once

#include "backend/backend.h"

#include <pthread.h>

struct bl_context {
    atomic_uint references;
    bl_pool *pool;
    bl_target target;
    bl_text cache_folder;
    pthread_mutex_t lock;      /* of `kept` */
    struct bl_kept_code *kept; /* the most recently used first */
};

bl_context *bl_context_retain(bl_context *context);

/* A program that stays until it is released, whatever the context evicts. */
typedef struct bl_kept_code {
    atomic_uint references;
    bl_program *program;
    const char *isa;
    bl_text key;
    struct bl_kept_code *next;
} bl_kept_code;

typedef bl_status bl_compile_fn(bl_program **out, void *user);

/* The program that `key` determines: from memory, else from disk, else from `compile`. */
bl_status bl_context_code(bl_kept_code **out, bl_context *context, bl_span key, bl_compile_fn *compile,
                          void *user);

/* The same for a target other than the context's own, which `compile` must use. */
bl_status bl_context_code_for(bl_kept_code **out, bl_context *context, const bl_target *target, bl_span key,
                              bl_compile_fn *compile, void *user);
void bl_kept_code_release(bl_kept_code *code);
