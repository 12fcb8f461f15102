/* Text in other encodings than UTF-8. */
#pragma once

#include "base/text.h"

/* Appends the bytes as UTF-8. Fails with BL_UNSUPPORTED for a name that the system's iconv does not know, and
 * with BL_INVALID and the offset for bytes that mean nothing. */
bl_status bl_text_decode(bl_text *out, const char *bytes, size_t size, const char *encoding);

/* The bytes of the character that starts `text`, or 0 unless it is sound UTF-8 that XML can hold. */
size_t bl_character_size(const char *text);

/* Converts a text that starts with UTF-16's byte order mark, as Windows' shell writes it. Leaves any other
 * alone. */
bl_status bl_text_from_utf16(bl_text *text, const char *path);

/* Replaces `text` by a file of lines, without its byte order mark and with a line feed at each line's end.
 * Fails with BL_INVALID at a zero byte, which would hide all that follows it. */
bl_status bl_text_read_lines(bl_text *text, const char *path);
