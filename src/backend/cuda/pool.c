/* The card's memory. A freed block can be handed out again at once, since all work is in one stream; only one
 * that another library has seen is held back, until every stream of the context has been waited for. */
#include "backend/cuda/card.h"
#include "base/memory.h"

#include <inttypes.h>
#include <pthread.h>
#include <string.h>

enum {
    ALIGNMENT = 256,
    STEP_BITS = 3, /* eight sizes to an octave, so at most an eighth is wasted */
    CLASS_COUNT = 64 << STEP_BITS,
    IDLE_SHARE = 4, /* of the card, beyond which idle memory goes back */
    MOST_HELD_BLOCKS = 64,
    MOST_HELD_BYTES = 32 << 20,
};

typedef struct block {
    cu_address address;
    size_t capacity, size;
    bool in_use;
    struct block *next;
} block;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    block **all; /* in order of address */
    size_t count, capacity;
    block *idle[CLASS_COUNT], *held;
    size_t held_count, held_bytes;
    bl_cuda_usage usage;
} pool;

/* Taken while blocks are in no list, so that whoever finds the card full waits for them. */
static pthread_mutex_t sweep_lock = PTHREAD_MUTEX_INITIALIZER;

static size_t round_up(size_t bytes, size_t step) { return (bytes + step - 1) / step * step; }
static uint32_t octave_of(size_t bytes) { return 63 - __builtin_clzll(bytes); }

static size_t class_size(size_t bytes) {
    bytes = round_up(BL_MAX(bytes, 1), ALIGNMENT);
    return round_up(bytes, (size_t)1 << (octave_of(bytes) - STEP_BITS));
}

/* The list of the largest class that this capacity can serve. */
static block **idle_list(size_t capacity) {
    uint32_t octave = octave_of(capacity);
    return &pool.idle[octave << STEP_BITS | (capacity >> (octave - STEP_BITS) & ((1 << STEP_BITS) - 1))];
}

static void push(block **list, block *b) {
    b->next = *list;
    *list = b;
}

/* How many blocks start at or before the address. */
static size_t rank_of(cu_address address) {
    size_t low = 0, high = pool.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (pool.all[middle]->address <= address) low = middle + 1;
        else high = middle;
    }
    return low;
}

static block *block_at(cu_address address) {
    size_t rank = rank_of(address);
    block *b = rank ? pool.all[rank - 1] : NULL;
    return b && address - b->address < b->capacity ? b : NULL;
}

static void hand_out(block *b, size_t bytes) {
    b->size = bytes;
    b->in_use = true;
    pool.usage.used += b->capacity;
    pool.usage.peak = BL_MAX(pool.usage.peak, pool.usage.used);
}

static block *reuse(size_t bytes) {
    pthread_mutex_lock(&lock);
    block **list = idle_list(class_size(bytes)), *b = *list;
    if (b) {
        *list = b->next;
        pool.usage.pooled -= b->capacity;
        hand_out(b, bytes);
    }
    pthread_mutex_unlock(&lock);
    return b;
}

/* Makes the held blocks idle, if there are enough to be worth a wait or `always`. Needs sweep_lock. */
static bl_status release_held(bool always) {
    pthread_mutex_lock(&lock);
    bool worthwhile = always || pool.held_count >= MOST_HELD_BLOCKS || pool.held_bytes >= MOST_HELD_BYTES;
    block *const first = worthwhile ? pool.held : NULL;
    pthread_mutex_unlock(&lock);
    if (!first) return BL_OK;
    BL_TRY(bl_cuda_synchronise_context());
    pthread_mutex_lock(&lock);
    block **link = &pool.held;
    while (*link != first) link = &(*link)->next; /* these were freed during the wait */
    for (block *b; (b = *link);) {
        *link = b->next;
        pool.held_count--;
        pool.held_bytes -= b->capacity;
        push(idle_list(b->capacity), b);
    }
    pthread_mutex_unlock(&lock);
    return BL_OK;
}

/* Takes every idle block out of the pool. */
static block *take_idle(void) {
    block *taken = NULL;
    pthread_mutex_lock(&lock);
    for (block **list = pool.idle; list < pool.idle + CLASS_COUNT; list++)
        for (block *b; (b = *list);) {
            *list = b->next;
            pool.usage.pooled -= b->capacity;
            b->capacity = 0;
            push(&taken, b);
        }
    size_t kept = 0;
    for (size_t i = 0; i < pool.count; i++)
        if (pool.all[i]->capacity) pool.all[kept++] = pool.all[i];
    pool.count = kept;
    if (!kept) {
        bl_free((void *)pool.all);
        pool.all = NULL, pool.capacity = 0;
    }
    pthread_mutex_unlock(&lock);
    return taken;
}

void bl_cuda_trim(void) {
    if (!bl_card_is_ours() || bl_card_enter() != BL_OK) return;
    pthread_mutex_lock(&sweep_lock);
    release_held(true);
    block *taken = take_idle();
    bool is_idle = taken && bl_card_wait(NULL, 0) == BL_OK;
    for (block *b; (b = taken);) {
        taken = b->next;
        if (is_idle) bl_driver.cuMemFree(b->address);
        bl_free(b);
    }
    pthread_mutex_unlock(&sweep_lock);
    bl_card_unload_retired();
    bl_card_leave(BL_OK);
}

static bl_status fail_full(size_t bytes) {
    return bl_fail(BL_NO_MEMORY,
                   "the card is out of memory: %zu bytes are wanted, and Backlight uses %zu of its %zu",
                   bytes, bl_cuda_memory_usage().used, bl_card.memory);
}

