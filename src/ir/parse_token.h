/* The parser's tokens. Each function skips the blanks and any comment after what it takes, but never the
 * end of a line. They throw BL_INVALID with the line's number. */
#pragma once

#include "ir/build.h"

#include <string.h>

typedef struct bl_scanner {
    const char *next, *end;
    bl_place place;
    bl_arena *arena; /* for strings with escapes */
} bl_scanner;

/* Some characters, with no NUL after them. */
typedef struct bl_word {
    const char *start;
    uint32_t length;
} bl_word;

#define BL_WORD_ARGUMENTS(word) (int)(word).length, (word).start
#define bl_scan_fail(s, ...) bl_throw_at(BL_INVALID, (s)->place, __VA_ARGS__)

static inline bool bl_word_is(bl_word word, const char *text) {
    return word.length == strlen(text) && memcmp(word.start, text, word.length) == 0;
}

/* The end of the text reads as the end of a line. */
static inline char bl_scan_peek(const bl_scanner *s) { return s->next < s->end ? *s->next : '\n'; }

_Noreturn void bl_scan_expected(const bl_scanner *s, const char *what);

/* Moves on to the next token, on whichever line. False at the end of the text. */
bool bl_scan_lines(bl_scanner *s);

/* These take the token if it comes next. */
bool bl_scan_char(bl_scanner *s, char c);
bool bl_scan_keyword(bl_scanner *s, const char *keyword);

void bl_scan_need(bl_scanner *s, char c);
bl_word bl_scan_name(bl_scanner *s, const char *what);
bl_word bl_scan_string(bl_scanner *s);
uint64_t bl_scan_number(bl_scanner *s, uint64_t limit);
bl_type bl_scan_type(bl_scanner *s);
bl_value bl_scan_constant(bl_scanner *s, bl_builder *b);
