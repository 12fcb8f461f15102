/* An NVIDIA card, reached through the driver, which is loaded when a card is first asked for.
 *
 * A process uses one card, in its primary context, which PyTorch shares. All work on it goes through one
 * stream, in the order of the calls, from any thread. Addresses on the card are pointers that the host must
 * not follow. Calls fail with BL_UNSUPPORTED if the driver is missing or too old, or if there is no card. */
#ifndef BACKLIGHT_CUDA_H
#define BACKLIGHT_CUDA_H

#include "core.h"

typedef enum bl_device { BL_DEVICE_CPU, BL_DEVICE_CUDA } bl_device;

typedef struct bl_cuda_card {
    char name[128];
    uint32_t capability;     /* 75 for sm_75 */
    uint32_t driver_version; /* 12040 for 12.4 */
    size_t memory;           /* in bytes */
} bl_cuda_card;

/* Neither of these starts a card. */
BL_API bl_status bl_cuda_count(uint32_t *out);
BL_API bl_status bl_cuda_describe(bl_cuda_card *out, uint32_t ordinal);

/* Makes that card the process's. Without this call it is the first. Fails with BL_UNSUPPORTED once another
 * has been started. It loads no driver, so a card that is not there shows only when it is used. */
BL_API bl_status bl_cuda_select(uint32_t ordinal);
BL_API uint32_t bl_cuda_ordinal(void);

/* Memory from a pool, not zeroed, aligned to 256 bytes. A full card is BL_NO_MEMORY. It may be freed while
 * work that uses it is pending. `shared` says that another library has seen it, whose own streams may still
 * be using it. */
BL_API bl_status bl_cuda_allocate(void **out, size_t bytes);
BL_API void bl_cuda_free(void *memory, bool shared);

/* Gives the pool's idle memory back to the driver. */
BL_API void bl_cuda_trim(void);

typedef struct bl_cuda_usage {
    size_t used, pooled, peak; /* in bytes */
} bl_cuda_usage;

BL_API bl_cuda_usage bl_cuda_memory_usage(void);

/* Whether those bytes lie within one allocation on the process's card: for memory from other libraries.
 * Fails with BL_INVALID if not. */
BL_API bl_status bl_cuda_check_memory(const void *memory, size_t bytes);

/* An upload has read the host's memory when it returns, and a download has written it. */
BL_API bl_status bl_cuda_upload(void *to, const void *from, size_t bytes);
BL_API bl_status bl_cuda_download(void *to, const void *from, size_t bytes);
BL_API bl_status bl_cuda_copy(void *to, const void *from, size_t bytes); /* they must not overlap */

/* Writes the low `size` bytes of `bits`, which are 1, 2, 4 or 8, that many times. */
BL_API bl_status bl_cuda_fill(void *to, uint64_t bits, size_t size, size_t count);

/* These return when all work so far is done: Backlight's, or every library's in the primary context. */
BL_API bl_status bl_cuda_synchronise(void);
BL_API bl_status bl_cuda_synchronise_context(void);

/* Streams are numbered as in DLPack: 1 is the legacy default one, 2 the thread's own, and others are
 * CUstreams. Neither wait holds up the host. */
BL_API bl_status bl_cuda_stream(uintptr_t *out);
BL_API bl_status bl_cuda_wait_for(uintptr_t stream);  /* our later work follows all of its work so far */
BL_API bl_status bl_cuda_make_wait(uintptr_t stream); /* the reverse */

#endif
