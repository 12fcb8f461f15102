#include "plugins/directory.h"

#include "base/memory.h"
#include "plugins/links.h"

#include <pthread.h>

typedef struct row {
    bl_object *object;
    uint32_t next_free;
    uint8_t reuses;
    uint64_t published; /* the latest focus that it was published in, or 0 */
} row;

/* An empty table holds no memory. Its next rows count their reuses from `epoch`, beyond the old ones. */
typedef struct table {
    row *rows;
    size_t capacity;
    uint32_t last, first_free, live, published;
    uint8_t epoch;
    uint32_t most_reuses;
} table;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static table tables[BL_KIND_COUNT];
static _Thread_local uint64_t focus; /* a number that rises with each; 0 outside any */

static bl_status add(table *t, bl_object *object) {
    if (!t->first_free) {
        if (bl_id_row(t->last + 1) == 0)
            return bl_fail(BL_UNSUPPORTED, "there are more than %u objects of one kind", t->last);
        BL_TRY(BL_RESERVE(t->rows, t->capacity, (size_t)t->last + 2));
        t->first_free = ++t->last;
    }
    row *r = &t->rows[t->first_free];
    object->id = t->first_free | (uint32_t)(uint8_t)(t->epoch + r->reuses) << BL_ID_ROW_BITS;
    t->first_free = r->next_free;
    t->live++;
    r->object = object;
    return BL_OK;
}

bl_status bl_directory_add(bl_object *object) {
    pthread_mutex_lock(&lock);
    bl_status status = add(&tables[object->plugin->kind], object);
    pthread_mutex_unlock(&lock);
    return status;
}

void bl_directory_remove(const bl_object *object) {
    pthread_mutex_lock(&lock);
    table *t = &tables[object->plugin->kind];
    row *r = &t->rows[bl_id_row(object->id)];
    t->published -= r->published != 0;
    *r = (row){.next_free = t->first_free, .reuses = r->reuses + 1};
    t->first_free = bl_id_row(object->id);
    t->most_reuses = BL_MAX(t->most_reuses, r->reuses);
    if (--t->live == 0) {
        bl_free(t->rows);
        *t = (table){.epoch = (uint8_t)(t->epoch + t->most_reuses)};
    }
    pthread_mutex_unlock(&lock);
}

void bl_directory_publish(const bl_object *object) {
    pthread_mutex_lock(&lock);
    table *t = &tables[object->plugin->kind];
    row *r = &t->rows[bl_id_row(object->id)];
    t->published += !r->published;
    r->published = BL_MAX(r->published, focus ? focus : UINT64_MAX);
    pthread_mutex_unlock(&lock);
}

uint64_t bl_directory_focus(uint64_t number) {
    uint64_t outer = focus;
    focus = number;
    return outer;
}

bl_status bl_directory_list(bl_object ***out, size_t *count, bl_kind kind) {
    pthread_mutex_lock(&lock);
    const table *t = &tables[kind];
    *count = 0;
    *out = BL_ALLOC(bl_object *, t->published);
    for (uint32_t i = 1; *out && i <= t->last; i++)
        if (t->rows[i].published >= BL_MAX(focus, 1) && bl_object_try_retain(t->rows[i].object))
            (*out)[(*count)++] = t->rows[i].object;
    pthread_mutex_unlock(&lock);
    return *out ? BL_OK : BL_NO_MEMORY;
}

bl_object *bl_directory_find(bl_kind kind, uint32_t id) {
    pthread_mutex_lock(&lock);
    const table *t = &tables[kind];
    bl_object *object = t->rows && bl_id_row(id) <= t->last ? t->rows[bl_id_row(id)].object : NULL;
    if (object && (object->id != id || !bl_object_try_retain(object))) object = NULL;
    pthread_mutex_unlock(&lock);
    return object;
}
