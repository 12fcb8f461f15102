/* The threads and the compiled code that scenes share. */
#pragma once

#include "backend/backend.h"
#include "context/reasons.h"

#include <pthread.h>

struct bl_context {
    atomic_uint references;
    bl_pool *pool;
    bl_target target;
    bl_text cache_folder;
    pthread_mutex_t lock;      /* of these three */
    struct bl_kept_code *kept; /* the most recently used first */
    bl_outlines outlines;
    struct bl_spare *spares;
};

bl_context *bl_context_retain(bl_context *context);

/* A thread's working memory, which is kept for the next since fresh pages are dear. It is not cleared, may be
 * larger than asked for, and has no data if there is no memory. */
bl_span bl_context_borrow(bl_context *context, size_t size);
void bl_context_give_back(bl_context *context, bl_span memory);

/* A program that stays until it is released, whatever the context evicts. */
typedef struct bl_kept_code {
    atomic_uint references;
    bl_program *program;
    const char *isa;
    bl_text key, name;
    struct bl_kept_code *next;
} bl_kept_code;

typedef struct bl_code_order {
    const bl_target *target;
    bl_span key;                                        /* all that determines the program */
    void (*outline)(bl_text *out, void *user);          /* for a person to read: see reasons.h */
    bl_status (*compile)(bl_program **out, void *user); /* for that target */
    void *user;
} bl_code_order;

/* From memory, else from disk, else by compiling. */
bl_status bl_context_code(bl_kept_code **out, bl_context *context, const bl_code_order *order);
void bl_kept_code_release(bl_kept_code *code);
