/* Tokens, and the reader's containers. */
#include "reader.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *grow(void *items, uint32_t count, uint32_t *room, size_t size) {
    if (count < *room) return items;
    *room = 2 * count + 16;
    void *grown = realloc(items, *room * size);
    if (!grown) abort();
    return grown;
}

uint32_t look_up(lookup *table, uint64_t key, uint32_t fresh) {
    if (2 * table->count >= table->room) {
        lookup old = *table;
        *table = (lookup){.room = old.room ? 4 * old.room : 64};
        table->entries = zeroed(table->room, sizeof *table->entries);
        for (uint32_t k = 0; k < old.room; k++)
            if (old.entries[k].item) look_up(table, old.entries[k].key, old.entries[k].item - 1);
        free(old.entries);
    }
    for (uint64_t slot = (key ^ key >> 32) * 0x9e3779b97f4a7c15u >> 32;; slot++) {
        struct entry *e = &table->entries[slot & (table->room - 1)];
        if (!e->item) *e = (struct entry){key, fresh + 1}, table->count++;
        if (e->key == key) return e->item - 1;
    }
}

void reject(reader *r, const char *format, ...) {
    char *text = r->module->error;
    int used = snprintf(text, sizeof r->module->error, "line %u: ", r->next.line);
    va_list args;
    va_start(args, format);
    vsnprintf(text + used, sizeof r->module->error - used, format, args);
    va_end(args);
    longjmp(r->failure, 1);
}

static bool in_word(char c) {
    return (c >= '0' && c <= '9') || ((c | 32) >= 'a' && (c | 32) <= 'z') || c == '_' || c == '.' || c == '$';
}

/* ptxas takes nothing but ASCII, even in a comment. */
static const char *skip_comment(reader *r, const char *at) {
    for (; *at && *at != '\n'; at++)
        if (*at & 0x80) reject(r, "a comment is not ASCII");
    return at;
}

token take(reader *r) {
    token taken = r->next;
    const char *at = taken.at + taken.length;
    for (;; at++) {
        if (at[0] == '/' && at[1] == '/') at = skip_comment(r, at);
        if (*at == '\n') r->next.line++;
        else if (*at != ' ' && *at != '\t' && *at != '\r') break;
    }
    const char *end = at + (*at != 0);
    if (in_word(*at) || *at == '%')
        while (in_word(*end)) end++;
    r->next.at = at;
    r->next.length = end - at;
    return taken;
}

bool is(token t, const char *text) {
    return *t.at == *text && !strncmp(t.at, text, t.length) && !text[t.length];
}

bool take_if(reader *r, const char *text) {
    if (!is(r->next, text)) return false;
    take(r);
    return true;
}

void expect(reader *r, const char *text) {
    if (!take_if(r, text)) reject(r, "expected `%s`, not `%.*s`", text, (int)r->next.length, r->next.at);
}

bool parse_integer(uint64_t *out, token t) {
    if (*t.at < '0' || *t.at > '9') return false;
    char *end;
    *out = strtoull(t.at, &end, 0);
    return end == t.at + t.length && t.length <= 20;
}

uint32_t take_number(reader *r, uint32_t most) {
    uint64_t value;
    if (!parse_integer(&value, r->next) || value > most)
        reject(r, "expected a number up to %u, not `%.*s`", most, (int)r->next.length, r->next.at);
    take(r);
    return value;
}

bool parse_type(type *out, const char *name, size_t length) {
    *out = (type){name[0], 0};
    if (length == 4) return !memcmp(name, "pred", 4);
    if (length == 2 && name[1] == '8' && name[0] != 'f') out->size = 1;
    if (length == 3) out->size = !memcmp(name + 1, "16", 2) ? 2 : !memcmp(name + 1, "32", 2) ? 4 : 0;
    if (length == 3 && !memcmp(name + 1, "64", 2)) out->size = 8;
    return out->size && (name[0] == 'b' || name[0] == 'u' || name[0] == 's' || name[0] == 'f');
}
