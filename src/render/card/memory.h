/* Memory on either device. The host must not follow a pointer to the card's. */
#pragma once

#include "base/status.h"

#include <backlight/cuda.h>

/* `out` is the address of a pointer, which is NULL after a failure. */
bl_status bl_zeros_on(void *out, bl_device device, size_t count, size_t size);
void bl_free_on(bl_device device, void *memory);

/* Within one device. */
bl_status bl_copy_on(bl_device device, void *to, const void *from, size_t bytes);
bl_status bl_clear_on(bl_device device, void *memory, size_t bytes);

/* Some of the host's memory as a device sees it: itself, or a copy on the card. */
typedef struct bl_twin {
    void *host, *there;
    size_t bytes;
} bl_twin;

/* Close it whether or not this fails. `host` may be NULL, and then `there` is too. */
bl_status bl_twin_open(bl_twin *out, bl_device device, const void *host, size_t bytes);
/* Brings what the device has written to the host. */
bl_status bl_twin_fetch(const bl_twin *twin);
void bl_twin_close(bl_twin *twin);
