/* An EXR header's attributes as a bitmap's notes. */
#include "formats/exr.h"

#include <string.h>

static void take_floats(bl_note *note, const float *values, size_t count) {
    for (size_t i = 0; i < count; i++) note->numbers[i] = values[i];
}

/* Whether it is of a type that a note has. */
static bool take_attribute(bl_note *note, bl_arena *arena, const exr_attribute_t *a) {
    switch (a->type) {
    case EXR_ATTR_STRING:
        note->text =
            bl_arena_format(arena, "%.*s", a->string->length, a->string->length ? a->string->str : "");
        break;
    case EXR_ATTR_INT: *note = (bl_note){.type = BL_NOTE_INTEGER, .numbers = {a->i}}; break;
    case EXR_ATTR_FLOAT: *note = (bl_note){.type = BL_NOTE_NUMBER, .numbers = {a->f}}; break;
    case EXR_ATTR_DOUBLE: *note = (bl_note){.type = BL_NOTE_NUMBER, .numbers = {a->d}}; break;
    case EXR_ATTR_V3F:
        *note = (bl_note){.type = BL_NOTE_VECTOR, .numbers = {a->v3f->x, a->v3f->y, a->v3f->z}};
        break;
    case EXR_ATTR_M44F: {
        float rows[16];
        memcpy(rows, a->m44f, sizeof rows);
        note->type = BL_NOTE_MATRIX;
        take_floats(note, rows, 16);
        break;
    }
    default: return false;
    }
    note->name = bl_arena_format(arena, "%s", a->name);
    return true;
}

/* These describe the file's layout, which a copy need not share. */
static bool is_structural(const char *name) {
    return !strcmp(name, "type") || !strcmp(name, "chunkCount") || !strcmp(name, "version");
}

void bl_exr_read_notes(bl_bitmap *image, exr_const_context_t exr) {
    int32_t count = 0;
    bl_exr_must(exr_get_attribute_count(exr, 0, &count));
    bl_note *notes = BL_NEW(bl_bitmap_arena(image), bl_note, count);
    for (int32_t i = 0; i < count; i++) {
        const exr_attribute_t *a = NULL;
        bl_exr_must(exr_get_attribute_by_index(exr, 0, EXR_ATTR_LIST_SORTED_ORDER, i, &a));
        if (!is_structural(a->name))
            image->note_count += take_attribute(&notes[image->note_count], bl_bitmap_arena(image), a);
    }
    image->notes = notes;
}

static exr_result_t write_note(exr_context_t exr, const bl_note *note) {
    exr_attr_m44f_t floats;
    for (int i = 0; i < 16; i++) floats.m[i] = (float)note->numbers[i];
    double number = note->numbers[0];
    if (note->type == BL_NOTE_TEXT) return exr_attr_set_string(exr, 0, note->name, note->text);
    if (note->type == BL_NOTE_MATRIX) return exr_attr_set_m44f(exr, 0, note->name, &floats);
    if (note->type == BL_NOTE_VECTOR)
        return exr_attr_set_v3f(exr, 0, note->name,
                                &(exr_attr_v3f_t){.x = floats.m[0], .y = floats.m[1], .z = floats.m[2]});
    if (!strcmp(note->name, "pixelAspectRatio") || !strcmp(note->name, "screenWindowWidth"))
        return exr_attr_set_float(exr, 0, note->name, floats.m[0]);
    if (note->type == BL_NOTE_INTEGER && number >= INT32_MIN && number <= INT32_MAX)
        return exr_attr_set_int(exr, 0, note->name, (int32_t)number);
    return exr_attr_set_double(exr, 0, note->name, number);
}

void bl_exr_write_notes(exr_context_t exr, const bl_bitmap *image) {
    bl_exr_must(exr_attr_set_string(exr, 0, "generatedBy", "Backlight")); /* unless a note replaces it */
    for (size_t i = 0; i < image->note_count; i++) {
        const bl_note *note = &image->notes[i];
        if (is_structural(note->name)) bl_throw(BL_INVALID, "EXR reserves the name \"%s\"", note->name);
        bl_exr_must(write_note(exr, note));
    }
}
