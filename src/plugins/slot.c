/* A slot's array, and where its gradient goes. */
#include "plugins/host.h"

#include "array/graph/split.h"
#include "base/memory.h"
#include "plugins/links.h"

#include <backlight/array_cuda.h>
#include <backlight/array_grad.h>
#include <pthread.h>
#include <string.h>

static bl_array_type type_of(const bl_slot *slot) {
    return slot->field->integers ? BL_ARRAY_U32 : BL_ARRAY_F32;
}

/* Takes over the array. */
static void replace(bl_slot *slot, bl_array *array, const void *data) {
    bl_array_release(slot->array);
    bl_array_release(slot->pool);
    slot->array = array;
    slot->pool = NULL;
    slot->data = (void *)data;
    slot->count = array ? bl_array_size(array) : 0;
    if (!slot->given) bl_slot_set_source(slot, NULL);
}

void bl_slot_clear(bl_slot *slot) {
    replace(slot, NULL, NULL);
    bl_slot_set_source(slot, NULL);
}

void bl_slot_set_source(bl_slot *slot, bl_array *source) {
    bl_array_release(slot->source);
    slot->source = source && bl_grad_id(source) ? source : NULL;
    if (!slot->source) bl_array_release(source);
}

static void clear_bytes(void *bytes, size_t first, size_t end) {
    memset((char *)bytes + first, 0, end - first);
}

void *bl_slot_renew(bl_slot *slot, size_t count, size_t size) {
    bl_array *array = NULL;
    void *data = NULL;
    if (count > SIZE_MAX / BL_MAX(size, 1)) bl_rethrow(bl_fail_no_memory());
    bl_must(bl_array_allocate(&array, &data, type_of(slot), count * size / 4));
    replace(slot, array, data);
    bl_graph_split(count * size, 1 << 18, clear_bytes, data);
    return data;
}

static void share(bl_slot *slot, bl_array *owned) {
    bl_array *keeper = NULL;
    const void *data = NULL;
    bl_device device = slot->given && slot->field->stays_on_card ? bl_array_device(owned) : BL_DEVICE_CPU;
    bl_status status = bl_array_export_on(&keeper, &data, owned, device);
    if (status == BL_OK) replace(slot, keeper, device == BL_DEVICE_CPU ? data : NULL);
    else bl_array_release(owned);
    bl_must(status);
}

void bl_slot_fill(bl_slot *slot, const void *words, size_t count) {
    bl_array *array = NULL;
    if (!words) {
        replace(slot, NULL, NULL);
        return;
    }
    bl_must(bl_array_from_memory(&array, type_of(slot), words, count));
    share(slot, array);
    bl_array_release(array);
}

void bl_slot_share(bl_slot *slot, bl_array *array) {
    bl_array *typed = NULL;
    if (bl_array_type_of(array) == type_of(slot)) typed = bl_array_retain(array);
    else bl_must(bl_array_cast(&typed, array, type_of(slot)));
    share(slot, typed);
    bl_slot_set_source(slot, typed);
}

void bl_slot_set_shape(bl_slot *slot, uint32_t rank, const size_t *shape) {
    double count = 1;
    if (rank > BL_MAX_RANK) bl_throw(BL_INVALID, "a tensor has at most %d axes, not %u", BL_MAX_RANK, rank);
    for (uint32_t i = 0; i < rank; i++) count *= (double)shape[i];
    if (count != (double)slot->count)
        bl_throw(BL_INVALID, "a tensor of %zu values has a shape for %.0f", slot->count, count);
    slot->rank = rank;
    for (uint32_t i = 0; i < BL_MAX_RANK; i++) slot->shape[i] = i < rank ? (uint32_t)shape[i] : 0;
}

/* Scenes that share an object may be made on several threads. */
void bl_slot_set_key(bl_slot *slot, const char *key) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    bool same = slot->key && !strcmp(slot->key, key);
    char *copy = same ? NULL : bl_strdup(key);
    if (copy) {
        bl_free(slot->key);
        slot->key = copy;
    }
    pthread_mutex_unlock(&lock);
    if (!same && !copy) bl_rethrow(BL_NO_MEMORY);
}

typedef struct screening {
    const float *values;
    atomic_bool failed;
} screening;

static void screen_range(void *user, size_t first, size_t end) {
    screening *s = user;
    unsigned any = 0; /* a loop without an exit is vectorised */
    for (size_t i = first; i < end; i++) any |= !(fabsf(s->values[i]) < INFINITY);
    if (any) s->failed = true;
}

size_t bl_first_not_finite(const float *values, size_t count) {
    screening s = {.values = values};
    bl_graph_split(count, 1 << 16, screen_range, &s);
    size_t first = s.failed ? 0 : count;
    while (first < count && isfinite(values[first])) first++;
    return first;
}
