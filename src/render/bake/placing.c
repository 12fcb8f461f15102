/* Puts a bake's memory where its kernels will run. An array keeps its copy on the other device, so only one
 * that is new is sent. The bake's own tables are small, and go to the card together. */
#include "render/bake/baker.h"

#include <backlight/array_cuda.h>
#include <string.h>

enum { ALIGNMENT = 16 };

static size_t aligned(size_t bytes) { return (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT; }

static void *find_on(bl_baker *k, bl_array *array, bl_device device) {
    bl_array *keeper;
    const void *data;
    bl_must(bl_array_export_on(&keeper, &data, array, device));
    bl_baker_adopt(k, keeper);
    return (void *)data;
}

static void send_own_tables(bl_baker *k) {
    bl_baked *baked = k->out;
    size_t bytes = 0, offsets[BL_HANDLE_ARRAYS];
    for (uint32_t handle = 0; handle < BL_HANDLE_ARRAYS; handle++) {
        offsets[handle] = bytes;
        if (!baked->arrays.items[handle]) bytes += aligned(baked->table.items[handle].size);
    }
    bl_array *packed;
    char *here;
    bl_must(bl_array_allocate(&packed, (void **)&here, BL_ARRAY_U8, bytes));
    bl_baker_adopt(k, packed);
    for (uint32_t handle = 0; handle < BL_HANDLE_ARRAYS; handle++) {
        bl_span table = baked->table.items[handle];
        if (!baked->arrays.items[handle] && table.size)
            memcpy(here + offsets[handle], table.data, table.size);
    }
    char *there = find_on(k, packed, BL_DEVICE_CUDA);
    for (uint32_t handle = 0; handle < BL_HANDLE_ARRAYS; handle++)
        if (!baked->arrays.items[handle] && baked->table.items[handle].size)
            baked->placed[handle] = (bl_span){there + offsets[handle], baked->table.items[handle].size};
}

void bl_place_tables(bl_baker *k) {
    bl_baked *baked = k->out;
    bl_device device = bl_baked_device(baked);
    baked->placed =
        device == BL_DEVICE_CPU ? baked->table.items : BL_NEW(k->arena, bl_span, baked->table.count);
    for (uint32_t handle = 0; handle < baked->table.count; handle++) {
        bl_array *array = baked->arrays.items[handle];
        size_t size = baked->table.items[handle].size;
        if (array && size && !baked->placed[handle].data)
            baked->placed[handle] = (bl_span){find_on(k, array, device), size};
    }
    if (device == BL_DEVICE_CUDA) send_own_tables(k);
}
