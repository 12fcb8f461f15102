#include "context/reasons.h"

#include <string.h>

enum { MOST_NAMED = 4 };

typedef struct bl_kept_outline kept_outline;

/* With its line end. */
static size_t line_size(const char *line) { return strcspn(line, "\n") + 1; }
static const char *next_line(const char *line) { return line + line_size(line); }
static bool is_same_line(const char *a, const char *b) { return strncmp(a, b, line_size(a)) == 0; }

static bool has_trait(const char *outline, const char *trait) {
    for (const char *line = next_line(outline); *line; line = next_line(line))
        if (is_same_line(trait, line)) return true;
    return false;
}

/* Counts the traits that only `outline` has. With `out`, it also lists the first few after the heading. */
static size_t own_traits(bl_text *out, const char *heading, const char *outline, const char *other) {
    size_t count = 0;
    for (const char *line = next_line(outline); *line; line = next_line(line)) {
        if (has_trait(other, line)) continue;
        if (out && !count) bl_text_printf(out, "%s%s ", out->size ? ". " : "", heading);
        if (out && count < MOST_NAMED)
            bl_text_printf(out, "%s%.*s", count ? "; " : "", (int)line_size(line) - 1, line);
        count++;
    }
    if (out && count > MOST_NAMED) bl_text_printf(out, "; and %zu more", count - MOST_NAMED);
    return count;
}

/* The latest of its name that differs least. */
static const kept_outline *nearest(const bl_outlines *outlines, const char *outline, uint64_t key_hash) {
    const kept_outline *best = NULL;
    size_t least = SIZE_MAX;
    for (size_t age = 1; age <= BL_MIN(outlines->count, BL_KEPT_OUTLINES); age++) {
        const kept_outline *old = &outlines->items[(outlines->count - age) % BL_KEPT_OUTLINES];
        if (old->key_hash == key_hash) return old;
        if (!least || !is_same_line(outline, old->text.data)) continue;
        size_t differences =
            own_traits(NULL, NULL, outline, old->text.data) + own_traits(NULL, NULL, old->text.data, outline);
        if (differences < least) least = differences, best = old;
    }
    return best;
}

static void explain(bl_text *reason, const kept_outline *old, const char *outline, uint64_t key_hash) {
    if (!old) bl_text_printf(reason, "First use");
    else if (old->key_hash == key_hash) bl_text_printf(reason, "Its code had been dropped");
    else {
        size_t differences = own_traits(reason, "New:", outline, old->text.data);
        differences += own_traits(reason, "Gone:", old->text.data, outline);
        if (!differences) bl_text_printf(reason, "Other operations, or the same parts in another order");
    }
}

void bl_outlines_add(bl_text *reason, bl_outlines *outlines, bl_text *outline, uint64_t key_hash) {
    explain(reason, nearest(outlines, outline->data, key_hash), outline->data, key_hash);
    kept_outline *oldest = &outlines->items[outlines->count++ % BL_KEPT_OUTLINES];
    bl_text_clear(&oldest->text);
    *oldest = (kept_outline){*outline, key_hash};
    *outline = (bl_text){0};
}

void bl_outlines_clear(bl_outlines *outlines) {
    for (size_t i = 0; i < BL_KEPT_OUTLINES; i++) bl_text_clear(&outlines->items[i].text);
    outlines->count = 0;
}