/* On a full card it gives the idle blocks back, and asks for no more than is needed. */
static bl_status ask_driver(block *b, size_t bytes) {
    b->capacity = class_size(bytes);
    cu_result result = bl_driver.cuMemAlloc(&b->address, b->capacity);
    if (result == CU_OUT_OF_MEMORY) {
        bl_cuda_trim();
        b->capacity = round_up(BL_MAX(bytes, 1), ALIGNMENT);
        result = bl_driver.cuMemAlloc(&b->address, b->capacity);
    }
    return result == CU_OUT_OF_MEMORY ? fail_full(bytes) : bl_driver_status(result, "cuMemAlloc");
}

static bl_status enrol(block *b, size_t bytes) {
    pthread_mutex_lock(&lock);
    bl_status status = BL_RESERVE(pool.all, pool.capacity, pool.count + 1);
    if (status == BL_OK) {
        size_t rank = rank_of(b->address);
        memmove((void *)(pool.all + rank + 1), (void *)(pool.all + rank),
                (pool.count++ - rank) * sizeof(block *));
        pool.all[rank] = b;
        hand_out(b, bytes);
    }
    pthread_mutex_unlock(&lock);
    if (status != BL_OK) bl_driver.cuMemFree(b->address);
    return status;
}

static bl_status obtain(block **out, size_t bytes) {
    if (bytes > bl_card.memory) return fail_full(bytes);
    if ((*out = reuse(bytes))) return BL_OK;
    pthread_mutex_lock(&sweep_lock);
    bl_status status = release_held(false);
    pthread_mutex_unlock(&sweep_lock);
    if (status != BL_OK || (*out = reuse(bytes))) return status;
    block *b = BL_ALLOC(block, 1);
    if (!b) return BL_NO_MEMORY;
    status = ask_driver(b, bytes);
    if (status == BL_OK) status = enrol(b, bytes);
    if (status == BL_OK) *out = b;
    else bl_free(b);
    return status;
}

bl_status bl_cuda_allocate(void **out, size_t bytes) {
    *out = NULL;
    block *b = NULL;
    BL_TRY(bl_card_enter());
    bl_status status = obtain(&b, bytes);
    if (b) *out = (void *)(uintptr_t)b->address; /* NOLINT(performance-no-int-to-ptr) */
    return bl_card_leave(status);
}

void bl_cuda_free(void *memory, bool shared) {
    if (!memory || !bl_card_is_ours()) return;
    pthread_mutex_lock(&lock);
    block *b = block_at(bl_address_of(memory));
    bool known = b && b->in_use && b->address == bl_address_of(memory);
    if (known) {
        b->in_use = false;
        pool.usage.used -= b->capacity;
        pool.usage.pooled += b->capacity;
        pool.held_count += shared;
        pool.held_bytes += shared ? b->capacity : 0;
        push(shared ? &pool.held : idle_list(b->capacity), b);
    }
    bool too_much = pool.usage.pooled > bl_card.memory / IDLE_SHARE;
    pthread_mutex_unlock(&lock);
    if (!known)
        bl_log(BL_LOG_WARNING, "%p is not memory from bl_cuda_allocate, or was freed already", memory);
    if (too_much) bl_cuda_trim();
}

bl_cuda_usage bl_cuda_memory_usage(void) {
    if (!bl_card_is_ours()) return (bl_cuda_usage){0};
    pthread_mutex_lock(&lock);
    bl_cuda_usage usage = pool.usage;
    pthread_mutex_unlock(&lock);
    return usage;
}

static bl_status fail_outside(cu_address address, size_t bytes) {
    return bl_fail(BL_INVALID, "the %zu bytes at 0x%" PRIx64 " are not within an allocation on CUDA card %u",
                   bytes, address, bl_cuda_ordinal());
}

/* Memory on this very card may belong to another context, where our kernels cannot reach it. */
static bool is_reachable(cu_address address) {
    unsigned type = 0;
    int ordinal = -1;
    cu_address seen = 0;
    return !bl_driver.cuPointerGetAttribute(&type, CU_POINTER_MEMORY_TYPE, address) &&
           type == CU_DEVICE_MEMORY &&
           !bl_driver.cuPointerGetAttribute(&ordinal, CU_POINTER_ORDINAL, address) &&
           (uint32_t)ordinal == bl_cuda_ordinal() &&
           !bl_driver.cuPointerGetAttribute(&seen, CU_POINTER_FOR_KERNELS, address) && seen == address;
}

/* Memory that was mapped piece by piece, as PyTorch's may be, has a range for each piece. */
static bl_status check_foreign(cu_address address, size_t bytes) {
    for (cu_address at = address; at - address < bytes;) {
        cu_address base = 0;
        size_t size = 0;
        if (!is_reachable(at) || bl_driver.cuMemGetAddressRange(&base, &size, at) || base + size <= at)
            return fail_outside(address, bytes);
        at = base + size;
    }
    return BL_OK;
}

bl_status bl_card_check(cu_address address, size_t bytes) {
    if (!bytes) return BL_OK;
    pthread_mutex_lock(&lock);
    const block *b = block_at(address);
    bool within = b && b->in_use && bytes <= b->size && address - b->address <= b->size - bytes;
    pthread_mutex_unlock(&lock);
    if (!b) return check_foreign(address, bytes);
    return within ? BL_OK : fail_outside(address, bytes);
}

bl_status bl_cuda_check_memory(const void *memory, size_t bytes) {
    BL_TRY(bl_card_enter());
    return bl_card_leave(bl_card_check(bl_address_of(memory), bytes));
}
