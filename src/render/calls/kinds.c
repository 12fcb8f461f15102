#include "render/calls/kinds.h"

#include <string.h>

static bl_status read_word(bl_kind *out, const char *word, size_t length) {
    for (*out = 0; *out < BL_KIND_COUNT; ++*out)
        if (strlen(bl_kind_name(*out)) == length && strncmp(bl_kind_name(*out), word, length) == 0)
            return BL_OK;
    return bl_fail(BL_INVALID, "there is no kind of object called \"%.*s\"", (int)length, word);
}

bl_status bl_read_kind(bl_kind *out, const char *name) { return read_word(out, name, strlen(name)); }

bl_status bl_read_kinds(uint32_t *out, const char *names) {
    *out = 0;
    for (names += strspn(names, " "); *names; names += strspn(names, " ")) {
        bl_kind kind;
        size_t length = strcspn(names, " ");
        BL_TRY(read_word(&kind, names, length));
        *out |= 1U << kind;
        names += length;
    }
    return BL_OK;
}
