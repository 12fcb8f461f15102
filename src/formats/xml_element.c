#include "formats/xml_element.h"

#include "base/memory.h"
#include "formats/encoding.h"

#include <expat.h>
#include <limits.h>
#include <string.h>
#include <strings.h>

/* The deepest object may hold a <transform>, and that a <scale>. */
enum { MAX_DEPTH = BL_MAX_NODE_DEPTH + 2 };

typedef struct parser {
    XML_Parser expat;
    bl_arena *arena;
    const char *file;
    uint32_t skipped_lines;
    bl_status status;
    size_t depth;
    bl_xml_element **tails[MAX_DEPTH + 1]; /* where the next element at each depth is linked in */
    const char *name, **attributes;        /* of the tag being opened */
} parser;

/* Expat wants realloc, so each block starts with its size. */
enum { HEADER = 16 };

static void expat_free(void *memory) {
    if (memory) bl_free((char *)memory - HEADER);
}

static void *expat_realloc(void *old, size_t size) {
    size_t *block = bl_alloc(1, size + HEADER);
    if (!block) return NULL;
    *block = size;
    if (old) memcpy((char *)block + HEADER, old, BL_MIN(size, *(size_t *)((char *)old - HEADER)));
    expat_free(old);
    return (char *)block + HEADER;
}

static void *expat_malloc(size_t size) { return expat_realloc(NULL, size); }

static bl_place here(const parser *p) {
    return (bl_place){p->file, p->skipped_lines + (uint32_t)XML_GetCurrentLineNumber(p->expat)};
}

static void stop_on_failure(parser *p, bl_status status) {
    p->status = status;
    if (status != BL_OK) XML_StopParser(p->expat, XML_FALSE);
}

static void open_element(void *user) {
    parser *p = user;
    if (p->depth == MAX_DEPTH)
        bl_throw_at(BL_INVALID, here(p), "elements are nested more than %d deep", MAX_DEPTH);
    bl_xml_element *e = BL_NEW(p->arena, bl_xml_element, 1);
    e->name = bl_arena_format(p->arena, "%s", p->name);
    e->place = here(p);
    while (p->attributes[2 * e->attribute_count]) e->attribute_count++;
    e->attributes = BL_NEW(p->arena, bl_xml_attribute, e->attribute_count);
    for (size_t i = 0; i < e->attribute_count; i++) {
        e->attributes[i].name = bl_arena_format(p->arena, "%s", p->attributes[2 * i]);
        e->attributes[i].value = bl_arena_format(p->arena, "%s", p->attributes[2 * i + 1]);
    }
    *p->tails[p->depth] = e;
    p->tails[p->depth] = &e->next;
    p->tails[++p->depth] = &e->child;
}

/* A throw must not cross expat's frames. */
static void on_start(void *user, const char *name, const char **attributes) {
    parser *p = user;
    p->name = name;
    p->attributes = attributes;
    stop_on_failure(p, bl_protect(open_element, p));
}

static void on_end(void *user, const char *name) {
    (void)name;
    parser *p = user;
    if (p->status == BL_OK) p->depth--;
}

static bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }

static void on_text(void *user, const char *text, int size) {
    for (; size && is_blank(*text); size--) text++;
    if (!size) return;
    bl_place place = here(user);
    bl_log(BL_LOG_WARNING, "%s:%u: the text \"%.*s\" means nothing in a scene", place.file, place.line,
           BL_MIN(size, 40), text);
}

/* No scene needs entities, and they can expand without bound or name other files. */
static void on_doctype(void *user, const char *name, const char *system, const char *public, int subset) {
    (void)name, (void)public;
    if (system || subset)
        stop_on_failure(user, bl_fail_at(BL_UNSUPPORTED, here(user), "DTDs and entities are not supported"));
}

/* XML forbids blanks before its declaration, but people write them. */
static size_t skip_blanks(parser *p, const char *text, size_t size) {
    size_t at = size >= 3 && !memcmp(text, "\xef\xbb\xbf", 3) ? 3 : 0;
    for (; at + 1 < size && is_blank(text[at]); at++) p->skipped_lines += text[at] == '\n';
    return at;
}

/* Nor may a comment hold "--" or a stray byte, but Mitsuba's may. This copy has the same lines. */
static const char *with_blank_comments(bl_arena *arena, const char *text, size_t size) {
    char *copy = memcpy(BL_NEW(arena, char, size + 1), text, size), *end = copy + size;
    for (char *at = copy; (at = memmem(at, end - at, "<!--", 4));) {
        char *close = memmem(at + 4, end - at - 4, "-->", 3);
        if (!close) break;
        for (at += 4; at < close; at++)
            if (!is_blank(*at)) *at = ' ';
    }
    return copy;
}

