/* The library's own kernels on the card: functions of src/array/launch/builtins that describe one thread. */
#pragma once

#include <backlight/kernel.h>

/* The function takes its thread's number and then the arguments. `name` must last for ever. */
bl_status bl_helper_launch(const char *name, uint32_t threads, const bl_kernel_argument *arguments,
                           size_t count);

static inline bl_kernel_argument bl_memory_argument(const void *data, size_t size) {
    return (bl_kernel_argument){.data = (void *)data, .size = size};
}
