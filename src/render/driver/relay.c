#include "render/driver/relay.h"

#include "plugins/host.h"

#include <backlight/array_grad.h>
#include <backlight/array_runtime.h>
#include <string.h>

static const void *values_of(const bl_object *object, uint32_t f) {
    const bl_field *field = &object->plugin->fields[f];
    return field->type == BL_FIELD_ARRAY ? object->slots[f].data : (uint32_t *)object->record + field->offset;
}

static size_t count_of(const bl_object *object, uint32_t f) {
    const bl_field *field = &object->plugin->fields[f];
    return field->type == BL_FIELD_ARRAY ? object->slots[f].count : field->words;
}

static bool is_wanted(const bl_relays *relays, const bl_object *object, uint32_t f) {
    for (uint32_t i = 0; i < relays->wanted.count; i++)
        if (relays->wanted.items[i].object == object && relays->wanted.items[i].field == f) return true;
    return false;
}

/* It borrows the object's arrays, and owns only its sources. */
static void make_twin(bl_object *twin, const bl_object *object, bl_arena *arena) {
    bl_slot *slots = BL_NEW(arena, bl_slot, object->plugin->field_count);
    for (uint32_t f = 0; f < object->plugin->field_count; f++) {
        slots[f] = object->slots[f];
        slots[f].source = NULL, slots[f].wanted = false;
    }
    twin->record = memcpy(BL_NEW(arena, uint32_t, object->plugin->words), object->record,
                          object->plugin->words * sizeof(uint32_t));
    twin->plugin = object->plugin;
    twin->slots = slots;
}

static void add_relay(bl_relays *relays, bl_arena *arena, size_t listed) {
    bl_wanted from = relays->wanted.items[listed];
    bl_relay *relay = BL_NEW(arena, bl_relay, 1);
    make_twin(&relay->twin, from.object, arena);
    BL_APPEND(arena, relays->list, relay);
    bl_array **source = &relay->twin.slots[from.field].source;
    bl_must(bl_array_from_memory(source, BL_ARRAY_F32, values_of(from.object, from.field),
                                 count_of(from.object, from.field)));
    bl_must(bl_grad_enable(source));
    from.object->plugin->attach(&relay->twin);
    relay->listed = listed, relay->first = relays->wanted.count;
    for (uint32_t f = 0; f < from.object->plugin->field_count; f++) {
        const bl_slot *slot = &relay->twin.slots[f];
        if (slot->source && !slot->field->only_in_methods && !is_wanted(relays, from.object, f))
            BL_APPEND(arena, relays->wanted, (bl_wanted){from.object, f});
    }
    relay->end = relays->wanted.count;
}

void bl_relays_plan(bl_relays *relays, bl_arena *arena) {
    for (size_t i = 0, listed = relays->wanted.count; i < listed; i++) {
        const bl_plugin *plugin = relays->wanted.items[i].object->plugin;
        if (plugin->attach && plugin->fields[relays->wanted.items[i].field].moves == BL_MOVES_EDGES)
            add_relay(relays, arena, i);
    }
}

static bl_status seed(bl_array *source, const float *gradient) {
    bl_array *array;
    BL_TRY(bl_array_from_memory(&array, BL_ARRAY_F32, gradient, bl_array_size(source)));
    bl_status status = bl_grad_add(source, array);
    bl_array_release(array);
    return status == BL_OK ? bl_grad_enqueue(BL_GRAD_BACKWARD, source) : status;
}

static bl_status collect(float *gradient, bl_array *source) {
    bl_array *array, *keeper = NULL;
    const float *values;
    BL_TRY(bl_grad_get(&array, source));
    bl_status status = bl_array_export(&keeper, (const void **)&values, array);
    for (size_t i = 0; status == BL_OK && i < bl_array_size(array); i++) gradient[i] += values[i];
    bl_array_release(keeper);
    bl_array_release(array);
    return status;
}

static bl_status run(const bl_relay *relay, const bl_wanted *wanted, float *const *gradients) {
    if (relay->first == relay->end) return BL_OK;
    for (size_t i = relay->first; i < relay->end; i++)
        BL_TRY(seed(relay->twin.slots[wanted[i].field].source, gradients[i]));
    BL_TRY(bl_grad_traverse(BL_GRAD_BACKWARD, BL_GRAD_CLEAR_INPUT | BL_GRAD_CLEAR_INTERIOR));
    return collect(gradients[relay->listed], relay->twin.slots[wanted[relay->listed].field].source);
}

void bl_relays_run(const bl_relays *relays, float *const *gradients, bool deterministic) {
    bool raises = relays->list.count && deterministic && !bl_array_get_flag(BL_ARRAY_DETERMINISTIC);
    bl_status status = BL_OK;
    if (raises) bl_array_set_flag(BL_ARRAY_DETERMINISTIC, true);
    for (uint32_t i = 0; status == BL_OK && i < relays->list.count; i++)
        status = run(relays->list.items[i], relays->wanted.items, gradients);
    if (raises) bl_array_set_flag(BL_ARRAY_DETERMINISTIC, false);
    bl_must(status);
}

void bl_relays_clear(bl_relays *relays) {
    for (uint32_t i = 0; i < relays->list.count; i++) {
        const bl_object *twin = &relays->list.items[i]->twin;
        for (uint32_t f = 0; f < twin->plugin->field_count; f++) bl_array_release(twin->slots[f].source);
    }
}
