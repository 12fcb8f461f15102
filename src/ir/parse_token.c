#include "ir/parse_token.h"

#include "ir/eval.h"
#include "ir/print.h"

#include <inttypes.h>
#include <locale.h>
#include <stdlib.h>

static void advance(bl_scanner *s, size_t count) {
    const char *c = s->next + count;
    while (c < s->end && (*c == ' ' || *c == '\t' || *c == '\r')) c++;
    if (c < s->end && *c == ';')
        while (c < s->end && *c != '\n') c++;
    s->next = c;
}

static bl_word upcoming(const bl_scanner *s, bool signs) {
    const char *c = s->next;
    while (c < s->end && (bl_is_name_char(*c) || (signs && (*c == '-' || *c == '+')))) c++;
    return (bl_word){s->next, c - s->next};
}

void bl_scan_expected(const bl_scanner *s, const char *what) {
    if (bl_scan_peek(s) == '\n')
        bl_scan_fail(s, "expected %s before the end of the %s", what, s->next < s->end ? "line" : "text");
    bl_scan_fail(s, "expected %s, not '%.*s'", what, (int)BL_MAX(upcoming(s, true).length, 1), s->next);
}

bool bl_scan_lines(bl_scanner *s) {
    for (advance(s, 0); s->next < s->end && *s->next == '\n'; advance(s, 1)) s->place.line++;
    return s->next < s->end;
}

bool bl_scan_char(bl_scanner *s, char c) {
    if (bl_scan_peek(s) != c) return false;
    advance(s, 1);
    return true;
}

bool bl_scan_keyword(bl_scanner *s, const char *keyword) {
    if (bl_scan_peek(s) != *keyword) return false;
    bl_word word = upcoming(s, false);
    if (!bl_word_is(word, keyword)) return false;
    advance(s, word.length);
    return true;
}

void bl_scan_need(bl_scanner *s, char c) {
    if (!bl_scan_char(s, c)) bl_scan_expected(s, (char[]){'\'', c, '\'', '\0'});
}

bl_word bl_scan_name(bl_scanner *s, const char *what) {
    bl_word word = upcoming(s, false);
    if (!word.length) bl_scan_expected(s, what);
    advance(s, word.length);
    return word;
}

static bl_word unescape(bl_scanner *s, bl_word word) {
    char *text = BL_NEW(s->arena, char, word.length);
    uint32_t length = 0;
    for (const char *c = word.start; c < word.start + word.length; c++) {
        bool escaped = *c == '\\';
        c += escaped;
        if (escaped && *c != 'n' && *c != '"' && *c != '\\') bl_scan_fail(s, "unknown escape '\\%c'", *c);
        text[length++] = escaped && *c == 'n' ? '\n' : *c;
    }
    return (bl_word){text, length};
}

bl_word bl_scan_string(bl_scanner *s) {
    const char *start = s->next + 1, *c = start;
    bool escapes = false;
    for (; c < s->end && *c != '"' && *c != '\n' && *c; c++)
        if (*c == '\\' && c + 1 < s->end && c[1]) escapes = true, c++;
    if (c == s->end || *c != '"') bl_scan_fail(s, "a string is not closed");
    advance(s, c + 1 - s->next);
    bl_word word = {start, c - start};
    return escapes ? unescape(s, word) : word;
}

static uint32_t digit_value(char c) {
    if (c >= '0' && c <= '9') return c - '0';
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (c | 0x20) - 'a' + 10 : UINT32_MAX;
}

static bool read_digits(uint64_t *number, bl_word word, uint32_t skipped, uint32_t base) {
    *number = 0;
    for (uint32_t i = skipped; i < word.length; i++) {
        uint32_t digit = digit_value(word.start[i]);
        if (digit >= base || __builtin_mul_overflow(*number, base, number) ||
            __builtin_add_overflow(*number, digit, number))
            return false;
    }
    return word.length > skipped;
}

uint64_t bl_scan_number(bl_scanner *s, uint64_t limit) {
    bl_word word = upcoming(s, false);
    uint64_t number;
    if (!read_digits(&number, word, 0, 10)) bl_scan_expected(s, "a whole number");
    if (number > limit) bl_scan_fail(s, "%" PRIu64 " is more than %" PRIu64, number, limit);
    advance(s, word.length);
    return number;
}

bl_type bl_scan_type(bl_scanner *s) {
    static const bl_type commonest_first[BL_TYPE_COUNT] = {BL_F32, BL_I32, BL_BOOL, BL_MEM, BL_I64,
                                                           BL_PTR, BL_F64, BL_I8,   BL_I16, BL_F16};
    for (int i = 0; i < BL_TYPE_COUNT; i++)
        if (bl_scan_keyword(s, bl_type_name(commonest_first[i]))) return commonest_first[i];
    bl_scan_expected(s, "a type");
}

static bool read_decimal(uint64_t *bits, bl_word word, bl_type type) {
    char text[64] = "", *end;
    if (word.length >= sizeof text) return false;
    memcpy(text, word.start, word.length);
    locale_t c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!c_locale) bl_rethrow(bl_fail_no_memory());
    *bits = bl_bits_of_double(type, strtod_l(text, &end, c_locale));
    freelocale(c_locale);
    return !*end;
}

static bool is_hex(bl_word word) { return word.length > 2 && memcmp(word.start, "0x", 2) == 0; }

/* An integer may be written signed or unsigned. */
static bool read_bits(uint64_t *bits, bl_word word, bl_type type) {
    uint64_t ones = bl_all_ones(type);
    if (is_hex(word)) return read_digits(bits, word, 2, 16) && *bits <= ones;
    if (bl_is_float(type)) return read_decimal(bits, word, type);
    bool negative = *word.start == '-';
    if (!read_digits(bits, word, negative, 10) || *bits > (negative ? ones / 2 + 1 : ones)) return false;
    if (negative) *bits = -*bits;
    return true;
}

static bl_type implied_type(bl_word word) {
    if (is_hex(word)) return BL_I32;
    for (uint32_t i = *word.start == '-'; i < word.length; i++)
        if (digit_value(word.start[i]) > 9) return BL_F32;
    return BL_I32;
}

bl_value bl_scan_constant(bl_scanner *s, bl_builder *b) {
    if (bl_scan_keyword(s, "true")) return bl_bool(b, true);
    if (bl_scan_keyword(s, "false")) return bl_bool(b, false);
    if (bl_scan_keyword(s, "undefined")) {
        bl_scan_need(s, ':');
        return bl_undefined(b, bl_scan_type(s));
    }
    bl_word word = upcoming(s, true);
    if (!word.length) bl_scan_expected(s, "a value");
    advance(s, word.length);
    bl_type type = bl_scan_char(s, ':') ? bl_scan_type(s) : implied_type(word);
    uint64_t bits;
    if (!read_bits(&bits, word, type))
        bl_scan_fail(s, "'%.*s' is not a constant of type %s", BL_WORD_ARGUMENTS(word), bl_type_name(type));
    return bl_constant(b, type, bits);
}
