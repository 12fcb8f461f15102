#include "formats/encoding.h"

#include "base/file.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>

bl_status bl_text_decode(bl_text *out, const char *bytes, size_t size, const char *encoding) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return bl_fail(BL_UNSUPPORTED, "the encoding \"%s\" is not known here", encoding);
    char *from = (char *)bytes, buffer[4096];
    bool sound = true;
    bl_text_append(out, "", 0);
    for (size_t left = size; left && sound;) {
        char *to = buffer;
        size_t room = sizeof buffer;
        sound = iconv(converter, &from, &left, &to, &room) != (size_t)-1 || errno == E2BIG;
        bl_text_append(out, buffer, sizeof buffer - room);
    }
    iconv_close(converter);
    return sound ? out->status : bl_fail(BL_INVALID, "byte %td is not %s", from - bytes, encoding);
}

size_t bl_character_size(const char *text) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    uint32_t first = (uint8_t)*text;
    if (first < 0x80) return first >= ' ';
    size_t size = (size_t)__builtin_clz(~(first << 24));
    if (size < 2 || size > 4) return 0;
    uint32_t code = first & 0x7fU >> size;
    for (size_t i = 1; i < size; i++) {
        if ((text[i] & 0xc0) != 0x80) return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < least[size] || code > 0x10ffff || surrogate || code == 0xfffe || code == 0xffff ? 0 : size;
}

bl_status bl_text_from_utf16(bl_text *text, const char *path) {
    if (text->size < 2 || (memcmp(text->data, "\xff\xfe", 2) != 0 && memcmp(text->data, "\xfe\xff", 2) != 0))
        return BL_OK;
    bl_text old = *text;
    *text = (bl_text){0};
    bl_status status = bl_text_decode(text, old.data, old.size, "UTF-16");
    bl_text_clear(&old);
    if (status != BL_OK) bl_place_error((bl_place){path, 0});
    return status;
}

bl_status bl_text_read_lines(bl_text *text, const char *path) {
    text->size = 0;
    BL_TRY(bl_file_read(text, path));
    BL_TRY(bl_text_from_utf16(text, path));
    if (strlen(text->data) < text->size)
        return bl_fail(BL_INVALID, "%s: byte %zu is zero, so this is not text", path, strlen(text->data));
    char *to = text->data;
    for (const char *at = to + (strncmp(to, "\xef\xbb\xbf", 3) ? 0 : 3); *at; at++)
        if (*at != '\r') *to++ = *at;
        else if (at[1] != '\n') *to++ = '\n';
    *to = '\0';
    text->size = (size_t)(to - text->data);
    return BL_OK;
}
