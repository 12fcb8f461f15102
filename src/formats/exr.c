#include "formats/exr.h"

#include "base/memory.h"

#include <stdio.h>

/* The allocator is given no context, and a failure is reported once at each level, the cause first. */
static _Thread_local bool out_of_memory;
static _Thread_local char cause[256];

static void *allocate(size_t size) {
    void *memory = bl_alloc(size, 1);
    out_of_memory |= !memory;
    return memory;
}

static void on_error(exr_const_context_t context, exr_result_t code, const char *message) {
    (void)context, (void)code;
    if (!cause[0]) snprintf(cause, sizeof cause, "%s", message);
}

exr_context_initializer_t bl_exr_settings(void *user) {
    out_of_memory = false;
    cause[0] = '\0';
    exr_context_initializer_t settings = EXR_DEFAULT_CONTEXT_INITIALIZER;
    settings.error_handler_fn = on_error;
    settings.alloc_fn = allocate;
    settings.free_fn = bl_free;
    settings.user_data = user;
    return settings;
}

void bl_exr_must(exr_result_t result) {
    if (out_of_memory) bl_rethrow(bl_fail_no_memory());
    if (result != EXR_ERR_SUCCESS)
        bl_throw(result == EXR_ERR_FEATURE_NOT_IMPLEMENTED ? BL_UNSUPPORTED : BL_INVALID, "%s",
                 cause[0] ? cause : exr_get_default_error_message(result));
    cause[0] = '\0';
}
