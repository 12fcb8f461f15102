/* Runs a kernel in the interpreter and on the card, and compares. The card is the stand-in driver's, unless
 * $BACKLIGHT_CUDA_DRIVER names another driver, such as libcuda.so.1. */
#pragma once

#include "../judge.h"
#include "backend/cuda/work.h"

/* A function of the driver in use. NULL if it has none of that name. */
void *driver_symbol(const char *name);

/* These skip the test on a real card. */
void stand_in_choose(const char *setting, uint64_t value);
int64_t stand_in_fail(int64_t after_calls, int result); /* gives how many calls the last plan had left */

bl_program *compile_func(bl_func *func);
bl_program *compile_text(const char *text);

void *new_on_card(const void *bytes, size_t size);

typedef struct card_trial {
    bl_span *buffers; /* the host's; they come back as the card left them */
    uint32_t buffer_count;
    bl_cuda_range range;
    const uint64_t *args;
    uint32_t skew;        /* each buffer starts this far into its allocation */
    bl_type float_output; /* if a float type: the last buffer holds these, and any NaN will do */
    bl_fault fault;       /* comes back; its file lasts as long as the program */
} card_trial;

#define BUFFERS(...) \
    .buffers = (bl_span[]){{0}, __VA_ARGS__}, .buffer_count = BL_COUNT(((bl_span[]){{0}, __VA_ARGS__}))
#define SPAN(array) {array, sizeof(array)}

/* Brings the buffers back whatever the launch's status is. */
bl_status run_on_card(const bl_program *program, card_trial *t);

/* Fails the test unless the buffers and the faults agree. */
void judge_on_card(const char *text, card_trial *t);
