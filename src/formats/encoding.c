#include "formats/encoding.h"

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
