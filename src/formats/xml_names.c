/* The two kinds of name that a scene defines for itself: $parameters and ids. */
#include "formats/xml_reader.h"

#include <stdlib.h>
#include <string.h>

/* Defaults made of other defaults could double in length with each line. */
enum { MAX_GROWTH = 1 << 20 };
/* Each use looks through them all. */
enum { MAX_PARAMETERS = 4096 };

static bl_xml_parameter *parameter(bl_xml_reader *r, const char *name, bl_place place) {
    for (uint32_t i = 0; i < r->parameters.count; i++)
        if (!strcmp(r->parameters.items[i].name, name)) return &r->parameters.items[i];
    if (r->parameters.count == MAX_PARAMETERS)
        bl_throw_at(BL_INVALID, place, "a scene can have at most %d $names", MAX_PARAMETERS);
    BL_APPEND(&r->scratch, r->parameters, {.name = name});
    return &r->parameters.items[r->parameters.count - 1];
}

void bl_xml_define(bl_xml_reader *r, const char *definition) {
    const char *equals = strchr(definition, '=');
    if (!equals || equals == definition)
        bl_throw(BL_INVALID, "the definition \"%s\" is not of the form name=value", definition);
    bl_xml_parameter *p = parameter(
        r, bl_arena_format(&r->scratch, "%.*s", (int)(equals - definition), definition), (bl_place){0});
    p->value = equals + 1;
    p->unused = true;
}

void bl_xml_default(bl_xml_reader *r, const char *name, const char *value, bl_place place) {
    bl_xml_parameter *p = parameter(r, name, place);
    if (!p->value) p->value = value;
    p->declared = true;
}

/* A name need not end where a word does, as in "$res_small", so the longest one wins. */
static bl_xml_parameter *parameter_at(bl_xml_reader *r, const char *text, bl_place place) {
    bl_xml_parameter *best = NULL;
    for (uint32_t i = 0; i < r->parameters.count; i++) {
        bl_xml_parameter *p = &r->parameters.items[i];
        size_t length = strlen(p->name);
        if (!strncmp(text, p->name, length) && (!best || length > strlen(best->name))) best = p;
    }
    if (best) return best;
    size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    bl_nearest nearest = {.typed = bl_arena_format(&r->scratch, "$%.*s", (int)length, text)};
    for (uint32_t i = 0; i < r->parameters.count; i++)
        bl_nearest_offer(&nearest, bl_arena_format(&r->scratch, "$%s", r->parameters.items[i].name));
    bl_xml_unknown(place, "parameter", &nearest);
}

static const char *substituted(bl_xml_reader *r, const char *text, bl_place place) {
    size_t limit = strlen(text) + MAX_GROWTH;
    r->text.size = 0;
    while (*text) {
        if (*text != '$') {
            text += text[0] == '\\' && text[1] == '$';
            bl_text_append(&r->text, text++, 1);
            continue;
        }
        bl_xml_parameter *p = parameter_at(r, text + 1, place);
        p->unused = false;
        bl_text_append(&r->text, p->value, strlen(p->value));
        if (r->text.size > limit)
            bl_throw_at(BL_INVALID, place, "$%s makes a value longer than 1 MiB", p->name);
        text += 1 + strlen(p->name);
    }
    bl_must(r->text.status);
    return bl_arena_format(&r->scratch, "%s", r->text.data);
}

void bl_xml_substitute(bl_xml_reader *r, bl_xml_element *element) {
    for (size_t i = 0; i < element->attribute_count; i++) {
        const char **value = &element->attributes[i].value;
        if (strchr(*value, '$')) *value = substituted(r, *value, element->place);
    }
}

void bl_xml_check_defines(const bl_xml_reader *r) {
    const bl_xml_parameter *all = r->parameters.items;
    bl_place place = r->document->root->place;
    for (uint32_t i = 0; i < r->parameters.count; i++) {
        if (!all[i].unused) continue;
        bl_nearest nearest = {.typed = all[i].name};
        for (uint32_t j = 0; j < r->parameters.count; j++)
            if (!all[j].unused) bl_nearest_offer(&nearest, all[j].name);
        if (all[i].declared || !nearest.best)
            bl_throw_at(BL_INVALID, place, "\"%s\" is defined, but the scene never uses $%s", all[i].name,
                        all[i].name);
        bl_xml_unknown(place, "parameter", &nearest);
    }
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const bl_xml_id *)a)->name, ((const bl_xml_id *)b)->name);
}

static int by_name_then_order(const void *a, const void *b) {
    int names = by_name(a, b);
    return names ? names : ((const bl_xml_id *)a)->order < ((const bl_xml_id *)b)->order ? -1 : 1;
}

static bl_xml_id *find_id(const bl_xml_reader *r, const char *name, bl_place place) {
    bl_xml_id key = {.name = name}, *found = NULL;
    if (r->ids.count) found = bsearch(&key, r->ids.items, r->ids.count, sizeof key, by_name);
    if (found) return found;
    bl_nearest nearest = {.typed = name};
    for (uint32_t i = 0; i < r->ids.count; i++) bl_nearest_offer(&nearest, r->ids.items[i].name);
    bl_xml_unknown(place, "id", &nearest);
}

void bl_xml_link(bl_xml_reader *r) {
    if (r->ids.count) qsort(r->ids.items, r->ids.count, sizeof(bl_xml_id), by_name_then_order);
    for (uint32_t i = 1; i < r->ids.count; i++) {
        const bl_xml_id *id = &r->ids.items[i], *first = id - 1;
        if (!by_name(first, id))
            bl_throw_at(BL_INVALID, id->place, "the id \"%s\" is already used at %s:%u", id->name,
                        first->place.file, first->place.line);
    }
    for (uint32_t i = 0; i < r->aliases.count; i++) {
        const bl_xml_id *alias = &r->aliases.items[i];
        bl_node *node = find_id(r, alias->source, alias->place)->node;
        if (!node)
            bl_throw_at(BL_INVALID, alias->place, "the alias \"%s\" is not defined yet", alias->source);
        find_id(r, alias->name, alias->place)->node = node;
    }
    for (uint32_t i = 0; i < r->references.count; i++) {
        const bl_xml_id *use = &r->references.items[i];
        bl_node_find(use->node, use->source)->node = find_id(r, use->name, use->place)->node;
    }
}
