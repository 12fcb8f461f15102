/* Bitmaps, and the names of their channels. */
#include "formats/bitmap.h"

#include "base/memory.h"

#include <ctype.h>
#include <string.h>

typedef struct owned {
    bl_bitmap bitmap;
    void *data;
    bl_arena arena;
} owned;

static bl_status check_size(const bl_bitmap *b) {
    if (!b->width || !b->height || !b->channels)
        return bl_fail(BL_INVALID, "a picture cannot have %ux%u pixels of %u channels", b->width, b->height,
                       b->channels);
    return (unsigned)b->component < BL_COMPONENT_COUNT
               ? BL_OK
               : bl_fail(BL_INVALID, "there is no such component type");
}

bl_status bl_bitmap_check(const bl_bitmap *b) {
    BL_TRY(check_size(b));
    if (b->names || b->channels <= 4) return BL_OK;
    return bl_fail(BL_INVALID, "a picture of %u channels needs names for them", b->channels);
}

bl_status bl_bitmap_new(bl_bitmap **out, uint32_t width, uint32_t height, uint32_t channels,
                        bl_component component) {
    bl_bitmap b = {.width = width, .height = height, .channels = channels, .component = component};
    *out = NULL;
    BL_TRY(check_size(&b));
    b.data = bl_alloc((size_t)width * height, bl_bitmap_pixel_size(&b));
    owned *made = b.data ? BL_ALLOC(owned, 1) : NULL;
    if (!made) return bl_free(b.data), BL_NO_MEMORY;
    *made = (owned){.bitmap = b, .data = b.data};
    *out = &made->bitmap;
    return BL_OK;
}

void bl_bitmap_release(bl_bitmap *bitmap) {
    owned *made = (owned *)bitmap;
    if (!made) return;
    bl_free(made->data);
    bl_arena_clear(&made->arena);
    bl_free(made);
}

bl_arena *bl_bitmap_arena(bl_bitmap *b) { return &((owned *)b)->arena; }

size_t bl_bitmap_bytes(const bl_bitmap *bitmap) {
    return (size_t)bitmap->width * bitmap->height * bl_bitmap_pixel_size(bitmap);
}

const char *bl_bitmap_name(const bl_bitmap *bitmap, uint32_t channel) {
    static const char *const usual[][4] = {{"Y", "A"}, {"R", "G", "B", "A"}};
    return (bitmap->names ? bitmap->names : usual[bitmap->channels > 2])[channel];
}

size_t bl_layer_length(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot ? (size_t)(dot + 1 - name) : 0;
}

int bl_bitmap_find(const bl_bitmap *b, const char *sibling, char letter) {
    size_t length = bl_layer_length(sibling);
    for (uint32_t c = 0; c < b->channels; c++) {
        const char *name = bl_bitmap_name(b, c);
        if (!strncmp(name, sibling, length) && toupper((unsigned char)name[length]) == letter &&
            !name[length + 1])
            return (int)c;
    }
    return -1;
}