/* NULL for UTF-8. The first bytes count for more than the declaration, which editors leave as it was. */
static const char *encoding_of(bl_arena *arena, const char *text, size_t size) {
    static const char *const starts[][2] = {{"\xff\xfe", "UTF-16"},
                                            {"\xfe\xff", "UTF-16"},
                                            {"<\0", "UTF-16LE"},
                                            {"\0<", "UTF-16BE"},
                                            {"\xef\xbb", NULL}};
    if (size >= 4 && (!memcmp(text, "\xff\xfe\0\0", 4) || !memcmp(text, "\0\0\xfe\xff", 4))) return "UTF-32";
    for (size_t i = 0; size >= 2 && i < BL_COUNT(starts); i++)
        if (!memcmp(text, starts[i][0], 2)) return starts[i][1];
    char *head = bl_arena_format(arena, "%.*s", (int)BL_MIN(size, 256), text);
    head += strspn(head, " \t\r\n");
    head[strcspn(head, ">")] = '\0';
    char *name = strncmp(head, "<?xml", 5) ? NULL : strstr(head, "encoding");
    if (!name || !(name = strpbrk(name, "\"'"))) return NULL;
    name[1 + strcspn(name + 1, "\"'/")] = '\0';
    return strncasecmp(name + 1, "UTF", 3) ? name + 1 : NULL;
}

static const char *as_utf8(bl_arena *arena, const char *text, size_t *size, const char *file) {
    const char *encoding = encoding_of(arena, text, *size);
    if (!encoding) return text;
    bl_text decoded = {0};
    bl_status status = bl_text_decode(&decoded, text, *size, encoding);
    char *copy = status == BL_OK ? bl_arena_alloc(arena, decoded.size + 1, 1) : NULL;
    if (copy) memcpy(copy, decoded.data, *size = decoded.size);
    bl_text_clear(&decoded);
    if (!copy)
        bl_throw_at(status == BL_OK ? BL_NO_MEMORY : status, ((bl_place){file, 0}), "%s", bl_last_error());
    return copy;
}

static bl_status explain(const parser *p) {
    enum XML_Error error = XML_GetErrorCode(p->expat);
    if (p->status != BL_OK) return p->status;
    if (error == XML_ERROR_NO_MEMORY) return bl_fail_no_memory();
    if (p->depth && (error == XML_ERROR_TAG_MISMATCH || error == XML_ERROR_NO_ELEMENTS)) {
        const bl_xml_element *open =
            (void *)((char *)p->tails[p->depth - 1] - offsetof(bl_xml_element, next));
        return bl_fail_at(BL_INVALID, here(p), "<%s> on line %u is not closed", open->name, open->place.line);
    }
    return bl_fail_at(BL_INVALID, here(p), "malformed XML: %s", XML_ErrorString(error));
}

bl_xml_element *bl_xml_elements(bl_arena *arena, const char *text, size_t size, const char *file) {
    static const XML_Memory_Handling_Suite memory = {expat_malloc, expat_realloc, expat_free};
    text = as_utf8(arena, text, &size, file);
    if (size > INT_MAX / 2) bl_throw(BL_UNSUPPORTED, "%s: XML of more than 1 GiB is not supported", file);
    text = with_blank_comments(arena, text, size);
    bl_xml_element *root = NULL;
    parser p = {
        .expat = XML_ParserCreate_MM("UTF-8", &memory, NULL), .arena = arena, .file = file, .tails = {&root}};
    if (!p.expat) bl_rethrow(bl_fail_no_memory());
    XML_SetUserData(p.expat, &p);
    XML_SetElementHandler(p.expat, on_start, on_end);
    XML_SetCharacterDataHandler(p.expat, on_text);
    XML_SetStartDoctypeDeclHandler(p.expat, on_doctype);
    size_t start = skip_blanks(&p, text, size);
    bool parsed = XML_Parse(p.expat, text + start, (int)(size - start), XML_TRUE) == XML_STATUS_OK;
    bl_status status = parsed ? BL_OK : explain(&p);
    XML_ParserFree(p.expat);
    bl_must(status);
    return root;
}

const char *bl_xml_get(const bl_xml_element *element, const char *name) {
    for (size_t i = 0; i < element->attribute_count; i++)
        if (!strcmp(element->attributes[i].name, name)) return element->attributes[i].value;
    return NULL;
}

const char *bl_xml_need(const bl_xml_element *element, const char *name) {
    const char *value = bl_xml_get(element, name);
    if (!value)
        bl_throw_at(BL_INVALID, element->place, "<%s> needs the attribute \"%s\"", element->name, name);
    return value;
}

void bl_xml_allow(const bl_xml_element *element, const char *const *names) {
    for (size_t i = 0; i < element->attribute_count; i++) {
        bl_nearest nearest = {.typed = element->attributes[i].name};
        const char *const *name = names;
        while (*name && strcmp(*name, nearest.typed) != 0) name++;
        if (*name) continue;
        for (name = names; *name; name++) bl_nearest_offer(&nearest, *name);
        bl_xml_unknown(element->place, "attribute", &nearest);
    }
}

void bl_xml_expect_leaf(const bl_xml_element *element) {
    const bl_xml_element *child = element->child;
    if (child)
        bl_throw_at(BL_INVALID, child->place, "<%s> cannot be inside <%s>", child->name, element->name);
}

void bl_xml_unknown(bl_place place, const char *what, const bl_nearest *nearest) {
    if (!nearest->best) bl_throw_at(BL_INVALID, place, "unknown %s \"%s\"", what, nearest->typed);
    bl_throw_at(BL_INVALID, place, "unknown %s \"%s\"; did you mean \"%s\"?", what, nearest->typed,
                nearest->best);
}
