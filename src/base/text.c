#include "base/text.h"

#include "base/memory.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static bool make_room(bl_text *text, size_t extra) {
    if (text->status == BL_OK) text->status = BL_RESERVE(text->data, text->capacity, text->size + extra + 1);
    return text->status == BL_OK;
}

void bl_text_append(bl_text *text, const void *bytes, size_t size) {
    if (!make_room(text, size)) return;
    if (size) memcpy(text->data + text->size, bytes, size);
    text->size += size;
    text->data[text->size] = '\0';
}

void bl_text_printf(bl_text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (!make_room(text, size)) return;
    va_start(arguments, format);
    vsnprintf(text->data + text->size, size + 1, format, arguments);
    va_end(arguments);
    text->size += size;
}

void bl_text_clear(bl_text *text) {
    bl_free(text->data);
    *text = (bl_text){0};
}

/* Levenshtein's distance between the names' first LONGEST characters, ignoring case. */
static size_t edit_distance(const char *a, const char *b) {
    enum { LONGEST = 255 };
    size_t a_length = strnlen(a, LONGEST), b_length = strnlen(b, LONGEST);
    size_t row[LONGEST + 1];
    for (size_t j = 0; j <= b_length; j++) row[j] = j;
    for (size_t i = 0; i < a_length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < b_length; j++) {
            size_t replace = diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j]));
            diagonal = row[j + 1];
            row[j + 1] = BL_MIN(replace, BL_MIN(row[j], diagonal) + 1);
        }
    }
    return row[b_length];
}

void bl_nearest_offer(bl_nearest *nearest, const char *candidate) {
    size_t distance = edit_distance(nearest->typed, candidate);
    if (nearest->best && distance >= nearest->distance) return;
    nearest->best = candidate;
    nearest->distance = distance;
}

const char *bl_nearest_name(const char *typed, const char *const *names, size_t count) {
    bl_nearest nearest = {.typed = typed};
    for (size_t i = 0; i < count; i++) bl_nearest_offer(&nearest, names[i]);
    return nearest.best;
}
